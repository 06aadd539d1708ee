#!/bin/sh
# Installs the npm packages unless they are all there, so that every script works in a bare clone.
npm ls --include=dev >/dev/null 2>&1 && exit
echo 'Installing npm packages.' >&2
npm ci --include=dev --ignore-scripts --loglevel=notice >&2
