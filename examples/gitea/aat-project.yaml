name: gitea
description: Issues in a real Gitea, from a new repository to its removal
graph: graph.yaml
templates: templates/
environment: env.yaml
defaultEnvironment: local
plans: plans/
archives: _output/runs
