{{/* Short enough for a suffix, and for the hash that a StatefulSet adds to its name in a label. */}}
{{- define "pgherd.name" -}}
{{- $default := ternary .Release.Name (printf "%s-pgherd" .Release.Name) (contains "pgherd" .Release.Name) -}}
{{- .Values.fullnameOverride | default $default | trunc 36 | trimSuffix "-" -}}
{{- end }}

{{/* For cluster-wide objects, which releases of one name in several namespaces must not share. */}}
{{- define "pgherd.globalName" -}}
{{ include "pgherd.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "pgherd.selector" -}}
app.kubernetes.io/name: pgherd
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "pgherd.labels" -}}
{{ include "pgherd.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes a list: the root and a suffix, which may be empty. */}}
{{- define "pgherd.metadata" -}}
{{- $root := first . -}}
name: {{ list (include "pgherd.name" $root) (last .) | compact | join "-" }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "pgherd.labels" $root | nindent 2 }}
  {{- with last . }}
  app.kubernetes.io/component: {{ . }}
  {{- end }}
{{- end }}

{{/* A values file that was written for Zalando's chart may name Zalando's operator, which cannot stand in for pgherd. */}}
{{- define "pgherd.imageIsZalandos" -}}
{{- if hasSuffix "postgres-operator" .Values.image.repository }}true{{ end -}}
{{- end }}

{{- define "pgherd.image" -}}
{{- $image := ternary (dict "repository" "pgherd") .Values.image (eq (include "pgherd.imageIsZalandos" .) "true") -}}
{{ list $image.registry $image.repository | compact | join "/" }}:{{ $image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* Names separated by commas, or `*`. Without cluster-wide rights, "all" can only mean the release's own. */}}
{{- define "pgherd.watchedNamespaces" -}}
{{- $written := (.Values.configKubernetes | default dict).watched_namespace | default .Release.Namespace -}}
{{- $names := tpl $written . | nospace -}}
{{- ternary .Release.Namespace $names (and .Values.rbac.namespaced (eq $names "*")) -}}
{{- end }}

{{- define "pgherd.podRoleName" -}}
{{- $configured := (.Values.configKubernetes | default dict).pod_service_account_name -}}
{{- $configured | default .Values.podServiceAccount.name | default (printf "%s-pod" (include "pgherd.name" .)) -}}
{{- end }}
