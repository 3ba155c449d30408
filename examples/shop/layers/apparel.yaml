name: apparel
description: Two of one garment
inputs:
  addItem.sku: { poolRef: skus.apparel }
  addItem.quantity: 2
