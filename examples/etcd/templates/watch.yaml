adapter: watch
protocol: grpc

request:
  rpc: etcdserverpb.Watch/Watch
  message: |
    {"createRequest": {"key": "{{key}}", "startRevision": "{{since}}"}}
  # etcd first confirms the watch, then sends the past changes in one message.
  stream: { max: 2, timeout: 5s }

response:
  extract:
    created: messages.0.created
    kinds: messages.1.events.#.type
    values: messages.1.events.#.kv.value
