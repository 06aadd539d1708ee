{{- if and .Values.rbac.create .Values.rbac.createAggregateClusterRoles (not .Values.rbac.namespaced) }}
{{- $verbs := dict "view" "get, list, watch" "edit" "create, update, patch" "admin" "delete, deletecollection" }}
{{- range $role, $granted := $verbs }}
---
# Kubernetes folds view into edit, and edit into admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "pgherd.globalName" $ }}:users:{{ $role }}
  labels:
    {{- include "pgherd.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - apiGroups: [acid.zalan.do]
    resources: [postgresqls]
    verbs: [{{ $granted }}]
  - apiGroups: [pgherd.io]
    resources: [externalpostgreses]
    verbs: [{{ $granted }}]
{{- end }}
{{- end }}
