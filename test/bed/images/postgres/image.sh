# Debian's PostgreSQL 17 and Patroni behind a launcher that reads Spilo's environment.
# The second tag gives tests an image to roll to.
tags=(17 17-next)

build() {
  add_debian
  add_directory "$here/rootfs"
  config='{
    "Cmd": ["dumb-init", "--single-child", "python3", "/scripts/launch.py"], "WorkingDir": "/home/postgres",
    "Env": ["PATH=/usr/sbin:/usr/bin:/usr/lib/postgresql/17/bin", "LC_ALL=en_US.UTF-8", "SPILO_PROVIDER=local",
            "PGROOT=/home/postgres/pgdata/pgroot", "PGDATA=/home/postgres/pgdata/pgroot/data",
            "PATRONICTL_CONFIG_FILE=/run/postgres.yml"]}'
}
