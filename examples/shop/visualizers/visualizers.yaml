visualizers:
  - id: receipt
    name: Receipt
    file: receipt.html
    match: { bodyContains: totalDisplay }
