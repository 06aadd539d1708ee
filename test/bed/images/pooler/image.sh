# Debian's PgBouncer behind a launcher that reads the environment of Zalando's pooler image.
build() {
  add_debian
  add_directory "$here/rootfs"
  config='{"Cmd": ["bash", "/launch.sh"], "Env": ["PATH=/usr/sbin:/usr/bin"], "User": "100:101"}'
}
