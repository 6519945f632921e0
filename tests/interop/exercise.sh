# shellcheck shell=bash
# Entity services for the DIS scripts: on loopback, and on a port and keys of this run's own.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

port=$((10000 + $$ % 10000))
next_key=$((0x6C000000 + ($$ % 65536) * 1024))
started=()
launcher=() # words to put before entityServ
trap 'kill "${started[@]}" 2>/dev/null || true; wait' EXIT

# await TEXT FILE
await() {
    for _ in $(seq 200); do
        grep -qs "$1" "$2" && return
        sleep 0.05
    done
    fail "no \"$1\" in $2: $(cat "$2")"
}

# start_service DIR [SETTING...]; leaves its id in $service
start_service() {
    mkdir "$1"
    printf '%s\n' ESERV_CONFIG_FILE "port $port" "controlShmkey $next_key" \
        "nextShmkey $((next_key + 1))" "deltaShmkey 1" "${@:2}" >"$1/eserv.cfg"
    next_key=$((next_key + 128))
    "${launcher[@]}" entityServ "$1/eserv.cfg" 2>"$1/log" &
    service=$!
    started+=("$service")
    await ready "$1/log"
}

# start_sinks DIR [OPTION...]; leaves its id in $sinks, and its output in DIR/out
start_sinks() {
    rm -f "$1/sinks.log"
    dtsinks --site "$@" >"$1/out" 2>"$1/sinks.log" &
    sinks=$!
    started+=("$sinks")
    await listening "$1/sinks.log"
}

# finish ID
finish() {
    kill "$1"
    wait "$1"
}
