execution:
  steps:
    - { id: ship, node: shipOrder, values: { orderId: AUTOWIRE } }
    - { id: deliver, node: deliverShipment, values: { shipmentId: { from: ship.shipmentId } } }
  # Replaces the workflow's own check of the order.
  verification:
    - node: getOrder
      purpose: The order is delivered
      assertions:
        - { type: fieldEquals, path: status, value: delivered }
