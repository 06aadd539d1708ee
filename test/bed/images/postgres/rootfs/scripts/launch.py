"""Turns the environment that the operator gives a database pod into a Patroni configuration, then becomes Patroni."""
import json
import os
import pwd
import subprocess

import yaml

env = os.environ
root = env["PGROOT"]
replicator = env.get("PGUSER_STANDBY", "standby")
pod_ip = env["POD_IP"]


def merged(base, override):
    """Mappings merge key by key; any other value in `override`, lists included, replaces the base's."""
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return base if override is None else override
    return {key: merged(base.get(key), override.get(key)) for key in {**base, **override}}


installed = sorted(os.listdir("/usr/lib/postgresql"), key=int)
version = env.get("PGVERSION") if env.get("PGVERSION") in installed else installed[-1]

kubernetes = {
    "namespace": env["POD_NAMESPACE"],
    "labels": json.loads(env.get("KUBERNETES_LABELS", '{"application": "spilo"}')),
    "bootstrap_labels": json.loads(env.get("KUBERNETES_BOOTSTRAP_LABELS", "{}")),
    "scope_label": env.get("KUBERNETES_SCOPE_LABEL", "version"),
    "role_label": env.get("KUBERNETES_ROLE_LABEL", "spilo-role"),
    # Patroni 4 would say "primary"; the operator selects on "master".
    "leader_label_value": "master",
    "standby_leader_label_value": "master",
}
if not env.get("KUBERNETES_USE_CONFIGMAPS"):
    kubernetes.update(use_endpoints=True, pod_ip=pod_ip, ports=[{"name": "postgresql", "port": 5432}])

dcs = {
    "ttl": 30,
    "loop_wait": 10,
    "retry_timeout": 10,
    "maximum_lag_on_failover": 33554432,
    "postgresql": {"use_pg_rewind": True, "parameters": {"max_connections": 100, "wal_log_hints": "on"}},
}
if env.get("STANDBY_HOST"):
    source = {key: env.get(f"STANDBY_{key.upper()}") for key in ("host", "port", "primary_slot_name")}
    dcs["standby_cluster"] = {key: value for key, value in source.items() if value}

clone = {}
if env.get("CLONE_METHOD") == "CLONE_WITH_BASEBACKUP":
    clone = {"method": "clone", "clone": {"command": "/scripts/clone.sh", "no_params": True}}

config = merged({
    "scope": env["SCOPE"],
    "name": os.uname().nodename,
    "kubernetes": kubernetes,
    "restapi": {"listen": "0.0.0.0:8008", "connect_address": f"{pod_ip}:8008"},
    "bootstrap": {
        "post_init": "/scripts/roles.sh",
        "initdb": [{"encoding": "UTF8"}, {"locale": "en_US.UTF-8"}, "data-checksums"],
        "dcs": dcs,
        **clone,
    },
    "postgresql": {
        "listen": "0.0.0.0:5432",
        "connect_address": f"{pod_ip}:5432",
        "data_dir": f"{root}/data",
        "bin_dir": f"/usr/lib/postgresql/{version}/bin",
        "pgpass": "/run/postgresql/pgpass",
        "use_unix_socket": True,
        "use_unix_socket_repl": True,
        "basebackup": {"checkpoint": "fast"},
        "authentication": {
            "superuser": {"username": env.get("PGUSER_SUPERUSER", "postgres"), "password": env["PGPASSWORD_SUPERUSER"]},
            "replication": {"username": replicator, "password": env["PGPASSWORD_STANDBY"]},
        },
        "parameters": {
            "shared_buffers": "16MB",
            "ssl": "on",
            "ssl_cert_file": env.get("SSL_CERTIFICATE_FILE", "/run/certs/server.crt"),
            "ssl_key_file": env.get("SSL_PRIVATE_KEY_FILE", "/run/certs/server.key"),
            "ssl_ca_file": env.get("SSL_CA_FILE", ""),
        },
        "pg_hba": [
            "local all all trust",
            f"local replication {replicator} trust",
            "host all all 127.0.0.1/32 md5",
            f"hostssl replication {replicator} all md5",
            f"{'host' if env.get('ALLOW_NOSSL') else 'hostssl'} all all all md5",
        ],
    },
}, yaml.safe_load(env.get("SPILO_CONFIGURATION", "")))

if os.getuid() == 0:
    user = pwd.getpwnam("postgres")
    os.makedirs(root, exist_ok=True)
    subprocess.run(["chown", "-R", "postgres:", root], check=True)
    os.initgroups("postgres", user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)

os.umask(0o077)
for directory in (f"{root}/data", "/run/certs", "/run/postgresql"):
    os.makedirs(directory, exist_ok=True)
os.chmod(f"{root}/data", 0o700)  # fsGroup widens it at every mount, and PostgreSQL then refuses to start
if "SSL_PRIVATE_KEY_FILE" not in env:
    subprocess.run("openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=postgres"
                   " -keyout /run/certs/server.key -out /run/certs/server.crt".split(), check=True, capture_output=True)
with open("/run/postgres.yml", "w") as file:
    yaml.safe_dump(config, file)

kept = ("PATH", "LC_ALL", "HUMAN_ROLE", "PGROOT", "KUBERNETES_SERVICE_", "CLONE_")
keep = {name: value for name, value in env.items() if name.startswith(kept)}
os.execvpe("patroni", ["patroni", "/run/postgres.yml"], {**keep, "HOME": "/home/postgres"})
