apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresqls.acid.zalan.do
spec:
  group: acid.zalan.do
  scope: Namespaced
  names:
    kind: postgresql
    listKind: postgresqlList
    plural: postgresqls
    singular: postgresql
    shortNames:
      - pg
    categories:
      - all
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Team
          type: string
          jsonPath: .spec.teamId
        - name: Version
          type: string
          jsonPath: .spec.postgresql.version
        - name: Pods
          type: integer
          jsonPath: .spec.numberOfInstances
        - name: Volume
          type: string
          jsonPath: .spec.volume.size
        - name: CPU-Request
          type: string
          jsonPath: .spec.resources.requests.cpu
          priority: 1
        - name: Memory-Request
          type: string
          jsonPath: .spec.resources.requests.memory
          priority: 1
        - name: Status
          type: string
          jsonPath: .status.PostgresClusterStatus
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A PostgreSQL cluster that pgherd runs.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - teamId
                - postgresql
                - numberOfInstances
                - volume
              properties:
                teamId:
                  description: Team that owns the cluster. It becomes the `team` label.
                  x-kubernetes-preserve-unknown-fields: true
                postgresql:
                  description: Version and settings of PostgreSQL.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - version
                  properties:
                    version:
                      description: Major version. Raising it upgrades the cluster.
                      x-kubernetes-preserve-unknown-fields: true
                    parameters:
                      description: Server settings, as in postgresql.conf.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                patroni:
                  description: Settings of Patroni.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    initdb:
                      description: Options for `initdb`, such as `encoding` or `data-checksums`.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                    pg_hba:
                      description: Lines of pg_hba.conf, in place of Spilo's.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    ttl:
                      description: Seconds that the leader lock lasts.
                      type: integer
                      minimum: 0
                      nullable: true
                    loop_wait:
                      description: Seconds between Patroni's checks.
                      type: integer
                      minimum: 0
                      nullable: true
                    retry_timeout:
                      description: Seconds for which Patroni retries its store and PostgreSQL.
                      type: integer
                      minimum: 0
                      nullable: true
                    maximum_lag_on_failover:
                      description: Bytes by which a replica may lag and still be promoted.
                      type: integer
                      nullable: true
                    slots:
                      description: "Permanent replication slots: `type`, `database`, `plugin`."
                      type: object
                      additionalProperties:
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        nullable: true
                      nullable: true
                    synchronous_mode:
                      description: Commit only once a replica has the change.
                      type: boolean
                      nullable: true
                    synchronous_mode_strict:
                      description: Stop writes while there is no such replica.
                      type: boolean
                      nullable: true
                    synchronous_node_count:
                      description: How many replicas must have the change.
                      type: integer
                      minimum: 0
                      nullable: true
                    failsafe_mode:
                      description: Keep the primary up while Patroni's store is down.
                      type: boolean
                      nullable: true
                  nullable: true
                maintenanceWindows:
                  description: "When major upgrades may run, in UTC: `01:00-06:00` or `Sat:01:00-06:00`."
                  type: array
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                clone:
                  description: Start as a copy of another cluster.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - cluster
                  properties:
                    cluster:
                      description: Name of the source cluster.
                      x-kubernetes-preserve-unknown-fields: true
                    uid:
                      description: UID of the source's manifest, which is part of its archive's path.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    timestamp:
                      description: Restore the WAL archive to this time. Without it, copy the live cluster.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    s3_wal_path:
                      description: Path of the archive, if it is not the usual one.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    s3_endpoint:
                      description: Address of an S3-compatible store.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    s3_access_key_id:
                      description: Access key for the archive.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    s3_secret_access_key:
                      description: Secret key for the archive.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    s3_force_path_style:
                      description: Put the bucket in the path of requests, not in the host.
                      type: boolean
                      nullable: true
                  nullable: true
                standby:
                  description: Follow another cluster, read-only. Removing this promotes the cluster.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    standby_host:
                      description: Primary to stream from.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    standby_port:
                      description: Its port. By default 5432.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    standby_primary_slot_name:
                      description: Replication slot to use there.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    s3_wal_path:
                      description: WAL archive in S3 to follow.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    gs_wal_path:
                      description: WAL archive in Google Cloud Storage to follow.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                users:
                  description: Roles, each with a list of flags such as `createdb` or `nologin`. Each gets a Secret.
                  type: object
                  additionalProperties:
                    type: array
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                databases:
                  description: Databases, each with the name of its owner. None is ever dropped.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                preparedDatabases:
                  description: Databases with owner, writer and reader roles. An empty map means one named after the cluster.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      schemas:
                        description: Schemas by name. Without any, `data` is made.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            defaultRoles:
                              description: Make owner, writer and reader roles for the schema. On unless false.
                              type: boolean
                              nullable: true
                            defaultUsers:
                              description: Also make a login, with a Secret, for each of those roles.
                              type: boolean
                              nullable: true
                          nullable: true
                        nullable: true
                      defaultUsers:
                        description: Make a login, with a Secret, for each of the database's roles.
                        type: boolean
                        nullable: true
                      extensions:
                        description: Extensions, each with the schema to install it in.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        nullable: true
                      secretNamespace:
                        description: Where those Secrets go. Needs `enable_cross_namespace_secret`.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    nullable: true
                  nullable: true
                usersWithSecretRotation:
                  description: Users that get a new dated login at each rotation.
                  type: array
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                usersWithInPlaceSecretRotation:
                  description: Users that keep their name and get a new password.
                  type: array
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                usersIgnoringSecretRotation:
                  description: Users that are never rotated on a schedule.
                  type: array
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                userOptions:
                  description: Options by the name of a user or role.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      adopt:
                        description: Take over the role if it exists on an external server, and no one manages it.
                        type: boolean
                        nullable: true
                      memberOf:
                        description: Roles that it is a member of.
                        type: array
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      connectionLimit:
                        description: Most connections at once, per login. -1 sets no limit.
                        type: integer
                        nullable: true
                      settings:
                        description: Settings of its sessions, as with ALTER ROLE SET.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        nullable: true
                      database:
                        description: The `dbname` in its Secret. By default, a database that it owns.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      rotation:
                        description: When and how its credential changes.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          mode:
                            description: "`dated` makes a new login beside the old one; `inPlace` changes the password of the role."
                            type: string
                            enum:
                              - dated
                              - inPlace
                            nullable: true
                          interval:
                            description: Time between rotations, such as `30d` or `15m`. Setting it turns them on.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          overlap:
                            description: How long a replaced login goes on working. By default, the retention.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                        nullable: true
                      onRemoval:
                        description: What happens once it leaves the manifest. By default, `disable`.
                        type: string
                        enum:
                          - disable
                          - retain
                          - drop
                        nullable: true
                      reassignTo:
                        description: The role of this manifest that gets its objects when it is dropped.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      secret:
                        description: The Secret that pgherd writes.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            description: Overrides `secret_name_template`.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          labels:
                            description: Further labels.
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            nullable: true
                          annotations:
                            description: Further annotations.
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            nullable: true
                          keys:
                            description: Further keys, as templates such as `{username}:{password:url}@{host}`.
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            nullable: true
                          copyTo:
                            description: Namespaces that get a copy, if they have opted in.
                            type: array
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                        nullable: true
                      existingSecret:
                        description: Take the password from this Secret, which pgherd never writes, owns or deletes.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                        properties:
                          name:
                            description: Secret in this namespace.
                            x-kubernetes-preserve-unknown-fields: true
                          passwordKey:
                            description: Its key with the password. By default, `password`.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                        nullable: true
                    nullable: true
                  nullable: true
                userDefaults:
                  description: Options for all of `users` and for the logins of `preparedDatabases`. `userOptions` overrides them.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    adopt:
                      description: Take over the role if it exists on an external server, and no one manages it.
                      type: boolean
                      nullable: true
                    memberOf:
                      description: Roles that it is a member of.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    connectionLimit:
                      description: Most connections at once, per login. -1 sets no limit.
                      type: integer
                      nullable: true
                    settings:
                      description: Settings of its sessions, as with ALTER ROLE SET.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                    database:
                      description: The `dbname` in its Secret. By default, a database that it owns.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    rotation:
                      description: When and how its credential changes.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        mode:
                          description: "`dated` makes a new login beside the old one; `inPlace` changes the password of the role."
                          type: string
                          enum:
                            - dated
                            - inPlace
                          nullable: true
                        interval:
                          description: Time between rotations, such as `30d` or `15m`. Setting it turns them on.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        overlap:
                          description: How long a replaced login goes on working. By default, the retention.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                      nullable: true
                    onRemoval:
                      description: What happens once it leaves the manifest. By default, `disable`.
                      type: string
                      enum:
                        - disable
                        - retain
                        - drop
                      nullable: true
                    reassignTo:
                      description: The role of this manifest that gets its objects when it is dropped.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    secret:
                      description: The Secrets that pgherd writes.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        labels:
                          description: Further labels.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        annotations:
                          description: Further annotations.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        keys:
                          description: Further keys, as templates such as `{username}:{password:url}@{host}`.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        copyTo:
                          description: Namespaces that get a copy, if they have opted in.
                          type: array
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                      nullable: true
                  nullable: true
                databaseOptions:
                  description: Options for each database, by name.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      adopt:
                        description: On an external server, manage the database although it existed before.
                        type: boolean
                        nullable: true
                      connect:
                        description: The only roles that may connect, beside its owner and its prepared roles.
                        type: array
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      extensions:
                        description: Extensions, each with the schema to install it in.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        nullable: true
                      grantOnExisting:
                        description: Open every table and sequence in the prepared schemas to the readers and writers, not only new ones.
                        type: boolean
                        nullable: true
                    nullable: true
                  nullable: true
                numberOfInstances:
                  description: "Pods: one primary, and the rest replicas. 0 stops the cluster and keeps its data."
                  type: integer
                  minimum: 0
                dockerImage:
                  description: Spilo image. Overrides `docker_image`.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                resources:
                  description: Resources of the `postgres` container.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    requests:
                      description: What the container is guaranteed.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        cpu:
                          description: Cores.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        memory:
                          description: Bytes of memory.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        hugepages-2Mi:
                          description: Bytes in huge pages of 2 MiB.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        hugepages-1Gi:
                          description: Bytes in huge pages of 1 GiB.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                      nullable: true
                    limits:
                      description: The most that the container may use.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        cpu:
                          description: Cores.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        memory:
                          description: Bytes of memory.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        hugepages-2Mi:
                          description: Bytes in huge pages of 2 MiB.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        hugepages-1Gi:
                          description: Bytes in huge pages of 1 GiB.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                      nullable: true
                  nullable: true
                volume:
                  description: The data volume of each pod.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - size
                  properties:
                    size:
                      description: Size of each volume. It can grow but not shrink.
                      x-kubernetes-preserve-unknown-fields: true
                    storageClass:
                      description: StorageClass of new volumes.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    selector:
                      description: Bind only PersistentVolumes with these labels.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    subPath:
                      description: Mount this directory of the volume in place of its root.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    isSubPathExpr:
                      description: Expand `$(VARIABLE)` in `subPath`.
                      type: boolean
                      nullable: true
                    iops:
                      description: I/O operations per second of an EBS volume.
                      type: integer
                      minimum: 0
                      nullable: true
                    throughput:
                      description: Megabytes per second of an EBS volume.
                      type: integer
                      minimum: 0
                      nullable: true
                    type:
                      description: Type of an EBS volume.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                additionalVolumes:
                  description: Further volumes.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                      - mountPath
                      - volumeSource
                    properties:
                      name:
                        description: Name of the volume in the pod.
                        x-kubernetes-preserve-unknown-fields: true
                      mountPath:
                        description: Where it is mounted.
                        x-kubernetes-preserve-unknown-fields: true
                      subPath:
                        description: Mount this directory of the volume in place of its root.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      isSubPathExpr:
                        description: Expand `$(VARIABLE)` in `subPath`.
                        type: boolean
                        nullable: true
                      targetContainers:
                        description: Containers that mount it, or `all`. By default only `postgres`.
                        type: array
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      volumeSource:
                        description: What is mounted.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                enableShmVolume:
                  description: Mount memory at `/dev/shm`. Overrides `enable_shm_volume`.
                  type: boolean
                  nullable: true
                tls:
                  description: A server certificate in place of the self-signed one.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - secretName
                  properties:
                    secretName:
                      description: Secret with the server's certificate and key.
                      x-kubernetes-preserve-unknown-fields: true
                    certificateFile:
                      description: Its key for the certificate. By default `tls.crt`.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    privateKeyFile:
                      description: Its key for the private key. By default `tls.key`.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    caFile:
                      description: Key of the certificate authority.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    caSecretName:
                      description: Secret that holds `caFile`, if that is another one.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                env:
                  description: Environment variables for the database pods.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                envFrom:
                  description: ConfigMaps and Secrets to take variables from.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                sidecars:
                  description: Containers that run beside PostgreSQL.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                initContainers:
                  description: Containers that run before PostgreSQL starts.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                livenessProbe:
                  description: Liveness probe of the `postgres` container.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                podAnnotations:
                  description: Annotations for the database, pooler and backup pods.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                podPriorityClassName:
                  description: PriorityClass. Overrides `pod_priority_class_name`.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                schedulerName:
                  description: Scheduler that places the pods.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                nodeAffinity:
                  description: Nodes that the pods may run on.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                tolerations:
                  description: Taints that the pods tolerate. Overrides `toleration`.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                topologySpreadConstraints:
                  description: How the pods are spread.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                spiloRunAsUser:
                  description: User id of the pods. Overrides `spilo_runasuser`.
                  type: integer
                  minimum: 0
                  nullable: true
                spiloRunAsGroup:
                  description: Group id of the pods. Overrides `spilo_runasgroup`.
                  type: integer
                  minimum: 0
                  nullable: true
                spiloFSGroup:
                  description: Group that owns the volumes. Overrides `spilo_fsgroup`.
                  type: integer
                  minimum: 0
                  nullable: true
                podLabels:
                  description: Labels for the pods.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                podSecurity:
                  description: Make all pods pass this Pod Security level.
                  type: string
                  enum:
                    - restricted
                  nullable: true
                enableMasterLoadBalancer:
                  description: Make the master Service a load balancer. Overrides the configuration.
                  type: boolean
                  nullable: true
                enableReplicaLoadBalancer:
                  description: Make the replica Service a load balancer. Overrides the configuration.
                  type: boolean
                  nullable: true
                enableMasterPoolerLoadBalancer:
                  description: Make the master pooler Service a load balancer. Overrides the configuration.
                  type: boolean
                  nullable: true
                enableReplicaPoolerLoadBalancer:
                  description: Make the replica pooler Service a load balancer. Overrides the configuration.
                  type: boolean
                  nullable: true
                enableMasterNodePort:
                  description: Give the master Service a node port in place of a load balancer.
                  type: boolean
                  nullable: true
                enableReplicaNodePort:
                  description: Give the replica Service a node port in place of a load balancer.
                  type: boolean
                  nullable: true
                enableMasterPoolerNodePort:
                  description: Give the master pooler Service a node port in place of a load balancer.
                  type: boolean
                  nullable: true
                enableReplicaPoolerNodePort:
                  description: Give the replica pooler Service a node port in place of a load balancer.
                  type: boolean
                  nullable: true
                masterNodePort:
                  description: The master Service's node port. With none or 0, Kubernetes picks one.
                  type: integer
                  minimum: 0
                  maximum: 65535
                  nullable: true
                replicaNodePort:
                  description: The replica Service's node port. With none or 0, Kubernetes picks one.
                  type: integer
                  minimum: 0
                  maximum: 65535
                  nullable: true
                masterPoolerNodePort:
                  description: The master pooler Service's node port. With none or 0, Kubernetes picks one.
                  type: integer
                  minimum: 0
                  maximum: 65535
                  nullable: true
                replicaPoolerNodePort:
                  description: The replica pooler Service's node port. With none or 0, Kubernetes picks one.
                  type: integer
                  minimum: 0
                  maximum: 65535
                  nullable: true
                allowedSourceRanges:
                  description: Who may reach the load balancers. Without any, nobody.
                  type: array
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                serviceAnnotations:
                  description: Annotations for every Service.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                masterServiceAnnotations:
                  description: Annotations for the master Services. These win.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                replicaServiceAnnotations:
                  description: Annotations for the replica Services. These win.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                services:
                  description: Settings for single Services.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    master:
                      description: The primary's Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        labels:
                          description: Labels for this Service. pgherd's own win.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        annotations:
                          description: Annotations for this Service. These win over the other fields.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        port:
                          description: The port that clients connect to, by default 5432.
                          type: integer
                          minimum: 1
                          maximum: 65535
                          nullable: true
                        loadBalancerClass:
                          description: Class of its load balancer. Kubernetes cannot change it on one that exists.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                      nullable: true
                    replica:
                      description: The replicas' Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        labels:
                          description: Labels for this Service. pgherd's own win.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        annotations:
                          description: Annotations for this Service. These win over the other fields.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        port:
                          description: The port that clients connect to, by default 5432.
                          type: integer
                          minimum: 1
                          maximum: 65535
                          nullable: true
                        loadBalancerClass:
                          description: Class of its load balancer. Kubernetes cannot change it on one that exists.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                      nullable: true
                    masterPooler:
                      description: The Service of the primary's pooler.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        labels:
                          description: Labels for this Service. pgherd's own win.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        annotations:
                          description: Annotations for this Service. These win over the other fields.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        port:
                          description: The port that clients connect to, by default 5432.
                          type: integer
                          minimum: 1
                          maximum: 65535
                          nullable: true
                        loadBalancerClass:
                          description: Class of its load balancer. Kubernetes cannot change it on one that exists.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                      nullable: true
                    replicaPooler:
                      description: The Service of the replicas' pooler.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        labels:
                          description: Labels for this Service. pgherd's own win.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        annotations:
                          description: Annotations for this Service. These win over the other fields.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          nullable: true
                        port:
                          description: The port that clients connect to, by default 5432.
                          type: integer
                          minimum: 1
                          maximum: 65535
                          nullable: true
                        loadBalancerClass:
                          description: Class of its load balancer. Kubernetes cannot change it on one that exists.
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                      nullable: true
                  nullable: true
                enableConnectionPooler:
                  description: Run a pooler for the primary. `connectionPooler` implies it.
                  type: boolean
                  nullable: true
                enableReplicaConnectionPooler:
                  description: Run a pooler for the replicas.
                  type: boolean
                  nullable: true
                connectionPooler:
                  description: Overrides the `connection_pooler_*` configuration.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    numberOfInstances:
                      description: Pods of each pooler.
                      type: integer
                      minimum: 1
                      nullable: true
                    mode:
                      description: How long a client keeps a server connection.
                      type: string
                      enum:
                        - session
                        - transaction
                      nullable: true
                    maxDBConnections:
                      description: Server connections per database, shared among the pods.
                      type: integer
                      minimum: 0
                      nullable: true
                    user:
                      description: Role with which the pooler looks up passwords.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    schema:
                      description: Schema of the lookup function.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    dockerImage:
                      description: PgBouncer image.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    resources:
                      description: Resources of the pooler container.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        requests:
                          description: What the container is guaranteed.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            cpu:
                              description: Cores.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            memory:
                              description: Bytes of memory.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            hugepages-2Mi:
                              description: Bytes in huge pages of 2 MiB.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            hugepages-1Gi:
                              description: Bytes in huge pages of 1 GiB.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          nullable: true
                        limits:
                          description: The most that the container may use.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            cpu:
                              description: Cores.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            memory:
                              description: Bytes of memory.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            hugepages-2Mi:
                              description: Bytes in huge pages of 2 MiB.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            hugepages-1Gi:
                              description: Bytes in huge pages of 1 GiB.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          nullable: true
                      nullable: true
                  nullable: true
                enableLogicalBackup:
                  description: Dump all databases on a schedule.
                  type: boolean
                  nullable: true
                logicalBackupSchedule:
                  description: Cron schedule. Overrides `logical_backup_schedule`.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                logicalBackupRetention:
                  description: How long dumps are kept, such as `2 weeks`.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                streams:
                  description: Change data capture through FabricEventStream objects.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required:
                      - applicationId
                      - database
                      - tables
                    properties:
                      applicationId:
                        description: Application that the stream belongs to.
                        x-kubernetes-preserve-unknown-fields: true
                      database:
                        description: Database with the tables.
                        x-kubernetes-preserve-unknown-fields: true
                      tables:
                        description: Outbox tables, as `schema.table`.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          required:
                            - eventType
                          properties:
                            eventType:
                              description: Event type of the table's rows.
                              x-kubernetes-preserve-unknown-fields: true
                            recoveryEventType:
                              description: Event type for rows that could not be delivered.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            ignoreRecovery:
                              description: Skip rows that could not be delivered.
                              type: boolean
                              nullable: true
                            idColumn:
                              description: Column with the event's id.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                            payloadColumn:
                              description: Column with the event's content.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          nullable: true
                      filter:
                        description: A JSONPath filter for each table.
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        nullable: true
                      batchSize:
                        description: Events per batch.
                        type: integer
                        minimum: 0
                        nullable: true
                      cpu:
                        description: Cores for the consumer.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      memory:
                        description: Memory for the consumer.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      enableRecovery:
                        description: Keep events that could not be delivered.
                        type: boolean
                        nullable: true
                  nullable: true
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              default:
                observedGeneration: -1
              properties:
                observedGeneration:
                  type: integer
                  default: -1
