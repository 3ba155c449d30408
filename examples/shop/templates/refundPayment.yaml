adapter: refundPayment
request:
  method: POST
  path: /payments/refunds
  form:
    paymentId: "{{paymentId}}"
    amount: "{{amount}}" # left out when it has no value
response:
  extract:
    remaining: remaining
