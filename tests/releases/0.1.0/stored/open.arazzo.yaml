arazzo: "1.0.1"
info:
  title: Billing
  version: "1"
sourceDescriptions:
  - name: api
    url: api.yaml
    type: openapi
workflows:
  - workflowId: open
    steps:
      - stepId: open
        operationId: open
        successCriteria:
          - condition: $statusCode == 200
        outputs:
          id: "$response.body#/id"
    outputs:
      id: $steps.open.outputs.id
