intent:
  description: A lease holds its key; cleanup deletes the key and revokes the lease
execution:
  steps:
    - node: grant
    - node: put
      values:
        leaseId: { from: grant.leaseId }
    - node: range
      assertions:
        - { type: fieldEquals, path: leaseId, value: "{{grant.leaseId}}" }
    - node: inspect
      dependsOn: [put]
      assertions:
        - { type: fieldEquals, path: granted, value: "600" }
        - { type: fieldEquals, path: keys, value: ["{{put.key}}"] }
