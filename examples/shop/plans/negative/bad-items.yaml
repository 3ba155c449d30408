intent:
  description: Bad items are refused. A refusal changes nothing, so the mutations share one cart
execution:
  steps:
    - { id: cart, node: createCart }
    - id: add
      node: addItem
      mutations:
        - { name: none, set: { quantity: 0 }, expectStatus: [400] }
        - { name: unknown-product, set: { sku: SKU-9999 }, expectStatus: [404] }
        - { name: sold-out, set: { sku: SKU-1005 }, expectStatus: [409] }
        - { name: broken-json, rawBody: '{"sku":', expectStatus: [400] }
