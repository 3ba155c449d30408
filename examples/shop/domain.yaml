concepts:
  orderLifecycle:
    description: An order goes from created to paid, shipped, delivered and returned.
    applies_to: [orderId]
    constraint: Only a created or paid order can be cancelled. Any other move out of turn is a 409.
  minorUnits:
    description: Money is a whole number of cents, in the currency of the region.
    applies_to: [amount, total, price]

types:
  sku:
    description: A product's identifier
    format: SKU- and four digits
    validation: "^SKU-[0-9]{4}$"
    pool: skus

valuePools:
  skus:
    description: Products that are in stock and always answer the same way
    type: sku
    groups:
      gear: [SKU-1001, SKU-1002]
      apparel: [SKU-1003, SKU-1006]
