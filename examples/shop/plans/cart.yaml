intent:
  description: Pick products from the catalogue, and check the cart's arithmetic with a Lua transform
execution:
  steps:
    - id: browse
      node: listProducts
      assertions:
        - { type: schema }
        - { type: predicate, expr: 'productCount == 6 && currency == "{{env.CURRENCY}}"' }

    - id: cart
      node: createCart

    - id: addCheapest
      node: addItem
      values:
        sku: { from: browse.products, select: { strategy: min, sortField: price, field: sku } }
        quantity: 3

    - id: addDearest
      node: addItem
      selections:
        dearest: { from: browse.products, strategy: max, sortField: price, filter: inStock == true }
      values:
        sku: { fromSelection: dearest.sku }

    - id: read
      node: getCart
      dependsOn: [addCheapest, addDearest]
      assertions:
        - { type: fieldEquals, path: lines.#, value: 2 }
        - { type: predicate, expr: sumOfLines == subtotal }

    - id: coupon
      node: applyCoupon
      dependsOn: [addCheapest, addDearest]
      assertions:
        - { type: predicate, expr: discount > 0 }

    - id: checkout
      node: checkoutCart
      dependsOn: [coupon]
      assertions:
        - { type: status, expect: 201 }
