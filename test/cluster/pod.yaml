# Runs these tests inside a cluster such as kind, where pod and Service addresses can be reached.
apiVersion: v1
kind: Pod
metadata:
  name: cluster-tests
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  containers:
    - name: tests
      image: pgherd-tests:ci
      env:
        - { name: KUBECONFIG, value: /etc/pgherd-tests/kubeconfig }
        - { name: PGHERD_TEST_IMAGE_PGHERD, value: "pgherd:ci" }
        - { name: PGHERD_TEST_IMAGE_REDIS, value: "redis:8.8-alpine" }
      volumeMounts:
        - { name: kubeconfig, mountPath: /etc/pgherd-tests, readOnly: true }
  volumes:
    - { name: kubeconfig, secret: { secretName: kubeconfig } }
