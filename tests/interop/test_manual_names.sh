#!/usr/bin/env bash
# Whatever the manual names is there: pages, headings, files, functions and options. And whatever
# the rest of the tree says of a page names one that is there.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
work=$PWD tick='`'
cd "$DT_SOURCE"
mapfile -t pages < <(find README.md docs src data tests tools -name node_modules -prune -o -name '*.md' -print)

prose() { awk '/^```/ { code = !code; next } !code' "$1"; }

anchors() {
    prose "$1" | sed -n 's/^#\+ //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

broken_links() {
    local link file
    for link in $(prose "$1" | grep -oE '\]\([^):]+\)' | tr -d ']()'); do
        file=$1
        [[ $link == \#* ]] || file=$(dirname "$1")/${link%%#*}
        if [ ! -e "$file" ]; then
            echo "$1: there is no $link"
        elif [[ $link == *\#* ]] && ! grep -qxe "${link#*#}" <<<"$(anchors "$file")"; then
            echo "$1: there is no heading $link"
        fi
    done
}

options() {
    local program command
    for program in "$DT_BUILD"/bin/*; do
        "$program" --help
    done
    for program in dtctl dtdb dtsources; do
        for command in $("$program" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]\+\) .*/\1/p'); do
            "$program" "$command" --help
        done
    done
    fluidDTR --alone --help
    soilDTR --alone --help
    echo --cflags --libs --now # pkg-config's and systemctl's
}

# strangers PATTERN KNOWN: the words of that pattern which the manual has, and the file has not.
strangers() {
    grep -rhoE --include='*.md' -e "$1" README.md docs | sort -u |
        { grep -vxFf <(grep -oE -e "$1" "$2") || true; } | sed 's/^/the manual names /'
}

options >"$work/options"
cat include/dt/*.h >"$work/headers"
{
    for page in "${pages[@]}"; do
        broken_links "$page"
    done
    for page in $(cd docs && find . -name '*.md' ! -name README.md); do
        grep -qF "(${page#./})" docs/README.md || echo "docs/README.md does not list $page"
    done
    {
        grep -rhoIE --exclude-dir=node_modules 'docs/[a-z/-]+\.md' Makefile config data include src tests tools
        grep -rhoE --include='*.md' "$tick(config|data|include|src|tests|tools)/[a-zA-Z0-9_./-]+$tick" README.md docs
        grep -rhoE --include='*.md' '\bdt/[a-z]+\.h' README.md docs | sed 's|^|include/|'
    } | tr -d '`' | sort -u | while read -r file; do
        [ -e "$file" ] || [[ $file == */NAME/ ]] || echo "$file is named, and is not there"
    done
    strangers '\b(dt|dtdb|DT|DTDB)_[a-zA-Z0-9_]+' <(
        cat "$work/headers" Makefile
        grep -rhoIE '["{](DT|DTDB)_[A-Z_]+' src tests tools/bench
    )
    strangers '\B--[a-z][a-z-]*' "$work/options"
} >"$work/faults"
[ ! -s "$work/faults" ] || fail "$(cat "$work/faults")"
