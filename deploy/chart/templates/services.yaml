{{- range $name, $component := include "pgherd.components" . | fromYaml }}
{{- range .services }}
{{- if has . (list "dashboard" "dispatcher") }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "pgherd.metadata" (list $ .) | nindent 2 }}
spec:
  selector:
    {{- include "pgherd.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $name }}
  ports:
    - name: http
      port: 8080
      targetPort: http
{{- end }}
{{- end }}
{{- end }}
