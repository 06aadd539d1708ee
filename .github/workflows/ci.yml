name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
      - run: npm run --if-present test:faults

  # The bed needs cgroup v1, which these runners lack. The same tests run in a pod on kind, against the real image.
  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: helm/kind-action@v1
        with:
          cluster_name: kind
      - name: Build and load the images
        run: |
          docker build --tag pgherd:ci .
          docker build --tag pgherd-tests:ci --target cluster-tests .
          # Privileged, because mmdebstrap mounts inside its chroot.
          docker run --rm --privileged --volume "$RUNNER_TEMP:/out" pgherd-tests:ci test/bed/export-images.sh /out/images.tar
          kind load docker-image pgherd:ci pgherd-tests:ci
          kind load image-archive "$RUNNER_TEMP/images.tar"
      - name: Run the cluster tests
        run: |
          kind get kubeconfig | sed 's|server: .*|server: https://kubernetes.default.svc|' |
            kubectl create secret generic kubeconfig --from-file=kubeconfig=/dev/stdin
          kubectl apply --filename test/cluster/pod.yaml
          kubectl wait pod/cluster-tests --for=condition=Ready --timeout=5m
          kubectl logs pod/cluster-tests --follow
          kubectl wait pod/cluster-tests --for=jsonpath='{.status.phase}'=Succeeded --timeout=1m
