#!/usr/bin/env bash
# tshark decodes dtcigi's answers on real terrain, and they equal `dtctl query` and `dtctl sight`.
# PROJ, and not we, turns the places into latitudes and longitudes.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need tshark tshark
need text2pcap wireshark-common
need cs2cs proj-bin
need node nodejs
need_corpus

port=$((10000 + $$ % 10000))
geoid=47.5
dtctl init site --terrain "$DT_CORPUS/terrain/slovenia_1m_TM1_564_146.tif" --geoid-offset $geoid \
    --dis "127.255.255.255:$port" >/dev/null
trap 'kill "${generator:-}" || true; dtctl down site' EXIT
dtctl up site --dtr none
dtctl edit site --rect 564490,146490,564510,146510 --add -2.5
dtcigi --site site --listen $((port + 1)) --host "127.0.0.1:$((port + 2))" 2>log &
generator=$!

# The first point is in the pit. Each has its ground, latitude, longitude and height above ground.
awk 'BEGIN { srand(7); print 564500, 146500
             for (i = 0; i < 23; i++) printf "%.2f %.2f\n", 564010 + 980 * rand(), 146010 + 980 * rand() }' >points
cs2cs +proj=tmerc +lon_0=15 +k=0.9999 +x_0=500000 +y_0=-5000000 +ellps=GRS80 +to +proj=lonlat \
    +ellps=GRS80 -f %.12f <points | awk '{ print $2, $1, NR % 4 < 2 ? 2 : 60 }' >degrees
dtctl query site <points >heights
paste -d ' ' points heights degrees >places

awk -v g=$geoid '{ at = sprintf("%s %s %.6f", $4, $5, $3 + $6 + g)
                   print "hot", at; print "hat", at; print "both", at
                   if (NR > 1) { print "los", last, at; print "los+", last, at }
                   last = at }' places >requests
awk 'NR > 1 { print last, $1 "," $2 "," $6 } { last = $1 "," $2 "," $6 }' places |
    xargs -L 1 dtctl sight site >sights
if ! grep -q clear sights || ! grep -q blocked sights; then
    fail "the sight lines are all alike"
fi

# decoded PACKET FIELD...
decoded() {
    local packet=$1 options=()
    for field in "${@:2}"; do options+=(-e "cigi.$packet.$field"); done
    tshark -r heard.pcap -d udp.port==8004,cigi -Y "cigi.$packet.$2 && !_ws.malformed" -T fields \
        -E separator=' ' "${options[@]}" 2>/dev/null
}

# agree WHAT ROWS CONDITION, over the lines of standard input
agree() {
    awk -v g=$geoid -v rows="$2" "function near(a, b) { return (a - b) ^ 2 < 1e-4 }
        !($3) { print; wrong = 1 } END { exit wrong || NR != rows }" >&2 || fail "$1 differ"
}

for order in big little; do
    node "$(dirname "$0")/cigi_host.js" $order $((port + 1)) $((port + 2)) <requests |
        text2pcap -q -4 127.0.0.1,127.0.0.1 -u 8004,8004 - heard.pcap >/dev/null 2>&1
    # shellcheck disable=SC2016
    {
        decoded hat_hot_response valid type height | paste -d ' ' - - | paste -d ' ' places - |
            agree "$order-endian heights" 24 \
                '$7 && $8 && near($9, $3 + g) && $10 && !$11 && near($12, $6)'
        decoded hat_hot_ext_response valid hat hot normal_vector_elevation | paste -d ' ' places - |
            agree "$order-endian extended heights" 24 \
                '$7 && near($8, $6) && near($9, $3 + g) && $10 > 20 && $10 <= 90'
        decoded los_response valid visible range | paste -d ' ' - sights |
            agree "$order-endian sight lines" 23 \
                '$1 && ($4 == "clear" ? $2 : !$2 && near($3, $9 + 0))'
        decoded 3_2_los_ext_response valid visible range alt_zoff | paste -d ' ' - sights |
            agree "$order-endian extended sight lines" 23 \
                '$1 && ($5 == "clear" ? $2 : !$2 && near($3, $10 + 0) && near($4, $9 + g))'
    }
done
