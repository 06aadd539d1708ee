# What each service asks of Kubernetes. The dispatcher asks nothing.
#   own:     in the release's namespace
#   watched: in each watched namespace with rbac.namespaced, otherwise in all
#   cluster: left out with rbac.namespaced; pgherd works without
{{- $name := include "pgherd.name" . }}
{{- $config := ternary "apiGroups: [''], resources: [configmaps]" "apiGroups: [acid.zalan.do], resources: [operatorconfigurations]" (eq .Values.configTarget "ConfigMap") }}
{{- $binding := (.Values.configKubernetes | default dict).pod_service_account_role_binding_definition | default "" | fromYaml }}
{{- $podRole := dig "roleRef" "name" (include "pgherd.podRoleName" .) $binding }}

watcher:
  own:
    - { {{ $config }}, resourceNames: [{{ $name }}], verbs: [get, list, watch] }
    - { apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-last-good], verbs: [get, create, patch] }
    # The configuration may name others here, such as pod_environment_configmap.
    - { apiGroups: [""], resources: [configmaps, secrets], verbs: [list, watch] }
    - { apiGroups: [""], resources: [events], verbs: [create] }
    - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update] }
  watched:
    - { apiGroups: [acid.zalan.do], resources: [postgresqls, postgresteams], verbs: [list, watch] }
    - { apiGroups: [pgherd.io], resources: [externalpostgreses], verbs: [list, watch] }
    - { apiGroups: [""], resources: [configmaps, pods, secrets, serviceaccounts, services], verbs: [list, watch] }
    - { apiGroups: [apps], resources: [deployments, statefulsets], verbs: [list, watch] }
    - { apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list, watch] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
    - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch] }
    - { apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [list, watch] }
    - { apiGroups: [zalando.org], resources: [fabriceventstreams], verbs: [list, watch] }
  cluster:
    - { apiGroups: [""], resources: [nodes], verbs: [list, watch] }

# A server-side apply needs `patch`, and `create` where the object is new.
worker:
  own:
    - { {{ $config }}, resourceNames: [{{ $name }}], verbs: [get] }
    - { apiGroups: [""], resources: [configmaps, secrets], verbs: [get] }
  watched:
    - { apiGroups: [acid.zalan.do], resources: [postgresqls], verbs: [get, list, patch] }
    - { apiGroups: [pgherd.io], resources: [externalpostgreses], verbs: [get, list, patch] }
    # OpenShift wants `finalizers` from whoever sets an owner reference.
    - { apiGroups: [acid.zalan.do], resources: [postgresqls/status, postgresqls/finalizers], verbs: [update] }
    - { apiGroups: [pgherd.io], resources: [externalpostgreses/status, externalpostgreses/finalizers], verbs: [update] }
    - { apiGroups: [acid.zalan.do], resources: [postgresteams], verbs: [list] }
    - { apiGroups: [""], resources: [endpoints, secrets, services], verbs: [get, list, create, patch, delete] }
    - { apiGroups: [""], resources: [configmaps, persistentvolumeclaims, pods], verbs: [get, list, patch, delete] }
    - { apiGroups: [""], resources: [pods/exec], verbs: [get, create] }
    - { apiGroups: [""], resources: [serviceaccounts], verbs: [get, create, patch] }
    - { apiGroups: [""], resources: [events], verbs: [list, create] }
    - { apiGroups: [""], resources: [namespaces], verbs: [get] }
    - { apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, list, create, patch, delete] }
    - { apiGroups: [batch], resources: [cronjobs], verbs: [get, list, create, patch, delete] }
    - { apiGroups: [batch], resources: [jobs], verbs: [list] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, create, patch, delete] }
    - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, create, patch, delete] }
    - { apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [get, create, patch, delete] }
    - { apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles, roles], resourceNames: [{{ quote $podRole }}], verbs: [bind] }
    - { apiGroups: [zalando.org], resources: [fabriceventstreams], verbs: [get, list, create, patch, delete] }
  cluster:
    - { apiGroups: [""], resources: [nodes], verbs: [get] }

# Its actions are made with the token of the person who asks.
dashboard:
  own:
    - { {{ $config }}, resourceNames: [{{ $name }}], verbs: [get] }
  watched:
    - { apiGroups: [acid.zalan.do], resources: [postgresqls], verbs: [get, list] }
    - { apiGroups: [pgherd.io], resources: [externalpostgreses], verbs: [get, list] }
  cluster:
    - { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
    - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
