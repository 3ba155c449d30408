# Each operation of the API, described once. Replace these three with your own.
version: "1.0.0"

nodes:
  createItem:
    adapter: createItem
    inputs:
      - { name: name, type: string, default: "item-{{random 6}}" }
    outputs:
      - { name: itemId, type: string }
    # Runs after every plan that creates an item, even one that fails.
    cleanup: deleteItem

  getItem:
    adapter: getItem
    inputs:
      - { name: itemId, type: string, default: { from: createItem.itemId } }
    outputs:
      - { name: name, type: string }

  deleteItem:
    adapter: deleteItem
    inputs:
      - { name: itemId, type: string, default: { from: createItem.itemId } }
