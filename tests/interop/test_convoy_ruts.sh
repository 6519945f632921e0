#!/usr/bin/env bash
# The vehicles of a recorded VR-Forces exercise rut real lidar terrain. tshark reads where they
# were, and PROJ puts that on the map.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_corpus
need tshark tshark
need cs2cs proj-bin

capture=$DT_CORPUS/dis/convoy-attack-v5.pcap
tshark -r "$capture" -Y 'dis.pdu_type == 1 && dis.entityKind == 1 && dis.entityDomain == 1' \
    -T fields -e dis.entity_location.x -e dis.entity_location.y -e dis.entity_location.z 2>/dev/null |
    cs2cs -f %.2f +proj=geocent +ellps=WGS84 +to +proj=tmerc +ellps=WGS84 \
        +lat_0=36.0020 +lon_0=-122.9885 +x_0=564000 +y_0=146000 | sort -u >places
[ "$(wc -l <places)" -gt 100 ] || fail "tshark found only $(wc -l <places) places"

dtctl init site --terrain "$DT_CORPUS/terrain/slovenia_1m_TM1_564_146.tif" \
    --origin 36.0020,-122.9885 --dis "127.255.255.255:$((12000 + $$ % 2000))" >/dev/null
trap 'dtctl down site' EXIT
dtctl up site --dtr track
dtsources --site site replay "$capture" --speed 4 >/dev/null

# How many places have a rut on the circle of 1.3 m around them, which both tracks cross.
awk '{ for (i = 0; i < 24; i++) printf "%f %f\n", $1 + 1.3 * cos(i * 0.2618), $2 + 1.3 * sin(i * 0.2618) }' \
    places | dtctl query site --layer compaction >around
share=$(awk '$1 > 0 { rutted[int((NR - 1) / 24)] } END { for (i in rutted) n++; print 24 * n / NR }' around)
near "$share" 1 0.05 "the share of the reported places that lie between ruts"
