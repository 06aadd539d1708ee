# For the chart's Redis.
build() {
  add_debian
  add_conda_programs redis-server=8.8.0 "redis-server redis-cli"
  config='{"Cmd": ["redis-server"], "Env": ["PATH=/opt/conda/bin:/usr/bin"]}'
}
