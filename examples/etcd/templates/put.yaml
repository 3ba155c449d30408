adapter: put
protocol: grpc

request:
  rpc: etcdserverpb.KV/Put
  message: |
    {"key": "{{key}}", "value": "{{value}}"{{?leaseId}}, "lease": "{{leaseId}}"{{/leaseId}}}

response:
  extract:
    revision: header.revision
