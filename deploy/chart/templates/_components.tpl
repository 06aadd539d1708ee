{{/*
The Deployments of a release, as YAML: each name leads to its values, and to
  services: what `pgherd run` starts
  account:  the suffix of its ServiceAccount
*/}}
{{- define "pgherd.components" -}}
{{- $components := dict -}}
{{- $dashboard := ternary (list "dashboard") list .Values.dashboard.enabled -}}
{{- if eq .Values.profile "single" -}}
  {{- if or .Values.worker.pools .Values.worker.autoscaling.enabled -}}
    {{- fail "worker.pools and worker.autoscaling need profile: split" -}}
  {{- end -}}
  {{- $services := concat (list "watcher" "dispatcher" "worker") $dashboard -}}
  {{- $_ := set $components "all" (dict "services" $services "account" "all" "replicas" 1 "concurrency" .Values.worker.concurrency) -}}
{{- else -}}
  {{- range $name := concat (list "watcher" "dispatcher") $dashboard -}}
    {{- $_ := set $components $name (merge (dict "services" (list $name) "account" $name) (get $.Values $name)) -}}
  {{- end -}}

  {{- $worker := dict "services" (list "worker") "account" "worker" -}}
  {{- $unclaimed := (.Files.Get "files/names.yaml" | fromYaml).queues -}}
  {{- range $name, $pool := .Values.worker.pools -}}
    {{- $defaults := omit (deepCopy $.Values.worker) "pools" "replicas" -}}
    {{- $_ := set $components (printf "worker-%s" $name) (mergeOverwrite $defaults $pool $worker) -}}
    {{- range $pool.queues }}{{ $unclaimed = without $unclaimed . }}{{ end -}}
  {{- end -}}
  {{- if $unclaimed -}}
    {{- $_ := set $components "worker" (merge (dict "queues" $unclaimed) $worker (omit .Values.worker "pools")) -}}
  {{- end -}}
{{- end -}}
{{- toYaml $components -}}
{{- end }}

{{/* The suffix of each ServiceAccount, and the services that use it. */}}
{{- define "pgherd.accounts" -}}
{{- $accounts := dict -}}
{{- range include "pgherd.components" . | fromYaml }}{{ $_ := set $accounts .account .services }}{{ end -}}
{{- toYaml $accounts -}}
{{- end }}
