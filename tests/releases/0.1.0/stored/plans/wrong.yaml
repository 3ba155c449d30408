execution:
  steps:
    - node: readAccount
      values:
        accountId: a1
      assertions:
        - type: fieldEquals
          path: note
          value: good
          raw: true
