intent:
  description: A watch reports a key's changes in order
execution:
  steps:
    - node: put
    - node: delete
    - node: watch
      dependsOn: [delete]
      values:
        since: { from: put.revision }
      assertions:
        - { type: fieldEquals, path: created, value: true }
        - { type: fieldEquals, path: kinds, value: [PUT, DELETE] }
        - { type: fieldEquals, path: values, value: [aGVsbG8=, ""] }
