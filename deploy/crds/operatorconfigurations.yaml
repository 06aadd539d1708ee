apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operatorconfigurations.acid.zalan.do
spec:
  group: acid.zalan.do
  scope: Namespaced
  names:
    kind: OperatorConfiguration
    listKind: OperatorConfigurationList
    plural: operatorconfigurations
    singular: operatorconfiguration
    shortNames:
      - opconfig
    categories:
      - all
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Image
          type: string
          jsonPath: .configuration.docker_image
        - name: Cluster-Label
          type: string
          jsonPath: .configuration.kubernetes.cluster_name_label
        - name: Service-Account
          type: string
          jsonPath: .configuration.kubernetes.pod_service_account_name
        - name: Min-Instances
          type: integer
          jsonPath: .configuration.min_instances
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: The configuration of pgherd.
          type: object
          required:
            - configuration
          properties:
            configuration:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                docker_image:
                  description: Spilo image of the database pods.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                enable_lazy_spilo_upgrade:
                  description: A new image waits until a pod restarts for another reason.
                  type: boolean
                  nullable: true
                enable_pgversion_env_var:
                  description: Give Spilo the version as `PGVERSION`, not as a path.
                  type: boolean
                  nullable: true
                enable_spilo_wal_path_compat:
                  description: Also look for WAL in the paths of Spilo before 13.
                  type: boolean
                  nullable: true
                enable_shm_volume:
                  description: Mount memory at `/dev/shm`.
                  type: boolean
                  nullable: true
                enable_team_id_clustername_prefix:
                  description: Refuse clusters whose name does not start with their team's.
                  type: boolean
                  nullable: true
                kubernetes_use_configmaps:
                  description: New clusters keep Patroni state in ConfigMaps, not Endpoints.
                  type: boolean
                  nullable: true
                etcd_host:
                  description: Keep Patroni state in this etcd.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                min_instances:
                  description: Fewest pods of a cluster. -1 sets no limit.
                  type: integer
                  minimum: -1
                  nullable: true
                max_instances:
                  description: Most pods of a cluster. -1 sets no limit.
                  type: integer
                  minimum: -1
                  nullable: true
                ignore_instance_limits_annotation_key:
                  description: Annotation that, as `"true"`, lifts those limits.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                ignore_resources_limits_annotation_key:
                  description: Annotation that, as `"true"`, lifts the bounds on resources.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                set_memory_request_to_limit:
                  description: Raise each memory request to its limit.
                  type: boolean
                  nullable: true
                enable_maintenance_windows:
                  description: Heed maintenance windows.
                  type: boolean
                  nullable: true
                maintenance_windows:
                  description: Windows of clusters that name none.
                  type: array
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                sidecars:
                  description: Containers added to every database pod.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                sidecar_docker_images:
                  description: Sidecars given by name and image alone.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                enable_crd_registration:
                  description: Install the CRDs at start.
                  type: boolean
                  nullable: true
                crd_categories:
                  description: "`kubectl get` categories of the CRDs."
                  type: array
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                resync_period:
                  description: Time between checks of every cluster.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                repair_period:
                  description: Time between retries of a failed cluster.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                workers:
                  description: Clusters that are worked on at once.
                  type: integer
                  minimum: 1
                  nullable: true
                users:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    super_username:
                      description: Name of the superuser.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    replication_username:
                      description: Name of the replication user.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    additional_owner_roles:
                      description: Roles that every database owner becomes a member of.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    enable_password_rotation:
                      description: Rotate all users that own no database.
                      type: boolean
                      nullable: true
                    password_rotation_interval:
                      description: Days between rotations.
                      type: integer
                      minimum: 1
                      nullable: true
                    password_rotation_user_retention:
                      description: "Days that a dated login is kept: at least twice the interval."
                      type: integer
                      minimum: 0
                      nullable: true
                  nullable: true
                major_version_upgrade:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    major_version_upgrade_mode:
                      description: "`manual` follows the manifest. `full` also lifts versions below the minimal one."
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    major_version_upgrade_team_allow_list:
                      description: Teams whose clusters are upgraded in mode `off`.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    minimal_major_version:
                      description: Lowest version that mode `full` leaves alone.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    target_major_version:
                      description: Version that mode `full` upgrades to.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                kubernetes:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    watched_namespace:
                      description: "Namespaces to serve: names with commas, or `*`. By default the operator's."
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    cluster_domain:
                      description: DNS domain of the Kubernetes cluster.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    cluster_labels:
                      description: Labels on every object of every cluster.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                    cluster_name_label:
                      description: Label that holds the cluster's name.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_role_label:
                      description: Label that holds `master` or `replica`.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    inherited_labels:
                      description: Labels that objects take from their manifest.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    inherited_annotations:
                      description: Annotations that objects take from their manifest.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    downscaler_annotations:
                      description: Patterns of annotations that StatefulSets and Deployments take from their manifest.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    ignored_annotations:
                      description: Annotations that others set and that must not count as a change.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    custom_pod_annotations:
                      description: Annotations for every pod.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                    enable_owner_references:
                      description: Make the manifest the owner of its objects.
                      type: boolean
                      nullable: true
                    enable_finalizers:
                      description: Keep a deleted manifest until its objects are cleaned up.
                      type: boolean
                      nullable: true
                    delete_annotation_date_key:
                      description: Annotation that must hold today's date for a deletion.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    delete_annotation_name_key:
                      description: Annotation that must hold the cluster's name for a deletion.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    enable_persistent_volume_claim_deletion:
                      description: When false, volumes are never deleted.
                      type: boolean
                      nullable: true
                    enable_secrets_deletion:
                      description: When false, Secrets are never deleted with their cluster.
                      type: boolean
                      nullable: true
                    persistent_volume_claim_retention_policy:
                      description: What becomes of volumes.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        when_deleted:
                          description: For a deleted cluster.
                          type: string
                          enum:
                            - retain
                            - delete
                          nullable: true
                        when_scaled:
                          description: For a pod that scaling removes.
                          type: string
                          enum:
                            - retain
                            - delete
                          nullable: true
                      nullable: true
                    secret_name_template:
                      description: Name of a user's Secret.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    enable_cross_namespace_secret:
                      description: Put the Secret of user `ns.name` in namespace `ns`.
                      type: boolean
                      nullable: true
                    infrastructure_roles_secret_name:
                      description: Secret with roles for every cluster.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    infrastructure_roles_secrets:
                      description: Further Secrets with such roles, under keys of your choice.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required:
                          - secretname
                        properties:
                          secretname:
                            description: The Secret.
                            x-kubernetes-preserve-unknown-fields: true
                          userkey:
                            description: Its key for the role's name.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          passwordkey:
                            description: Its key for the password.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          rolekey:
                            description: Its key for a role to be a member of.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          defaultuservalue:
                            description: The role's name, if there is no `userkey`.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          defaultrolevalue:
                            description: The role to be a member of, if there is no `rolekey`.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          details:
                            description: Its key for the role's flags, memberships and settings, in YAML.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          template:
                            description: The keys are numbered from 1, and each number is a role.
                            type: boolean
                            nullable: true
                      nullable: true
                    oauth_token_secret_name:
                      description: Secret with the Teams API token.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    enable_init_containers:
                      description: Allow init containers.
                      type: boolean
                      nullable: true
                    enable_sidecars:
                      description: Allow sidecars.
                      type: boolean
                      nullable: true
                    share_pgsocket_with_sidecars:
                      description: Let sidecars reach PostgreSQL's Unix socket.
                      type: boolean
                      nullable: true
                    enable_readiness_probe:
                      description: Give database pods a readiness probe.
                      type: boolean
                      nullable: true
                    liveness_probe:
                      description: Liveness probe of the `postgres` container.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_environment_configmap:
                      description: ConfigMap of variables for database pods. Without a namespace, the cluster's is tried first.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_environment_secret:
                      description: Secret of variables for database pods, in each cluster's namespace.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_management_policy:
                      description: Whether pods start one by one.
                      type: string
                      enum:
                        - ordered_ready
                        - parallel
                      nullable: true
                    pod_terminate_grace_period:
                      description: Time that a pod gets to shut down.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_service_account_name:
                      description: ServiceAccount of the pods.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_service_account_definition:
                      description: That ServiceAccount in full, as YAML or JSON.
                      type: string
                      nullable: true
                    pod_service_account_role_binding_definition:
                      description: Its RoleBinding in full, as YAML or JSON.
                      type: string
                      nullable: true
                    additional_pod_capabilities:
                      description: Linux capabilities for the `postgres` container.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    spilo_allow_privilege_escalation:
                      description: Allow privilege escalation. Unset, it is allowed where Spilo's cron needs it, or a cluster has it.
                      type: boolean
                      nullable: true
                    spilo_privileged:
                      description: Run the `postgres` container privileged.
                      type: boolean
                      nullable: true
                    spilo_runasuser:
                      description: User id of database pods.
                      type: integer
                      minimum: 0
                      nullable: true
                    spilo_runasgroup:
                      description: Group id of database pods.
                      type: integer
                      minimum: 0
                      nullable: true
                    spilo_fsgroup:
                      description: Group that owns their volumes.
                      type: integer
                      minimum: 0
                      nullable: true
                    storage_resize_mode:
                      description: Volumes grow through their claims, unless this is `off`.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_priority_class_name:
                      description: PriorityClass of database pods.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    toleration:
                      description: "A toleration for clusters that have none: `key`, `operator`, `value`, `effect`."
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                    enable_pod_antiaffinity:
                      description: Keep a cluster's pods apart.
                      type: boolean
                      nullable: true
                    pod_antiaffinity_preferred_during_scheduling:
                      description: Make that a preference, not a rule.
                      type: boolean
                      nullable: true
                    pod_antiaffinity_topology_key:
                      description: Node label that says what is apart.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    node_readiness_label:
                      description: Labels that a node needs to run database pods.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                    node_readiness_label_merge:
                      description: How those combine with a manifest's `nodeAffinity`.
                      type: string
                      enum:
                        - AND
                        - OR
                      nullable: true
                    master_pod_move_timeout:
                      description: How long to try moving a primary off a cordoned node.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    enable_pod_disruption_budget:
                      description: Protect primaries from eviction.
                      type: boolean
                      nullable: true
                    pdb_name_format:
                      description: Name of that PodDisruptionBudget.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pdb_master_label_selector:
                      description: The budget selects the primary alone.
                      type: boolean
                      nullable: true
                  nullable: true
                patroni:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    enable_patroni_failsafe_mode:
                      description: Keep primaries up while Patroni's store is down.
                      type: boolean
                      nullable: true
                  nullable: true
                postgres_pod_resources:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    default_cpu_request:
                      description: CPU request of containers that name none.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    default_cpu_limit:
                      description: CPU limit of containers that name none.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    default_memory_request:
                      description: Memory request of containers that name none.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    default_memory_limit:
                      description: Memory limit of containers that name none.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    max_cpu_request:
                      description: Higher CPU requests are lowered to this.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    max_memory_request:
                      description: Higher memory requests are lowered to this.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    min_cpu_limit:
                      description: Lower CPU limits are raised to this.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    min_memory_limit:
                      description: Lower memory limits are raised to this.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                timeouts:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    patroni_api_check_interval:
                      description: Time between tries of a call to Patroni.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    patroni_api_check_timeout:
                      description: How long a call to Patroni may take.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_deletion_wait_timeout:
                      description: How long a pod may take to go.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pod_label_wait_timeout:
                      description: How long a new pod may take to join its cluster.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    ready_wait_interval:
                      description: Time between checks that the CRD is served.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    ready_wait_timeout:
                      description: How long the CRD may take to be served.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    resource_check_interval:
                      description: Time between checks on an awaited object.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    resource_check_timeout:
                      description: How long an object is awaited.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                load_balancer:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    enable_master_load_balancer:
                      description: "Make master Services load balancers. Left out of a ConfigMap: keep those that exist, make none."
                      type: boolean
                      nullable: true
                    enable_replica_load_balancer:
                      description: Make replica Services load balancers.
                      type: boolean
                      nullable: true
                    enable_master_pooler_load_balancer:
                      description: Make master pooler Services load balancers.
                      type: boolean
                      nullable: true
                    enable_replica_pooler_load_balancer:
                      description: Make replica pooler Services load balancers.
                      type: boolean
                      nullable: true
                    enable_load_balancer:
                      description: Former name of `enable_master_load_balancer`.
                      type: boolean
                      nullable: true
                    enable_master_node_port:
                      description: Give master Services a node port.
                      type: boolean
                      nullable: true
                    enable_replica_node_port:
                      description: Give replica Services a node port.
                      type: boolean
                      nullable: true
                    enable_master_pooler_node_port:
                      description: Give master pooler Services a node port.
                      type: boolean
                      nullable: true
                    enable_replica_pooler_node_port:
                      description: Give replica pooler Services a node port.
                      type: boolean
                      nullable: true
                    external_traffic_policy:
                      description: Traffic policy of exposed Services.
                      type: string
                      enum:
                        - Cluster
                        - Local
                      nullable: true
                    custom_service_annotations:
                      description: Annotations for every Service.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                    db_hosted_zone:
                      description: "`{hostedzone}` in the DNS names."
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    master_dns_name_format:
                      description: DNS name of a master load balancer.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    replica_dns_name_format:
                      description: DNS name of a replica load balancer.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    master_legacy_dns_name_format:
                      description: Second master name, for a cluster named after its team.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    replica_legacy_dns_name_format:
                      description: Second replica name, for such a cluster.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                aws_or_gcp:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    wal_s3_bucket:
                      description: S3 bucket for WAL archives and base backups.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    wal_gs_bucket:
                      description: Google Cloud Storage bucket for them.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    wal_az_storage_account:
                      description: Azure storage account for them.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    log_s3_bucket:
                      description: S3 bucket for PostgreSQL's logs.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    aws_region:
                      description: AWS region of EBS volumes.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    gcp_credentials:
                      description: Path of the Google credentials file in the pods.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    kube_iam_role:
                      description: AWS role that pods assume through kube2iam.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    irsa_role_arn:
                      description: AWS role for the pods' ServiceAccount.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    additional_secret_mount:
                      description: Secret to mount in database and backup pods.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    additional_secret_mount_path:
                      description: Where it is mounted.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                logical_backup:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    logical_backup_schedule:
                      description: Cron schedule of dumps.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_docker_image:
                      description: Image that makes and uploads a dump.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_job_prefix:
                      description: Start of the CronJob's name.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_provider:
                      description: Where dumps go.
                      type: string
                      enum:
                        - s3
                        - gcs
                        - az
                      nullable: true
                    logical_backup_s3_bucket:
                      description: Bucket for dumps.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_s3_bucket_prefix:
                      description: Start of their path.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_s3_region:
                      description: Region of the bucket.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_s3_endpoint:
                      description: Address of an S3-compatible store.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_s3_access_key_id:
                      description: Access key for the bucket.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_s3_secret_access_key:
                      description: Secret key for the bucket.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_s3_sse:
                      description: Server-side encryption, such as `AES256`.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_s3_retention_time:
                      description: How long dumps are kept, such as `2 weeks`.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_google_application_credentials:
                      description: Path of the Google credentials file.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_azure_storage_account_name:
                      description: Azure storage account.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_azure_storage_account_key:
                      description: Its key.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_azure_storage_container:
                      description: Its container for dumps.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_cronjob_environment_secret:
                      description: Secret of variables for backup pods.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_cpu_request:
                      description: CPU request of a backup pod.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_cpu_limit:
                      description: CPU limit of a backup pod.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_memory_request:
                      description: Memory request of a backup pod.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_memory_limit:
                      description: Memory limit of a backup pod.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    logical_backup_successful_jobs_history_limit:
                      description: Successful Jobs that are kept.
                      type: integer
                      minimum: 0
                      nullable: true
                    logical_backup_failed_jobs_history_limit:
                      description: Failed Jobs that are kept.
                      type: integer
                      minimum: 0
                      nullable: true
                    logical_backup_ttl_seconds_after_finished:
                      description: Seconds that a finished Job is kept.
                      type: integer
                      minimum: 0
                      nullable: true
                  nullable: true
                connection_pooler:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    connection_pooler_image:
                      description: PgBouncer image.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    connection_pooler_number_of_instances:
                      description: Pods of each pooler.
                      type: integer
                      minimum: 1
                      nullable: true
                    connection_pooler_mode:
                      description: How long a client keeps a server connection.
                      type: string
                      enum:
                        - session
                        - transaction
                      nullable: true
                    connection_pooler_max_db_connections:
                      description: Server connections per database, shared among the pods.
                      type: integer
                      minimum: 0
                      nullable: true
                    connection_pooler_user:
                      description: Role with which poolers look up passwords.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    connection_pooler_schema:
                      description: Schema of the lookup function.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    connection_pooler_default_cpu_request:
                      description: CPU request of a pooler.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    connection_pooler_default_cpu_limit:
                      description: CPU limit of a pooler.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    connection_pooler_default_memory_request:
                      description: Memory request of a pooler.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    connection_pooler_default_memory_limit:
                      description: Memory limit of a pooler.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                teams_api:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    enable_teams_api:
                      description: Give a role to each member of a cluster's team.
                      type: boolean
                      nullable: true
                    teams_api_url:
                      description: Address of the Teams API.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    team_api_role_configuration:
                      description: Settings of members' roles.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      nullable: true
                    team_admin_role:
                      description: Role that team members belong to.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    enable_admin_role_for_users:
                      description: That role administers the users of the manifest.
                      type: boolean
                      nullable: true
                    enable_team_superuser:
                      description: Members of the owning team are superusers.
                      type: boolean
                      nullable: true
                    postgres_superuser_teams:
                      description: Teams whose members are superusers in every cluster.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    enable_postgres_team_crd:
                      description: Heed PostgresTeam objects.
                      type: boolean
                      nullable: true
                    enable_postgres_team_crd_superusers:
                      description: Heed their `additionalSuperuserTeams` too.
                      type: boolean
                      nullable: true
                    enable_team_member_deprecation:
                      description: Rename the role of a member who leaves, and end its login.
                      type: boolean
                      nullable: true
                    role_deletion_suffix:
                      description: What that adds to the name.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pam_role_name:
                      description: Role whose members log in through PAM.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    pam_configuration:
                      description: Arguments of Spilo's OAuth2 PAM module.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    protected_role_names:
                      description: Roles that no manifest or team may define.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                logging_rest_api:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    api_port:
                      description: Port of the REST API.
                      type: integer
                      minimum: 0
                      nullable: true
                    cluster_history_entries:
                      description: Changes that the REST API shows for a cluster.
                      type: integer
                      minimum: 0
                      nullable: true
                    ring_log_lines:
                      description: Log entries that the REST API shows for a cluster.
                      type: integer
                      minimum: 0
                      nullable: true
                  nullable: true
                debug:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    debug_logging:
                      description: Log in detail.
                      type: boolean
                      nullable: true
                    enable_database_access:
                      description: Manage roles and databases. When false, no SQL is sent.
                      type: boolean
                      nullable: true
                  nullable: true
                scalyr:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    scalyr_api_key:
                      description: API key of the Scalyr log sidecar.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    scalyr_image:
                      description: Its image.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    scalyr_server_url:
                      description: Where it sends logs.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    scalyr_cpu_request:
                      description: Its CPU request.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    scalyr_cpu_limit:
                      description: Its CPU limit.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    scalyr_memory_request:
                      description: Its memory request.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                    scalyr_memory_limit:
                      description: Its memory limit.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
                pgherd:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    external_allowed_hosts:
                      description: Address ranges and host patterns that an ExternalPostgres may reach.
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  nullable: true
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
