{{- if .Values.serviceMonitor.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "pgherd.metadata" (list . "metrics") | nindent 2 }}
spec:
  clusterIP: None
  # A pod that has lost Redis is not ready, and that is when its metrics matter.
  publishNotReadyAddresses: true
  selector:
    {{- include "pgherd.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 8080
      # Redis has no port of this name, which keeps it out.
      targetPort: http
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "pgherd.metadata" (list . "") | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  jobLabel: app.kubernetes.io/name
  podTargetLabels: [app.kubernetes.io/component]
  selector:
    matchLabels:
      {{- include "pgherd.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
