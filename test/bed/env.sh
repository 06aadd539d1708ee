# Sourced by every script. Everything the bed writes lies under BED_DIR (keep the path short: it holds sockets).
export BED_DIR=${BED_DIR:-/var/cache/pgherd-bed}
RECIPE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOOLS=$BED_DIR/tools IMAGES=$BED_DIR/image-cache STATE=$BED_DIR/state
# These addresses exist only inside the bed's own network namespace.
NODE_NAME=bed NODE_IP=10.200.0.1 POD_CIDR=10.244.0.0/24 SERVICE_CIDR=10.96.0.0/16 API_SERVICE_IP=10.96.0.1
BED_PATH=$TOOLS/conda/bin:$TOOLS/deb/usr/bin:$TOOLS/deb/usr/sbin:$(dirname "$(command -v node)"):/usr/sbin:/usr/bin:/sbin:/bin

now_ms() { date +%s%3N; }
T0=$(now_ms)
lap() { local t; t=$(now_ms); printf '%6d ms  %s\n' $((t - T0)) "$*"; T0=$t; }
die() { echo "error: $*" >&2; exit 1; }
[[ $BED_DIR == /* ]] || die "BED_DIR must be an absolute path, not $BED_DIR"

# await SECONDS COMMAND...: poll until COMMAND succeeds.
await() {
  local end=$((SECONDS + $1)); shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || die "timed out waiting for: $*"
    sleep 0.25
  done
}

# Pid files hold "PID START_TIME", so that a recycled pid is never mistaken for ours.
start_time() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | awk '$1 != "Z" || $18 > 1 {print $20}'; } # empty once dead
save_pid() { echo "$1 $(start_time "$1")" >"$2"; }
live_pid() {
  local pid started
  [[ -f $1 ]] && read -r pid started <"$1" && [[ -n $started && $(start_time "$pid") == "$started" ]] && echo "$pid"
}

# Whichever Debian mirror this machine's apt already uses.
debian_mirror() { apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sort -u | sed -n 1p; }

# make_pki DIR SERVER_URL SANS: a CA, a server and an admin certificate, a service-account key, a kubeconfig.
make_pki() (
  mkdir -p "$1" && cd "$1" && umask 077
  key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30)
  leaf=(-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE)
  {
    openssl req -x509 "${key[@]}" -keyout ca.key -out ca.crt -subj /CN=bed-ca -addext keyUsage=critical,keyCertSign
    openssl req -x509 "${key[@]}" "${leaf[@]}" -keyout server.key -out server.crt -subj /CN=bed -addext "subjectAltName=$3"
    openssl req -x509 "${key[@]}" "${leaf[@]}" -keyout admin.key -out admin.crt -subj /O=system:masters/CN=admin
    openssl ecparam -name prime256v1 -genkey -noout -out sa.key
  } 2>openssl.log
  cat >kubeconfig <<YAML
apiVersion: v1
kind: Config
current-context: bed
contexts: [{name: bed, context: {cluster: bed, user: admin}}]
clusters: [{name: bed, cluster: {server: "$2", certificate-authority: "$1/ca.crt"}}]
users: [{name: admin, user: {client-certificate: "$1/admin.crt", client-key: "$1/admin.key"}}]
YAML
)
