# Three shards as an Indexed Job. The image is yours: aat, and your project as its working directory.
# Afterwards, on the same volume: aat run merge /results --output /results/merged
# Empty the volume between jobs, or merge will find each shard twice.
apiVersion: batch/v1
kind: Job
metadata:
  name: api-tests
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  # A failing shard is not run again, and does not stop the others.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      # After SIGTERM, cleanup gets 30 seconds.
      terminationGracePeriodSeconds: 45
      containers:
        - name: aat
          image: api-tests:latest
          command: [sh, -c]
          # Kubernetes counts from 0 and --shard from 1.
          args:
            - exec aat run batch --shard "$((JOB_COMPLETION_INDEX + 1))/3" --output "/results/$JOB_COMPLETION_INDEX"
          envFrom:
            - secretRef: { name: api-tests }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: api-test-results }
