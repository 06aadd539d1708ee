"""Dumps a replica, or else the primary, and uploads the dump with one signed S3 request."""
import gzip
import json
import os
import subprocess
import time

env = os.environ
account = "/var/run/secrets/kubernetes.io/serviceaccount"


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def curl(*arguments, **options):
    return output("curl", "--silent", "--show-error", "--fail", *arguments, **options)


with open(f"{account}/token") as token:
    pods = json.loads(curl(
        "--cacert", f"{account}/ca.crt", "--oauth2-bearer", token.read(),
        "--url-query", f"labelSelector={env['CLUSTER_NAME_LABEL']}={env['SCOPE']},application=spilo,spilo-role",
        f"https://{env['KUBERNETES_SERVICE_HOST']}:{env['KUBERNETES_SERVICE_PORT']}"
        f"/api/v1/namespaces/{env['POD_NAMESPACE']}/pods",
    ))["items"]
source = min(pods, key=lambda pod: pod["metadata"]["labels"]["spilo-role"] != "replica")

dump = output(f"/usr/lib/postgresql/{env['PG_VERSION']}/bin/pg_dumpall", "--host", source["status"]["podIP"])

folder = f"{env['LOGICAL_BACKUP_S3_BUCKET_PREFIX']}/{env['SCOPE']}{env['LOGICAL_BACKUP_S3_BUCKET_SCOPE_SUFFIX']}"
curl(
    "--aws-sigv4", f"aws:amz:{env['LOGICAL_BACKUP_S3_REGION'] or 'us-east-1'}:s3",
    "--user", f"{env['AWS_ACCESS_KEY_ID']}:{env['AWS_SECRET_ACCESS_KEY']}",
    "--request", "PUT", "--data-binary", "@-",
    f"{env['LOGICAL_BACKUP_S3_ENDPOINT']}/{env['LOGICAL_BACKUP_S3_BUCKET']}/{folder}"
    f"/logical_backups/{int(time.time())}.sql.gz",
    input=gzip.compress(dump),
)
