execution:
  steps:
    - { id: pay, node: chargePayment, values: { method: card } }
