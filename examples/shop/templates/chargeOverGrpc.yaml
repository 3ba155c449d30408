adapter: chargeOverGrpc
protocol: grpc
request:
  rpc: shop.v1.Payments/Charge
  message: |
    {
      "orderId": "{{orderId}}",
      "amount": "{{amount}}",
      "method": "{{method}}",
      {{?cardNumber}}"cardNumber": "{{cardNumber}}",{{/cardNumber}}
      "reference": "{{reference}}"
    }
response:
  extract:
    paymentId: paymentId
    orderId: orderId
    amount: amount
