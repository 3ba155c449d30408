adapter: delete
protocol: grpc

request:
  rpc: etcdserverpb.KV/DeleteRange
  message: |
    {"key": "{{key}}"}

response:
  extract:
    deleted: deleted
