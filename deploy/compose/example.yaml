apiVersion: pgherd.io/v1alpha1
kind: ExternalPostgres
metadata:
  name: shop
spec:
  server:
    host: database
    port: 5432
    adminSecret: shop-admin
    sslMode: disable
  users:
    app: []
  databases:
    shop: app
  usersWithSecretRotation:
    - app
