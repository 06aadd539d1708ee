#!/bin/bash
# Turns the environment that the operator gives a pooler pod into a configuration, then becomes PgBouncer.
set -euo pipefail
cd /run
if [[ -z ${CONNECTION_POOLER_CLIENT_TLS_CRT:-} ]]; then
  openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=pooler -keyout tls.key -out tls.crt 2>/dev/null
fi

cat >pgbouncer.ini <<INI
[databases]
* = host=$PGHOST port=$PGPORT auth_user=$PGUSER

[pgbouncer]
listen_addr = *
listen_port = $CONNECTION_POOLER_PORT
unix_socket_dir =
ignore_startup_parameters = options

auth_type = md5
auth_file = /etc/pgbouncer/userlist.txt
auth_dbname = postgres
auth_query = SELECT uname, phash FROM $PGSCHEMA.user_lookup(\$1)
admin_users = $PGUSER
stats_users = ${INFRASTRUCTURE_ROLES:-}

pool_mode = $CONNECTION_POOLER_MODE
default_pool_size = $CONNECTION_POOLER_DEFAULT_SIZE
reserve_pool_size = $CONNECTION_POOLER_RESERVE_SIZE
max_db_connections = $CONNECTION_POOLER_MAX_DB_CONN
max_client_conn = $CONNECTION_POOLER_MAX_CLIENT_CONN
server_login_retry = 5

server_tls_sslmode = require
client_tls_sslmode = require
client_tls_cert_file = ${CONNECTION_POOLER_CLIENT_TLS_CRT:-/run/tls.crt}
client_tls_key_file = ${CONNECTION_POOLER_CLIENT_TLS_KEY:-/run/tls.key}
INI
exec pgbouncer pgbouncer.ini
