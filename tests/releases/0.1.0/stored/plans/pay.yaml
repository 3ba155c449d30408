execution:
  steps:
    - id: open
      node: openAccount
      values:
        name: user-{{random 8}}
    - id: charge
      node: charge
      values:
        accountId:
          from: open.accountId
    - id: read
      node: readAccount
      values:
        accountId:
          from: open.accountId
