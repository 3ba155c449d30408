adapter: deleteItem
request:
  method: DELETE
  path: /items/{{itemId}}
