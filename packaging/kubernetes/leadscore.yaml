# Two nodes on an existing PostgreSQL. docs/install.md shows how to create the secret that they read.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: leadscore
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: leadscore}
  template:
    metadata:
      labels: {app: leadscore}
    spec:
      # This covers SHUTDOWN_DELAY, the longest run (21 min) and 30 s to spare. A pod exits when its last run ends.
      terminationGracePeriodSeconds: 1300
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: leadscore
          image: registry.example.com/leadscore:0.3.0
          env:
            - {name: AI_PLATFORM_DATABASE_URL_FILE, value: /run/secrets/leadscore/database-url}
            - {name: AI_PLATFORM_APP_WEBHOOKS_FILE, value: /run/secrets/leadscore/app-webhooks}
            - {name: AI_PLATFORM_PROVIDER_KEYS_FILE, value: /run/secrets/leadscore/provider-keys}
            - {name: AI_PLATFORM_METRICS_LISTEN, value: "0.0.0.0:9090"}
            # A pod gets requests for a moment after it is told to stop, until every proxy has heard of it.
            - {name: AI_PLATFORM_SHUTDOWN_DELAY, value: 10s}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 30
          # Not /readyz: a restart during a database outage would lose the results that wait in memory.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 5
            failureThreshold: 2
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /run/secrets/leadscore, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: leadscore, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: leadscore
spec:
  selector: {app: leadscore}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: leadscore
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: leadscore}
