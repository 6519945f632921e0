#!/usr/bin/env bash
# A lake 6 m deep in a real valley lies still for 10 minutes, with every tile computed.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_corpus

# No float holds these levels, so every depth is rounded.
for shore in 0.1 3000.1; do
    result=$("$DT_BUILD/interop/water_probe" lake \
        "$DT_CORPUS/terrain/slovenia_1m_TM1_564_146.tif" "$shore")
    read -r speed cells <<<"$result"
    echo "a lake of $cells cells at $shore m: $speed mm/s at the most"
    [ "$cells" -gt 50000 ] || fail "the lake has only $cells cells"
    near "$speed" 0 1 "the top speed in mm/s at $shore m"
done
