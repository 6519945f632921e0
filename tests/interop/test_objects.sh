#!/usr/bin/env bash
# npm's open-dis reads our objects and minefields, and its own dig here. tshark reads the headers of
# those, which is all that it knows of them, and the whole of our Set Data.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
here=$(dirname "$0")
need node nodejs
need tshark tshark
[ -d "$here/node_modules/open-dis" ] || absent "open-dis is absent; run \`npm ci\` in tests/interop"

port=$((14000 + $$ % 2000))
echo '{"type":"LineString","coordinates":[[5,70],[5,90]]}' >wall.json
dtctl init site --flat 100x100 --origin 46.5,15.25 --structures wall.json --dis-id 17:3 \
    --dis "127.255.255.255:$port" --dis-out objects >/dev/null
dtctl config site/eserv.cfg disVersion 7
dtctl config site/object.cfg heartbeat 0.3
trap 'dtctl down site' EXIT
dtctl up site --dtr crater,breach,object
{
    dtsources --site site detonate --at 20,30 --munition mk84
    dtctl edit site --rect 10,50,49.75,53.75 --add -1.5
    dtctl mines site rows --from 60,80 --to 90,80 --spacing 10 --munition tm62m
} >/dev/null
timeout 30 node "$here/open_dis_objects.js" site "$port" 46.5 15.25

dtsources --site site detonate --munition m830 --from 1,80 --at 20,80,1.5 >/dev/null
shark() {
    tshark -d "udp.port==$port,dis" -r heard.pcap -Y "$1" -T fields "${@:2}" 2>/dev/null | sort -u
}
subtract='dis.datum_id == 2962000'
for _ in $(seq 10); do
    dtsinks --site site --show none --record heard.pcap --seconds 1 2>/dev/null
    datums=$(shark "$subtract" -e dis.num_fixed_data -e dis.num_variable_data -e dis.datum_length)
    [ -z "$datums" ] || break
done
[ "$datums" = $'34\t1\t512' ] || fail "tshark reads a Breach Subtract's counts as: $datums"
datums=$(shark 'dis.datum_id == 2962001' -e dis.datum_id -e dis.datum_length)
[ "$datums" = $'2962001,2962002,2962002,2962002\t320,320,320' ] ||
    fail "tshark reads a polygon's datums as: $datums"
[ -z "$(shark '_ws.malformed || dis.pdu_length + 8 != udp.length' -e frame.number)" ] ||
    fail "tshark finds a PDU malformed"
types=$(shark 'dis.pdu_type > 3' -e dis.pdu_type -e dis.proto_fam | tr '\t\n' '/ ')
[ "$types" = "19/5 37/8 39/8 43/9 44/9 45/9 " ] || fail "tshark finds the types and families $types"
