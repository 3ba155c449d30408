intent:
  description: A value that is put can be read, and is gone once deleted
execution:
  steps:
    - node: put
    - id: read
      node: range
      assertions:
        - { type: status, expect: OK }
        - { type: predicate, expr: 'count == "1" && value == "aGVsbG8=" && leaseId == "0"' }
    - node: delete
      dependsOn: [read]
      assertions:
        - { type: fieldEquals, path: deleted, value: "1" }
    - id: readAgain
      node: range
      dependsOn: [delete]
      assertions:
        - { type: fieldEquals, path: count, value: "0" }
        - { type: fieldAbsent, path: value }
