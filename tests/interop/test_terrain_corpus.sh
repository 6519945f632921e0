#!/usr/bin/env bash
# Every real elevation file reads as GDAL reads it (expected.tsv).
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_corpus

# field NAME: from the JSON in $info
field() {
    sed -E "s/.*\"$1\": ?\"?([^,\"}]*).*/\1/" <<<"$info"
}

count=0
while IFS=$'\t' read -r name _ columns rows crs _ z_unit cell_x cell_y x0 y0 _ voids min max mean \
    probe1 probe2 probe3 _; do
    file=$DT_CORPUS/terrain/$name
    info=$(dtdb info "$file" --json 2>/dev/null) || fail "cannot read $name"
    near "$(field columns)" "$columns" 0 "$name: columns"
    near "$(field rows)" "$rows" 0 "$name: rows"
    near "$(field voids)" "$voids" 0 "$name: voids"
    if [ "$cell_x" != - ]; then
        fine=$(awk -v cell="$cell_x" 'BEGIN { print cell * 1e-6 }')
        near "$(field spacing_x)" "$cell_x" "$fine" "$name: spacing_x"
        near "$(field spacing_y)" "$cell_y" "$fine" "$name: spacing_y"
        near "$(field x0)" "$x0" "$fine" "$name: x0"
        near "$(field y0)" "$y0" "$fine" "$name: y0"
    fi

    # GDAL gives the code of a compound system; ours is that of its horizontal part.
    code=$(sed -nE 's/^EPSG:([0-9]+).*/\1/p' <<<"${crs/EPSG:8764/EPSG:2260}")
    [ -z "$code" ] || near "$(field epsg)" "$code" 0 "$name: epsg"

    unit=1
    [ "$z_unit" != "US survey foot" ] || unit=0.3048006096012192
    for pair in "min $min" "max $max" "mean $mean"; do
        near "$(field "${pair% *}")" "$(awk -v v="${pair#* }" -v u=$unit 'BEGIN { printf "%.10g", v * u }')" \
            1e-4 "$name: ${pair% *}"
    done

    for probe in "$probe1" "$probe2" "$probe3"; do
        IFS=, read -r column row value <<<"$probe"
        got=$("$DT_BUILD/interop/raster_probe" "$file" "$column" "$row")
        if [ "$value" = nodata ]; then
            [ "$got" = nodata ] || fail "$name: post $column,$row is $got, not a void"
        else
            near "$got" "$value" 1e-4 "$name: post $column,$row"
        fi
    done
    count=$((count + 1))
done < <(tail -n +2 "$DT_CORPUS/terrain/expected.tsv")
[ "$count" -ge 30 ] || fail "expected.tsv lists only $count files"
