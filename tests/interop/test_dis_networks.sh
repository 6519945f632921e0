#!/usr/bin/env bash
# Two services on two machines, which are network namespaces joined by a cable, hear each other by
# broadcast, multicast and unicast. One with the default settings hears none of it.
# shellcheck source=tests/interop/exercise.sh
. "$(dirname "$0")/exercise.sh"
need ip iproute2
if [ "${1:-}" != inside ]; then
    unshare --net true 2>/dev/null || absent "cannot make a network namespace; run as root"
    exec unshare --net bash "$0" inside
fi

unshare --net sh -c 'echo made >made; exec sleep 60' &
far=$!
started+=("$far")
await made made
ip link add near type veth peer name far netns "$far"
ip address add 10.0.0.1/24 broadcast + dev near
ip link set near up
ip link set lo up
nsenter --net -t "$far" sh -c 'ip address add 10.0.0.2/24 broadcast + dev far && ip link set far up'

# exchange NAME NEAR_ADDRESS FAR_ADDRESS
exchange() {
    start_service "$1-near" "address $2" "interface 10.0.0.1"
    launcher=(nsenter --net -t "$far")
    start_service "$1-far" "address $3" "interface 10.0.0.2" "siteId 2"
    launcher=()
    start_sinks "$1-near"
    start_sinks "$1-far"
    dtsources --site "$1-near" detonate --at 0,0,0 >/dev/null
    dtsources --site "$1-far" detonate --at 0,0,0 >/dev/null
    await "detonation id=2:1995:1" "$1-near/out"
    await "detonation id=1:1995:1" "$1-far/out"
    [ "$(cat "$1"-*/out | grep -c detonation)" -eq 4 ] || fail "$1: a PDU was heard twice"
}

start_service quiet
start_sinks quiet
exchange broadcast 10.0.0.255 10.0.0.255
exchange mixed 10.0.0.255 255.255.255.255
exchange multicast 239.1.2.3 239.1.2.3
exchange unicast 10.0.0.2 10.0.0.1
[ ! -s quiet/out ] || fail "the default settings hear the network: $(cat quiet/out)"

start_service mistaken "address 10.0.1.255" "interface 10.0.0.1"
await "not the broadcast address" mistaken/log
