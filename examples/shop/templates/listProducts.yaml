adapter: listProducts
request:
  method: GET
  path: "/products{{?category|search}}?{{/category|search}}{{?category}}category={{category}}{{?search}}&{{/search}}{{/category}}{{?search}}search={{search}}{{/search}}"
response:
  extract:
    currency: currency
    productCount: products.#
    products:
      path: products
      fields: { sku: sku, price: price, inStock: inStock }
