# `split` runs each service in pods of its own. `single` runs all four in one pod, beside Redis, and has
# no use for a service's own `replicas`, `resources` and so on.
profile: split
# The start of every object's name. The release's name if empty.
fullnameOverride: ""

image:
  registry: ""
  repository: pgherd
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The operator's configuration, in the groups of Zalando's chart. A change applies without a restart.
# The values given here are that chart's defaults too, so that the same values file gives the same pods.
configGeneral: {}
configUsers:
  password_rotation_user_retention: 180
configMajorVersionUpgrade: {}
configKubernetes:
  # `*`, or names separated by commas.
  watched_namespace: "*"
  cluster_labels:
    application: spilo
# Zalando's chart leaves this group out of a ConfigMap. Set it to null to take over pods that were made that way.
configPostgresPodResources:
  default_cpu_request: 100m
  default_cpu_limit: "1"
  default_memory_request: 100Mi
  default_memory_limit: 500Mi
  min_cpu_limit: 250m
  min_memory_limit: 250Mi
configTimeouts: {}
configLoadBalancer: {}
configAwsOrGcp: {}
configLogicalBackup:
  logical_backup_s3_sse: AES256
configDebug: {}
configTeamsApi:
  enable_postgres_team_crd: false
  postgres_superuser_teams: [postgres_superusers]
  team_api_role_configuration:
    log_statement: all
configLoggingRestApi: {}
configConnectionPooler:
  connection_pooler_default_cpu_request: 500m
  connection_pooler_default_cpu_limit: "1"
  connection_pooler_default_memory_request: 100Mi
  connection_pooler_default_memory_limit: 100Mi
configPatroni: {}
# pgherd's own keys, such as external_allowed_hosts.
configPgherd: {}
# The kind of object that holds it: OperatorConfigurationCRD or ConfigMap.
configTarget: OperatorConfigurationCRD

# With `create`, pgherd serves only the manifests whose annotation acid.zalan.do/controller has this name.
controllerID:
  create: false
  # The release's full name if empty.
  name: ""

rbac:
  create: true
  # Roles in the watched namespaces, and nothing cluster-wide. An administrator installs the CRDs.
  namespaced: false
  # Extends the built-in roles view, edit and admin to the manifests.
  createAggregateClusterRoles: false

# The ServiceAccount of the database pods, and the role that Patroni needs.
podServiceAccount:
  name: postgres-pod

# With a name, database pods get this PriorityClass, and with `create` the chart makes it.
podPriorityClassName:
  create: true
  name: ""
  priority: 1000000

crds:
  # Helm never updates a CRD, so a Job does, before the release changes. It runs only if they differ from the chart's.
  update: true

# Each service also takes `resources`, `nodeSelector`, `tolerations`, `affinity` and `extraEnvs`, in place of those below.
watcher:
  # One holds the Lease; the other stands by.
  replicas: 2
dispatcher:
  replicas: 1
worker:
  # Unset, there is one, and an upgrade keeps what `kubectl scale` has set.
  replicas: null
  # Jobs at once, per queue and pod. pgherd's default if unset.
  concurrency: null
  # Scaling on queue depth. It needs KEDA.
  autoscaling:
    enabled: false
    minReplicas: 1
    maxReplicas: 8
    jobsPerReplica: 100
  # Workers for chosen queues, which the main workers then leave alone. A pool takes the same keys as `worker`:
  #   credentials: { queues: [user-init, password-rotation], replicas: 2 }
  pools: {}
dashboard:
  enabled: true
  replicas: 1
  # The names under which an Ingress serves it. It refuses other host names.
  hosts: []

redis:
  # An outside Redis or Valkey: redis://, rediss:// or redis+sentinel://. The chart then brings none.
  url: ""
  # The same, from the key `url` of a Secret.
  urlSecret: ""
  # A Secret whose key `ca.crt` verifies the outside server.
  caSecret: ""

  # The rest describes the Redis that the chart brings. Valkey's image works too.
  image: redis:8.8-alpine
  # A Secret whose key `password` holds letters and digits. If empty, the chart draws a password and keeps it.
  # Set it for Argo CD and `helm template`, which would draw a new one each time.
  passwordSecret: ""
  persistence:
    enabled: true
    size: 2Gi
    storageClass: ""
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 1Gi }

networkPolicy:
  enabled: true
  # Who may reach the HTTP port (metrics, dashboard), as NetworkPolicy peers. Anyone if empty.
  httpFrom: []

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

logLevel: info
# `::` in a cluster whose pods have IPv6 addresses.
listenAddress: 0.0.0.0

resources:
  requests: { cpu: 50m, memory: 128Mi }
  limits: { memory: 512Mi }
nodeSelector: {}
tolerations: []
affinity: {}
extraEnvs: []
priorityClassName: ""
podAnnotations: {}
podLabels: {}
