# Turns a passing plan into a negative test, without editing it:
#   aat run plan cart --overlay overlays/eu-overnight.yaml
environment: eu
overrides:
  - match: checkoutCart
    values: { shippingTier: overnight }
    expectFailure:
      status: [422]
      description: The eu region has no overnight shipping
