#!/bin/bash
# Usage: export-images.sh FILE
# Writes the bed's images as one archive, for `kind load image-archive` or `docker load`. It needs no bed, only root.
set -euo pipefail
. "$(dirname "$0")/env.sh"
archive=$(realpath "${1:?usage: export-images.sh FILE}")
"$RECIPE/install.sh"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
"$RECIPE/build-images.sh" >"$work/manifest.json"
mapfile -t blobs < <(jq -r '[.[] | .Config, .Layers[]] | unique[]' "$work/manifest.json")
tar -cf "$archive" -C "$work" manifest.json -C "$IMAGES" "${blobs[@]}"
