intent:
  description: Search the catalogue, with one failure that is known and has a deadline
execution:
  steps:
    - id: exactCase
      node: listProducts
      values: { category: apparel, search: Socks }
      assertions:
        - { type: fieldEquals, path: products.0.sku, value: SKU-1006 }

    # This step fails and says so, but until the date the run still passes. In a real project, make it weeks away.
    - id: lowerCase
      node: listProducts
      values: { search: socks }
      knownIssue:
        until: 2099-12-31
        reason: The shop's search does not ignore case.
      assertions:
        - { type: fieldEquals, path: productCount, value: 1 }
