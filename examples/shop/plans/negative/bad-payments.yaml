intent:
  description: Bad payments are refused. An order can be paid only once, so each mutation gets its own
execution:
  steps:
    - { id: cart, node: createCart }
    - { id: add, node: addItem }
    - { id: checkout, node: checkoutCart, dependsOn: [add] }
    - id: pay
      node: chargePayment
      mutationScope: isolated
      mutations:
        - { name: declined, set: { cardNumber: "4000000000000002" }, expectStatus: [402] }
        - { name: short, set: { amount: 1 }, expectStatus: [422] }
