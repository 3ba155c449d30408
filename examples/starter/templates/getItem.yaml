adapter: getItem
request:
  method: GET
  path: /items/{{itemId}}
response:
  extract:
    name: name
