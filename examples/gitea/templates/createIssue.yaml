adapter: createIssue
request:
  method: POST
  path: /repos/{{owner}}/{{repo}}/issues
  headers:
    Content-Type: application/json
  body: |
    { {{?body}}"body": "{{body}}", {{/body}}"title": "{{title}}" }
response:
  extract:
    number: number
