# Who may do what in a real Gitea, tested as an admin, a user and a stranger. All that it makes is removed again.
#   export GITEA_USER=an-admin GITEA_PASSWORD=...
#   aat run plan gitea-access.yaml --base-url http://127.0.0.1:3000/api/v1
vars:
  user: "user-{{random 8}}"
  password: "{{uuid}}"
  admin: "Basic {{base64(env.GITEA_USER + ':' + env.GITEA_PASSWORD)}}"
  owner: "Basic {{base64(vars.user + ':' + vars.password)}}"
steps:
  - id: user
    as: &admin { headers: { Authorization: "{{vars.admin}}" } }
    request:
      method: POST
      path: /admin/users
      json:
        username: "{{vars.user}}"
        password: "{{vars.password}}"
        email: "{{vars.user}}@example.com"
        must_change_password: false
    check: [status == 201, "!body.is_admin"]
    cleanup: DELETE /admin/users/{{vars.user}}

  - id: repo
    as: &owner { headers: { Authorization: "{{vars.owner}}" } }
    request: { method: POST, path: /user/repos, json: { name: diary, private: true } }
    check: body.owner.login == vars.user
    cleanup: DELETE /repos/{{vars.user}}/diary

  - id: issues
    as: *owner
    each: [Buy milk, Call home, Water the plants]
    request: { method: POST, path: "/repos/{{vars.user}}/diary/issues", json: { title: "{{item}}" } }
    save: { number: body.number }

  - id: owner_lists
    as: *owner
    request: { method: GET, path: "/repos/{{vars.user}}/diary/issues", query: { state: open } }
    check:
      - sorted(body.map(issue, issue.number)) == issues.number
      - body.all(issue, issue.user.login == vars.user)
      - headers["x-total-count"] == "3"

  - id: admin_closes
    as: *admin
    request: { method: PATCH, path: "/repos/{{vars.user}}/diary/issues/{{issues.number[0]}}", json: { state: closed } }
    check: body.state == "closed" && timestamp(body.closed_at) >= timestamp(body.created_at)

  - id: owner_is_no_admin
    as: *owner
    request: GET /admin/users
    check: status == 403

  - id: stranger_cannot_read
    as: anonymous
    request: GET /repos/{{vars.user}}/diary
    check: status == 404

  - id: stranger_cannot_find
    as: anonymous
    request: GET /repos/search?q=diary
    check: "!body.data.exists(found, found.owner.login == vars.user)"

  - id: stranger_cannot_write
    as: anonymous
    request: { method: POST, path: "/repos/{{vars.user}}/diary/issues", json: { title: Hello } }
    check: status in [401, 404]
