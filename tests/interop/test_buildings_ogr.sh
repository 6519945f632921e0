#!/usr/bin/env bash
# Buildings load as ogr2ogr writes them, in any of its coordinates, and export as valid glTF.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
here=$(dirname "$0")
need ogr2ogr gdal-bin
need gdal_create gdal-bin
need node nodejs
[ -d "$here/node_modules/gltf-validator" ] || absent "gltf-validator is absent; run \`npm ci\` in tests/interop"

gdal_create -q -outsize 20 20 -ot Float32 -burn 300 -a_srs EPSG:32633 \
    -a_ullr 564000 5146200 564200 5146000 ground.tif

# ring X0 Y0 X1 Y1, in metres from the corner, with heights that must be passed over
ring() {
    local x0=$((564000 + $1)) y0=$((5146000 + $2)) x1=$((564000 + $3)) y1=$((5146000 + $4))
    echo "($x0 $y0 9,$x1 $y0 9,$x1 $y1 9,$x0 $y1 9,$x0 $y0 9)"
}
cat >town.csv <<EOF
WKT,Height,thickness,material
"MULTIPOLYGON Z (($(ring 20 20 60 60),$(ring 30 30 50 50)),($(ring 80 20 90 30)))",8,0.4,brick
"MULTILINESTRING ((564020 5146100,564060 5146100),(564080 5146100,564090 5146100))",,,
"POINT (564100 5146100)",,,
,5,,
EOF
ogr2ogr -a_srs EPSG:32633 -oo AUTODETECT_TYPE=YES -oo EMPTY_STRING_AS_NULL=YES \
    -oo KEEP_GEOM_COLUMNS=NO town.gpkg town.csv
ogr2ogr -f GeoJSON utm.geojson town.gpkg
ogr2ogr -f GeoJSON -t_srs EPSG:4326 degrees.geojson town.gpkg
ogr2ogr -f GeoJSON -lco RFC7946=YES rfc.geojson town.gpkg
ogr2ogr -f GeoJSON -t_srs EPSG:3857 mercator.geojson town.gpkg
ogr2ogr -f GeoJSON -t_srs EPSG:4326+3855 -lco WRITE_BBOX=YES -lco ID_GENERATE=YES compound.geojson town.gpkg
ogr2ogr -f GeoJSON -t_srs EPSG:3794 national.geojson town.gpkg
ogr2ogr -f GeoJSONSeq -lco RS=YES sequence.geojson town.gpkg
ogr2ogr -f GeoJSON -a_srs EPSG:32633 text.geojson town.csv # its numbers are strings

# stopped X Y HEIGHT Y_OF_THE_FACE: looking north from X, Y
stopped() {
    local x=$((564000 + $1)) y=$((5146000 + $2))
    near "$(dtctl sight "$site" "$x,$y,$3" "$x,$((y + 30)),$3" | awk -v y="$y" '{ print $1 == "clear" ? 30 : $4 - y }')" \
        "$(awk "BEGIN { print $4 - $2 }")" 0.02 "in $site, the way north from $1, $2"
}
trap 'dtctl down "$site" >/dev/null 2>&1' EXIT
for site in utm degrees rfc mercator compound national sequence text; do
    dtctl init $site --terrain ground.tif --structures $site.geojson \
        --dis "127.255.255.255:$((14000 + $$ % 2000))" >/dev/null 2>log ||
        fail "$(cat log)"
    grep -q "points, which make no wall, passed over: 1" log || fail "no word of the point: $(cat log)"
    dtctl up $site --dtr none >/dev/null
    stopped 40 10 7.9 19.8
    stopped 40 10 8.1 40
    stopped 40 40 2 49.8 # in the courtyard
    stopped 85 10 2 19.8
    stopped 85 90 2.9 99.9
    stopped 85 90 3.1 120
    stopped 70 90 2 120
    [ $site = text ] || dtctl down $site >/dev/null
done

dtctl up text --dtr breach >/dev/null
dtsources --site text detonate --from 564040,5146090 --at 564040,5146110,301.5 >/dev/null
for _ in $(seq 100); do
    [ "$(dtctl sight text 564040,5146090,1.5 564040,5146110,1.5)" != clear ] || break
    sleep 0.1
done
stopped 40 90 1.5 120
dtctl export text town.glb
node "$here/validate_gltf.js" town.glb || fail "the validator refuses our glTF"

sed 's/"brick"/"brock"/' utm.geojson >broken.geojson
! dtctl init broken --terrain ground.tif --structures broken.geojson 2>log || fail "a wrong material loads"
grep -q 'broken.geojson:[0-9]*: feature 1: material' log || fail "the feature is not named: $(cat log)"
! dtctl init broken --terrain ground.tif --structures town.gpkg 2>log || fail "a GeoPackage loads"
grep -q 'a GeoPackage; convert it' log || fail "a GeoPackage is not known for one: $(cat log)"
