adapter: getShipment
request:
  method: GET
  path: /shipments/{{shipmentId}}
response:
  extract:
    status: status
