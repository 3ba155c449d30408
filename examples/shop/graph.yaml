version: "1.0.0"
title: Sandbox shop
description: Browse, fill a cart, check out, pay, ship and return.
oas: openapi.yaml
proto: payments.proto

nodes:
  # Catalogue
  listProducts:
    description: List or search the catalogue
    adapter: listProducts
    oas: { operationId: listProducts }
    inputs:
      - { name: category, type: "enum[gear, apparel]", optional: true }
      - { name: search, type: string, optional: true, constraints: { maxLength: 60 } }
    outputs:
      - { name: currency, type: string }
      - { name: productCount, type: integer }
      - name: products
        type: product[]
        elementFields:
          - { name: sku, type: sku }
          - { name: price, type: integer }
          - { name: inStock, type: boolean }

  checkInventory:
    description: Read a product's stock
    adapter: checkInventory
    oas: { operationId: checkInventory }
    inputs:
      - { name: sku, type: sku, default: { poolRef: skus } }
    outputs:
      - { name: available, type: integer }
    # A stale read comes as a 200 whose body says ERROR. This makes it fail the step, so that it can be retried.
    errorDetection:
      - path: status
        rule: equals
        value: ERROR
        details: { code: errorCode, message: errorMessage }
        status: 409

  # Carts

  createCart:
    description: Open an empty cart
    adapter: createCart
    oas: { operationId: createCart }
    inputs:
      - name: customerEmail
        type: string
        default: "buyer-{{random 8}}@example.com"
        constraints: { maxLength: 120, pattern: "^[^@ ]+@[^@ ]+$" }
      - name: customerName
        type: string
        optional: true
        default: Demo Buyer
        constraints: { minLength: 1, maxLength: 80 }
    outputs:
      - { name: cartId, type: string }
    satisfies: [cart]
    cleanup: deleteCart

  addItem:
    description: Add a product to the cart
    adapter: addItem
    oas: { operationId: addItem }
    inputs:
      - &cartId { name: cartId, type: string, default: { from: createCart.cartId } }
      - { name: sku, type: sku, default: { poolRef: skus } }
      - { name: quantity, type: integer, default: 1, constraints: { min: 1, max: 10 } }
    outputs:
      - { name: cartId, type: string }
      - { name: subtotal, type: integer }
    requires: [cart]
    satisfies: [items]

  applyCoupon:
    description: Apply a coupon to a cart that has items
    adapter: applyCoupon
    oas: { operationId: applyCoupon }
    inputs:
      - *cartId
      - { name: code, type: string, default: SAVE10, constraints: { minLength: 1, maxLength: 40 } }
    outputs:
      - { name: discount, type: integer }
    requires: [items]

  getCart:
    description: Read the cart, with a total for each line
    adapter: getCart
    oas: { operationId: getCart }
    inputs:
      - *cartId
    outputs:
      - { name: subtotal, type: integer }
      - { name: sumOfLines, type: integer }
      - name: lines
        type: line[]
        elementFields:
          - { name: sku, type: sku }
          - { name: quantity, type: integer }
          - { name: lineTotal, type: integer }
    requires: [cart]

  deleteCart:
    description: Delete the cart
    adapter: deleteCart
    oas: { operationId: deleteCart }
    inputs:
      - *cartId

  checkoutCart:
    description: Close the cart and create its order
    adapter: checkoutCart
    oas: { operationId: checkoutCart }
    inputs:
      - *cartId
      - { name: shippingTier, type: "enum[standard, express, overnight]", default: standard }
      - { name: deliveryDate, type: date, optional: true }
      - { name: note, type: string, optional: true, constraints: { maxLength: 500 } }
    outputs:
      - { name: orderId, type: string, display: Order }
      - { name: total, type: integer }
      - { name: totalDisplay, type: string, display: Total }
    requires: [items]
    satisfies: [order]
    cleanup: deleteOrder

  # Orders

  getOrder: &getOrder
    description: Read the order
    adapter: getOrder
    oas: { operationId: getOrder }
    inputs:
      - &orderId { name: orderId, type: string, default: { from: checkoutCart.orderId } }
    outputs:
      - { name: orderId, type: string }
      - { name: status, type: string }
      - { name: total, type: integer }
    requires: [order]

  # The middle of a cleanup chain: after a payment, read the order, and cancel it if it is still only paid.
  # It is a node of its own because a plan's step on a cleanup node counts as the cleanup.
  recheckOrder:
    <<: *getOrder
    description: Read the order during cleanup
    cleanup:
      node: cancelOrder
      when: status == "paid"

  listOrders:
    description: Read one page of orders
    adapter: listOrders
    oas: { operationId: listOrders }
    inputs:
      - { name: limit, type: integer, default: 20, constraints: { min: 1, max: 100 } }
      - { name: customerEmail, type: string, optional: true }
      - { name: after, type: string, optional: true }
    outputs:
      - { name: orderIds, type: "string[]" }
      - { name: orderCount, type: integer }
      - { name: nextCursor, type: string }

  cancelOrder:
    description: Cancel an order that has not shipped
    adapter: cancelOrder
    oas: { operationId: cancelOrder }
    inputs:
      - *orderId
      - { name: reason, type: string, optional: true, constraints: { maxLength: 200 } }
    outputs:
      - { name: status, type: string }
    requires: [order]

  deleteOrder:
    description: Delete the order with its payment, refunds and shipment
    adapter: deleteOrder
    oas: { operationId: deleteOrder }
    inputs:
      - *orderId

  # Payments

  chargePayment:
    description: Pay the order in full
    adapter: chargePayment
    oas: { operationId: chargePayment }
    inputs:
      - *orderId
      - &total { name: amount, type: integer, default: { from: checkoutCart.total } }
      - &method { name: method, type: "enum[card, giftcard, paypal]", default: card }
      - &cardNumber
        name: cardNumber
        type: string
        optional: true
        default: "4242424242424242"
        constraints: { pattern: "^[0-9]{16}$" }
      - { name: giftCardCode, type: string, optional: true, constraints: { maxLength: 20 } }
      - { name: requestKey, type: string, optional: true, default: "{{uuid}}", constraints: { maxLength: 64 } }
    outputs:
      - { name: paymentId, type: string }
      - { name: orderId, type: string }
      - { name: replayed, type: boolean }
    requires: [order]
    satisfies: [payment]
    cleanup: &cancelIfStillPaid
      node: recheckOrder
      releasedBy: [cancelOrder, shipOrder]

  refundPayment:
    description: Refund part of the payment, or all that is left of it
    adapter: refundPayment
    oas: { operationId: refundPayment }
    inputs:
      - { name: paymentId, type: string, default: { from: chargePayment.paymentId } }
      - &refund { name: amount, type: integer, optional: true, constraints: { min: 1, max: 100000000 } }
    outputs:
      - { name: remaining, type: integer }
    requires: [payment]

  chargeOverGrpc:
    description: Pay the order in full, over gRPC
    adapter: chargeOverGrpc
    proto: shop.v1.Payments/Charge
    inputs:
      - *orderId
      - *total
      - *method
      - *cardNumber
      - { name: reference, type: string, default: "web-{{random 6}}", constraints: { maxLength: 64 } }
    outputs:
      - { name: paymentId, type: string }
      - { name: orderId, type: string }
      - { name: amount, type: integer }
    requires: [order]
    cleanup: *cancelIfStillPaid

  refundOverGrpc:
    description: Refund a payment, over gRPC
    adapter: refundOverGrpc
    proto: shop.v1.Payments/Refund
    inputs:
      - &grpcPaymentId { name: paymentId, type: string, default: { from: chargeOverGrpc.paymentId } }
      - *refund
    outputs:
      - { name: remaining, type: integer }

  watchOverGrpc:
    description: Read the first three events of a payment from a gRPC stream
    adapter: watchOverGrpc
    proto: shop.v1.Payments/WatchPayment
    inputs:
      - *grpcPaymentId
    outputs:
      - { name: kinds, type: "string[]" }

  # Shipping

  shipOrder:
    description: Ship the paid order
    adapter: shipOrder
    oas: { operationId: shipOrder }
    inputs:
      - *orderId
      - { name: parcels, type: integer, default: 1, constraints: { min: 1, max: 10 } }
      - { name: weightGrams, type: integer, default: 1200, constraints: { min: 1, max: 30000 } }
    outputs:
      - { name: shipmentId, type: string }
      - { name: trackingNumber, type: string, display: Tracking }
    requires: [payment]
    satisfies: [shipment]

  getShipment:
    description: Track the shipment. Its first two reads are 503
    adapter: getShipment
    oas: { operationId: getShipment }
    inputs:
      - &shipmentId { name: shipmentId, type: string, default: { from: shipOrder.shipmentId } }
    outputs:
      - { name: status, type: string }
    requires: [shipment]

  deliverShipment:
    description: Record the delivery
    adapter: deliverShipment
    oas: { operationId: deliverShipment }
    inputs:
      - *shipmentId
      - { name: signedBy, type: string, default: Front desk, constraints: { minLength: 1, maxLength: 80 } }
    outputs:
      - { name: status, type: string }
    requires: [shipment]
    satisfies: [delivery]

  returnOrder:
    description: Return products of the delivered order
    adapter: returnOrder
    oas: { operationId: returnOrder }
    inputs:
      - *orderId
      - { name: skus, type: "string[]" }
    outputs:
      - { name: status, type: string }
    requires: [delivery]

workflows:
  - name: Purchase
    description: Buy one product and pay for it
    template: workflows/purchase.yaml
    slots:
      - name: payment
        description: How the buyer pays
        options: [Card, Gift Card]
        default: Card

  - name: Card
    kind: slot
    template: workflows/slots/card.yaml

  - name: Gift Card
    kind: slot
    template: workflows/slots/gift-card.yaml
    inject:
      note: A gift, so leave out the prices

  - name: Coupon
    kind: addon
    description: Apply a coupon before checkout
    template: workflows/addons/coupon.yaml
    after: addItem
    wire:
      cartId: $after.cartId

  - name: Delivery
    kind: addon
    description: Ship and deliver the paid order
    template: workflows/addons/delivery.yaml
    after: chargePayment
    wire:
      orderId: $after.orderId
