intent:
  goal: readBack
  description: Open three issues in a new repository, page through them, close one and read it back
execution:
  steps:
    - id: repository
      node: createRepo
      assertions:
        - { type: status, expect: 201 }

    - id: first
      node: createIssue
      values:
        title: Crash on start
        body: "It prints \"naïve\" and stops.\nEvery time."
    - { id: second, node: createIssue }
    - { id: third, node: createIssue }

    - id: list
      node: listIssues
      dependsOn: [first, second, third]
      values: { limit: 2 }
      repeat:
        next: { page: nextPage }
        collect: [issues, issueCount]
      assertions:
        - { type: predicate, expr: issueCount == 3 && total == 3 }

    - id: close
      node: setIssueState
      values:
        number:
          from: list.issues
          select: { strategy: match, filter: title == "Crash on start", field: number }

    - id: readBack
      node: getIssue
      isGoal: true
      values:
        number: { from: close.number }
      assertions:
        - { type: fieldEquals, path: state, value: closed }
        - { type: fieldEquals, path: body, value: "It prints \"naïve\" and stops.\nEvery time." }

  verification:
    - node: listIssues
      purpose: The other two are still open
      assertions:
        - { type: fieldEquals, path: total, value: 2 }
