#!/usr/bin/env bash
# On real terrain, our viewsheds agree with gdal_viewshed, and our burning with gdal_rasterize.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_corpus
need gdal_viewshed gdal-bin

# agree OURS THEIRS SHARE WHAT: grids of 0 and 1 differ at no more than that share of their posts.
agree() {
    read -r shift _ _ share < <("$DT_BUILD/interop/raster_probe" "$1" "$2")
    near "$shift" 0 0.001 "$4: the shift"
    near "$share" 0 "$3" "$4: the share that differs"
    near "$(dtdb info "$1" --json | sed -E 's/.*"mean": ?([^,}]*).*/\1/')" 0.5 0.48 "$4: the share of ones"
}

dtdb convert "$DT_CORPUS/terrain/mt_hood_int16_lzw_tiled.tif" hood.tif 2>/dev/null
dtdb viewshed hood.tif ours.tif --at 595000,5020000,50 --target 2 --curvature
gdal_viewshed -q -ox 595000 -oy 5020000 -oz 50 -tz 2 -cc 0.857143 -vv 1 hood.tif theirs.tif
agree ours.tif theirs.tif 0.002 "Mount Hood"

lidar=$DT_CORPUS/terrain/slovenia_1m_TM1_564_146.tif
dtdb viewshed "$lidar" ours.tif --at 564500,146500,10 2>/dev/null
gdal_viewshed -q -ox 564500 -oy 146500 -oz 10 -cc 0 -vv 1 "$lidar" theirs.tif
agree ours.tif theirs.tif 0.002 "lidar"

cat >shapes.csv <<'END'
soil,WKT
1,"MULTIPOLYGON Z (((590000 5015000 5,605000 5016000 5,599000 5030000 5,590000 5015000 5),(596000 5018000 5,600000 5018500 5,598000 5024000 5,596000 5018000 5)),((610000 5030000 5,630000 5031000 5,612000 5036000 5,610000 5030000 5)))"
,"LINESTRING (588000 5035000,600000 5033000,615000 5015000)"
END
ogr2ogr -a_srs EPSG:26910 -oo AUTODETECT_TYPE=YES -nln shapes metres.geojson shapes.csv
ogr2ogr -lco RFC7946=YES degrees.geojson metres.geojson
ogr2ogr -t_srs EPSG:32611 next_zone.geojson metres.geojson
ogr2ogr -dialect sqlite -sql "select case when soil is null then st_buffer(geometry, 150) else geometry end from shapes" \
    wide.geojson metres.geojson
gdal_translate -q -scale 0 1 0 0 hood.tif theirs.tif
gdal_rasterize -q -burn 1 wide.geojson theirs.tif
for shapes in metres degrees next_zone; do
    dtdb burn hood.tif $shapes.geojson ours.tif --background 0 --property soil --value 1 --width 300
    agree ours.tif theirs.tif 0.0005 "$shapes.geojson"
done
