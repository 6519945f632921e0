#!/usr/bin/env bash
# Does what one page of the manual tells its reader to do. It goes by each block's opening fence,
# of which a reader sees only the first word:
#
#   sh                 Each command must succeed.
#   console            "$ " begins a command, and the other lines are what it prints. "..." stands
#                      for anything, and so does any run of blanks for another. The command may fail
#                      only if a message of the form "program: " is shown. A site acts in its own
#                      time, so a command that prints something else is tried again for a while.
#   c                  It must compile with no warning.
#   ANY file=NAME      It is saved under that name.
#   ANY on=second      Its commands run on the other machine: this is 192.0.2.1, and that 192.0.2.2.
#   ANY skip=REASON    It is passed over.
#
# A command that ends with & must still be running at the end of the page, or have succeeded.
set -u
page=$1
said=$PWD/../said
patience_s=30
background=()

fail() {
    printf '%s:%s: %s\n' "$page" "$at" "$1" >&2
    [ ! -s "$said" ] || { echo "It printed:" && tail -n 40 "$said"; } >&2
    exit 1
}

make_network() {
    mount -t tmpfs none /run
    ip netns add second
    ip link add lan type veth peer name lan netns second
    printf '%s\n' "link set lo up" "link set lan up" "address add 192.0.2.1/24 brd + dev lan" >../ip
    ip -batch ../ip && sed 's/2\.1/2.2/' ../ip | ip -netns second -batch -
}

cc() {
    # shellcheck disable=SC2086
    command ${CC:-cc} ${DT_CFLAGS:-} -Wall -Wextra -Wno-missing-field-initializers -Werror "$@"
}

# A reader is slower than we are, so what is stopped has ended before the next command.
kill() { builtin kill "$@" && wait "$@"; }

attempt() {
    rm -f "$said"
    if [ -n "$machine" ]; then
        ip netns exec "$machine" bash -c "$1"
    else
        eval "$1"
    fi >"$said" 2>&1 </dev/null
}

prints() {
    local pattern
    pattern=$(printf '%s' "$1" | tr -s ' \n' ' ' | sed 's/[][\\*?+@!()|]/\\&/g; s/ \?\.\.\. \?/*/g')
    # shellcheck disable=SC2053
    [[ "$(tr -s ' \n' ' ' <"$said" | sed 's/^ //; s/ $//')" == ${pattern% } ]]
}

# run COMMAND SHOWN
run() {
    local status=0 deadline=$((SECONDS + patience_s)) last_job=${!:-}
    attempt "$1" || status=$?
    [ "${!:-}" = "$last_job" ] || background[at]=$!
    while [ -n "$2" ] && ! prints "$2"; do
        [ "$SECONDS" -lt "$deadline" ] || fail "\`$1\` does not print what is shown"
        sleep 0.2
        [ -n "${background[at]:-}" ] || { attempt "$1" && status=0 || status=$?; }
    done
    [ "$status" -eq 0 ] || grep -qE '^[a-zA-Z]+( [a-z]+)?: ' <<<"$2" || fail "\`$1\` ended with $status"
}

# run_block LANGUAGE FIRST_LINE_NUMBER LINE...
run_block() {
    local language=$1 number=$2 command="" shown="" line
    shift 2
    for line in "$@" '$ '; do
        if [[ $command == *\\ ]]; then
            command+=$'\n'$line
        elif [ "$language" = sh ] || [[ $line == '$ '* ]]; then
            [ -z "$command" ] || run "$command" "$shown"
            command=${line#'$ '} shown="" at=$number
        else
            shown+=$line$'\n'
        fi
        number=$((number + 1))
    done
}

# take_block FENCE FIRST_LINE_NUMBER LINE...
take_block() {
    local fence=$1 language=${1%% *}
    at=$2 machine=""
    shift 2
    [[ $fence != *" skip="* ]] || return 0
    [[ ! $fence =~ \ on=([^ ]+) ]] || machine=${BASH_REMATCH[1]}
    [[ ! $fence =~ \ file=([^ ]+) ]] || printf '%s\n' "$@" >"${BASH_REMATCH[1]}"
    case $language in
    sh | console) run_block "$language" "$at" "$@" ;;
    c) printf '%s\n' "$@" | cc -I"$DT/include" -fsyntax-only -x c - 2>"$said" || fail "it does not compile" ;;
    esac
}

at=0
make_network || fail "cannot make its network"
mapfile -t lines <"$DT_SOURCE/$page"
opened=0
for ((n = 1; n <= ${#lines[@]}; n++)); do
    [[ ${lines[n - 1]} == '```'* ]] || continue
    if [ "$opened" -eq 0 ]; then
        opened=$n
    else
        take_block "${lines[opened - 1]#'```'}" $((opened + 1)) "${lines[@]:opened:n-opened-1}"
        opened=0
    fi
done

rm -f "$said"
for at in "${!background[@]}"; do
    builtin kill "${background[at]}" 2>/dev/null || wait "${background[at]}" || fail "it ended with $?"
done
