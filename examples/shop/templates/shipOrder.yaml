adapter: shipOrder
request:
  method: POST
  path: /orders/{{orderId}}/ship
  headers:
    Content-Type: application/json
  body: |
    {"parcels": {{parcels}}, "weightGrams": {{weightGrams}}}
response:
  extract:
    shipmentId: shipmentId
    trackingNumber: trackingNumber
