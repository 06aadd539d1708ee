# For sidecars and init containers.
build() {
  mkdir "$scratch/bin" "$scratch/tmp"
  cp "$TOOLS/deb/bin/busybox" "$scratch/bin/"
  for applet in $("$scratch/bin/busybox" --list | grep -vx busybox); do ln -s busybox "$scratch/bin/$applet"; done
  add_directory "$scratch"
  config='{"Cmd": ["sh"], "Env": ["PATH=/bin"]}'
}
