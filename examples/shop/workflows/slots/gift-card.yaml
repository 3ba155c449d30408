execution:
  steps:
    - id: pay
      node: chargePayment
      values:
        method: giftcard
        giftCardCode: GC-500-DEMO
        cardNumber: {} # sends none, in spite of the graph's default
