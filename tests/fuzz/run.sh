#!/usr/bin/env bash
# Runs each fuzz target whose name holds the argument, for FUZZ_SECONDS, in an empty folder.
# What a target has learnt, its log and its finds stay in $DT_BUILD/NAME.
set -u
passed=0 failed=0

while read -r name; do
    kept=$DT_BUILD/$name
    folder=$(mktemp -d)
    mkdir -p "$kept/corpus" "$folder/work"
    if (cd "$folder/work" && DT_FUZZ=$name DT_TEST_FOLDER=$folder "$DT_BUILD/tests/fuzz" \
        -max_total_time="${FUZZ_SECONDS:-300}" -timeout=60 -rss_limit_mb=4096 -close_fd_mask=1 \
        -artifact_prefix="$kept/" "$kept/corpus" seeds </dev/null 2>"$kept/log"); then
        echo "ok $name: $(grep '^Done' "$kept/log")"
        passed=$((passed + 1))
    else
        echo "FAILED $name; see $kept/log"
        failed=$((failed + 1))
    fi
    [ ! -f "$folder/afterwards" ] || (cd "$folder/work" && sh ../afterwards 2>/dev/null)
    rm -rf "$folder"
done < <(sed -n 's/^FUZZ(\([a-z_]*\),.*/\1/p' "$DT_SOURCE"/tests/*/*.c | grep -F -- "${1:-}")

echo "fuzz: $passed passed, $failed failed"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
