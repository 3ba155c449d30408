intent:
  description: Create an item and read it back
execution:
  steps:
    - node: createItem
      values: { name: Desk lamp }
    - node: getItem
      assertions:
        - { type: status, expect: 200 }
        - { type: fieldEquals, path: name, value: Desk lamp }
