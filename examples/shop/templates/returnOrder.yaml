adapter: returnOrder
request:
  method: POST
  path: /orders/{{orderId}}/returns
  headers:
    Content-Type: application/json
  body: |
    {"skus": [{{#skus}}"{{.}}"{{/skus}}]}
response:
  extract:
    status: status
