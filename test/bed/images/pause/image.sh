# Holds each pod's namespaces.
build() {
  cp -L "$TOOLS/deb/usr/bin/catatonit" "$scratch/"
  add_directory "$scratch"
  config='{"Entrypoint": ["/catatonit", "-P"], "User": "65535:65535"}'
}
