#!/usr/bin/env bash
# An etcd and three nodes on this machine, until Ctrl-C. Usage: local_cluster.sh PITSIDE [FLAGS OF SERVE]
# A node that ends is started again after a few seconds, so that any can be killed to watch a failover.
set -euo pipefail

pitside=$1
folder=${PITSIDE_CLUSTER_DIR:-pitside-cluster}
host=${PITSIDE_CLUSTER_HOST:-127.0.0.1}
names=(n1 n2 n3)
restart_seconds=5
# Not etcd's usual ports, which its package's own service may hold.
etcd_url=http://$host:23790
etcd_peer_url=http://$host:23800
flags=("${@:2}")
declare -A pids=() ports=([n1]=8080 [n2]=8081 [n3]=8082) ended=()

fail() {
    echo "run: $1" >&2
    exit 1
}

# The nodes all at once: one after another, each would hand over to the next.
stop() {
    local name
    for name in "${names[@]}"; do kill -CONT "${pids[$name]:-}" 2>/dev/null && kill "${pids[$name]}"; done
    for name in "${names[@]}"; do wait "${pids[$name]:-}" 2>/dev/null || true; done
    kill -CONT "${pids[etcd]}" 2>/dev/null && kill "${pids[etcd]}"
    wait
}

running() { kill -0 "${pids[$1]}" 2>/dev/null; }

# await NAME COMMAND...: until the command succeeds, unless that process ends first.
await() {
    local deadline=$((SECONDS + 60))
    until "${@:2}" &>/dev/null; do
        if ! running "$1" || ((SECONDS > deadline)); then
            fail "$1 did not start; $folder/$1.log ends: $(tail -n 3 "$folder/$1.log")"
        fi
        sleep 0.1
    done
}

cluster() { "$pitside" cluster "$@" --config "$folder/cluster.toml"; }
etcd_answers() { cluster status || [[ $(cluster status 2>&1) == *"holds no cluster"* ]]; }
in_sync() { cluster status | grep -E "^$1 +\w+ +true" && "$pitside" admin markets --data "$folder/$1"; }

start_node() {
    setsid "$pitside" serve --config "$folder/cluster.toml" --name "$1" --data "$folder/$1" \
        --listen "$host:${ports[$1]}" "${flags[@]}" >>"$folder/$1.log" 2>&1 &
    pids[$1]=$!
    echo "$!" >"$folder/$1.pid"
}

mkdir -p "$folder"
exec 9>"$folder/lock"
flock --nonblock 9 || fail "a cluster is running in $folder already"
cat >"$folder/cluster.toml" <<END
[etcd]
endpoints = ["$etcd_url"]

[cluster]
name = "local"
secret_file = '$(realpath "$folder")/cluster.secret'
END

# In sessions of their own, so that Ctrl-C reaches only this script, which stops etcd last.
setsid etcd --name local --data-dir "$folder/etcd" --initial-cluster "local=$etcd_peer_url" \
    --listen-client-urls "$etcd_url" --advertise-client-urls "$etcd_url" \
    --listen-peer-urls "$etcd_peer_url" --initial-advertise-peer-urls "$etcd_peer_url" >>"$folder/etcd.log" 2>&1 &
pids[etcd]=$!
echo "$!" >"$folder/etcd.pid"
trap 'set +e; stop' EXIT
trap 'exit 0' INT TERM HUP

await etcd etcd_answers
cluster status &>/dev/null || cluster init --nodes n1,n2,n3 >/dev/null
for name in "${names[@]}"; do start_node "$name"; done
for name in "${names[@]}"; do await "$name" in_sync "$name"; done

cluster status
cat <<END

The cluster is ready; Ctrl-C stops it. Logs and data are in $folder/. In another terminal, try:
  $pitside load --data $folder/n3 --rate 5000 --seconds 20 &
  kill -9 \$(cat $folder/$(cluster status | sed -n 's/^primary *//p').pid)
  $pitside cluster status --config $folder/cluster.toml
END

while sleep 0.2; do
    running etcd || fail "etcd has ended: see $folder/etcd.log"
    for name in "${names[@]}"; do
        if running "$name"; then
            unset "ended[$name]"
        elif [[ -z ${ended[$name]:-} ]]; then
            echo "$name has ended, and starts again in $restart_seconds s" >&2
            ended[$name]=$SECONDS
        elif ((SECONDS - ended[$name] >= restart_seconds)); then
            unset "ended[$name]"
            start_node "$name"
        fi
    done
done
