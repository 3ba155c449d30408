intent:
  description: Each refusal has its own status
execution:
  steps:
    - id: unknownLease
      node: put
      values: { leaseId: "12345" }
      expectFailure: { status: [NOT_FOUND] }
      assertions:
        - { type: fieldEquals, path: message, value: "etcdserver: requested lease not found" }
    - id: emptyKey
      node: put
      values: { key: "" }
      expectFailure: { status: [INVALID_ARGUMENT] }
    - id: futureRevision
      node: range
      values: { key: YWF0, revision: "9223372036854775807" }
      expectFailure: { status: [OUT_OF_RANGE] }
