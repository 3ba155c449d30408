name: express
description: Express shipping, due in two days
inputs:
  shippingTier: express
  deliveryDate: "{{today + 2 days}}"
