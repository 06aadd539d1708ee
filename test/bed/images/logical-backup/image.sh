# pg_dumpall behind a script that reads the environment of Zalando's logical-backup image.
build() {
  add_debian
  add_directory "$here/rootfs"
  config='{"Cmd": ["python3", "/backup.py"], "Env": ["PATH=/usr/sbin:/usr/bin"]}'
}
