intent:
  description: A new private repository, for a browser to work in
execution:
  steps:
    - id: repository
      node: createRepo
      assertions:
        - { type: status, expect: 201 }
