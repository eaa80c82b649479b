#!/usr/bin/env bash
# Installs what package-lock.json names, unless that is done.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

cmp --silent package-lock.json node_modules/installed.json && exit
echo "Installing web/package-lock.json" >&2
npm ci --include=dev --prefer-offline --loglevel=error >&2
cp package-lock.json node_modules/installed.json
