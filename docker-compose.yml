# A trial of pgherd with each service in its own container. docs/compose.md says how to use it.
name: pgherd

x-pgherd: &pgherd
  build: .
  read_only: true
  restart: unless-stopped
  volumes: [credentials:/credentials:ro]
  environment:
    KUBECONFIG: /credentials/kubeconfig
    REDIS_URL: redis://redis:6379
    WATCHED_NAMESPACE: "*"
    PGHERD_EXTERNAL_ALLOWED_HOSTS: database
  depends_on:
    definitions: { condition: service_completed_successfully }
    redis: { condition: service_started }

x-kubectl: &kubectl
  image: registry.k8s.io/kubectl:v1.34.3
  environment:
    KUBECONFIG: /credentials/kubeconfig
  volumes:
    - credentials:/credentials:ro
    - ./deploy/compose/example.yaml:/example.yaml:ro
  depends_on:
    definitions: { condition: service_completed_successfully }

services:
  watcher:
    <<: *pgherd
    command: [run, watcher]

  dispatcher:
    <<: *pgherd
    command: [run, dispatcher]

  worker:
    <<: *pgherd
    command: [run, worker]

  dashboard:
    <<: *pgherd
    command: [run, dashboard]
    ports: ["127.0.0.1:8080:8080"]

  redis:
    image: redis:8.8-alpine
    command: [redis-server, --port, "6379", --dir, /data, --appendonly, "yes", --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes: [redis:/data]

  database:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD_FILE: /credentials/database-password
    ports: ["127.0.0.1:15432:5432"]
    volumes: [credentials:/credentials:ro, postgres:/var/lib/postgresql]
    depends_on:
      credentials: { condition: service_completed_successfully }

  etcd:
    image: registry.k8s.io/etcd:3.6.4-0
    entrypoint: [etcd]
    command:
      - --data-dir=/data
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://etcd:2379
      - --listen-peer-urls=http://127.0.0.1:2380
    restart: unless-stopped
    volumes: [etcd:/data]

  kube-apiserver:
    image: registry.k8s.io/kube-apiserver:v1.34.3
    entrypoint: [kube-apiserver]
    command:
      - --etcd-servers=http://etcd:2379
      - --bind-address=0.0.0.0
      - --advertise-address=127.0.0.1
      - --secure-port=6443
      - --tls-cert-file=/credentials/server.crt
      - --tls-private-key-file=/credentials/server.key
      - --token-auth-file=/credentials/tokens.csv
      - --authorization-mode=RBAC
      - --service-account-issuer=https://kubernetes.default.svc
      - --service-account-key-file=/credentials/service-account.key
      - --service-account-signing-key-file=/credentials/service-account.key
      - --service-cluster-ip-range=10.96.0.0/16
      - --endpoint-reconciler-type=none
    restart: unless-stopped
    ports: ["127.0.0.1:16443:6443"]
    volumes: [credentials:/credentials:ro]
    depends_on:
      credentials: { condition: service_completed_successfully }
      etcd: { condition: service_started }

  # The next three run once.
  credentials:
    # For its openssl.
    image: postgres:18
    entrypoint: [sh, /credentials.sh]
    working_dir: /credentials
    volumes:
      - credentials:/credentials
      - ./deploy/compose/credentials.sh:/credentials.sh:ro

  definitions:
    <<: *pgherd
    # The API server's image has no program that a health check could run.
    entrypoint: [sh, -c, until pgherd install-definitions; do sleep 1; done]
    restart: "no"
    depends_on:
      kube-apiserver: { condition: service_started }

  example:
    <<: *kubectl
    command: [apply, --filename=/credentials/shop-admin.yaml, --filename=/example.yaml]
    restart: on-failure

  # docker compose run --rm kubectl get externalpostgres
  kubectl:
    <<: *kubectl
    profiles: [tools]

volumes:
  credentials:
  etcd:
  postgres:
  redis:
