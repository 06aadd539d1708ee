#!/bin/bash
# Usage: with-bed.sh COMMAND...
# Installs and builds what is missing, brings the bed up, runs COMMAND inside it, and always takes the bed down.
set -euo pipefail
. "$(dirname "$0")/env.sh"
[[ $(uname) == Linux && $EUID == 0 ]] || die "the bed needs Linux and root; test/bed/README.md says how to use another cluster"
mkdir -p "$BED_DIR"
exec 9>"$BED_DIR/lock"
flock -n 9 || { echo "waiting for another run in $BED_DIR"; flock 9; }
! live_pid "$STATE/init.pid" >/dev/null || die "a bed is up in $BED_DIR: use in.sh, or take it down with down.sh"
[[ ! -e $STATE ]] || "$RECIPE/down.sh" # left by a run that was killed

"$RECIPE/install.sh"
# `timeout` signals twice, and the second must not cut the teardown short.
trap 'trap "" INT TERM HUP; "$RECIPE/down.sh"' EXIT
trap 'exit 130' INT TERM HUP
"$RECIPE/up.sh" 9>&-
# In the background, because bash would hold back a signal until a foreground command ends.
"$RECIPE/in.sh" "$@" <&0 9>&- &
wait $!
