# What the Dockerfile makes, with conda-forge's Node.js on Debian in place of its base image.
build() {
  local repository=$RECIPE/../..
  add_debian
  add_conda_programs nodejs=24 node
  (cd "$repository" && node deploy/build.mjs)
  mkdir -p "$scratch/app" "$scratch/usr/local/bin"
  (cd "$repository" && {
    printf '%s\n' package.json dist
    # The first line is the project itself.
    npm ls --all --omit=dev --omit=optional --parseable | tail -n +2 | xargs -d '\n' realpath --relative-to=.
  } | tar -c --exclude node_modules/@kubernetes --files-from -) | tar -x -C "$scratch/app"
  ln -s /app/dist/pgherd.js "$scratch/usr/local/bin/pgherd"
  add_directory "$scratch"
  config='{"Entrypoint": ["pgherd"], "Cmd": ["run"], "User": "10001:10001", "WorkingDir": "/app",
    "Env": ["PATH=/usr/local/bin:/opt/conda/bin:/usr/bin", "NODE_ENV=production", "PGHERD_HTTP_HOST=0.0.0.0"]}'
}
