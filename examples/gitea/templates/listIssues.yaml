adapter: listIssues
request:
  method: GET
  path: /repos/{{owner}}/{{repo}}/issues?state={{state}}&limit={{limit}}{{?page}}&page={{page}}{{/page}}
response:
  extract:
    issues:
      path: $
      fields: { number: number, title: title }
    issueCount: "#"
    total: { header: X-Total-Count }
  transform: |
    -- Gitea names the next page only in the Link header. An empty cursor ends the paging.
    local nextUrl = (header("Link") or ""):match('<([^>]*)>; rel="next"') or ""
    outputs.nextPage = nextUrl:match("[?&]page=(%d+)") or ""
    return outputs
