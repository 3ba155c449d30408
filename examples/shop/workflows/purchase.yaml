execution:
  steps:
    - { id: cart, node: createCart }
    - { id: add, node: addItem }
    - { id: checkout, node: checkoutCart, dependsOn: [add] }
    - { slot: payment, dependsOn: [checkout] }
  verification:
    - node: getOrder
      purpose: The order is paid
      assertions:
        - { type: fieldEquals, path: status, value: paid }
