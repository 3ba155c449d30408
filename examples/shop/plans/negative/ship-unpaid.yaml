intent:
  description: An order that is not paid cannot ship, and stays as it was
execution:
  steps:
    - { id: cart, node: createCart }
    - { id: add, node: addItem }
    - { id: checkout, node: checkoutCart, dependsOn: [add] }
    - id: ship
      node: shipOrder
      expectFailure: { status: [409] }
      assertions:
        - { type: fieldEquals, path: error.code, value: INVALID_TRANSITION }
  verification:
    - node: getOrder
      assertions:
        - { type: fieldEquals, path: status, value: created }
