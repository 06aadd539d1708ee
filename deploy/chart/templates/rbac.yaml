{{- $rules := tpl (.Files.Get "files/rules.yaml") . | fromYaml }}
{{- range $account, $services := include "pgherd.accounts" . | fromYaml }}
{{- $name := printf "%s-%s" (include "pgherd.name" $) $account }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "pgherd.metadata" (list $ $account) | nindent 2 }}

{{- if $.Values.rbac.create }}
{{- /* The rules of each namespace in which this account gets any. The empty name stands for the whole cluster. */}}
{{- $scopes := dict }}
{{- range $service := $services }}
  {{- $needs := get $rules $service | default dict }}
  {{- $grants := list (list $.Release.Namespace $needs.own) }}
  {{- if $.Values.rbac.namespaced }}
    {{- range include "pgherd.watchedNamespaces" $ | splitList "," | compact | uniq }}
      {{- $grants = append $grants (list . $needs.watched) }}
    {{- end }}
  {{- else }}
    {{- $grants = concat $grants (list (list "" $needs.watched) (list "" $needs.cluster)) }}
  {{- end }}
  {{- range $grants }}
    {{- if last . }}{{ $_ := set $scopes (first .) (concat (get $scopes (first .) | default list) (last .)) }}{{ end }}
  {{- end }}
{{- end }}

{{- range $namespace, $granted := $scopes }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $metadata := dict "name" (printf "%s:%s" (include "pgherd.globalName" $) $account) "labels" (include "pgherd.labels" $ | fromYaml) }}
{{- with $namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml $granted | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
