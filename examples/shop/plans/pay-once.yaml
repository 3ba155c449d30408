intent:
  description: A charge that is sent twice with one idempotency key is paid once
execution:
  steps:
    - { id: cart, node: createCart }
    - { id: add, node: addItem }
    - { id: checkout, node: checkoutCart, dependsOn: [add] }
    - { id: pay, node: chargePayment }

    - id: payAgain
      node: chargePayment
      values:
        requestKey: { fromInput: pay.requestKey }
      assertions:
        - { type: predicate, expr: 'replayed && paymentId == "{{pay.paymentId}}"' }

    # This releases the payment's cleanup, which is then reported as skipped.
    - id: cancel
      node: cancelOrder
      dependsOn: [payAgain]
      values: { reason: Ordered by mistake }
      assertions:
        - { type: fieldEquals, path: status, value: cancelled }
