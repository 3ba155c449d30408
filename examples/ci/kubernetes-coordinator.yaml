# One run on the workers of kubernetes-workers.yaml. Start it after: kubectl rollout status statefulset/aat-worker
# The image is yours: aat, and in /project your suite and distributed.acl. First store the authority of the workers' certificate:
#   kubectl create configmap aat-worker-ca --from-file=ca.crt
apiVersion: batch/v1
kind: Job
metadata:
  name: ui-tests
spec:
  # A failed run is not tried again until it passes.
  backoffLimit: 0
  template:
    metadata:
      labels: { app: aat-coordinator }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # After SIGTERM, it cancels the workers' jobs and records the run.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: coordinator
          image: ui-tests:latest
          workingDir: /project
          command: [aat, acl, distributed, run, distributed.acl]
          args: [--output=results/runs, --report=junit=results/junit.xml]
          env:
            - name: A3S_TEST_WORKER_AUTHORIZATION_POOL
              valueFrom: { secretKeyRef: { name: aat-worker, key: authorization } }
            - { name: SSL_CERT_FILE, value: /ca/ca.crt }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: results, mountPath: /project/results }
            - { name: ca, mountPath: /ca }
      volumes:
        # It holds the history too, which balances the next run.
        - { name: results, persistentVolumeClaim: { claimName: ui-test-results } }
        - { name: ca, configMap: { name: aat-worker-ca } }
