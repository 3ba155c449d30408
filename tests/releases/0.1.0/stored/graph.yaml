version: "1.0.0"
nodes:
  openAccount:
    adapter: open
    inputs:
      - name: name
        type: string
    outputs:
      - name: accountId
        type: string
    cleanup: closeAccount
  closeAccount:
    adapter: close
    inputs:
      - name: accountId
        type: string
  readAccount:
    adapter: read
    inputs:
      - name: accountId
        type: string
  charge:
    adapter: charge
    inputs:
      - name: accountId
        type: string
    outputs:
      - name: chargeId
        type: string
    cleanup: refund
  refund:
    adapter: refund
    inputs:
      - name: chargeId
        type: string
