adapter: getCart
request:
  method: GET
  path: /carts/{{cartId}}
response:
  extract:
    subtotal: subtotal
    lines:
      path: lines
      fields: { sku: sku, quantity: quantity }
  transform: |
    -- Prices each line, and adds the lines up so that a plan can check the shop's subtotal.
    outputs.sumOfLines = 0
    for _, line in ipairs(outputs.lines) do
      local price = json_path(string.format('products.#(sku=="%s").price', line.sku))
      line.lineTotal = price * line.quantity
      outputs.sumOfLines = outputs.sumOfLines + line.lineTotal
    end
    return outputs
