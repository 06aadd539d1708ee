apiVersion: v2
name: pgherd
description: A PostgreSQL operator that runs Zalando's manifests and manages credentials on any server
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [postgresql, operator, patroni, spilo]
annotations:
  artifacthub.io/license: MIT
  artifacthub.io/operator: "true"
