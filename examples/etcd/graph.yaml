version: 1.0.0
title: etcd
proto: etcd.proto

nodes:
  put:
    description: Store a value under a key
    adapter: put
    proto: etcdserverpb.KV/Put
    inputs:
      # Base64 for "aat/x/", then 12 random characters, which are base64 too.
      - { name: key, type: string, default: "YWF0L3gv{{random 12}}" }
      - { name: value, type: string, default: aGVsbG8= } # hello
      - { name: leaseId, type: string, optional: true }
    outputs:
      - { name: key, type: string, fromInput: key }
      - { name: revision, type: string }
    cleanup: delete

  range:
    description: Read a key, now or at a revision
    adapter: range
    proto: etcdserverpb.KV/Range
    inputs:
      - { name: key, type: string, default: { from: put.key } }
      - { name: revision, type: string, optional: true }
    outputs:
      - { name: count, type: string }
      - { name: value, type: string, optional: true }
      - { name: leaseId, type: string, optional: true }

  delete:
    description: Delete a key
    adapter: delete
    proto: etcdserverpb.KV/DeleteRange
    inputs:
      - { name: key, type: string, default: { from: put.key } }
    outputs:
      - { name: deleted, type: string }

  grant:
    description: Take a lease
    adapter: grant
    proto: etcdserverpb.Lease/LeaseGrant
    inputs:
      - { name: seconds, type: integer, default: 600 }
    outputs:
      - { name: leaseId, type: string, display: Lease }
    cleanup: revoke

  inspect:
    description: Read a lease and the keys that it holds
    adapter: inspect
    proto: etcdserverpb.Lease/LeaseTimeToLive
    inputs:
      - { name: leaseId, type: string, default: { from: grant.leaseId } }
    outputs:
      - { name: granted, type: string }
      - { name: keys, type: "string[]" }

  revoke:
    description: End a lease, which deletes its keys
    adapter: revoke
    proto: etcdserverpb.Lease/LeaseRevoke
    inputs:
      - { name: leaseId, type: string }

  watch:
    description: Read a key's changes from a revision on
    adapter: watch
    proto: etcdserverpb.Watch/Watch
    inputs:
      - { name: key, type: string, default: { from: put.key } }
      - { name: since, type: string }
    outputs:
      - { name: created, type: boolean }
      - { name: kinds, type: "string[]" }
      - { name: values, type: "string[]" }
