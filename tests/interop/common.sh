# shellcheck shell=bash
# What each interop script starts with. The programs are on the PATH, the helpers built from
# tests/interop/*.c are in $DT_BUILD/interop, and the real files are in $DT_CORPUS.
set -euo pipefail

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

absent() {
    echo "$(basename "$0"): $*" >&2
    exit 77
}

# need PROGRAM PACKAGE
need() {
    command -v "$1" >/dev/null || absent "$1 is absent; install $2"
}

need_corpus() {
    [ -d "$DT_CORPUS/terrain" ] || absent "no real files in $DT_CORPUS; set DT_CORPUS"
}

need_browser() {
    need node nodejs
    need "${CHROMIUM:-chromium}" chromium
    [ -d "$DT_SOURCE/tests/interop/node_modules/playwright-core" ] ||
        absent "playwright-core is absent; run \`npm ci\` in tests/interop"
}

# near ACTUAL EXPECTED TOLERANCE WHAT
near() {
    awk -v a="$1" -v e="$2" -v t="$3" \
        'BEGIN { exit !(a ~ /^[-+]?[0-9.]/ && a - e <= t && e - a <= t) }' ||
        fail "$4 is $1, not within $3 of $2"
}
