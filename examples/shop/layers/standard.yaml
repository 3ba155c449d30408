name: standard
description: Standard shipping. It is the graph's default, so a batch skips these runs as duplicates
inputs:
  shippingTier: standard
