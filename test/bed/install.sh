#!/bin/bash
# Puts the cluster's programs under $BED_DIR/tools. Debian packages are unpacked, not installed: no daemon starts.
# Needs on the machine (Debian 12): micromamba, apt, iproute2, util-linux, procps, openssl, curl, jq, perl, python3, node.
set -euo pipefail
. "$(dirname "$0")/env.sh"
[[ ! -x $TOOLS/deb/usr/bin/etcd ]] || exit 0 # the last file that this script writes
for program in micromamba apt-get ip unshare nsenter pgrep openssl jq perl; do
  command -v "$program" >/dev/null || die "the bed needs $program on this machine"
done
rm -rf --one-file-system "$TOOLS/download"
mkdir -p "$TOOLS/deb" "$TOOLS/download"
[[ -x $TOOLS/conda/bin/kubelet ]] || micromamba create -q -y -p "$TOOLS/conda" --override-channels -c conda-forge \
  kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3 coredns >"$TOOLS/conda.log" 2>&1 ||
  die "micromamba failed, see $TOOLS/conda.log"
lap "conda-forge packages"
cd "$TOOLS/download"
apt-get -qq update
apt-get -qq -o APT::Sandbox::User=root download containerd runc containernetworking-plugins mmdebstrap \
  busybox-static catatonit nftables libnftables1 libnftnl11 libxtables12 libmnl0 libjansson4 libedit2
for deb in *.deb; do dpkg -x "$deb" "$TOOLS/deb"; done
lap "Debian packages"
# etcd 3.5 from Debian 13. conda-forge has 3.4.16, on which Kubernetes 1.34 fails watches that give no resourceVersion.
PATH=$BED_PATH unshare --mount --pid --fork --mount-proc \
  mmdebstrap --quiet --variant=extract --include=etcd-server trixie etcd "deb $(debian_mirror) trixie main"
cp etcd/usr/bin/etcd "$TOOLS/deb/usr/bin/"
cd "$TOOLS" && rm -rf --one-file-system download
lap "etcd"
