kind: recipe
selection:
  workflow: Purchase
  description: Send socks as a gift, with a coupon
  choices: { payment: Gift Card }
  addons: [Coupon, Delivery]
  layers: [express]
overrides:
  values:
    add.sku: SKU-1006
    add.quantity: 4
  assertions:
    add:
      - { type: fieldEquals, path: subtotal, value: 6400 }
