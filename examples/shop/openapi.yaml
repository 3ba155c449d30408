openapi: 3.0.3
info:
  title: Sandbox shop
  version: 1.0.0
  description: The API of `aat sandbox serve`, which checks every request against this file. Money is in minor units.
servers:
  - url: http://127.0.0.1:8765/{region}/v1
    variables:
      region: { default: us, enum: [us, eu] }
security: [{ shopToken: [] }]

paths:
  /products:
    get:
      operationId: listProducts
      summary: List or search the catalogue
      parameters:
        - { name: category, in: query, schema: { $ref: "#/components/schemas/Category" } }
        - { name: search, in: query, schema: { type: string, maxLength: 60 } }
      responses:
        "200": { $ref: "#/components/responses/Products" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }

  /inventory/{sku}:
    parameters: [{ $ref: "#/components/parameters/sku" }]
    get:
      operationId: checkInventory
      summary: Read a product's stock. A stale read is a 200 whose status is ERROR
      responses:
        "200": { $ref: "#/components/responses/Inventory" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }

  /carts:
    post:
      operationId: createCart
      summary: Open an empty cart
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/NewCart" } }
      responses:
        "201": { $ref: "#/components/responses/Cart" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }

  /carts/{cartId}:
    parameters: [{ $ref: "#/components/parameters/cartId" }]
    get:
      operationId: getCart
      summary: Read a cart
      responses:
        "200": { $ref: "#/components/responses/Cart" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
    delete:
      operationId: deleteCart
      summary: Delete a cart
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }

  /carts/{cartId}/items:
    parameters: [{ $ref: "#/components/parameters/cartId" }]
    post:
      operationId: addItem
      summary: Add a product to an open cart
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/NewItem" } }
      responses:
        "200": { $ref: "#/components/responses/Cart" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "422": { $ref: "#/components/responses/Unprocessable" }

  /carts/{cartId}/coupon:
    parameters: [{ $ref: "#/components/parameters/cartId" }]
    post:
      operationId: applyCoupon
      summary: Apply a coupon to an open cart that has items
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Coupon" } }
      responses:
        "200": { $ref: "#/components/responses/Cart" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "422": { $ref: "#/components/responses/Unprocessable" }

  /carts/{cartId}/checkout:
    parameters: [{ $ref: "#/components/parameters/cartId" }]
    post:
      operationId: checkoutCart
      summary: Close a cart and create its order
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Checkout" } }
      responses:
        "201": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "422": { $ref: "#/components/responses/Unprocessable" }

  /orders:
    get:
      operationId: listOrders
      summary: List orders, oldest first, a page at a time
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 20 } }
        - { name: customerEmail, in: query, schema: { $ref: "#/components/schemas/Email" } }
        - { name: after, in: query, schema: { type: string, maxLength: 20, pattern: "^ord_[0-9]+$" } }
      responses:
        "200": { $ref: "#/components/responses/Orders" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }

  /orders/{orderId}:
    parameters: [{ $ref: "#/components/parameters/orderId" }]
    get:
      operationId: getOrder
      summary: Read an order
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
    delete:
      operationId: deleteOrder
      summary: Delete an order with its payment, refunds and shipment
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }

  /orders/{orderId}/cancel:
    parameters: [{ $ref: "#/components/parameters/orderId" }]
    post:
      operationId: cancelOrder
      summary: Cancel a created or paid order
      requestBody:
        required: false
        content:
          application/json: { schema: { $ref: "#/components/schemas/Cancellation" } }
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }

  /orders/{orderId}/ship:
    parameters: [{ $ref: "#/components/parameters/orderId" }]
    post:
      operationId: shipOrder
      summary: Ship a paid order
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/NewShipment" } }
      responses:
        "201": { $ref: "#/components/responses/Shipment" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }

  /orders/{orderId}/returns:
    parameters: [{ $ref: "#/components/parameters/orderId" }]
    post:
      operationId: returnOrder
      summary: Return products of a delivered order
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Return" } }
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "422": { $ref: "#/components/responses/Unprocessable" }

  /shipments/{shipmentId}:
    parameters: [{ $ref: "#/components/parameters/shipmentId" }]
    get:
      operationId: getShipment
      summary: Track a shipment. Its first two reads are 503
      responses:
        "200": { $ref: "#/components/responses/Shipment" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /shipments/{shipmentId}/deliver:
    parameters: [{ $ref: "#/components/parameters/shipmentId" }]
    post:
      operationId: deliverShipment
      summary: Record a delivery
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Delivery" } }
      responses:
        "200": { $ref: "#/components/responses/Shipment" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }

  /payments/charges:
    servers:
      - url: http://127.0.0.1:8766/{region}/v1
        variables:
          region: { default: us, enum: [us, eu] }
    post:
      operationId: chargePayment
      summary: Pay a created order in full
      security: [{ paymentsKey: [] }]
      parameters:
        - { name: Idempotency-Key, in: header, schema: { type: string, maxLength: 64 } }
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Charge" } }
      responses:
        "201": { $ref: "#/components/responses/Payment" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "402": { $ref: "#/components/responses/Declined" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "422": { $ref: "#/components/responses/Unprocessable" }

  /payments/refunds:
    servers:
      - url: http://127.0.0.1:8766/{region}/v1
        variables:
          region: { default: us, enum: [us, eu] }
    post:
      operationId: refundPayment
      summary: Refund part of a payment, or all that is left of it
      security: [{ paymentsKey: [] }]
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/NewRefund" } }
          application/x-www-form-urlencoded: { schema: { $ref: "#/components/schemas/NewRefund" } }
      responses:
        "201": { $ref: "#/components/responses/Refund" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "422": { $ref: "#/components/responses/Unprocessable" }

components:
  securitySchemes:
    shopToken:
      type: oauth2
      flows:
        clientCredentials: { tokenUrl: "http://127.0.0.1:8765/oauth/token", scopes: {} }
        password: { tokenUrl: "http://127.0.0.1:8765/oauth/token", scopes: {} }
    paymentsKey: { type: apiKey, in: header, name: X-API-Key }

  parameters:
    sku: { name: sku, in: path, required: true, schema: { $ref: "#/components/schemas/Sku" } }
    cartId: { name: cartId, in: path, required: true, schema: { type: string } }
    orderId: { name: orderId, in: path, required: true, schema: { type: string } }
    shipmentId: { name: shipmentId, in: path, required: true, schema: { type: string } }

  responses:
    Products:
      description: The matching products
      content: { application/json: { schema: { $ref: "#/components/schemas/Products" } } }
    Inventory:
      description: The stock, or a stale read
      content: { application/json: { schema: { $ref: "#/components/schemas/Inventory" } } }
    Cart:
      description: The cart
      content: { application/json: { schema: { $ref: "#/components/schemas/Cart" } } }
    Order:
      description: The order
      content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
    Orders:
      description: One page of orders
      content: { application/json: { schema: { $ref: "#/components/schemas/Orders" } } }
    Shipment:
      description: The shipment
      content: { application/json: { schema: { $ref: "#/components/schemas/Shipment" } } }
    Payment:
      description: The payment
      content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
    Refund:
      description: The refund
      content: { application/json: { schema: { $ref: "#/components/schemas/Refund" } } }
    Deleted:
      description: It is gone
    Invalid:
      description: The request breaks this description
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Unauthorized:
      description: The credential is missing, wrong or expired
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Declined:
      description: The card or gift card cannot pay
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    NotFound:
      description: No such region or resource
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Conflict:
      description: The resource's state does not allow this
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Unprocessable:
      description: A rule of the shop refuses this
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Unavailable:
      description: Try again later
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
      headers:
        Retry-After: { schema: { type: integer, minimum: 0 } }

  schemas:
    Sku: { type: string, pattern: "^SKU-[0-9]{4}$", example: SKU-1001 }
    Email: { type: string, maxLength: 120, pattern: "^[^@ ]+@[^@ ]+$", example: buyer@example.com }
    Category: { type: string, enum: [gear, apparel] }
    Currency: { type: string, enum: [USD, EUR] }
    Tier: { type: string, enum: [standard, express, overnight] }
    Method: { type: string, enum: [card, giftcard, paypal] }
    Money: { type: integer, minimum: 0 }
    Amount: { type: integer, minimum: 1, maximum: 100000000 }

    NewCart:
      type: object
      additionalProperties: false
      required: [customerEmail]
      properties:
        customerEmail: { $ref: "#/components/schemas/Email" }
        customerName: { type: string, minLength: 1, maxLength: 80 }
    NewItem:
      type: object
      additionalProperties: false
      required: [sku, quantity]
      properties:
        sku: { $ref: "#/components/schemas/Sku" }
        quantity: { type: integer, minimum: 1, maximum: 10 }
    Coupon:
      type: object
      additionalProperties: false
      required: [code]
      properties:
        code: { type: string, minLength: 1, maxLength: 40, example: SAVE10 }
    Checkout:
      type: object
      additionalProperties: false
      required: [shippingTier]
      properties:
        shippingTier: { $ref: "#/components/schemas/Tier" }
        deliveryDate: { type: string, format: date }
        note: { type: string, maxLength: 500 }
    Cancellation:
      type: object
      additionalProperties: false
      properties:
        reason: { type: string, maxLength: 200 }
    NewShipment:
      type: object
      additionalProperties: false
      required: [parcels, weightGrams]
      properties:
        parcels: { type: integer, minimum: 1, maximum: 10 }
        weightGrams: { type: integer, minimum: 1, maximum: 30000, description: The weight of each parcel }
    Delivery:
      type: object
      additionalProperties: false
      required: [signedBy]
      properties:
        signedBy: { type: string, minLength: 1, maxLength: 80 }
    Return:
      type: object
      additionalProperties: false
      required: [skus]
      properties:
        skus: { type: array, minItems: 1, maxItems: 6, items: { $ref: "#/components/schemas/Sku" } }
    Charge:
      type: object
      additionalProperties: false
      required: [orderId, amount, method]
      properties:
        orderId: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }
        method: { $ref: "#/components/schemas/Method" }
        cardNumber: { type: string, pattern: "^[0-9]{16}$", description: Needed when the method is card }
        giftCardCode: { type: string, maxLength: 20, description: Needed when the method is giftcard }
        reference: { type: string, maxLength: 64 }
        saveCard: { type: boolean }
    NewRefund:
      type: object
      additionalProperties: false
      required: [paymentId]
      properties:
        paymentId: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }

    Product:
      type: object
      required: [sku, name, category, price, priceDisplay, inStock]
      properties:
        sku: { $ref: "#/components/schemas/Sku" }
        name: { type: string }
        category: { $ref: "#/components/schemas/Category" }
        price: { $ref: "#/components/schemas/Money" }
        priceDisplay: { type: string }
        inStock: { type: boolean }
    Products:
      type: object
      required: [currency, products]
      properties:
        currency: { $ref: "#/components/schemas/Currency" }
        products: { type: array, items: { $ref: "#/components/schemas/Product" } }
    Inventory:
      type: object
      required: [sku, status]
      properties:
        sku: { $ref: "#/components/schemas/Sku" }
        status: { type: string, enum: [OK, ERROR] }
        available: { type: integer, minimum: 0 }
        errorCode: { type: string, enum: [STALE_READ] }
        errorMessage: { type: string }
    Line:
      type: object
      required: [sku, quantity]
      properties:
        sku: { $ref: "#/components/schemas/Sku" }
        quantity: { type: integer, minimum: 1, maximum: 99 }
    Cart:
      type: object
      required: [cartId, status, customerEmail, currency, lines, products, subtotal, discount]
      properties:
        cartId: { type: string }
        status: { type: string, enum: [open, checked_out] }
        customerEmail: { $ref: "#/components/schemas/Email" }
        customerName: { type: string }
        coupon: { type: string }
        currency: { $ref: "#/components/schemas/Currency" }
        lines: { type: array, items: { $ref: "#/components/schemas/Line" } }
        products: { type: array, items: { $ref: "#/components/schemas/Product" } }
        subtotal: { $ref: "#/components/schemas/Money" }
        discount: { $ref: "#/components/schemas/Money" }
    Order:
      type: object
      required:
        [
          orderId,
          status,
          customerEmail,
          currency,
          lines,
          shippingTier,
          subtotal,
          discount,
          shipping,
          tax,
          total,
          totalDisplay,
        ]
      properties:
        orderId: { type: string }
        status: { type: string, enum: [created, paid, shipped, delivered, returned, cancelled] }
        customerEmail: { $ref: "#/components/schemas/Email" }
        currency: { $ref: "#/components/schemas/Currency" }
        lines: { type: array, items: { $ref: "#/components/schemas/Line" } }
        shippingTier: { $ref: "#/components/schemas/Tier" }
        deliveryDate: { type: string, format: date }
        note: { type: string }
        cancelReason: { type: string }
        returnedSkus: { type: array, items: { $ref: "#/components/schemas/Sku" } }
        subtotal: { $ref: "#/components/schemas/Money" }
        discount: { $ref: "#/components/schemas/Money" }
        shipping: { $ref: "#/components/schemas/Money" }
        tax: { $ref: "#/components/schemas/Money" }
        total: { $ref: "#/components/schemas/Money" }
        totalDisplay: { type: string }
    Orders:
      type: object
      required: [orders, meta]
      properties:
        orders: { type: array, items: { $ref: "#/components/schemas/Order" } }
        meta:
          type: object
          properties:
            after: { type: string, description: The cursor of the next page. The last page has none }
    Shipment:
      type: object
      required: [shipmentId, orderId, status, trackingNumber, parcels, weightGrams]
      properties:
        shipmentId: { type: string }
        orderId: { type: string }
        status: { type: string, enum: [label_created, in_transit, delivered] }
        trackingNumber: { type: string, pattern: "^1Z[0-9]{9}$" }
        parcels: { type: integer, minimum: 1, maximum: 10 }
        weightGrams: { type: integer, minimum: 1, maximum: 30000 }
        signedBy: { type: string }
    Payment:
      type: object
      required: [paymentId, orderId, status, amount, currency, method]
      properties:
        paymentId: { type: string }
        orderId: { type: string }
        status: { type: string, enum: [captured] }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
        method: { $ref: "#/components/schemas/Method" }
        reference: { type: string }
        saveCard: { type: boolean }
    Refund:
      type: object
      required: [refundId, paymentId, amount, remaining]
      properties:
        refundId: { type: string }
        paymentId: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }
        remaining: { $ref: "#/components/schemas/Money" }
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            code: { type: string, pattern: "^[A-Z_]+$" }
            message: { type: string }
