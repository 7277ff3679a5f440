apiVersion: v1
kind: Service
metadata:
  name: viewer
spec:
  selector: { app.kubernetes.io/name: ecotone, app.kubernetes.io/component: viewer }
  ports:
    - { name: http, port: 7421, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: viewer
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/name: ecotone, app.kubernetes.io/component: viewer }
  template:
    metadata:
      labels: { app.kubernetes.io/name: ecotone, app.kubernetes.io/component: viewer }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: viewer
          image: ecotone
          args: [view, "--listen=0.0.0.0:7421"]
          env:
            - { name: ECOTONE_SERVER, value: "world:7420" }
            - { name: ECOTONE_CA, value: /secrets/tls.crt }
          envFrom:
            - secretRef: { name: viewer-token }
          ports:
            - { name: http, containerPort: 7421 }
          readinessProbe:
            httpGet: { path: /healthz, port: 7421 }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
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
