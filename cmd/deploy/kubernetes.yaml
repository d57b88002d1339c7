# Two replicas on one Redis and one PostgreSQL. Set the image and FALAJ_UPSTREAM below, and first
# make the secret that docs/operating/replicas.md describes. Point your ingress at the service falaj.
apiVersion: apps/v1
kind: Deployment
metadata: {name: falaj}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: falaj}
  template:
    metadata:
      labels: {app: falaj}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The notice, 25 s for requests in flight, and 15 s for the last writes.
      terminationGracePeriodSeconds: 55
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: falaj}
      containers:
        - name: falaj
          image: falaj:local
          # The admin port stays on the pod's loopback: kubectl port-forward deployment/falaj 8081
          env:
            - {name: FALAJ_UPSTREAM, value: "http://your-api:80"}
            - {name: FALAJ_DRAIN_NOTICE, value: 10s}
            - {name: FALAJ_LOG_JSON, value: "true"}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: falaj, key: redis-password}
            - {name: FALAJ_REDIS, value: "redis://:$(REDIS_PASSWORD)@falaj-redis:6379"}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: falaj, key: postgres-password}
            - {name: FALAJ_POSTGRES, value: "postgres://falaj@falaj-postgres:5432/falaj?sslmode=disable"}
          ports:
            - {name: gateway, containerPort: 8080}
          # It stays ready through an outage of either store, which each class's outage policy covers.
          readinessProbe:
            httpGet: {path: /.falaj/ready, port: gateway}
            periodSeconds: 2
          resources:
            requests: {cpu: 500m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - {name: data, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata: {name: falaj}
spec:
  selector: {app: falaj}
  ports:
    - {name: http, port: 80, targetPort: gateway}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: falaj}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: falaj}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: falaj-redis}
spec:
  serviceName: falaj-redis
  selector:
    matchLabels: {app: falaj-redis}
  template:
    metadata:
      labels: {app: falaj-redis, store-of: falaj}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: redis
          image: redis:7
          args: [redis-server, --maxmemory-policy, noeviction, --appendonly, "yes", --requirepass, "$(REDISCLI_AUTH)"]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: falaj, key: redis-password}
          readinessProbe:
            exec: {command: [redis-cli, -e, ping]}
            periodSeconds: 2
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata: {name: falaj-redis}
spec:
  selector: {app: falaj-redis}
  ports:
    - {name: redis, port: 6379}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: falaj-postgres}
spec:
  serviceName: falaj-postgres
  selector:
    matchLabels: {app: falaj-postgres}
  template:
    metadata:
      labels: {app: falaj-postgres, store-of: falaj}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: postgres
          image: postgres:15
          env:
            - {name: POSTGRES_USER, value: falaj}
            - {name: PGDATA, value: /var/lib/postgresql/data/falaj}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: falaj, key: postgres-password}
          readinessProbe:
            exec: {command: [pg_isready, -h, 127.0.0.1, -U, falaj]}
            periodSeconds: 2
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata: {name: falaj-postgres}
spec:
  selector: {app: falaj-postgres}
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: falaj-stores}
spec:
  podSelector:
    matchLabels: {store-of: falaj}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: falaj}
