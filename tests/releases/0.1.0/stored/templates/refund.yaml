adapter: refund
request:
  method: POST
  path: /charges/{{chargeId}}/refund
