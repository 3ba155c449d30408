adapter: open
request:
  method: POST
  path: /accounts
  headers:
    Content-Type: application/json
  body: '{"name": "{{name}}"}'
response:
  extract:
    accountId: id
