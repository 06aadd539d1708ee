{{- range $name, $component := include "pgherd.components" . | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "pgherd.metadata" (list $ $name) | nindent 2 }}
spec:
  {{- if not (or (kindIs "invalid" .replicas) (.autoscaling).enabled) }}
  replicas: {{ .replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "pgherd.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
  template:
    metadata:
      labels:
        {{- include "pgherd.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $name }}
        {{- with $.Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        {{- include "pgherd.redis.podAnnotations" $ | nindent 8 }}
    spec:
      serviceAccountName: {{ include "pgherd.name" $ }}-{{ .account }}
      automountServiceAccountToken: {{ ne .account "dispatcher" }}
      {{- include "pgherd.podSpec" (list $ $component) | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "pgherd.selector" $ | nindent 14 }}
              app.kubernetes.io/component: {{ $name }}
      containers:
        - name: pgherd
          image: {{ include "pgherd.image" $ | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [run, {{ join ", " .services }}]
          env:
            {{- include "pgherd.redis.env" $ | nindent 12 }}
            - name: OPERATOR_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: {{ ternary "CONFIG_MAP_NAME" "POSTGRES_OPERATOR_CONFIGURATION_OBJECT" (eq $.Values.configTarget "ConfigMap") }}
              value: {{ include "pgherd.name" $ }}
            {{- if $.Values.controllerID.create }}
            - name: CONTROLLER_ID
              value: {{ $.Values.controllerID.name | default (include "pgherd.name" $) | quote }}
            {{- end }}
            - name: PGHERD_HTTP_HOST
              value: {{ quote $.Values.listenAddress }}
            - name: PGHERD_LOG_LEVEL
              value: {{ $.Values.logLevel }}
            {{- if and .queues $.Values.worker.pools }}
            - name: PGHERD_QUEUES
              value: {{ join "," .queues }}
            {{- end }}
            {{- if and $.Values.dashboard.hosts (has "dashboard" .services) }}
            - name: PGHERD_DASHBOARD_HOSTS
              value: {{ join "," $.Values.dashboard.hosts | quote }}
            {{- end }}
            {{- with .concurrency }}
            - name: PGHERD_CONCURRENCY
              value: {{ quote . }}
            {{- end }}
            {{- with .extraEnvs | default $.Values.extraEnvs }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 3
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- .resources | default $.Values.resources | toYaml | nindent 12 }}
          securityContext:
            {{- include "pgherd.containerSecurityContext" $ | nindent 12 }}
      {{- with $.Values.redis.caSecret }}
          volumeMounts:
            - name: redis-ca
              mountPath: /etc/redis-ca
              readOnly: true
      volumes:
        - name: redis-ca
          secret:
            secretName: {{ quote . }}
            items: [{ key: ca.crt, path: ca.crt }]
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "pgherd.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "pgherd.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
{{- end }}
