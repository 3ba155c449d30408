openapi: "3.0.3"
info:
  title: Billing
  version: "1"
servers:
  - url: http://127.0.0.1:8080
paths:
  /accounts:
    post:
      operationId: open
      responses:
        "200":
          description: ok
