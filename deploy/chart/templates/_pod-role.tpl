{{/* What Patroni needs, for either of its stores. Takes a list: the root, and a namespace or "" for a ClusterRole. */}}
{{- define "pgherd.podRole" -}}
{{- $root := first . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ ternary "ClusterRole" "Role" (empty (last .)) }}
metadata:
  name: {{ include "pgherd.podRoleName" $root | quote }}
  {{- with last . }}
  namespace: {{ quote . }}
  {{- end }}
  annotations:
    # A primary that cannot renew its lock demotes itself, so the role outlives the release.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false
rules:
  - apiGroups: [""]
    resources: [configmaps, endpoints]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [""]
    resources: [services]
    verbs: [create]
  {{- if $root.Capabilities.APIVersions.Has "security.openshift.io/v1" }}
  - apiGroups: [""]
    resources: [endpoints/restricted]
    verbs: [create]
  {{- end }}
{{- end }}

{{- define "pgherd.podClusterRoleIsForeign" -}}
{{- if and .Values.rbac.create (not .Values.rbac.namespaced) -}}
{{- include "pgherd.isForeign" (list . "rbac.authorization.k8s.io/v1" "ClusterRole" "" (include "pgherd.podRoleName" .)) -}}
{{- end -}}
{{- end }}
