adapter: refundOverGrpc
protocol: grpc
request:
  rpc: shop.v1.Payments/Refund
  message: |
    { {{?amount}}"amount": "{{amount}}", {{/amount}}"paymentId": "{{paymentId}}" }
response:
  extract:
    remaining: remaining
