# A primary and a replica, with one database and its owner.
# The password is in the Secret app.acid-shop.credentials.postgresql.acid.zalan.do; the Service is acid-shop.
apiVersion: acid.zalan.do/v1
kind: postgresql
metadata:
  name: acid-shop
spec:
  teamId: acid
  numberOfInstances: 2
  postgresql:
    version: "17"
  volume:
    size: 1Gi
  users:
    app: []
  databases:
    shop: app
