adapter: read
request:
  method: GET
  path: /accounts/{{accountId}}
