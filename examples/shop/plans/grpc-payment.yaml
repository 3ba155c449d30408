intent:
  description: Check out over HTTP, then pay, refund and watch the payment over gRPC
execution:
  steps:
    - { id: cart, node: createCart }
    - { id: add, node: addItem }
    - { id: checkout, node: checkoutCart, dependsOn: [add] }

    - id: badMethod
      node: chargeOverGrpc
      values: { method: barter }
      expectFailure: { status: [INVALID_ARGUMENT] }
      assertions:
        - { type: fieldEquals, path: details.0.fieldViolations.0.field, value: method }

    - id: pay
      node: chargeOverGrpc
      assertions:
        - { type: status, expect: OK }

    - { id: refund, node: refundOverGrpc, values: { amount: 500 } }

    - id: watch
      node: watchOverGrpc
      dependsOn: [refund]
      assertions:
        - { type: fieldEquals, path: kinds, value: [AUTHORIZED, CAPTURED, REFUNDED] }
