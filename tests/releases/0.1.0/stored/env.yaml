environments:
  test:
    vars:
      url: http://127.0.0.1:8080
      apiKey: ""
    apiBaseUrl: ${url}
    headers:
      X-Tenant-Key: k${apiKey}
    auth:
      type: bearer
      credentials:
        token:
          source: env
          var: BILLING_TOKEN
