{{- range $name, $component := include "pgherd.components" . | fromYaml }}
{{- if (.autoscaling).enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "pgherd.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "pgherd.name" $ }}-{{ $name }}
  minReplicaCount: {{ .autoscaling.minReplicas }}
  maxReplicaCount: {{ .autoscaling.maxReplicas }}
  # The deepest queue decides. Asking the dispatcher spares KEDA the password of Redis, and a way to it.
  triggers:
    {{- range .queues }}
    - type: metrics-api
      name: {{ . }}
      metadata:
        url: http://{{ include "pgherd.name" $ }}-dispatcher.{{ $.Release.Namespace }}.svc:8080/metrics
        format: prometheus
        valueLocation: 'pgherd_queue_jobs{queue="{{ . }}",state="waiting"}'
        targetValue: {{ quote $component.autoscaling.jobsPerReplica }}
    {{- end }}
{{- end }}
{{- end }}
