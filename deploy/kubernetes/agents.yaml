# Scale this freely: the world shares its population out again whenever a pod joins or leaves.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agents
spec:
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/name: ecotone, app.kubernetes.io/component: agents }
  template:
    metadata:
      labels: { app.kubernetes.io/name: ecotone, app.kubernetes.io/component: agents }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: agents
          image: ecotone
          args: [agents, "--name=$(POD_NAME)", --reconnect=60]
          env:
            - { name: ECOTONE_SERVER, value: "world:7420" }
            - { name: ECOTONE_CA, value: /secrets/tls.crt }
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
          envFrom:
            - secretRef: { name: agent-token }
          resources:
            requests: { cpu: 500m, memory: 128Mi }
            limits: { memory: 1Gi }
          volumeMounts:
            - { name: certificate, mountPath: /secrets, readOnly: true }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      volumes:
        - name: certificate
          secret: { secretName: certificate }
