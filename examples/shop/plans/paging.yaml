intent:
  description: Place two orders as one customer, and read them back a page at a time
execution:
  steps:
    - { id: firstCart, node: createCart }
    - { id: firstItem, node: addItem }
    - { id: firstOrder, node: checkoutCart, dependsOn: [firstItem] }

    - id: secondCart
      node: createCart
      values:
        customerEmail: { fromInput: firstCart.customerEmail }
    - { id: secondItem, node: addItem }
    - { id: secondOrder, node: checkoutCart, dependsOn: [secondItem] }

    - id: list
      node: listOrders
      dependsOn: [firstOrder, secondOrder]
      values:
        limit: 1
        customerEmail: { fromInput: firstCart.customerEmail }
      repeat:
        next: { after: nextCursor }
        collect: [orderIds, orderCount]
      assertions:
        - { type: fieldEquals, path: orderCount, value: 2 }
        - { type: fieldEquals, path: orderIds.1, value: "{{secondOrder.orderId}}" }
