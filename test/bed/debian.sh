#!/bin/bash
# Writes to $1 the root filesystem that the database, pooler and backup images share. About a minute.
set -euo pipefail
. "$(dirname "$0")/env.sh"
# Own mount and pid namespaces: no chroot mount or process can outlive the build.
PATH=$BED_PATH TMPDIR=$(dirname "$1") exec unshare --mount --pid --fork --mount-proc mmdebstrap \
  --mode=root --variant=essential --format=tar \
  --include=patroni,python3-kubernetes,postgresql-17,pgbouncer,dumb-init,curl,procps,openssl,locales \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
  --essential-hook='mkdir -p "$1/etc/postgresql-common"; echo "create_main_cluster = false" >"$1/etc/postgresql-common/createcluster.conf"' \
  --essential-hook='echo "postgres:x:103:" >>"$1/etc/group"; echo "postgres:x:101:103::/home/postgres:/bin/bash" >>"$1/etc/passwd"; echo "postgres:*:1::::::" >>"$1/etc/shadow"' \
  --customize-hook='chroot "$1" sh -ec "localedef -i en_US -f UTF-8 en_US.UTF-8; install -d -o postgres -g postgres /home/postgres; ln -s /run/postgres.yml /home/postgres/postgres.yml; chmod 1777 /run; rm -f /etc/ssl/private/*snakeoil*"' \
  trixie "$1" "deb $(debian_mirror) trixie main"
