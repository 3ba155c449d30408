# IDs pass from step to step through the defaults in graph.yaml, which also pairs each create with its cleanup.
intent:
  goal: confirm
  description: Buy two head torches, and check that the order is paid
execution:
  steps:
    # The shop's first answer for this product is a stale read, so the step tries again.
    - id: stock
      node: checkInventory
      values: { sku: SKU-1004 }
      retry: { max: 2, on: [response_error] }
      assertions:
        - { type: predicate, expr: available >= 2 }

    - id: cart
      node: createCart

    - id: add
      node: addItem
      values:
        sku: { fromInput: stock.sku }
        quantity: 2

    - id: checkout
      node: checkoutCart
      dependsOn: [add]
      values:
        shippingTier: express
        deliveryDate: "{{today + 3 days}}"
        note: Leave it by the door
      assertions:
        - { type: status, expect: 201 }

    - id: pay
      node: chargePayment

    - id: confirm
      node: getOrder
      dependsOn: [pay]
      isGoal: true
      assertions:
        - { type: fieldEquals, path: status, value: paid }
        - { type: predicate, expr: 'total == "{{checkout.total}}"' }
