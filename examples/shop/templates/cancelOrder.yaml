adapter: cancelOrder
request:
  method: POST
  path: /orders/{{orderId}}/cancel
  headers:
    Content-Type: application/json
  body: |
    { {{?reason}}"reason": "{{reason}}"{{/reason}} }
response:
  extract:
    status: status
