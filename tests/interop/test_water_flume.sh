#!/usr/bin/env bash
# A dam break against a building, beside the laboratory's gauges: S. Soares-Frazao and Y. Zech,
# "Experimental study of dam-break flow against an isolated obstacle", Journal of Hydraulic
# Research 45 (2007). Prints each gauge's error, and draws the curves.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_corpus

flume=$DT_CORPUS/water/flume
tr -d '\r' <"$flume/building_gauges_h.txt" | awk '$1 ~ /^[0-9]/' >measured.txt

# compare VISCOSITY LIMIT_MM: the limit guards against a change for the worse.
compare() {
    local plot=$DT_BUILD/flume-viscosity-$1.svg gauge rms bias
    "$DT_BUILD/interop/water_probe" flume "$flume" 0.1 "$1" >model.txt
    awk -v plot="$plot" -f "$(dirname "$0")/flume.awk" measured.txt model.txt >errors.txt
    [ "$(wc -l <errors.txt)" -eq 6 ] || fail "there are not six gauges"
    echo "the flume with a viscosity of $1 m2/s, drawn in $plot:"
    while read -r gauge rms bias; do
        echo "  gauge $gauge: root mean square error $rms mm, mean error $bias mm"
        near "$rms" 0 "$2" "the error in mm at gauge $gauge"
    done <errors.txt
}

compare 0 52 # with no eddies to spread the jet, the jump reaches gauge 2 late
compare 0.003 25
