environments:
  local:
    apiBaseUrl: ${target}
    vars:
      target: grpc://127.0.0.1:2379
