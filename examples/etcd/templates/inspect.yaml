adapter: inspect
protocol: grpc

request:
  rpc: etcdserverpb.Lease/LeaseTimeToLive
  message: |
    {"ID": "{{leaseId}}", "keys": true}

response:
  extract:
    granted: grantedTTL
    keys: keys
