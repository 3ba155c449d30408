adapter: checkoutCart
request:
  method: POST
  path: /carts/{{cartId}}/checkout
  headers:
    Content-Type: application/json
  body: |
    {
      {{?deliveryDate}}"deliveryDate": "{{deliveryDate}}",{{/deliveryDate}}
      {{?note}}"note": "{{note}}",{{/note}}
      "shippingTier": "{{shippingTier}}"
    }
response:
  extract:
    orderId: orderId
    total: total
    totalDisplay: totalDisplay
