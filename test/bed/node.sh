#!/bin/bash
# Runs inside the namespaces that up.sh made; never run it by hand. When it ends, the kernel ends the whole cluster.
set -euo pipefail
. "$(dirname "$0")/env.sh"
[[ $PPID == 1 && $(cat /proc/1/comm) == catatonit && $(ip -o link | grep -c ' state UP') == 0 ]] || die "start me through up.sh"
cd "$STATE"

# Mounts. unshare made them private; sharing them again makes new peer groups that the machine is not part of.
mkdir -p var-lib var-log masks cni volumes
mount -t tmpfs tmpfs /run
mount --bind var-lib /var/lib
mount --bind var-log /var/log
hierarchies=$(awk '$2 ~ "^/sys/fs/cgroup/" {print $2, $3, $4}' /proc/mounts)
umount -R /sys/fs/cgroup && umount -l /sys && mount -t sysfs -o ro sysfs /sys && mount -t tmpfs tmpfs /sys/fs/cgroup
while read -r dir type options; do mkdir "$dir" && mount -t "$type" -o "$options" cgroup "$dir"; done <<<"$hierarchies"
mask() { printf '%b\n' "$2" >"masks/${1//\//_}"; mount --bind "masks/${1//\//_}" "$1"; }
# kubelet insists on these machine-wide values: show it copies.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  mask "/proc/sys/${setting%=*}" "${setting#*=}"
done
mask /etc/hosts "127.0.0.1 localhost\n$NODE_IP $NODE_NAME"
mask /etc/resolv.conf "nameserver $NODE_IP"
mount --bind /dev/null /dev/kmsg
mount --make-rshared /

# Network. No default route: anything but node, pod and service addresses is unreachable.
hostname "$NODE_NAME"
ip link set lo up
ip link add node0 type veth peer name node1 # this kernel has no dummy links
ip addr add "$NODE_IP/32" dev node0
ip link set node0 up && ip link set node1 up
ip route add "$SERVICE_CIDR" dev node0 src "$NODE_IP"
sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
touch isolated

pki=$STATE/pki
make_pki "$pki" "https://$NODE_IP:6443" "IP:$NODE_IP,IP:$API_SERVICE_IP,DNS:$NODE_NAME,DNS:kubernetes,DNS:kubernetes.default,DNS:kubernetes.default.svc,DNS:kubernetes.default.svc.cluster.local"
export KUBECONFIG=$pki/kubeconfig LD_LIBRARY_PATH=$(echo "$TOOLS"/deb/usr/lib/*-linux-gnu)

cat >containerd.toml <<TOML
version = 2
root = "/var/lib/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/bed/pause:1"
  restrict_oom_score_adj = true # root has no CAP_SYS_RESOURCE here
  disable_apparmor = true
  [plugins."io.containerd.grpc.v1.cri".cni]
    bin_dir = "$TOOLS/deb/usr/lib/cni"
    conf_dir = "$STATE/cni"
TOML
cat >cni/10-bed.conflist <<JSON
{"cniVersion": "1.0.0", "name": "bed", "plugins": [{"type": "bridge", "bridge": "cni0", "isDefaultGateway": true,
  "hairpinMode": true, "ipam": {"type": "host-local", "ranges": [[{"subnet": "$POD_CIDR"}]]}}]}
JSON
# A bridge without a fixed address changes its MAC as pods come and go, which strands the others' ARP entries.
ip link add cni0 address 02:00:00:00:be:d0 type bridge
cat >kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: {x509: {clientCAFile: $pki/ca.crt}}
tlsCertFile: $pki/server.crt
tlsPrivateKeyFile: $pki/server.key
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
protectKernelDefaults: true
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
makeIPTablesUtilChains: false
clusterDNS: [$NODE_IP]
clusterDomain: cluster.local
resolvConf: ""
volumePluginDir: /var/lib/volume-plugins
imageGCHighThresholdPercent: 100 # a collected image could not be pulled again
evictionHard: {memory.available: 100Mi}
YAML
cat >kube-proxy.yaml <<YAML
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: $KUBECONFIG}
mode: nftables
clusterCIDR: $POD_CIDR
oomScoreAdj: 0
conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s} # 0: leave the kernel's values
YAML
cat >Corefile <<CONF
cluster.local:53 {
  bind $NODE_IP
  errors
  kubernetes cluster.local {
    kubeconfig $KUBECONFIG bed
  }
}
CONF

start() { local name=$1; shift; "$@" >"log/$name.log" 2>&1 & }
start containerd containerd --config containerd.toml
start etcd etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
  --listen-peer-urls http://127.0.0.1:2380
start apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$NODE_IP" \
  --service-cluster-ip-range "$SERVICE_CIDR" --authorization-mode RBAC --allow-privileged \
  --client-ca-file "$pki/ca.crt" --tls-cert-file "$pki/server.crt" --tls-private-key-file "$pki/server.key" \
  --kubelet-client-certificate "$pki/admin.crt" --kubelet-client-key "$pki/admin.key" \
  --kubelet-certificate-authority "$pki/ca.crt" --service-account-issuer https://kubernetes.default.svc \
  --service-account-key-file "$pki/sa.key" --service-account-signing-key-file "$pki/sa.key"
await 180 ctr version
# One `docker save` style archive for all images, so that a layer that they share is read once.
mapfile -t blobs < <(jq -r '[.[] | .Config, .Layers[]] | unique[]' images.json)
tar -c --transform 's/^images.json$/manifest.json/' images.json -C "$IMAGES" "${blobs[@]}" |
  ctr -n k8s.io images import - >log/import.log 2>&1 &
importing=$!
await 180 kubectl get --raw /readyz
lap "API server ready"

start controller-manager kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
  --root-ca-file "$pki/ca.crt" --service-account-private-key-file "$pki/sa.key" --flex-volume-plugin-dir /var/lib/volume-plugins
start scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
start kubelet kubelet --config kubelet.yaml --kubeconfig "$KUBECONFIG" --node-ip "$NODE_IP"
start coredns coredns -conf Corefile
start provisioner node "$RECIPE/provisioner.mjs" "https://$NODE_IP:6443" "$pki" "$STATE/volumes" "$NODE_NAME"
await 180 kubectl wait --for condition=Ready "node/$NODE_NAME" --timeout 5s
start kube-proxy kube-proxy --config kube-proxy.yaml
lap "node Ready"
await 180 kubectl get serviceaccount/default configmap/kube-root-ca.crt
await 180 sh -c "nft list table ip kube-proxy | grep -q $API_SERVICE_IP"
lap "default service account and Services ready"
wait "$importing"
lap "images imported"
touch ready
wait
