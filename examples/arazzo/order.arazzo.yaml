# Arazzo 1.1: selectors, a replacement, retries, and a workflow from another document.
arazzo: 1.1.0
info:
  title: Orders
  version: 1.0.0
sourceDescriptions:
  - { name: shop, type: openapi, url: ../shop/openapi.yaml }
  - { name: cart, type: arazzo, url: ./cart.arazzo.yaml }

workflows:
  - workflowId: buy
    summary: Buy the first piece of gear that is in stock, and follow its parcel
    inputs:
      type: object
      properties:
        quantity: { type: integer, minimum: 1, maximum: 10, default: 1 }
        paymentsKey: { type: string, format: password, default: pay-demo-key }
    parameters:
      - { name: Authorization, in: header, value: "Bearer {$steps.sign-in.outputs.token}" }
    steps:
      - stepId: sign-in
        workflowId: $sourceDescriptions.cart.sign-in
      - stepId: browse
        operationId: listProducts
        parameters:
          - { name: category, in: query, value: gear }
        successCriteria:
          - condition: $statusCode == 200
          - { context: $response.body, condition: "$.products[?@.inStock == true]", type: jsonpath }
        outputs:
          skus: { context: $response.body, selector: "$.products[?@.inStock == true].sku", type: jsonpath }
      - stepId: stock
        description: A stale read is a 200 too, so the body decides.
        operationId: checkInventory
        parameters:
          - { name: sku, in: path, value: $steps.browse.outputs.skus#/0 }
        successCriteria:
          - condition: $response.body.status == 'OK' && $response.body.available >= $inputs.quantity
        onFailure:
          - name: read-again
            type: retry
            retryLimit: 2
            criteria:
              - condition: $response.body.errorCode == 'STALE_READ'
      - stepId: open
        operationId: createCart
        requestBody:
          payload: { customerEmail: buyer@example.com }
        successCriteria:
          - condition: $statusCode == 201
        outputs:
          cartId: $response.body#/cartId
      - stepId: add
        operationId: addItem
        parameters:
          - { name: cartId, in: path, value: $steps.open.outputs.cartId }
        requestBody:
          payload: { sku: $steps.browse.outputs.skus#/0, quantity: 1 }
          replacements:
            - { target: /quantity, value: $inputs.quantity }
        successCriteria:
          - condition: $statusCode == 200
      - stepId: check-out
        operationId: checkoutCart
        parameters:
          - { name: cartId, in: path, value: $steps.open.outputs.cartId }
        requestBody:
          payload: { shippingTier: standard }
        successCriteria:
          - condition: $statusCode == 201
        outputs:
          orderId: $response.body#/orderId
          total: $response.body#/total
      - stepId: pay
        operationId: chargePayment
        parameters:
          - { name: X-API-Key, in: header, value: $inputs.paymentsKey }
        requestBody:
          payload:
            orderId: $steps.check-out.outputs.orderId
            amount: $steps.check-out.outputs.total
            method: paypal
        successCriteria:
          - condition: $statusCode == 201 && $response.body.status == 'captured'
      - stepId: ship
        operationId: shipOrder
        parameters:
          - { name: orderId, in: path, value: $steps.check-out.outputs.orderId }
        requestBody:
          payload: { parcels: 1, weightGrams: 800 }
        successCriteria:
          - condition: $statusCode == 201
        outputs:
          shipmentId: $response.body#/shipmentId
      - stepId: track
        operationId: getShipment
        timeout: 5000
        parameters:
          - { name: shipmentId, in: path, value: $steps.ship.outputs.shipmentId }
        successCriteria:
          - condition: $statusCode == 200
          - { context: $response.body#/trackingNumber, condition: '^1Z\d{9}$', type: regex }
        onFailure:
          - name: carrier-busy
            type: retry
            retryLimit: 5
            criteria:
              - condition: $statusCode == 503
        outputs:
          trackingNumber: $response.body#/trackingNumber
    outputs:
      orderId: $steps.check-out.outputs.orderId
      total: $steps.check-out.outputs.total
      trackingNumber: $steps.track.outputs.trackingNumber
