#!/usr/bin/env bash
# OGR opens a history's GeoJSON, and PROJ puts each change back where it was made.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_corpus
need ogr2ogr gdal-bin

# edited SITE X Y OGR_OPTION...: raises a square 10 m wide there, and checks where OGR finds it.
edited() {
    local site=$1 x=$2 y=$3 found_x found_y program
    shift 3
    # shellcheck disable=SC2064
    trap "dtctl down $site" EXIT
    dtctl up "$site" --dtr none
    dtctl edit "$site" --rect "$((x - 5)),$((y - 5)),$((x + 5)),$((y + 5))" --add 1
    dtctl down "$site"
    dtctl history "$site" --geojson >"$site.geojson"
    IFS=, read -r found_x found_y program < <(ogr2ogr -f CSV /vsistdout/ "$site.geojson" "$@" \
        -lco GEOMETRY=AS_XY -dialect sqlite -sql "select st_centroid(geometry), program from history" |
        tail -1)
    near "$found_x" "$x" 0.05 "$site: x"
    near "$found_y" "$y" 0.05 "$site: y"
    [ "$program" = dtctl ] || fail "$site: the program is $program"
}

dis=127.255.255.255:$((20000 + $$ % 10000))
dtctl init hood --terrain "$DT_CORPUS/terrain/mt_hood_int16_lzw_tiled.tif" --dis $dis >/dev/null
edited hood 595000 5020000 -t_srs EPSG:26910
dtctl init untied --flat 500x500 --dis $dis >/dev/null
edited untied 300 200
ogrinfo -so -al untied.geojson | grep -q 'ENGCRS\|LOCAL_CS' || fail "OGR takes an untied terrain's metres for degrees"
