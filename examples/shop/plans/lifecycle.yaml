intent:
  description: Take an order through shipping, delivery, a return and a refund
execution:
  steps:
    - { id: cart, node: createCart }
    - { id: add, node: addItem, values: { sku: SKU-1003 } }
    - { id: checkout, node: checkoutCart, dependsOn: [add] }
    - { id: pay, node: chargePayment }
    - { id: ship, node: shipOrder, dependsOn: [pay] }

    # `retry` gets past the carrier's two 503s. `repeat` then polls until the parcel moves.
    - id: track
      node: getShipment
      retry: { max: 3, on: [transient] }
      repeat: { until: status == "in_transit", interval: 100ms, max: 10 }

    - { id: deliver, node: deliverShipment }

    - id: sendBack
      node: returnOrder
      dependsOn: [deliver]
      values:
        skus: [SKU-1003]

    - id: refund
      node: refundPayment
      dependsOn: [sendBack]
      values:
        amount: "{{checkout.total - 500}}" # all but the shipping
      assertions:
        - { type: fieldEquals, path: remaining, value: 500 }

  verification:
    - node: getOrder
      purpose: The order ends as returned
      assertions:
        - { type: fieldEquals, path: status, value: returned }
