adapter: watchOverGrpc
protocol: grpc
request:
  rpc: shop.v1.Payments/WatchPayment
  message: |
    {"paymentId": "{{paymentId}}"}
  # The server keeps this stream open, so the template says when to stop reading.
  stream: { max: 3, timeout: 5s }
response:
  extract:
    kinds: messages.#.kind
