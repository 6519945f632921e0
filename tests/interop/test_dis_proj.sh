#!/usr/bin/env bash
# Each frame's positions agree with PROJ's to a millimetre, both ways, all over the globe.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need cct proj-bin

# grid LON0 LON1 STEP LAT0 LAT1 STEP [HEIGHTS]: "lon lat height" lines
grid() {
    awk -v x0="$1" -v x1="$2" -v dx="$3" -v y0="$4" -v y1="$5" -v dy="$6" -v list="${7:--400 0 9000}" '
        BEGIN { n = split(list, heights)
                for (x = x0; x <= x1; x += dx) for (y = y0; y <= y1; y += dy) for (i = 1; i <= n; i++)
                    printf "%.10f %.10f %s\n", x, y, heights[i] }'
}

proj() {
    cct -d 9 -t 0 "$@" +ellps=WGS84 | awk '{ print $1, $2, $3 }'
}

# agree WHAT A B
agree() {
    local worst
    [ -s "$2" ] || fail "$1: there are no places"
    worst=$(paste "$2" "$3" | awk '
        NF != 6 || /nan|inf/ { worst = 1e9 }
        { d = sqrt(($1 - $4) ^ 2 + ($2 - $5) ^ 2 + ($3 - $6) ^ 2); if (d > worst) worst = d }
        END { printf "%.9f", worst }')
    near "$worst" 0 0.001 "$1: the worst error"
}

# check "KIND ZONE LAT LON": the places in `geocentric` against those in `framed`
check() {
    local frame
    read -ra frame <<<"$1"
    "$DT_BUILD/interop/frame_probe" from "${frame[@]}" <geocentric >ours
    agree "from DIS to $1" ours framed
    "$DT_BUILD/interop/frame_probe" to "${frame[@]}" <framed >ours
    agree "from $1 to DIS" ours geocentric
}

# Degrees are compared in metres, by PROJ's way back from ours: a pole has every longitude.
{
    grid -180 180 7.5 -90 90 2.5 "-11000 0 8848 99000 400000 36000000"
    grid 179.9999999 180 0.00000005 89.9999999 90 0.00000005
    grid -180 -179.9999999 0.00000005 -90 -89.9999999 0.00000005
} >places
proj +proj=cart <places >geocentric
"$DT_BUILD/interop/frame_probe" to geodetic 0 0 0 <places >ours
agree "from geodetic to DIS" ours geocentric
"$DT_BUILD/interop/frame_probe" from geodetic 0 0 0 <geocentric | proj +proj=cart >ours
agree "from DIS to geodetic" ours geocentric

for zone in 1 10 31 33 60 -1 -19 -56 -60; do
    meridian=$((6 * ${zone#-} - 183))
    [ "$zone" -lt 0 ] && south=(+south) || south=()
    grid $((meridian - 9)) $((meridian + 9)) 1.5 -90 90 3 >places
    proj +proj=cart <places >geocentric
    proj +proj=utm +zone="${zone#-}" "${south[@]}" <places >framed
    check "utm $zone 0 0"
done

for origin in "36 -123" "0 0" "-45 180" "65 -180" "-78 166" "90 0" "-90 45"; do
    read -r lat lon <<<"$origin"
    grid $((lon - 30)) $((lon + 30)) 2.5 -90 90 5 >places
    proj +proj=cart <places >geocentric
    proj +proj=tmerc +lat_0="$lat" +lon_0="$lon" +k=1 <places >framed
    check "terrain 0 $origin"
    [ "${lat#-}" -lt 90 ] || continue
    proj +proj=topocentric +lat_0="$lat" +lon_0="$lon" <geocentric >framed
    for kind in flat_earth performer esig; do
        check "$kind 0 $origin"
    done
done
