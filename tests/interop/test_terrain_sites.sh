#!/usr/bin/env bash
# Every real elevation file in metres or degrees makes a site that answers with its heights.
# shellcheck source=tests/interop/rasters.sh
. "$(dirname "$0")/rasters.sh"
trap '[ ! -d site ] || dtctl down site >/dev/null 2>&1' EXIT

while IFS=$'\t' read -r name _ _ _ _ _ _ cell _; do
    [ "$cell" != - ] || continue
    dtctl init site --terrain "$terrain/$name" --dis "127.255.255.255:$((20000 + $$ % 10000))" \
        >log 2>&1 || fail "dtctl init refused $name: $(cat log)"
    dtctl up site --dtr none >log 2>&1 || fail "the site of $name did not start: $(cat log)"

    # The middle post of the imported terrain, as GDAL reads it.
    dtdb convert "$terrain/$name" base.tif 2>/dev/null
    column=$(($(field columns base.tif) / 2)) row=$(($(field rows base.tif) / 2))
    read -r x y _ < <(echo "$column.5 $row.5" | gdaltransform base.tif)
    near "$(dtctl query site "$x" "$y")" "$(gdallocationinfo -valonly base.tif $column $row)" 0.002 \
        "the height in the middle of $name"
    dtctl down site >/dev/null 2>&1
    rm -r site
done < <(tail -n +2 "$terrain/expected.tsv")
