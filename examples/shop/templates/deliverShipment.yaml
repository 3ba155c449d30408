adapter: deliverShipment
request:
  method: POST
  path: /shipments/{{shipmentId}}/deliver
  headers:
    Content-Type: application/json
  body: |
    {"signedBy": "{{signedBy}}"}
response:
  extract:
    status: status
