"""Stands where Spilo has its major-upgrade script. The image has one PostgreSQL version, so this upgrades nothing:
it counts its runs, reports how it was called, and fails."""
import getpass
import os
import sys

with open("/tmp/upgrade-runs", "a") as runs:
    runs.write("run\n")

sys.exit(f"cannot upgrade to {os.environ.get('PGVERSION')} as {getpass.getuser()} with arguments {sys.argv[1:]}")
