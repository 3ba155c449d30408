name: etcd
description: gRPC tests of a real etcd, from .proto source
graph: graph.yaml
templates: templates/
environment: env.yaml
defaultEnvironment: local
plans: plans/
archives: _output/runs
