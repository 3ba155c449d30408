adapter: createCart
request:
  method: POST
  path: /carts
  headers:
    Content-Type: application/json
  body: |
    {
      {{?customerName}}"customerName": "{{customerName}}",{{/customerName}}
      "customerEmail": "{{customerEmail}}"
    }
response:
  extract:
    cartId: cartId
