{{- if and .Values.rbac.create .Values.rbac.namespaced }}
{{- range include "pgherd.watchedNamespaces" . | splitList "," | compact | uniq }}
{{- if not (include "pgherd.isForeign" (list $ "rbac.authorization.k8s.io/v1" "Role" . (include "pgherd.podRoleName" $))) }}
---
{{ include "pgherd.podRole" (list $ .) }}
{{- end }}
{{- end }}
{{- else if and .Values.rbac.create (not (include "pgherd.podClusterRoleIsForeign" .)) }}
{{- /* One that another chart has left is brought up to date by the Job in definitions.yaml. */}}
{{ include "pgherd.podRole" (list . "") }}
{{- end }}
