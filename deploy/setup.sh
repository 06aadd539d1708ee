#!/bin/sh
# Installs the npm packages unless they are all there, so that every script works in a bare clone.

# `npm install --global <git URL>` passes its settings on to the build, which needs its packages here.
here="--global=false --prefix=. --include=dev"

npm ls $here >/dev/null 2>&1 && exit
echo 'Installing npm packages.' >&2
npm ci $here --ignore-scripts --loglevel=notice >&2
