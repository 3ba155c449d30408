adapter: close
request:
  method: DELETE
  path: /accounts/{{accountId}}
