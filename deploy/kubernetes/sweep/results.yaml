apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sweep-results
spec:
  # Every shard writes here. If the default storage class cannot do that, name one that can, such as NFS.
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 10Gi }
---
# Scale this to 1 when the Job has ended. It writes the tables and the report, and then waits to be copied from.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sweep-results
spec:
  replicas: 0
  selector:
    matchLabels: { app.kubernetes.io/name: ecotone, app.kubernetes.io/component: sweep-results }
  template:
    metadata:
      labels: { app.kubernetes.io/name: ecotone, app.kubernetes.io/component: sweep-results }
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: report
          image: ecotone
          command: [sh, -c]
          # Missing and failed runs are listed in its log, and do not hold up the report.
          args: [ecotone merge /results/sweep; ecotone report /results/sweep]
          env:
            - { name: TMPDIR, value: /scratch }
          volumeMounts:
            - { name: results, mountPath: /results }
            - { name: scratch, mountPath: /scratch }
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      containers:
        - name: wait
          image: ecotone
          command: [sleep, infinity]
          volumeMounts:
            - { name: results, mountPath: /results, readOnly: true }
          securityContext: *confined
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: sweep-results }
        - name: scratch
          emptyDir: {}
