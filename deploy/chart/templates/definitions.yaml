{{- /*
Helm creates the CRDs in crds/ at installation, and never upgrades or removes them. This Job updates them, whoever
installed them, and with them a pod role that another chart has left.
*/}}
{{- if and .Values.crds.update .Values.rbac.create (not .Values.rbac.namespaced) }}
{{- $names := list }}
{{- $outdated := false }}
{{- range $path, $_ := .Files.Glob "crds/*.yaml" }}
  {{- $crd := $.Files.Get $path | fromYaml }}
  {{- $names = append $names $crd.metadata.name }}
  {{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $crd.metadata.name }}
  {{- $outdated = or $outdated (ne (toJson $crd.spec.versions) (dig "spec" "versions" list $live | toJson)) }}
{{- end }}
{{- $podRole := "" }}
{{- if include "pgherd.podClusterRoleIsForeign" . }}
  {{- $wanted := include "pgherd.podRole" (list . "") | fromYaml }}
  {{- $live := lookup $wanted.apiVersion $wanted.kind "" $wanted.metadata.name }}
  {{- /* Its rules are added to, since someone may rely on one that we do not know. */}}
  {{- $rules := concat ($live.rules | default list) $wanted.rules | uniq }}
  {{- if ne (toJson $rules) (toJson $live.rules) }}{{ $podRole = set $wanted "rules" $rules | toJson }}{{ end }}
{{- end }}

{{- if or $outdated $podRole }}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $role := printf "%s:definitions" (include "pgherd.globalName" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "pgherd.metadata" (list . "definitions") | nindent 2 }}
  annotations:
    {{- toYaml $hook | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  annotations:
    {{- toYaml $hook | nindent 4 }}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: {{ toJson $names }}
    verbs: [create, patch]
  {{- if $podRole }}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [{{ include "pgherd.podRoleName" . | quote }}]
    verbs: [patch, escalate]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  annotations:
    {{- toYaml $hook | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ include "pgherd.name" . }}-definitions
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "pgherd.metadata" (list . "definitions") | nindent 2 }}
  annotations:
    {{- toYaml $hook | nindent 4 }}
    helm.sh/hook-weight: "1"
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        app.kubernetes.io/component: definitions
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "pgherd.name" . }}-definitions
      restartPolicy: Never
      {{- include "pgherd.podSpec" (list . dict) | nindent 6 }}
      containers:
        - name: pgherd
          image: {{ include "pgherd.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - install-definitions
            {{- with $podRole }}
            - --pod-role
            - {{ quote . }}
            {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- include "pgherd.containerSecurityContext" . | nindent 12 }}
{{- end }}
{{- end }}
