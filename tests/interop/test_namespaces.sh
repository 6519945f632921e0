#!/usr/bin/env bash
# Real daemons on three hosts of their own: network namespaces on one bridge, with real broadcast,
# loss and partitions by nftables, and an MTU that takes no fragments.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need ip iproute2
need nft nftables
need tshark tshark

lan=dt$$-lan
hosts=(1 2 3)
ip netns add "$lan" 2>/dev/null || absent "cannot make network namespaces; run as root"
clear_up() {
    for host in "${hosts[@]}"; do
        [ ! -d "site$host" ] || dtctl down "site$host"
        ip netns del "dt$$-$host" 2>/dev/null || true
    done
    ip netns del "$lan"
}
trap clear_up EXIT

on() {
    local host=$1
    shift
    ip netns exec "dt$$-$host" "$@"
}

# drop HOST PERCENT: of the UDP that comes in.
drop() {
    on "$1" nft flush ruleset
    on "$1" nft -f - <<RULES
table ip faults {
    chain input {
        type filter hook input priority 0;
        meta l4proto udp numgen random mod 100 >= $((100 - $2)) drop
    }
}
RULES
}

digest() {
    dtctl digest "site$1"
}

agree_within() {
    local deadline=$((SECONDS + $1))
    until [ "$(digest 1)" = "$(digest 2)" ] && [ "$(digest 2)" = "$(digest 3)" ]; do
        [ "$SECONDS" -le "$deadline" ] || fail "$2: the sites differ: $(dtctl status site1)"
        sleep 0.1
    done
}

ip -n "$lan" link add bridge type bridge
ip -n "$lan" link set bridge up
for host in "${hosts[@]}"; do
    ip netns add "dt$$-$host"
    ip -n "$lan" link add "port$host" type veth peer name card netns "dt$$-$host"
    ip -n "$lan" link set "port$host" master bridge up
    ip -n "dt$$-$host" address add "192.0.2.$host/24" broadcast + dev card
    ip -n "dt$$-$host" link set card mtu 1428 up
    ip -n "dt$$-$host" link set lo up

    ground=(--like site1)
    [ "$host" -gt 1 ] || ground=(--flat 200x200)
    on "$host" dtctl init "site$host" "${ground[@]}" --dis 192.0.2.255:3000 \
        --listen 0.0.0.0:4000 --link 192.0.2.255:4000 >/dev/null
    on "$host" dtctl up "site$host" --dtr crater
done

# One detonation, broadcast to all three craterDTRs.
on 1 dtsources --site site1 detonate --at 150,150 >/dev/null
for _ in $(seq 100); do
    [ "$(dtctl query site1 150 150)" = 0 ] || break
    sleep 0.1
done
depth=$(dtctl query site1 150 150)
near "$depth" -0.4 0.2 "one 155 mm crater's floor"
agree_within 5 "one detonation"
near "$(dtctl query site3 150 150)" "$depth" 0 "the same floor at another site"

for host in "${hosts[@]}"; do drop "$host" 30; done
for edit in $(seq 200); do
    dtctl edit "site$((edit % 3 + 1))" --rect "$((edit / 10)),10,$((edit / 10 + 25)),20" --add 0.25
done
agree_within 3 "200 edits under 30% loss"
near "$(dtctl query site2 22 15)" 50 0 "the sum of the edits"

ip -n "$lan" link set port3 down
dtctl edit site1 --rect 100,100,110,110 --add 1
dtctl edit site3 --rect 100,100,111,111 --add 1
sleep 1
near "$(dtctl query site3 105 105)" 1 0 "the ground of a site that is cut off"
ip -n "$lan" link set port3 up
agree_within 10 "after a partition"
near "$(dtctl query site2 105 105)" 2 0 "what both sides added"

# Other DIS programs must be able to pass over our PDUs.
ip netns exec "$lan" tshark -Q -i bridge -f 'udp port 4000' -c 5 -a duration:20 -w pdus.pcap 2>/dev/null
headers=$(tshark -r pdus.pcap -d udp.port==4000,dis -T fields -e dis.proto_ver -e dis.pdu_type \
    -e dis.proto_fam 2>/dev/null | sort -u)
[ "$headers" = $'7\t222\t129' ] || fail "tshark reads these DIS headers: $headers"
for host in "${hosts[@]}"; do
    fragments=$(on "$host" nstat -saz IpFragCreates | awk '/IpFrag/ { print $2 }')
    near "$fragments" 0 0 "the fragments that host $host made"
done
