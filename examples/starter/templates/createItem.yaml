adapter: createItem
request:
  method: POST
  path: /items
  headers:
    Content-Type: application/json
  body: '{"name": "{{name}}"}'
response:
  extract:
    itemId: id
