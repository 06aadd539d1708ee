#!/bin/bash
# Ends the bed's pid 1. The kernel then ends every process in it, and its mounts and links go with the namespaces.
set -euo pipefail
. "$(dirname "$0")/env.sh"
if pid=$(live_pid "$STATE/init.pid"); then
  kill -KILL "$pid"
  gone() { ! live_pid "$STATE/init.pid"; }
  await 60 gone
fi
if [[ -f $STATE/cgroups ]]; then
  remove() { [[ ! -d $1 ]] || find "$1" -depth -type d -exec rmdir {} +; }
  while read -r cgroup; do await 120 remove "$cgroup"; done <"$STATE/cgroups"
fi
if [[ -d $STATE/log ]]; then
  rm -rf "$BED_DIR/last-log"
  mv "$STATE/log" "$BED_DIR/last-log"
fi
rm -rf --one-file-system "$STATE"
lap down
