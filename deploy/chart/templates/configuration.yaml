{{- $groups := dict
  "users" .Values.configUsers
  "major_version_upgrade" .Values.configMajorVersionUpgrade
  "postgres_pod_resources" .Values.configPostgresPodResources
  "timeouts" .Values.configTimeouts
  "load_balancer" .Values.configLoadBalancer
  "aws_or_gcp" .Values.configAwsOrGcp
  "logical_backup" .Values.configLogicalBackup
  "debug" .Values.configDebug
  "teams_api" .Values.configTeamsApi
  "logging_rest_api" .Values.configLoggingRestApi
  "connection_pooler" .Values.configConnectionPooler
  "patroni" .Values.configPatroni
  "pgherd" .Values.configPgherd
}}

{{- $podRole := include "pgherd.podRoleName" . }}
{{- $kubernetes := dict "pod_service_account_name" $podRole }}
{{- with .Values.podPriorityClassName.name }}
  {{- $_ := set $kubernetes "pod_priority_class_name" . }}
{{- end }}
{{- if .Values.rbac.namespaced }}
  {{- $roleRef := dict "apiGroup" "rbac.authorization.k8s.io" "kind" "Role" "name" $podRole }}
  {{- $subjects := list (dict "kind" "ServiceAccount" "name" $podRole) }}
  {{- $binding := dict "apiVersion" "rbac.authorization.k8s.io/v1" "kind" "RoleBinding" "metadata" (dict "name" $podRole) "roleRef" $roleRef "subjects" $subjects }}
  {{- $_ := set $kubernetes "pod_service_account_role_binding_definition" (toJson $binding) }}
{{- end }}
{{- $kubernetes = mergeOverwrite $kubernetes (.Values.configKubernetes | default dict) }}
{{- $_ := set $kubernetes "watched_namespace" (include "pgherd.watchedNamespaces" .) }}
{{- $_ := set $groups "kubernetes" $kubernetes }}

{{- if eq .Values.configTarget "ConfigMap" }}
{{- $data := dict }}
{{- range $group := append (values $groups) .Values.configGeneral }}
  {{- range $key, $value := $group }}
    {{- if not (kindIs "invalid" $value) }}
      {{- $_ := set $data $key (include "pgherd.configMapValue" (list $key $value)) }}
    {{- end }}
  {{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "pgherd.metadata" (list . "") | nindent 2 }}
data:
  {{- toYaml $data | nindent 2 }}
{{- else }}
{{- $configuration := deepCopy (.Values.configGeneral | default dict) }}
{{- range $name, $group := $groups }}
  {{- if $group }}{{ $_ := set $configuration $name $group }}{{ end }}
{{- end }}
apiVersion: acid.zalan.do/v1
kind: OperatorConfiguration
metadata:
  {{- include "pgherd.metadata" (list . "") | nindent 2 }}
configuration:
  {{- /* Zalando's chart expands templates in these values, so its users' files may hold some. */}}
  {{- tpl (toYaml $configuration) . | nindent 2 }}
{{- end }}

{{- if and .Values.podPriorityClassName.name .Values.podPriorityClassName.create (not .Values.rbac.namespaced) }}
{{- if not (include "pgherd.isForeign" (list . "scheduling.k8s.io/v1" "PriorityClass" "" .Values.podPriorityClassName.name)) }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ quote .Values.podPriorityClassName.name }}
  labels:
    {{- include "pgherd.labels" . | nindent 4 }}
  annotations:
    # Without it no database pod could be created again.
    helm.sh/resource-policy: keep
description: Database pods
value: {{ int .Values.podPriorityClassName.priority }}
{{- end }}
{{- end }}
