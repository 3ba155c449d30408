adapter: charge
request:
  method: POST
  path: /accounts/{{accountId}}/charges
response:
  extract:
    chargeId: id
