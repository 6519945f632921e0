#!/usr/bin/env bash
# We read what gdal_translate writes under its common options, and refuse the rest by name.
# shellcheck source=tests/interop/rasters.sh
. "$(dirname "$0")/rasters.sh"

# Whole numbers with voids, for the types that hold no fractions.
gdal_translate -q -srcwin 0 0 150 77 -ot Int16 -scale 553 1500 1 120 -a_nodata 127 \
    "$terrain/mt_hood_int16_lzw_tiled.tif" whole.tif
[ "$(field voids whole.tif)" -gt 0 ] || fail "the sample has no voids"

count=0
# same SOURCE ENDING OPTION...: the translated file reads as its source does
same() {
    made=$((++count)).$2
    gdal_translate -q "${@:3}" "$1" "$made"
    (agree "$1" "$made" "${most:-0}") || fail "under ${*:3}"
}

tiles=(-co TILED=YES -co BLOCKXSIZE=64 -co BLOCKYSIZE=32)
for compress in NONE LZW DEFLATE PACKBITS; do
    same lidar.tif tif -co COMPRESS=$compress
    same lidar.tif tif -co COMPRESS=$compress "${tiles[@]}" -co BIGTIFF=YES -co ENDIANNESS=BIG
    same whole.tif tif -co COMPRESS=$compress -co BLOCKYSIZE=77 -co ENDIANNESS=BIG
done
for type in Byte UInt16 Int16 UInt32 Int32 Int64 Float32 Float64; do
    same whole.tif tif -ot $type
    same whole.tif tif -ot $type -co COMPRESS=LZW -co PREDICTOR=2 -co ENDIANNESS=BIG "${tiles[@]}"
done
same lidar.tif tif -co COMPRESS=DEFLATE -co PREDICTOR=3 -co ZLEVEL=9
same lidar.tif tif -co COMPRESS=LZW -co PREDICTOR=3 -ot Float64 "${tiles[@]}"
same lidar.tif tif -co COMPRESS=DEFLATE -co PREDICTOR=2 -co ZLEVEL=1
same whole.tif tif -ot Float32 -co NBITS=16
same whole.tif tif -ot UInt16 -co NBITS=11
same lidar.tif tif -of COG -co BLOCKSIZE=64
same lidar.tif tif -mo AREA_OR_POINT=Point
same lidar.tif tif -co PROFILE=BASELINE
same lidar.tif tif -co PROFILE=BASELINE -co TFW=YES --config GDAL_PAM_ENABLED NO
same lidar.tif tif -b 1 -b 1 -co INTERLEAVE=PIXEL -co COMPRESS=LZW -co PREDICTOR=3
same whole.tif tif -b 1 -b 1 -b 1 -co INTERLEAVE=BAND "${tiles[@]}"
same whole.tif tif -ot Byte -b 1 -b mask -co ALPHA=YES -a_nodata none
same whole.tif tif -mask mask,1 -a_nodata none --config GDAL_TIFF_INTERNAL_MASK YES
same whole.tif tif -mask mask,1 -a_nodata none --config GDAL_TIFF_INTERNAL_MASK NO
most=0.006 same lidar.tif tif -ot Int16 -scale 300 400 0 10000 -a_scale 0.01 -a_offset 300

same lidar.tif asc -of AAIGrid
most=0.006 same lidar.tif asc -of AAIGrid -co DECIMAL_PRECISION=2
same whole.tif asc -of AAIGrid
same lidar.tif xyz -of XYZ
same lidar.tif csv -of XYZ -co ADD_HEADER_LINE=YES -co COLUMN_SEPARATOR=,
for source in lidar.tif whole.tif; do
    same $source bil -of EHdr
    same $source img -of ENVI
    same $source bip -of ENVI -b 1 -b 1 -co INTERLEAVE=BIP -co SUFFIX=ADD
done
same lidar.tif flt -of EHdr
same whole.tif png -of PNG -ot Byte
same whole.tif png -of PNG -ot UInt16 -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO
same whole.tif pgm -of PNM -ot UInt16
same "$terrain/n43.dt0" dt0 -of DTED
gdal_translate -q -of SRTMHGT "$terrain/n00_e006_3arc_v2.dt1" N00E006.hgt
agree N00E006.hgt "$terrain/n00_e006_3arc_v2.dt1"

gdal_translate -q -srcwin -100 -100 300 200 -a_nodata -1 -co SPARSE_OK=YES "${tiles[@]}" lidar.tif sparse.tif
as_gdal_reads sparse.tif
gdal_translate -q -a_ullr 0 0 150 77 lidar.tif south_up.tif
near "$("$DT_BUILD/interop/raster_probe" south_up.tif 3 76)" \
    "$(gdallocationinfo -valonly lidar.tif 3 0)" 1e-4 "a post of a south-up file"

# Each way of naming a grid that we know puts it where GDAL does.
spelled='+proj=tmerc +lat_0=41 +lon_0=-93.5 +k=0.9999 +x_0=200000 +y_0=700000 +ellps=GRS80'
for system in EPSG:26915 EPSG:25833 EPSG:32755 EPSG:3794 EPSG:3857 "$spelled" "$spelled +units=us-ft"; do
    for form in "tif" "tif -co GEOTIFF_KEYS_FLAVOR=ESRI_PE" "asc -of AAIGrid" "img -of ENVI"; do
        # shellcheck disable=SC2086 # a form is an ending and its options
        same lidar.tif $form -a_srs "$system"
        placed_as_gdal_does "$made" 3e-5 # some datums lie a metre or two from WGS 84
    done
done

# refused WORDS FILE: by name, and the command in the message mends it
refused() {
    local message
    message=$(dtdb info "$2" 2>&1) && fail "$2 was read"
    [[ $message == *"$1"* ]] || fail "$2 was refused with: $message"
    rm -f converted.tif
    bash -c "${message##*with: }" >/dev/null
    dtdb info converted.tif >/dev/null
}
for compress in LERC ZSTD LZMA JPEG; do
    gdal_translate -q -ot Byte -co COMPRESS=$compress whole.tif "it's $compress.tif"
    refused "$compress" "it's $compress.tif"
done
gdal_translate -q -ot Byte -b 1 -b 1 -b 1 -co PHOTOMETRIC=RGB whole.tif colour.tif
refused "colour picture" colour.tif
dtdb convert lidar.tif relief.png
refused "colour picture" relief.png
gdal_translate -q -of HFA lidar.tif erdas.img
refused "ERDAS" erdas.img
gdal_translate -q -of VRT lidar.tif turned.vrt
sed -i 's|<GeoTransform>.*|<GeoTransform>1000, 0.8, 0.6, 2000, 0.6, -0.8</GeoTransform>|' turned.vrt
gdal_translate -q turned.vrt turned.tif
refused "rotated" turned.tif
gdal_translate -q -gcp 0 0 10 90 -gcp 150 0 160 95 -gcp 0 77 12 10 lidar.tif points.tif
refused "control points" points.tif
printf 'x,y,z\n0,0,1\n1.37,5.2,2\n9.11,2.05,3\n4.4,7.93,4\n' >scattered.csv
refused "no regular" scattered.csv
