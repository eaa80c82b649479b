#!/usr/bin/env bash
# A PostgreSQL server on this machine, until Ctrl-C. It trusts whoever connects as postgres://pitside@HOST:PORT/postgres.
# Usage: local_postgres.sh [DIR [HOST [PORT [FLAGS OF POSTGRES...]]]]
set -euo pipefail

folder=$(realpath -m "${1:-pitside-postgres}")
# Debian keeps the server's programs off the path.
programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
PATH=$PATH:$programs
as_owner=()
mkdir -p "$folder"
if ((EUID == 0)); then # which the server refuses
    chown postgres: "$folder"
    as_owner=(setpriv --reuid postgres --regid postgres --clear-groups --pdeathsig keep)
fi
cd "$folder"

[[ -e PG_VERSION ]] ||
    "${as_owner[@]}" initdb --pgdata . --username pitside --auth trust --encoding UTF8 --no-locale --no-sync >/dev/null
exec "${as_owner[@]}" postgres -D . -h "${2:-127.0.0.1}" -p "${3:-54320}" -k '' "${@:4}"
