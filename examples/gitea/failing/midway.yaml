# Fails on purpose, so it is kept out of plans/. The repository is deleted all the same.
intent:
  description: Expect a new issue to be closed
execution:
  steps:
    - { id: repository, node: createRepo }
    - { id: open, node: createIssue }
    - id: wrong
      node: getIssue
      assertions:
        - { type: fieldEquals, path: state, value: closed }
    - { id: neverRuns, node: setIssueState, dependsOn: [wrong] }
