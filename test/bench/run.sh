#!/bin/bash
# Usage: npm run bench -- [OPTIONS]     see --help
# Zalando's operator listens on every interface, so all runs in a network namespace: a bare one, or the bed's.
set -euo pipefail
cd "$(dirname "$0")/../.."
bench=test/bench/main.ts
[[ " $* " != *" --help "* ]] || exec node $bench --help

node deploy/build.mjs
test/bed/install.sh # for etcd 3.5
. test/bed/env.sh
bin=$(node $bench --stage install "$@")
node=$(command -v node)
unshare --net sh -c 'ip link set lo up && exec "$@"' - "$node" $bench --stage loopback --bin "$bin" --etcd "$TOOLS/deb/usr/bin/etcd" "$@"
if node $bench --stage needs-bed "$@"; then test/bed/with-bed.sh "$node" $bench --stage bed --bin "$bin" "$@"; fi
node $bench --stage report "$@"
