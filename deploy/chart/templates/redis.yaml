{{- with include "pgherd.redis.secretData" . }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "pgherd.metadata" (list $ "redis") | nindent 2 }}
data:
  {{- . | nindent 2 }}
{{- end }}
{{- if include "pgherd.redis.bundled" . }}
{{- $redis := .Values.redis }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "pgherd.metadata" (list . "redis") | nindent 2 }}
spec:
  selector:
    {{- include "pgherd.selector" . | nindent 4 }}
    app.kubernetes.io/component: redis
  ports:
    - name: redis
      port: 6379
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "pgherd.metadata" (list . "redis") | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "pgherd.name" . }}-redis
  # In order, a pod that never got ready would block the rollout that repairs it.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "pgherd.selector" . | nindent 6 }}
      app.kubernetes.io/component: redis
  template:
    metadata:
      labels:
        {{- include "pgherd.selector" . | nindent 8 }}
        app.kubernetes.io/component: redis
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        {{- include "pgherd.redis.podAnnotations" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "pgherd.podSpec" (list . $redis) | nindent 6 }}
      containers:
        - name: redis
          image: {{ quote $redis.image }}
          command: [redis-server]
          args:
            - --dir
            - /data
            - --requirepass
            - $(REDISCLI_AUTH)
            - --appendonly
            - "yes"
            - --save
            - ""
            - --maxmemory-policy
            - noeviction
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                {{- include "pgherd.redis.passwordFrom" . | nindent 16 }}
          ports:
            - name: redis
              containerPort: 6379
          readinessProbe:
            exec:
              command: [redis-cli, -e, ping]
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket:
              port: redis
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml $redis.resources | nindent 12 }}
          securityContext:
            {{- include "pgherd.containerSecurityContext" . | nindent 12 }}
          volumeMounts:
            - name: data
              mountPath: /data
  {{- if $redis.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $redis.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $redis.persistence.size }}
  {{- else }}
      volumes:
        - name: data
          emptyDir: {}
  {{- end }}
{{- end }}
