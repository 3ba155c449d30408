# Choose a region with --env. Reach a sandbox on other ports with --var shopUrl=... and so on.
shared:
  headers:
    Accept: application/json
  settings:
    oasValidation: strict

environments:
  _sandbox:
    vars:
      shopUrl: http://127.0.0.1:8765
      paymentsUrl: http://127.0.0.1:8766
      grpcUrl: grpc://127.0.0.1:8767
    apiBaseUrl: ${shopUrl}/${region}/v1
    # These credentials are public. For real ones, write {source: env, var: NAME}.
    auth:
      type: oauth2
      tokenUrl: ${shopUrl}/oauth/token
      grantType: client_credentials
      credentials:
        clientId: { source: literal, value: aat-shop }
        clientSecret: { source: literal, value: aat-shop-secret }
    # Payments live on other ports, behind a key of their own.
    overrides:
      - match: "*Payment"
        baseUrl: ${paymentsUrl}/${region}/v1
        auth: &paymentsKey
          type: apikey
          headerName: X-API-Key
          credentials:
            key: { source: literal, value: pay-demo-key }
      - match: "*OverGrpc"
        baseUrl: ${grpcUrl}
        auth: *paymentsKey

  us:
    extends: _sandbox
    vars: { region: us }
    values: { CURRENCY: USD }

  eu:
    extends: _sandbox
    vars: { region: eu }
    values: { CURRENCY: EUR }
