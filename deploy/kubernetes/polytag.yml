apiVersion: apps/v1
kind: Deployment
metadata:
  name: polytag
spec:
  selector:
    matchLabels: { app: polytag }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app: polytag }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      # Or else the Service below would set POLYTAG_PORT=tcp://... in every pod.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: polytag }
      containers:
        - name: polytag
          image: polytag:1.3.0
          ports:
            - { name: http, containerPort: 8000 }
          env:
            - { name: POLYTAG_LINGER_SECONDS, value: "5" }
            - { name: POLYTAG_DRAIN_SECONDS, value: "25" }
            - name: POLYTAG_API_KEY
              valueFrom:
                secretKeyRef: { name: polytag, key: api-key, optional: true }
          resources:
            # Two workers. Give 192Mi more for each further CPU, or it will not be used.
            requests: { cpu: "1", memory: 1Gi }
            limits: { cpu: "2", memory: 1Gi }
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
---
apiVersion: v1
kind: Service
metadata:
  name: polytag
spec:
  selector: { app: polytag }
  ports:
    - { name: http, port: 8000, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: polytag
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: polytag }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: polytag
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: polytag }
