name: gear
description: A piece of gear
inputs:
  addItem.sku: { poolRef: skus.gear }
