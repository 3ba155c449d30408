# The workflow as it stands. It is a good plan to try layers on.
kind: recipe
selection:
  workflow: Purchase
