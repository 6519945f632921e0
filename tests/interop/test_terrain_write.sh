#!/usr/bin/env bash
# GDAL reads what we write with the same values in the same place, and warps degrees as we do.
# shellcheck source=tests/interop/rasters.sh
. "$(dirname "$0")/rasters.sh"

# The value that GDAL finds at a place, which a shift of half a cell would change.
value_at() {
    gdallocationinfo -valonly -geoloc "$1" 429400.4 5150750.6
}

for ending in tif asc xyz r16 png; do
    dtdb convert lidar.tif out.$ending --height-map
    most=0
    [[ $ending != r16 && $ending != png ]] || most=0.0003
    as_gdal_reads out.$ending 0.0001
    agree lidar.tif out.$ending.gdal.tif $most
    near "$(value_at out.$ending.gdal.tif)" "$(value_at lidar.tif)" $most "a height in out.$ending"
    [ $ending = xyz ] && continue # GDAL looks for no .prj beside it
    placed_as_gdal_does out.$ending
    gdalsrsinfo -e out.$ending | grep -q EPSG:32615 || fail "GDAL finds no EPSG:32615 in out.$ending"

    dtdb convert lidar.tif moved.$ending --height-map --origin -33.5,151.25
    placed_as_gdal_does moved.$ending
    near "$(field lat moved.$ending)" -33.5 1e-9 "the origin of moved.$ending"

    dtdb convert "$terrain/west_bijou_gully.asc" voids.$ending --keep-voids --height-map 2>/dev/null
    as_gdal_reads voids.$ending 0.0002
    near "$(field voids voids.$ending.gdal.tif)" 2739 0 "the voids that GDAL finds in voids.$ending"
done

gdal_translate -q -tr 2 3 lidar.tif oblong.tif
for ending in tif asc; do
    dtdb convert oblong.tif oblong_out.$ending
    as_gdal_reads oblong_out.$ending
    agree oblong.tif oblong_out.$ending
done

dtdb convert lidar.tif relief.png --bare
[[ $(gdalinfo -checksum relief.png) == *"Size is 150, 77"*"429352.313, 5150785.425"*Checksum=[0-9]* ]] ||
    fail "GDAL does not read relief.png whole and in place"

# warps_alike FILE EPSG SPACING: onto posts finer than the file's, where gdalwarp interpolates too
warps_alike() {
    dtdb convert "$terrain/$1" ours.tif --keep-voids --spacing "$3" 2>/dev/null
    near "$(field epsg ours.tif)" "$2" 0 "the zone of $1"
    local columns rows edges
    columns=$(field columns ours.tif) rows=$(field rows ours.tif)
    read -ra edges < <(awk -v x="$(field x0 ours.tif)" -v y="$(field y0 ours.tif)" -v s="$3" \
        -v c="$columns" -v r="$rows" \
        'BEGIN { printf "%f %f %f %f\n", x - s / 2, y - s / 2, x + (c - 0.5) * s, y + (r - 0.5) * s }')
    gdalwarp -q -overwrite "${@:4}" -t_srs "EPSG:$2" -te "${edges[@]}" -ts "$columns" "$rows" -et 0 \
        -r bilinear -wo XSCALE=1 -wo YSCALE=1 -ot Float32 -dstnodata nan "$terrain/$1" theirs.tif
    agree ours.tif theirs.tif 0.03 10
}
warps_alike n43.dt0 32617 500
warps_alike n00_e006_3arc_v2.dt1 32632 90
warps_alike copernicus_fairbanks_crop.tif 32606 20
warps_alike srtm_degrees.asc 32613 60 -s_srs EPSG:4326
warps_alike grandcanyon_int16_deflate_p2.tif 32612 50

# Tiles cut by GDAL join to the terrain that they were cut from, in metres and in degrees.
for whole in lidar.tif "$terrain/gazebo_dem_squared.tif"; do
    gdal_translate -q -srcwin 0 0 129 77 "$whole" whole.tif
    gdal_translate -q -srcwin 0 0 60 77 whole.tif west.tif
    gdal_translate -q -srcwin 60 0 69 40 whole.tif north.tif
    gdal_translate -q -srcwin 59 39 70 38 -of AAIGrid whole.tif south.asc
    dtdb convert whole.tif one.dtg 2>/dev/null
    dtdb convert north.tif west.tif south.asc joined.dtg 2>/dev/null
    agree one.dtg joined.dtg 0.0001
done
