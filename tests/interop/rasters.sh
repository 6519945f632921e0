# shellcheck shell=bash
# What the scripts on terrain files share.
# shellcheck source=tests/interop/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
need gdal_translate gdal-bin
need_corpus
terrain=$DT_CORPUS/terrain
export CPL_LOG=/dev/null

# field NAME FILE: from dtdb info
field() {
    dtdb info "$2" --json 2>/dev/null | sed -E "s/.*\"$1\": ?\"?([^,\"}]*).*/\1/"
}

# agree A B [MOST [LONE_VOIDS]]: the same posts in the same place
agree() {
    local found shift voids most
    found=$("$DT_BUILD/interop/raster_probe" "$1" "$2") || fail "cannot compare $1 with $2"
    read -r shift voids most _ <<<"$found"
    near "$shift" 0 1e-5 "the shift in cells from $1 to $2"
    near "$voids" 0 "${4:-0}" "the voids in just one of $1 and $2"
    near "$most" 0 "${3:-0}" "the greatest difference of $1 from $2"
}

# as_gdal_reads FILE [MOST]: GDAL's reading, handed over as plain floats, agrees with ours
as_gdal_reads() {
    gdal_translate -q -b 1 -unscale -ot Float32 "$1" "$1.gdal.tif"
    agree "$1" "$1.gdal.tif" "${2:-0}"
}

# placed_as_gdal_does FILE: our latitude and longitude of its south-west post are GDAL's
placed_as_gdal_does() {
    local lon lat
    read -r lon lat _ < <(echo "0.5 $(($(field rows "$1") - 1)).5" | gdaltransform -t_srs EPSG:4326 "$1")
    near "$(field lat "$1")" "$lat" "${2:-1e-8}" "the latitude of $1"
    near "$(field lon "$1")" "$lon" "${2:-1e-8}" "the longitude of $1"
}

# A piece of real lidar in UTM, of an awkward size.
gdal_translate -q -srcwin 100 100 150 77 -a_srs EPSG:32615 -a_nodata none \
    "$terrain/lidar_sample_1m_utm15.tif" lidar.tif
