adapter: getIssue
request:
  method: GET
  path: /repos/{{owner}}/{{repo}}/issues/{{number}}
response:
  extract:
    title: title
    body: body
    state: state
