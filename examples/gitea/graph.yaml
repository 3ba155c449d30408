version: "1.0.0"
title: Gitea issues

nodes:
  createRepo:
    description: Create a private repository for the signed-in user
    adapter: createRepo
    inputs:
      - name: name
        type: string
        default: "aat-{{random 8}}"
        constraints: { minLength: 1, maxLength: 100, pattern: "^[A-Za-z0-9_.-]+$" }
    outputs:
      - { name: owner, type: string }
      - { name: repo, type: string, display: Repository }
      - { name: url, type: string }
    satisfies: [repository]
    cleanup: deleteRepo

  deleteRepo:
    description: Delete the repository, and its issues with it
    adapter: deleteRepo
    inputs:
      - &owner { name: owner, type: string, default: { from: createRepo.owner } }
      - &repo { name: repo, type: string, default: { from: createRepo.repo } }

  createIssue:
    description: Open an issue
    adapter: createIssue
    inputs:
      - *owner
      - *repo
      - { name: title, type: string, default: "Issue {{random 6}}", constraints: { minLength: 1, maxLength: 255 } }
      - { name: body, type: string, optional: true }
    outputs:
      - { name: number, type: integer }
    requires: [repository]
    satisfies: [issue]

  listIssues:
    description: Read one page of the repository's issues
    adapter: listIssues
    inputs:
      - *owner
      - *repo
      - { name: state, type: "enum[open, closed, all]", default: open }
      - { name: limit, type: integer, default: 30, constraints: { min: 1, max: 50 } }
      - { name: page, type: integer, optional: true }
    outputs:
      - name: issues
        type: issue[]
        elementFields:
          - { name: number, type: integer }
          - { name: title, type: string }
      - { name: issueCount, type: integer }
      - { name: total, type: integer }
      - { name: nextPage, type: string }
    requires: [repository]

  setIssueState:
    description: Close or reopen an issue
    adapter: setIssueState
    inputs:
      - *owner
      - *repo
      - &number { name: number, type: integer, default: { from: createIssue.number } }
      - { name: state, type: "enum[open, closed]", default: closed }
    outputs:
      - { name: number, type: integer }
    requires: [issue]

  getIssue:
    description: Read an issue
    adapter: getIssue
    inputs:
      - *owner
      - *repo
      - *number
    outputs:
      - { name: title, type: string }
      - { name: body, type: string }
      - { name: state, type: string }
    requires: [issue]
