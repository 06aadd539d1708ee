#!/bin/sh
# Patroni's post_init hook ($1 is a connection string): the group roles that an operator expects to find.
# A clone has them already.
exec psql -X -v ON_ERROR_STOP=1 -v human="${HUMAN_ROLE:-zalandos}" -d "$1" <<'SQL'
SET synchronous_commit = local;
SELECT format('CREATE ROLE %I NOLOGIN %s', name, options)
  FROM (VALUES ('admin', 'CREATEDB'), ('cron_admin', 'ROLE admin'), ('robot_zmon', ''), (:'human', '')) AS wanted (name, options)
 WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name)
 ORDER BY name \gexec
SQL
