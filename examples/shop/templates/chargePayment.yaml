adapter: chargePayment
request:
  method: POST
  path: /payments/charges
  headers:
    Content-Type: application/json
    Idempotency-Key: "{{requestKey}}"
  body: |
    {
      "orderId": "{{orderId}}",
      "amount": {{amount}},
      {{?cardNumber}}"cardNumber": "{{cardNumber}}",{{/cardNumber}}
      {{?giftCardCode}}"giftCardCode": "{{giftCardCode}}",{{/giftCardCode}}
      "method": "{{method}}"
    }
response:
  extract:
    paymentId: paymentId
    orderId: orderId
    replayed: { header: Idempotent-Replayed, default: false }
