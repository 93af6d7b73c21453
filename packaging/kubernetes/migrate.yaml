# Creates or upgrades the schema. Run it to its end before leadscore.yaml, as docs/install.md shows.
apiVersion: batch/v1
kind: Job
metadata:
  name: leadscore-migrate
spec:
  backoffLimit: 2
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: migrate
          image: registry.example.com/leadscore:0.3.0
          args: [migrate]
          env:
            - {name: AI_PLATFORM_DATABASE_URL_FILE, value: /run/secrets/leadscore/database-url}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /run/secrets/leadscore, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: leadscore, defaultMode: 0440}
