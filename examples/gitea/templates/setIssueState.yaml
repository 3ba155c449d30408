adapter: setIssueState
request:
  method: PATCH
  path: /repos/{{owner}}/{{repo}}/issues/{{number}}
  headers:
    Content-Type: application/json
  body: |
    {"state": "{{state}}"}
response:
  extract:
    number: number
