adapter: applyCoupon
request:
  method: POST
  path: /carts/{{cartId}}/coupon
  headers:
    Content-Type: application/json
  body: |
    {"code": "{{code}}"}
response:
  extract:
    discount: discount
