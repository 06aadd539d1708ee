{{/* Meets the `restricted` Pod Security level. No image here needs a particular uid, and OpenShift assigns its own. */}}
{{- define "pgherd.podSecurityContext" -}}
runAsNonRoot: true
seccompProfile:
  type: RuntimeDefault
{{- if not (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}
runAsUser: 10001
runAsGroup: 10001
fsGroup: 10001
{{- end }}
{{- end }}

{{- define "pgherd.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}

{{/* What all pod specs share. Takes a list: the root, and the values that override its scheduling keys. */}}
{{- define "pgherd.podSpec" -}}
{{- $root := first . -}}
{{- $own := last . -}}
enableServiceLinks: false
securityContext:
  {{- include "pgherd.podSecurityContext" $root | nindent 2 }}
{{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $own $key | default (get $root.Values $key) }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}
