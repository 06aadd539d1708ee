{{- define "pgherd.redis.bundled" -}}
{{- if not (or .Values.redis.url .Values.redis.urlSecret) }}true{{ end -}}
{{- end }}

{{/* The data of the chart's own Secret, as YAML; nothing if the user supplies one. */}}
{{- define "pgherd.redis.secretData" -}}
{{- $redis := .Values.redis -}}
{{- if and $redis.url $redis.urlSecret -}}
  {{- fail "set redis.url or redis.urlSecret, not both" -}}
{{- else if $redis.url -}}
url: {{ b64enc $redis.url | quote }}
{{- else if not (or $redis.urlSecret $redis.passwordSecret) -}}
  {{- /* Kept in the values, so that every template of this run sees the same password. */ -}}
  {{- if not $redis.drawnPassword -}}
    {{- $live := lookup "v1" "Secret" .Release.Namespace (printf "%s-redis" (include "pgherd.name" .)) -}}
    {{- $_ := set $redis "drawnPassword" (dig "data" "password" (randAlphaNum 40 | b64enc) $live) -}}
  {{- end -}}
password: {{ quote $redis.drawnPassword }}
{{- end -}}
{{- end }}

{{- define "pgherd.redis.passwordFrom" -}}
secretKeyRef:
  name: {{ .Values.redis.passwordSecret | default (printf "%s-redis" (include "pgherd.name" .)) }}
  key: password
{{- end }}

{{/* How pgherd finds Redis. */}}
{{- define "pgherd.redis.env" -}}
{{- if include "pgherd.redis.bundled" . -}}
- name: REDIS_PASSWORD
  valueFrom:
    {{- include "pgherd.redis.passwordFrom" . | nindent 4 }}
- name: REDIS_URL
  value: redis://:$(REDIS_PASSWORD)@{{ include "pgherd.name" . }}-redis:6379
{{- else -}}
- name: REDIS_URL
  valueFrom:
    secretKeyRef:
      name: {{ .Values.redis.urlSecret | default (printf "%s-redis" (include "pgherd.name" .)) }}
      key: url
{{- end }}
{{- if .Values.redis.caSecret }}
- name: NODE_EXTRA_CA_CERTS
  value: /etc/redis-ca/ca.crt
{{- end }}
{{- end }}

{{/* Pods read the Secret only when they start, so they must roll when it changes. */}}
{{- define "pgherd.redis.podAnnotations" -}}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) -}}
{{- with include "pgherd.redis.secretData" . }}{{ $_ := set $annotations "checksum/redis" (sha256sum . | trunc 8) }}{{ end -}}
{{- toYaml $annotations -}}
{{- end }}
