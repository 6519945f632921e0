#!/usr/bin/env bash
# The commands of the manual work as they stand, and print what it shows. PAGES picks some pages.
# Each page runs in an empty folder and in namespaces of its own, so it may use the default ports
# and keys and any address, and nothing that it starts outlives it.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need ip iproute2
need python3 python3
apart=(unshare --map-root-user --net --ipc --pid --mount-proc --kill-child)
"${apart[@]}" true 2>/dev/null || absent "cannot make namespaces; run as root"

# What the reader is taken to have: an elevation file, and a built checkout in $DT.
dtdb fractal area.tif --size 600x400 --spacing 2 --origin 36,-120 --z-offset 300 >/dev/null
export DT=$PWD/checkout
mkdir "$DT"
cp -r "$DT_SOURCE"/{config,data,include} "$DT"
ln -s "$DT_BUILD" "$DT/build"

try_page() {
    local folder
    folder=$(mktemp -d "$PWD/page-XXXXXX")
    mkdir "$folder/work"
    cp area.tif "$folder/work"
    cd "$folder/work"
    "${apart[@]}" timeout 300 bash "$DT_SOURCE/tests/interop/manual/page.sh" "$1" </dev/null
}

pages=${PAGES:-$(cd "$DT_SOURCE" && grep -rlE '^```(sh|console|c)( |$)' README.md docs)}
started=()
for page in $pages; do
    while [ "$(jobs -pr | wc -l)" -ge 5 ]; do
        wait -n || true
    done
    (try_page "$page") &
    started+=($!)
done
failed=0
for job in "${started[@]}"; do
    wait "$job" || failed=$((failed + 1))
done
[ "$failed" -eq 0 ] || fail "$failed of ${#started[@]} pages do not work as they stand"
