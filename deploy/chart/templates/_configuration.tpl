{{/* A value as a ConfigMap spells it. Takes a list: the key and the value. */}}
{{- define "pgherd.configMapValue" -}}
{{- $value := last . -}}
{{- if kindIs "string" $value -}}
  {{- $value -}}
{{- else if has (first .) (list "sidecars" "liveness_probe") -}}
  {{- toYaml $value -}}
{{- else if kindIs "slice" $value -}}
  {{- join "," $value -}}
{{- else if kindIs "map" $value -}}
  {{- $pairs := list -}}
  {{- range $key, $item := $value }}{{ $pairs = append $pairs (printf "%s:%v" $key $item) }}{{ end -}}
  {{- join "," $pairs -}}
{{- else -}}
  {{- /* Unlike toString, it keeps a large number out of exponent form. */ -}}
  {{- toJson $value -}}
{{- end -}}
{{- end }}

{{/*
Whether an object exists and belongs to no release or another one. Helm refuses to install over such an object.
Takes a list: the root, then apiVersion, kind, namespace and name.
*/}}
{{- define "pgherd.isForeign" -}}
{{- $release := (first .).Release -}}
{{- with lookup (index . 1) (index . 2) (index . 3) (index . 4) -}}
  {{- $annotations := .metadata.annotations | default dict -}}
  {{- $owner := list (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") -}}
  {{- if not (deepEqual $owner (list $release.Namespace $release.Name)) }}true{{ end -}}
{{- end -}}
{{- end }}
