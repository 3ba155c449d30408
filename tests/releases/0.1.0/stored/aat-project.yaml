graph: graph.yaml
templates: templates
environment: env.yaml
defaultEnvironment: test
plans: plans
