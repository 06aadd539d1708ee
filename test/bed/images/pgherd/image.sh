# What the Dockerfile makes, with conda-forge's Node.js on Debian in place of its base image.
cd "$RECIPE/../.."

copy_dependencies() {
  mkdir "$1/app"
  jq -r '.packages | del(.[""]) | to_entries[] | select(.value | .dev or .optional or .devOptional | not) | .key' package-lock.json |
    tar -c --exclude node_modules/@kubernetes --files-from - | tar -x -C "$1/app"
}

build() {
  add_debian
  add_conda_programs nodejs=26 node
  add_cached "node-modules-$(digest package-lock.json)" copy_dependencies
  node deploy/build.mjs
  mkdir -p "$scratch/app" "$scratch/usr/local/bin"
  cp -r package.json dist "$scratch/app/"
  ln -s /app/dist/pgherd.js "$scratch/usr/local/bin/pgherd"
  add_directory "$scratch"
  config='{"Entrypoint": ["pgherd"], "Cmd": ["run"], "User": "10001:10001", "WorkingDir": "/app",
    "Env": ["PATH=/usr/local/bin:/opt/conda/bin:/usr/bin", "NODE_ENV=production",
      "NODE_OPTIONS=--max-semi-space-size=8", "PGHERD_HTTP_HOST=0.0.0.0"]}'
}
