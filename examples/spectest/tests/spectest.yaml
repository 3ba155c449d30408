version: 1
input: openapi
servers: [shop, pay]
apis:
  - POST {shop}/oauth/token
  - GET {shop}/us/v1/products
  - POST {shop}/us/v1/carts
  - DELETE {shop}/us/v1/carts/{cartId}
  - POST {shop}/us/v1/carts/{cartId}/items
  - POST {shop}/us/v1/carts/{cartId}/checkout
  - DELETE {shop}/us/v1/orders/{orderId}
  - POST {pay}/us/v1/payments/charges
analysis: |
  A cart becomes an order at checkout. An order is paid once, in full, on the payments service.

# These credentials are the sandbox's, and public.
seed:
  credentials:
    vars: { client_id: aat-shop, client_secret: aat-shop-secret, api_key: pay-demo-key }
  catalogue:
    vars: { sku: SKU-1001, quantity: 2 }

setup:
  login:
    steps:
      - call: POST {shop}/oauth/token
        body: { grant_type: client_credentials, client_id: "{{client_id}}", client_secret: "{{client_secret}}" }
        expect: 200
        save: { token: body.access_token }
  cart:
    use: [login]
    vars: { email: "buyer-{{random}}@example.com" }
    steps:
      - call: POST {shop}/us/v1/carts
        headers: &signed-in { Authorization: "Bearer {{token}}" }
        body: { customerEmail: "{{email}}" }
        expect: 201
        save: { cart: body.cartId }

scenarios:
  - id: needs-a-token
    name: The catalogue is closed to strangers
    steps:
      - { call: "GET {shop}/us/v1/products", expect: 401 }

  - id: buy-and-pay
    name: A cart becomes an order, which can be paid only once
    setup: [cart]
    steps:
      - call: POST {shop}/us/v1/carts/{{cart}}/items
        headers: *signed-in
        body: { sku: "{{sku}}", quantity: "{{quantity}}" }
        expect: 200
      - call: POST {shop}/us/v1/carts/{{cart}}/checkout
        headers: *signed-in
        body: { shippingTier: standard }
        expect: 201
        save: { order: body.orderId, total: body.total }
      - &charge
        call: POST {pay}/us/v1/payments/charges
        headers: { X-API-Key: "{{api_key}}" }
        body: { orderId: "{{order}}", amount: "{{total}}", method: paypal }
        expect: 201
      - { <<: *charge, expect: 409 }
      - { call: "DELETE {shop}/us/v1/orders/{{order}}", headers: *signed-in, expect: 204 }

  - id: zero-quantity
    name: A quantity of zero is refused
    setup: [cart]
    steps:
      - call: POST {shop}/us/v1/carts/{{cart}}/items
        headers: *signed-in
        body: { sku: "{{sku}}", quantity: 0 }
        expect: 400
      - { call: "DELETE {shop}/us/v1/carts/{{cart}}", headers: *signed-in, expect: 204 }

  - id: wish-list
    name: A wish list can be read
    skip: the shop has no wish lists
    steps:
      - { call: "GET {shop}/us/v1/wishes", expect: 200 }
