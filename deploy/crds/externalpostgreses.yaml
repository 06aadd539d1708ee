apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: externalpostgreses.pgherd.io
spec:
  group: pgherd.io
  scope: Namespaced
  names:
    kind: ExternalPostgres
    listKind: ExternalPostgresList
    plural: externalpostgreses
    singular: externalpostgres
    shortNames:
      - extpg
    categories:
      - all
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Host
          type: string
          jsonPath: .spec.server.host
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
          description: Roles, databases and credentials on a PostgreSQL server that pgherd does not run.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required:
                - server
              properties:
                server:
                  description: The server whose roles and databases pgherd manages.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required:
                    - host
                    - adminSecret
                  properties:
                    host:
                      description: Host name or IP address.
                      type: string
                    port:
                      description: TCP port.
                      type: integer
                      minimum: 1
                      maximum: 65535
                      nullable: true
                    adminSecret:
                      description: Secret in this namespace with the `username` and `password` of an administrator.
                      type: string
                    sslMode:
                      description: Use of TLS, as in libpq.
                      type: string
                      enum:
                        - disable
                        - allow
                        - prefer
                        - require
                        - verify-ca
                        - verify-full
                      nullable: true
                    caSecret:
                      description: Secret in this namespace whose `ca.crt` signs the server's certificate.
                      type: string
                      nullable: true
                    database:
                      description: Database to connect to for work on roles.
                      type: string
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
                serviceAnnotations:
                  description: Annotations for every Service.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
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
