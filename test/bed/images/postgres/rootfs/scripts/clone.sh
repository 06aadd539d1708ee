#!/bin/sh
# Patroni's bootstrap command for CLONE_METHOD=CLONE_WITH_BASEBACKUP.
PGPASSWORD=$CLONE_PASSWORD exec pg_basebackup --pgdata "$PGROOT/data" --checkpoint fast --no-password \
  --host "$CLONE_HOST" --port "$CLONE_PORT" --username "$CLONE_USER"
