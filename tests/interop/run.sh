#!/usr/bin/env bash
# Runs each test_*.sh here whose name holds the argument, in an empty folder of its own.
# A script that ends with 77 lacked a peer or the corpus: that is skipped, and in CI a failure.
set -u
here=$(cd "$(dirname "$0")" && pwd)
passed=0 failed=0 skipped=0

for script in "$here"/test_*"${1:-}"*.sh; do
    name=$(basename "$script" .sh)
    folder=$(mktemp -d)
    (cd "$folder" && bash "$script")
    status=$?
    rm -rf "$folder"
    if [ "$status" -eq 0 ]; then
        echo "ok $name"
        passed=$((passed + 1))
    elif [ "$status" -eq 77 ] && [ -z "${CI:-}" ]; then
        echo "skipped $name"
        skipped=$((skipped + 1))
    else
        echo "FAILED $name"
        failed=$((failed + 1))
    fi
done

echo "interop: $passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
