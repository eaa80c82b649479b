#!/usr/bin/env bash
# scripts/veth.sh COMMAND...: runs the command in a network of its own, for DPDK without a card and without root.
# Its interface dpdk0 has no address, and leads to 192.0.2.1/24 in a second network: `ip netns exec server ...`.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

(($#)) || {
    echo "usage: scripts/veth.sh COMMAND..." >&2
    exit 2
}

set_up() {
    mount -t tmpfs tmpfs /run
    ip netns add server
    ip link add dpdk0 type veth peer name server0 netns server
    ip -n server address add 192.0.2.1/24 dev server0
    # A veth leaves checksums and segmentation to a card that is not there.
    ip netns exec server ethtool --offload server0 tx off >/dev/null
    ip -n server link set lo up
    ip -n server link set server0 up
    ip link set lo up
    ip link set dpdk0 up
}

export PITSIDE_VETH=1
exec unshare --map-root-user --net --mount bash -euc "$(declare -f set_up); set_up; exec \"\$@\"" veth "$@"
