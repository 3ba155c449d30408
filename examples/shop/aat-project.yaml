name: shop
description: Tests for the shop that `aat sandbox serve` runs
graph: graph.yaml
templates: templates/
domain: domain.yaml
environment: env.yaml
defaultEnvironment: us
workflows: workflows/
layers: layers/
plans: plans/
visualizers: visualizers/
archives: _output/runs
