name: my-api
graph: graph.yaml
templates: templates/
environment: env.yaml
defaultEnvironment: local
plans: plans/
archives: _output/runs
