# Plain Arazzo 1.0, which other runners take too. The credentials are the sandbox's, and public.
arazzo: 1.0.1
info:
  title: Shopping cart
  version: 1.0.0
sourceDescriptions:
  - { name: shop, type: openapi, url: ../shop/openapi.yaml }
  - { name: tokens, type: openapi, url: ./token.openapi.yaml }

workflows:
  - workflowId: sign-in
    summary: Get a bearer token
    steps:
      - stepId: token
        operationId: $sourceDescriptions.tokens.getToken
        requestBody:
          contentType: application/x-www-form-urlencoded
          payload:
            grant_type: client_credentials
            client_id: aat-shop
            client_secret: aat-shop-secret
        successCriteria:
          - condition: $statusCode == 200
        outputs:
          token: $response.body#/access_token
    outputs:
      token: $steps.token.outputs.token

  - workflowId: fill-cart
    summary: Put a product in a cart, then throw the cart away
    inputs:
      type: object
      properties:
        sku: { type: string, default: SKU-1001, description: The product }
    steps:
      - stepId: sign-in
        workflowId: sign-in
        outputs:
          token: $outputs.token
      - stepId: open
        operationId: $sourceDescriptions.shop.createCart
        parameters:
          - reference: $components.parameters.bearer
        requestBody:
          payload: { customerEmail: buyer@example.com }
        successCriteria:
          - condition: $statusCode == 201
        outputs:
          cartId: $response.body#/cartId
      - stepId: add
        operationId: $sourceDescriptions.shop.addItem
        parameters:
          - reference: $components.parameters.bearer
          - { name: cartId, in: path, value: $steps.open.outputs.cartId }
        requestBody:
          payload: { sku: $inputs.sku, quantity: 2 }
        successCriteria:
          - condition: $statusCode == 200
          - condition: $response.body#/lines/0/quantity == 2
        outputs:
          subtotal: $response.body#/subtotal
      - stepId: discard
        operationId: $sourceDescriptions.shop.deleteCart
        parameters:
          - reference: $components.parameters.bearer
          - { name: cartId, in: path, value: $steps.open.outputs.cartId }
        successCriteria:
          - condition: $statusCode == 204
    outputs:
      subtotal: $steps.add.outputs.subtotal

components:
  parameters:
    bearer: { name: Authorization, in: header, value: "Bearer {$steps.sign-in.outputs.token}" }
