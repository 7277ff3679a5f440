apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
spec:
  completionMode: Indexed
  completions: 8 # How many shards.
  parallelism: 8 # How many at a time.
  # A shard that starts again does only what is missing.
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
      # A bad plan, or results of another scenario.
      - action: FailJob
        onExitCodes: { containerName: shard, operator: In, values: [2] }
  template:
    metadata:
      labels: { app.kubernetes.io/name: ecotone, app.kubernetes.io/component: sweep }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: shard
          image: ecotone
          command: [sh, -c]
          # Kubernetes counts from 0, and shards from 1.
          args:
            - exec ecotone sweep /plan/plan.toml --out /results/sweep --shard "$((JOB_COMPLETION_INDEX + 1))/$SHARDS"
          env:
            - { name: SHARDS, value: kustomize copies the completions here }
            - { name: TMPDIR, value: /scratch }
          resources:
            # A shard uses as many cores as its limit.
            limits: { cpu: "2", memory: 2Gi }
          volumeMounts:
            - { name: plan, mountPath: /plan, readOnly: true }
            - { name: results, mountPath: /results }
            - { name: scratch, mountPath: /scratch }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      volumes:
        - name: plan
          configMap: { name: sweep-plan }
        - name: results
          persistentVolumeClaim: { claimName: sweep-results }
        - name: scratch
          emptyDir: {}
