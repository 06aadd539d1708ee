#!/bin/bash
# Builds each images/NAME/image.sh as localhost/bed/NAME, without a registry or an engine, and prints the
# `docker save` manifest of them all. README.md describes image.sh.
# The cache names each file by its content, so checkouts that share BED_DIR cannot get each other's images.
set -euo pipefail
shopt -s inherit_errexit
. "$(dirname "$0")/env.sh"
mkdir -p "$IMAGES"
work=$(mktemp -d "$BED_DIR/build.XXXX")
trap 'rm -rf --one-file-system "$work"' EXIT

digest() { openssl dgst -sha256 -r "$1" | cut -d' ' -f1; }

# Moves a file into the cache and prints its name there.
store() {
  local name
  name=$(digest "$1")
  mv "$1" "$IMAGES/$name"
  echo "$name"
}

# Adds a layer. Times, owners and order are fixed, so that the same files always give the same layer.
add_directory() {
  tar -C "$1" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u+w,go+rX -cf "$work/layer.tar" .
  layers+=("$(store "$work/layer.tar")")
}

# Adds the layer that debian.sh makes, built again only when that script changes.
add_debian() {
  local link
  link=$IMAGES/debian-$(digest "$RECIPE/debian.sh")
  if [[ ! -e $link ]]; then
    echo "building the Debian root filesystem" >&2
    "$RECIPE/debian.sh" "$work/debian.tar" >"$BED_DIR/debian.log" 2>&1 || die "mmdebstrap failed, see $BED_DIR/debian.log"
    ln -sf "$(store "$work/debian.tar")" "$link"
  fi
  layers+=("$(readlink "$link")")
}

# add_cached KEY COMMAND...: adds the layer that `COMMAND... DIRECTORY` fills, built once for each key.
add_cached() {
  local link=$IMAGES/$1 root
  if [[ -e $link ]]; then
    layers+=("$(readlink "$link")")
  else
    root=$(mktemp -d "$work/layer.XXXX")
    "${@:2}" "$root"
    add_directory "$root"
    ln -sf "${layers[-1]}" "$link"
  fi
}

# add_conda_programs PACKAGE "PROGRAM...": adds those programs, and the libraries that they load, under /opt/conda.
add_conda_programs() { add_cached "conda-$1-${2// /-}" copy_conda_programs "$@"; }
copy_conda_programs() {
  local prefix=$work/conda-${1%=*} target=$3/opt/conda program
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$1"
  mkdir -p "$target"/{bin,lib}
  for program in $2; do
    cp -L "$prefix/bin/$program" "$target/bin/"
    ldd "$prefix/bin/$program" | awk -v prefix="$prefix" 'index($3, prefix) == 1 {print $3}' | xargs -r cp -Lf -t "$target/lib/"
  done
}

# Runs one image.sh and prints its entry of the manifest.
build_image() (
  here=$1 tags=(1) layers=() config='{}' scratch=$(mktemp -d "$work/scratch.XXXX")
  . "$here/image.sh"
  build >&2
  jq -n --argjson config "$config" --arg arch "$(dpkg --print-architecture)" --args \
    '{os: "linux", architecture: $arch, $config, rootfs: {type: "layers", diff_ids: [$ARGS.positional[] | "sha256:" + .]}}' \
    "${layers[@]}" >"$work/config.json"
  jq -n --arg config "$(store "$work/config.json")" --arg name "localhost/bed/${here##*/}" --arg tags "${tags[*]}" --args \
    '{Config: $config, RepoTags: [$tags | split(" ")[] | $name + ":" + .], Layers: $ARGS.positional}' "${layers[@]}"
)

for recipe in "$RECIPE"/images/*/image.sh; do build_image "${recipe%/*}"; done >"$work/entries.json"
jq -r '.Config, .Layers[]' "$work/entries.json" | (cd "$IMAGES" && xargs touch)
find "$IMAGES" -type f -mtime +14 -delete
jq -s . "$work/entries.json"
