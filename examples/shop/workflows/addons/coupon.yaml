execution:
  steps:
    - id: coupon
      node: applyCoupon
      values: { cartId: AUTOWIRE }
      assertions:
        - { type: predicate, expr: discount > 0 }
