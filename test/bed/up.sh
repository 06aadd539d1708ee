#!/bin/bash
# Starts a one-node cluster in new network, mount, pid, ipc, uts and cgroup namespaces. Needs root and cgroup v1.
set -euo pipefail
. "$(dirname "$0")/env.sh"
[[ ! -e $STATE ]] || die "$STATE exists: run down.sh first"
[[ -d /sys/fs/cgroup/memory ]] || die "only cgroup v1 is supported"
images=$("$RECIPE/build-images.sh")
mkdir -p "$STATE/log"
echo "$images" >"$STATE/images.json"
began=$(now_ms)
trap '(($? == 0)) || echo "up.sh failed: logs are in $STATE/log; down.sh cleans up" >&2' EXIT

# One new cgroup per hierarchy, BELOW the caller's own, so that the caller's limits still bind the cluster.
while IFS=: read -r _ controller path; do
  controller=${controller#name=}
  parent=/sys/fs/cgroup/${controller:-unified}${path%/}
  [[ -d $parent ]] || continue
  mkdir "$parent/bed-$$"
  echo "$parent/bed-$$" >>"$STATE/cgroups"
  if [[ $controller == cpuset ]]; then
    for file in cpuset.cpus cpuset.mems; do cat "$parent/$file" >"$parent/bed-$$/$file"; done
  fi
  # A new cgroup competes as one process, which starves a whole cluster on a busy machine. Limits are not affected.
  if [[ -f $parent/bed-$$/cpu.shares ]]; then echo $((16 * 1024)) >"$parent/bed-$$/cpu.shares"; fi
done </proc/self/cgroup

(
  self=$BASHPID
  while read -r cgroup; do echo "$self" >"$cgroup/cgroup.procs"; done <"$STATE/cgroups"
  exec env -i BED_DIR="$BED_DIR" PATH="$BED_PATH" HOME="$STATE" \
    setsid unshare --net --mount --pid --ipc --uts --cgroup --fork --kill-child --mount-proc \
    catatonit -- bash "$RECIPE/node.sh"
) </dev/null >"$STATE/log/node.log" 2>&1 &
await 60 test -e "$STATE/isolated"
save_pid "$(pgrep -P $!)" "$STATE/init.pid"

settled() { [[ -e $STATE/ready ]] || ! live_pid "$STATE/init.pid"; }
await 900 settled
cat "$STATE/log/node.log"
[[ -e $STATE/ready ]] || die "the node stopped"
echo "up in $(($(now_ms) - began)) ms; try: $RECIPE/in.sh kubectl get nodes"
