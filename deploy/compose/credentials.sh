#!/bin/sh
# Draws the trial's keys and passwords into the working directory, once.
set -eu
[ ! -e kubeconfig ] || exit 0

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 -keyout server.key -out server.crt \
  -subj /CN=pgherd-trial -addext subjectAltName=DNS:kube-apiserver,DNS:localhost,IP:127.0.0.1
openssl ecparam -name prime256v1 -genkey -noout -out service-account.key
openssl rand -hex 24 >token
openssl rand -hex 24 >database-password
echo "$(cat token),admin,admin,system:masters" >tokens.csv

cat >shop-admin.yaml <<YAML
apiVersion: v1
kind: Secret
metadata: { name: shop-admin }
stringData: { username: postgres, password: "$(cat database-password)" }
YAML

write_kubeconfig() {
  cat >"$1" <<YAML
apiVersion: v1
kind: Config
current-context: trial
contexts: [{ name: trial, context: { cluster: trial, user: admin } }]
clusters: [{ name: trial, cluster: { server: "$2", certificate-authority-data: "$(openssl base64 -A -in server.crt)" } }]
users: [{ name: admin, user: { token: "$(cat token)" } }]
YAML
}

# The containers that share the volume run under several uids.
chmod a+r ./*
write_kubeconfig host-kubeconfig https://127.0.0.1:16443
write_kubeconfig kubeconfig https://kube-apiserver:6443
