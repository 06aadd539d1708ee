{{- if .Values.networkPolicy.enabled }}
{{- $components := include "pgherd.components" . | fromYaml | keys | sortAlpha }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "pgherd.metadata" (list . "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "pgherd.selector" . | nindent 6 }}
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: {{ toJson $components }} }
  # Egress stays open: no selector can name the API server or an outside PostgreSQL.
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: 8080
      {{- with .Values.networkPolicy.httpFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- if include "pgherd.redis.bundled" . }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "pgherd.metadata" (list . "redis") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "pgherd.selector" . | nindent 6 }}
      app.kubernetes.io/component: redis
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: 6379
      from:
        - podSelector:
            matchLabels:
              {{- include "pgherd.selector" . | nindent 14 }}
{{- end }}
{{- end }}
