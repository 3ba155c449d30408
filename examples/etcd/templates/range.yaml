adapter: range
protocol: grpc

request:
  rpc: etcdserverpb.KV/Range
  message: |
    {"key": "{{key}}"{{?revision}}, "revision": "{{revision}}"{{/revision}}}

response:
  extract:
    count: count
    value: { path: kvs.0.value, optional: true }
    leaseId: { path: kvs.0.lease, optional: true }
