#!/usr/bin/env bash
# A recorded VR-Forces exercise digs real lidar terrain. PROJ, and not we, worked out the places.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_corpus
need gdallocationinfo gdal-bin

places='564629.18 146218.25
564133.67 146578.84
564034.52 146609.02
564814.81 146294.94
564860.64 146269.45
564541.91 146420.40
564436.65 146457.11
564449.84 146435.37
564495.88 146422.40'

dtctl init site --terrain "$DT_CORPUS/terrain/slovenia_1m_TM1_564_146.tif" \
    --origin 36.0020,-122.9885 --dis "127.255.255.255:$((10000 + $$ % 2000))" >/dev/null
trap 'dtctl down site' EXIT
dtctl up site --dtr crater
dtsources --site site replay "$DT_CORPUS/dis/convoy-attack-v5.pcap" --speed 20 >/dev/null

wait_for_counter() {
    for _ in $(seq 100); do
        dtctl status site --json >status.json
        grep -q "${1}[,}]" status.json && return
        sleep 0.1
    done
    fail "the status lacks $1: $(cat status.json)"
}

# check_craters DEPTH TOLERANCE
check_craters() {
    while read -r x y; do
        rect=$(awk -v x="$x" -v y="$y" 'BEGIN { printf "%f,%f,%f,%f", x - 3, y - 3, x + 3, y + 3 }')
        dtctl export site crater.xyz --change --rect "$rect" --spacing 0.05
        read -r miss depth < <(awk -v x="$x" -v y="$y" '
            $3 + 0 < low { low = $3; miss = sqrt(($1 - x) ^ 2 + ($2 - y) ^ 2) }
            END { print miss, -low }' crater.xyz)
        near "$miss" 0 0.25 "the distance from $x, $y to its crater's lowest point"
        near "$depth" "$1" "$2" "the depth at $x, $y"
    done <<<"$places"
}

for counter in '"craters":9' '"impacts outside":1' '"detonations whose result digs nothing":3'; do
    wait_for_counter "$counter"
done
check_craters 0.3175 0.03 # a quarter of 0.8 * 4^(1/3)

# Some of each rim falls back in. The craters keep their places, and most of their depth.
dtctl up site --dtr crater,soil
wait_for_counter '"times at rest":1'
check_craters 0.29 0.04

# Each crater has a patch, which GDAL finds in the right place with the height that we read.
dtctl export site --patches patches >list
[ "$(wc -l <list)" -eq 9 ] || fail "there are $(wc -l <list) patches, not 9"
while read -r x y; do
    found=$(xargs -I{} gdallocationinfo -valonly -geoloc {} "$x" "$y" <list | tr -d '\n') || true
    post=$(awk -v x="$x" -v y="$y" 'BEGIN { printf "%f %f", int(4 * x + 0.5) / 4, int(4 * y + 0.5) / 4 }')
    near "$found" "$(dtctl query site <<<"$post")" 0.0001 "the patch at $x, $y"
done <<<"$places"

dtctl export site after.png --rect 564425,146425,564465,146465 --spacing 0.05
[ -s after.png ] || fail "there is no picture"
