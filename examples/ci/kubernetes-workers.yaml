# Three ACL workers, each behind a TLS proxy in its own pod. kubernetes-coordinator.yaml sends them a suite.
# The image is yours: aat, Chromium, tmux and the program that terminal scenarios run. First make two secrets:
#   kubectl create secret generic aat-worker --from-literal=authorization="Bearer $(openssl rand -hex 32)"
#   kubectl create secret tls aat-worker-tls --cert=tls.crt --key=tls.key   # for the name *.aat-worker.default.svc
apiVersion: v1
kind: Service
metadata:
  name: aat-worker
spec:
  # A coordinator speaks to each worker by its own name, so nothing may balance between them.
  clusterIP: None
  selector: { app: aat-worker }
  ports:
    - { name: https, port: 8443 }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: aat-worker-proxy
data:
  nginx.conf: |
    pid /tmp/nginx.pid;
    error_log stderr;
    events {}
    http {
      access_log off;
      client_body_temp_path /tmp/body;
      proxy_temp_path /tmp/proxy;
      fastcgi_temp_path /tmp/fastcgi;
      uwsgi_temp_path /tmp/uwsgi;
      scgi_temp_path /tmp/scgi;
      server {
        listen 8443 ssl;
        ssl_certificate /tls/tls.crt;
        ssl_certificate_key /tls/tls.key;
        client_max_body_size 24m;
        location /v1/ {
          proxy_pass http://127.0.0.1:9400;
        }
        # A probe has no credential, so the worker is up when it answers 401.
        location = /ready {
          proxy_pass http://127.0.0.1:9400;
          proxy_intercept_errors on;
          error_page 401 = @up;
        }
        location @up {
          return 204;
        }
      }
    }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: aat-worker
spec:
  serviceName: aat-worker
  # distributed.acl has a block for each.
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: aat-worker }
  template:
    metadata:
      labels: { app: aat-worker }
    spec:
      automountServiceAccountToken: false
      # The pod's own first process then collects those that a browser leaves as it ends.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: ui-tests@sha256:0000000000000000000000000000000000000000000000000000000000000000
          command: [aat, acl, worker, serve]
          args:
            - --listen=127.0.0.1:9400
            - --instance-id=$(POD_NAME)
            - --image-digest=sha256:0000000000000000000000000000000000000000000000000000000000000000
            - --authorization-env=A3S_TEST_WORKER_AUTHORIZATION
            - --state-root=/state
            - --retention-max-bytes=2000000000
            - --browser-driver=standalone
            - --web-allow-origin=http://shop:3000
            - --tui-executable=shop-cli
            - --max-parallel-scenarios=2
          env:
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: A3S_TEST_WORKER_AUTHORIZATION
              valueFrom: { secretKeyRef: { name: aat-worker, key: authorization } }
            - { name: HOME, value: /tmp }
            # Chromium's sandbox needs privileges that this pod does not have.
            - { name: AAT_BROWSER_NO_SANDBOX, value: "1" }
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { memory: 4Gi }
          securityContext:
            runAsUser: 1000
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: state, mountPath: /state }
        - name: proxy
          image: nginx:stable-alpine
          command: [nginx, -c, /config/nginx.conf, -e, stderr, -g, daemon off;]
          ports:
            - { name: https, containerPort: 8443 }
          readinessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /ready }
          resources:
            requests: { cpu: 50m, memory: 32Mi }
          securityContext:
            # Another user than the worker's, so that no scenario can read its key.
            runAsUser: 101
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: proxy, mountPath: /config }
            - { name: tls, mountPath: /tls }
      volumes:
        # It outlives a restart of the container, after which the worker reports its job as interrupted.
        - { name: state, emptyDir: {} }
        - { name: proxy, configMap: { name: aat-worker-proxy } }
        - { name: tls, secret: { secretName: aat-worker-tls } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aat-worker
spec:
  podSelector:
    matchLabels: { app: aat-worker }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: aat-coordinator }
      ports:
        - { port: 8443 }
