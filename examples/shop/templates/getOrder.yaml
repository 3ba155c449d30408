adapter: getOrder
request:
  method: GET
  path: /orders/{{orderId}}
response:
  extract:
    orderId: orderId
    status: status
    total: total
