environments:
  local:
    vars:
      url: http://127.0.0.1:3000 # change it with --var url=...
    apiBaseUrl: ${url}/api/v1
    headers:
      Accept: application/json
    auth:
      type: basic
      credentials:
        username: { source: env, var: GITEA_USER }
        password: { source: env, var: GITEA_PASSWORD }
