adapter: deleteRepo
request:
  method: DELETE
  path: /repos/{{owner}}/{{repo}}
