adapter: createRepo
request:
  method: POST
  path: /user/repos
  headers:
    Content-Type: application/json
  body: |
    {"name": "{{name}}", "private": true}
response:
  extract:
    owner: owner.login
    repo: name
    url: html_url
