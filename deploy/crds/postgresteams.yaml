apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresteams.acid.zalan.do
spec:
  group: acid.zalan.do
  scope: Namespaced
  names:
    kind: PostgresTeam
    listKind: PostgresTeamList
    plural: postgresteams
    singular: postgresteam
    shortNames:
      - pgteam
    categories:
      - all
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Further people and teams who get roles in a team's clusters.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                additionalMembers:
                  description: For each team, further people who get a role in the team's clusters.
                  type: object
                  additionalProperties:
                    type: array
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                additionalTeams:
                  description: For each team, further teams whose members do.
                  type: object
                  additionalProperties:
                    type: array
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
                additionalSuperuserTeams:
                  description: For each team, teams whose members become superusers there.
                  type: object
                  additionalProperties:
                    type: array
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                  nullable: true
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
