/** The files of `examples/shop`, embedded so that `aat sandbox init` and `aat demo` need no checkout. */
import readme from "../../examples/shop/README.md" with { type: "text" };
import aatProject from "../../examples/shop/aat-project.yaml" with { type: "text" };
import domain from "../../examples/shop/domain.yaml" with { type: "text" };
import env from "../../examples/shop/env.yaml" with { type: "text" };
import graph from "../../examples/shop/graph.yaml" with { type: "text" };
import layerApparel from "../../examples/shop/layers/apparel.yaml" with { type: "text" };
import layerExpress from "../../examples/shop/layers/express.yaml" with { type: "text" };
import layerGear from "../../examples/shop/layers/gear.yaml" with { type: "text" };
import layerStandard from "../../examples/shop/layers/standard.yaml" with { type: "text" };
import openapi from "../../examples/shop/openapi.yaml" with { type: "text" };
import overlayEuOvernight from "../../examples/shop/overlays/eu-overnight.yaml" with { type: "text" };
import payments from "../../examples/shop/payments.proto" with { type: "text" };
import planCart from "../../examples/shop/plans/cart.yaml" with { type: "text" };
import planCheckout from "../../examples/shop/plans/checkout.yaml" with { type: "text" };
import planGrpcPayment from "../../examples/shop/plans/grpc-payment.yaml" with { type: "text" };
import planLifecycle from "../../examples/shop/plans/lifecycle.yaml" with { type: "text" };
import planNegativeBadItems from "../../examples/shop/plans/negative/bad-items.yaml" with { type: "text" };
import planNegativeBadPayments from "../../examples/shop/plans/negative/bad-payments.yaml" with { type: "text" };
import planNegativeShipUnpaid from "../../examples/shop/plans/negative/ship-unpaid.yaml" with { type: "text" };
import planPaging from "../../examples/shop/plans/paging.yaml" with { type: "text" };
import planPayOnce from "../../examples/shop/plans/pay-once.yaml" with { type: "text" };
import planRecipesGift from "../../examples/shop/plans/recipes/gift.yaml" with { type: "text" };
import planRecipesPurchase from "../../examples/shop/plans/recipes/purchase.yaml" with { type: "text" };
import planSearch from "../../examples/shop/plans/search.yaml" with { type: "text" };
import templateAddItem from "../../examples/shop/templates/addItem.yaml" with { type: "text" };
import templateApplyCoupon from "../../examples/shop/templates/applyCoupon.yaml" with { type: "text" };
import templateCancelOrder from "../../examples/shop/templates/cancelOrder.yaml" with { type: "text" };
import templateChargeOverGrpc from "../../examples/shop/templates/chargeOverGrpc.yaml" with { type: "text" };
import templateChargePayment from "../../examples/shop/templates/chargePayment.yaml" with { type: "text" };
import templateCheckInventory from "../../examples/shop/templates/checkInventory.yaml" with { type: "text" };
import templateCheckoutCart from "../../examples/shop/templates/checkoutCart.yaml" with { type: "text" };
import templateCreateCart from "../../examples/shop/templates/createCart.yaml" with { type: "text" };
import templateDeleteCart from "../../examples/shop/templates/deleteCart.yaml" with { type: "text" };
import templateDeleteOrder from "../../examples/shop/templates/deleteOrder.yaml" with { type: "text" };
import templateDeliverShipment from "../../examples/shop/templates/deliverShipment.yaml" with { type: "text" };
import templateGetCart from "../../examples/shop/templates/getCart.yaml" with { type: "text" };
import templateGetOrder from "../../examples/shop/templates/getOrder.yaml" with { type: "text" };
import templateGetShipment from "../../examples/shop/templates/getShipment.yaml" with { type: "text" };
import templateListOrders from "../../examples/shop/templates/listOrders.yaml" with { type: "text" };
import templateListProducts from "../../examples/shop/templates/listProducts.yaml" with { type: "text" };
import templateRefundOverGrpc from "../../examples/shop/templates/refundOverGrpc.yaml" with { type: "text" };
import templateRefundPayment from "../../examples/shop/templates/refundPayment.yaml" with { type: "text" };
import templateReturnOrder from "../../examples/shop/templates/returnOrder.yaml" with { type: "text" };
import templateShipOrder from "../../examples/shop/templates/shipOrder.yaml" with { type: "text" };
import templateWatchOverGrpc from "../../examples/shop/templates/watchOverGrpc.yaml" with { type: "text" };
import visualizerReceipt from "../../examples/shop/visualizers/receipt.html" with { type: "text" };
import visualizerVisualizers from "../../examples/shop/visualizers/visualizers.yaml" with { type: "text" };
import workflowAddonsCoupon from "../../examples/shop/workflows/addons/coupon.yaml" with { type: "text" };
import workflowAddonsDelivery from "../../examples/shop/workflows/addons/delivery.yaml" with { type: "text" };
import workflowPurchase from "../../examples/shop/workflows/purchase.yaml" with { type: "text" };
import workflowSlotsCard from "../../examples/shop/workflows/slots/card.yaml" with { type: "text" };
import workflowSlotsGiftCard from "../../examples/shop/workflows/slots/gift-card.yaml" with { type: "text" };

/** Text by path. Paths are relative to the project's folder, with forward slashes. */
export const SHOP_PROJECT: Readonly<Record<string, string>> = {
  "README.md": readme,
  "aat-project.yaml": aatProject,
  "domain.yaml": domain,
  "env.yaml": env,
  "graph.yaml": graph,
  "layers/apparel.yaml": layerApparel,
  "layers/express.yaml": layerExpress,
  "layers/gear.yaml": layerGear,
  "layers/standard.yaml": layerStandard,
  "openapi.yaml": openapi,
  "overlays/eu-overnight.yaml": overlayEuOvernight,
  "payments.proto": payments,
  "plans/cart.yaml": planCart,
  "plans/checkout.yaml": planCheckout,
  "plans/grpc-payment.yaml": planGrpcPayment,
  "plans/lifecycle.yaml": planLifecycle,
  "plans/negative/bad-items.yaml": planNegativeBadItems,
  "plans/negative/bad-payments.yaml": planNegativeBadPayments,
  "plans/negative/ship-unpaid.yaml": planNegativeShipUnpaid,
  "plans/paging.yaml": planPaging,
  "plans/pay-once.yaml": planPayOnce,
  "plans/recipes/gift.yaml": planRecipesGift,
  "plans/recipes/purchase.yaml": planRecipesPurchase,
  "plans/search.yaml": planSearch,
  "templates/addItem.yaml": templateAddItem,
  "templates/applyCoupon.yaml": templateApplyCoupon,
  "templates/cancelOrder.yaml": templateCancelOrder,
  "templates/chargeOverGrpc.yaml": templateChargeOverGrpc,
  "templates/chargePayment.yaml": templateChargePayment,
  "templates/checkInventory.yaml": templateCheckInventory,
  "templates/checkoutCart.yaml": templateCheckoutCart,
  "templates/createCart.yaml": templateCreateCart,
  "templates/deleteCart.yaml": templateDeleteCart,
  "templates/deleteOrder.yaml": templateDeleteOrder,
  "templates/deliverShipment.yaml": templateDeliverShipment,
  "templates/getCart.yaml": templateGetCart,
  "templates/getOrder.yaml": templateGetOrder,
  "templates/getShipment.yaml": templateGetShipment,
  "templates/listOrders.yaml": templateListOrders,
  "templates/listProducts.yaml": templateListProducts,
  "templates/refundOverGrpc.yaml": templateRefundOverGrpc,
  "templates/refundPayment.yaml": templateRefundPayment,
  "templates/returnOrder.yaml": templateReturnOrder,
  "templates/shipOrder.yaml": templateShipOrder,
  "templates/watchOverGrpc.yaml": templateWatchOverGrpc,
  "visualizers/receipt.html": visualizerReceipt,
  "visualizers/visualizers.yaml": visualizerVisualizers,
  "workflows/addons/coupon.yaml": workflowAddonsCoupon,
  "workflows/addons/delivery.yaml": workflowAddonsDelivery,
  "workflows/purchase.yaml": workflowPurchase,
  "workflows/slots/card.yaml": workflowSlotsCard,
  "workflows/slots/gift-card.yaml": workflowSlotsGiftCard,
};
