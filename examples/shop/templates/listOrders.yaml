adapter: listOrders
request:
  method: GET
  path: /orders?limit={{limit}}{{?customerEmail}}&customerEmail={{customerEmail}}{{/customerEmail}}{{?after}}&after={{after}}{{/after}}
response:
  extract:
    orderIds: orders.#.orderId
    orderCount: orders.#
    nextCursor: { path: meta.after, default: "" }
