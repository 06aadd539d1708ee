# Roles, a database and their Secrets on a server that pgherd does not run.
# The Secret `shop-admin` holds the `username` and `password` of a role with CREATEROLE and CREATEDB.
apiVersion: pgherd.io/v1alpha1
kind: ExternalPostgres
metadata:
  name: shop
spec:
  server:
    host: db.example.com
    port: 5432
    adminSecret: shop-admin
    sslMode: verify-full
  users:
    app: []
  databases:
    shop: app
  usersWithSecretRotation:
    - app
