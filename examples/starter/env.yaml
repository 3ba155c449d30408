# Where requests go. Choose an entry with --env, and change a var with --var url=...
environments:
  local:
    vars:
      url: http://127.0.0.1:8080
    apiBaseUrl: ${url}
    headers:
      Accept: application/json
    # To authenticate, name a variable that holds the secret:
    # auth:
    #   type: bearer
    #   credentials:
    #     token: { source: env, var: API_TOKEN }
