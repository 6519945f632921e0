#!/usr/bin/env bash
# docs/settings.md has each setting that the programs accept, and no other. To learn what one accepts,
# it is given a file with a line for every word of the manual's tables and of the source's.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
page=$DT_SOURCE/docs/settings.md

# As the reader compares names.
plain() { tr '[:upper:]' '[:lower:]' | tr -d _- | sort -u; }

# documented HEADING...: the names in the first column of those sections' tables of settings.
documented() {
    printf '%s\n' "$@" | tee -a headings.checked | awk -F '|' '
        NR == FNR { wanted[$0]; next }
        sub(/^#+ /, "") { chosen = $0 in wanted }
        /^\| Setting/ { table = 1 }
        !/^\|/ { table = 0 }
        chosen && table { n = split($2, parts, "`"); for (i = 2; i <= n; i += 2) print parts[i] }
    ' - "$page" | cut -d ' ' -f 1 | plain
}

{
    grep -rl 'dt_field' "$DT_SOURCE/src" | xargs cat "$page" | grep -oE '[A-Za-z][A-Za-z0-9_]*'
} | plain >words

# accepted FILE FIRST_LINE COMMAND: the words at which the command does not balk in that file.
# Any value does, except for a vehicle's `like`, which is read first.
accepted() {
    local kept=""
    [ ! -e "$1" ] || kept=$(cat "$1")
    { echo "$2" && sed 's/$/ m1a1/' words; } >"$1"
    $3 2>&1 | sed -n 's/.*unknown setting "\([^"]*\)".*/\1/p' | sort -u | comm -23 words - || true
    echo "$kept" >"$1"
}

# compare ACCEPTED HEADING...
compare() {
    documented "${@:2}" >listed
    comm -13 listed <(plain <<<"$1") | sed "s/^/$2 lacks /" >>faults
    comm -23 listed <(plain <<<"$1") | sed "s/^/$2 has the unknown setting /" >>faults
}

# check PROGRAM FIRST_LINE HEADING...
check() { compare "$(accepted tried.cfg "$2" "$1 --check tried.cfg")" "${@:3}"; }

check entityServ ESERV_CONFIG_FILE eserv.cfg "Every service"
check terrainServ TSERV_CONFIG_FILE "tserv.cfg alone" "tserv.cfg and fserv.cfg" "Every service"
check fluidServ FSERV_CONFIG_FILE "fserv.cfg alone" "tserv.cfg and fserv.cfg" "Every service"
for dtr in arrival blade breach bridge crater object soil thermal track; do
    check "${dtr}DTR" "${dtr^^}_CONFIG_FILE" "$dtr.cfg"
done
check minefieldDTR MINEFIELD_DATA_FILE mines.dat
check fluidDTR FLUID_DTR_CONFIG_FILE fluid.cfg
check fluidDTR HEURISTIC_FLUID_MODEL_CONFIG_FILE fluidModel.cfg
check dtvis VIS_CONFIG_FILE vis.cfg
compare "$(accepted tried.cfg DTDB_CONFIG_FILE "passiveClient --check -c tried.cfg")" dtdb.cfg

trap 'dtctl down site' EXIT
dtctl init site --flat 100x100 --dis "127.255.255.255:$((10000 + $$ % 10000))" >/dev/null
dtctl up site --dtr none
drive="simHost --site site --at 40,50 --route 50,50"
compare "$(accepted tried.cfg VEHICLE_FILE "$drive --vehicle tried.cfg")" "A vehicle"
compare "$(accepted tried.cfg DIG_TOOL_CONFIG "$drive --vehicle dozer --blade tried.cfg")" "A blade"
compare "$(accepted tried.cfg LAUNCHER_CONFIG_FILE "$drive --vehicle avlb --blade tried.cfg")" "A bridge launcher"
cp -r "$DT_SOURCE/config/simHost" .
compare "$(for file in simHost/*; do accepted "$file" "" "$drive simHost/m1a1.cfg"; done)" "The report's simHost files"

# This reader stops at the first fault, so each name is tried alone.
for name in $(documented "A flat frame"); do
    echo "$name 1" >site/CC.esig.cfg
    said=$(dtsinks --site site --once --frame esig 2>&1 || true)
    [[ $said == *"CC.esig.cfg:1: $name: "* ]] || echo "A flat frame has $name, and: $said" >>faults
done

awk 'sub(/^#+ /, "") { heading = $0 } /^\| Setting/ { print heading }' "$page" |
    { grep -vxFf headings.checked || true; } | sed 's/^/nothing checks /' >>faults
[ ! -s faults ] || fail "in docs/settings.md, $(head -n 40 faults)"
