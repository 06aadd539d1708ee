#!/bin/bash
# Runs the tests that need real pods: on the bed, or with PGHERD_TEST_CLUSTER=kubeconfig in the cluster of KUBECONFIG.
set -euo pipefail
cd "$(dirname "$0")/../.."
vitest=(node node_modules/vitest/vitest.mjs run --project 'cluster*' "$@")

case ${PGHERD_TEST_CLUSTER:-bed} in
bed)
  node test/cluster/support/install.ts
  exec test/bed/with-bed.sh env PGHERD_TEST_CLUSTER=bed NO_COLOR="${NO_COLOR:-}" PGHERD_CACHE_DIR="${PGHERD_CACHE_DIR:-}" \
    PGHERD_PEER="${PGHERD_PEER:-}" CRASHES="${CRASHES:-}" "${vitest[@]}" ;;
kubeconfig)
  : "${KUBECONFIG:?must name the cluster to test in}"
  exec "${vitest[@]}" ;;
*)
  echo "PGHERD_TEST_CLUSTER must be bed or kubeconfig, not $PGHERD_TEST_CLUSTER" >&2
  exit 2 ;;
esac
