/** A file of every kind that users write. Each holds an accented word, which some command sends or prints. */

export function everyFile(url) {
  return {
    "aat-project.yaml": `
      name: café
      graph: graph.yaml
      templates: modèles
      domain: domain.yaml
      environment: env.yaml
      defaultEnvironment: été
      workflows: workflows
      layers: layers
      plans: mes plans
      docs: notes
      visualizers: visualizers
      proto: protos/main.proto
    `,
    "graph.yaml": `
      version: "1.0.0"
      oas: api/open api.yaml
      nodes:
        order:
          adapter: order
          oas: {operationId: order}
          inputs:
            - {name: pool, type: string, default: {poolRef: cakes}}
            - {name: layer, type: string, default: none}
            - {name: flow, type: string, default: none}
            - {name: recipe, type: string, default: none}
            - {name: overlay, type: string, default: none}
            - {name: auto, type: string, default: none}
        ping:
          adapter: ping
          proto: till.Till/Ping
      workflows:
        - name: Goûter
          template: workflows/snack.yaml
    `,
    "modèles/order.yaml": `
      adapter: order
      request:
        method: POST
        path: /orders
        headers: {Content-Type: application/json}
        body: |
          ["{{pool}}", "{{layer}}", "{{flow}}",
           "{{recipe}}", "{{overlay}}", "{{auto}}"]
    `,
    "modèles/ping.yaml": `
      adapter: ping
      protocol: grpc
      request: {rpc: till.Till/Ping, message: '{"note": "x"}'}
    `,
    "domain.yaml": `
      valuePools:
        cakes:
          description: Cakes
          type: string
          values: [éclair]
    `,
    "env.yaml": `
      include: [more env.yaml]
      environments:
        été:
          apiBaseUrl: \${url}
          settings:
            oasValidation: strict
    `,
    "more env.yaml": `
      environments:
        été:
          vars:
            url: ${url}
    `,
    "workflows/snack.yaml": `
      execution:
        steps:
          - node: order
            values:
              flow: crêpe
    `,
    "mes plans/à table.yaml": `
      kind: recipe
      selection:
        workflow: Goûter
        layers: [sucré]
      overrides:
        values:
          order.recipe: brûlée
    `,
    "layers/sweet.yaml": `
      name: sucré
      inputs:
        order.layer: pâte
    `,
    "overlays/extra.yaml": `
      overrides:
        - match: order
          values:
            overlay: rosé
    `,
    ".aat-overrides.yaml": `
      overrides:
        - match: order
          values:
            auto: maïs
    `,
    "api/open api.yaml": `
      openapi: 3.0.3
      info: {title: Pâtisserie, version: "1"}
      servers:
        - url: ${url}
      paths:
        /orders:
          post:
            operationId: order
            responses:
              "200":
                description: Taken
                content:
                  application/json:
                    schema:
                      $ref: "les schémas.json#/Reçu"
    `,
    "api/les schémas.json":
      '{\n  "Reçu": {\n    "required": ["state"],\n    "properties": {"state": {"$ref": "states.yaml#/State"}}\n  }\n}\n',
    "api/states.yaml": `
      State:
        enum: [prêt]
    `,
    "protos/main.proto":
      'syntax = "proto3";\npackage till;\nimport "pièces jointes.proto";\nservice Till {\n  // Répond.\n  rpc Ping(Note) returns (Note);\n}\n',
    "protos/pièces jointes.proto": 'syntax = "proto3";\npackage till;\nmessage Note {\n  string note = 1;\n}\n',
    "notes/order.md": "Commandez tôt.\n",
    "visualizers/visualizers.yaml": `
      visualizers:
        - id: receipt
          file: reçu.html
          match:
            node: order
    `,
    "visualizers/reçu.html": "<p>Voilà</p>\n",
    "config/aat/config.yaml": "default_project: ../dossier privé\n",
    "flows/le dîner.yaml": `
      arazzo: 1.0.1
      info: {title: Dîner, version: "1"}
      sourceDescriptions:
        - {name: api, url: ../api/open api.yaml, type: openapi}
      workflows:
        - workflowId: main
          steps:
            - stepId: order
              operationId: order
              requestBody:
                contentType: application/json
                payload: [soufflé, $inputs.dish]
              successCriteria:
                - condition: $statusCode == 200
    `,
    ".env": '# Plats\nDISH="purée"\n',
    "tests/spectest.yaml": `
      version: 1
      input: openapi
      servers: [api]
      apis: []
      scenarios:
        - id: order
          name: Déjeuner
          steps:
            - call: POST /orders
              body: [pâté]
              expect: 200
    `,
    "web/menu.acl":
      'suite "menu" {\n  scenario "read" {\n    surface = "web"\n    wait "shown" { text = "Entrée" }\n  }\n}\n',
    "package.json": '{\n  "name": "bistro",\n  "scripts": {"dev": "vite"}\n}\n',
    ".a3s-test/project.acl": `
      project "bistro" {
        version = 1
        root = ".."
        dev_server {
          executable = "démarrer"
          args = []
          url = "${url}/"
        }
        browser {
          headed = false
        }
      }
    `,
  };
}
