# pgherd without Helm, in the namespace `pgherd`. docs/install.md says what to create first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - chart/crds/externalpostgreses.pgherd.io.yaml
  - chart/crds/operatorconfigurations.acid.zalan.do.yaml
  - chart/crds/postgresqls.acid.zalan.do.yaml
  - chart/crds/postgresteams.acid.zalan.do.yaml
  - manifests/pgherd.yaml
