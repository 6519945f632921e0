#!/usr/bin/env bash
# The simulation must catch faults planted in the real replication code. Each is one changed line,
# in a copy of one file that is linked in place of the original.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

compile() {
    "$CC" -std=c11 -D_XOPEN_SOURCE=700 -O1 -I"$DT_SOURCE/include" -I"$DT_SOURCE/src" \
        -I"$DT_SOURCE/tests" "$@"
}
compile -c "$DT_SOURCE"/tests/sim/{replica_storm,world,flat,fake_disk}.c \
    "$DT_SOURCE"/tests/support/{check,runner,shell}.c

# storms [FILE.c]
storms() {
    compile -pthread -o storms ./*.o "$@" "$DT_BUILD"/obj/lib{dtservice,dtclient,dtdb,dtutil}.a -lm
    ./storms storms_1_to_250 >verdict
}

# plant WHAT FILE OLD NEW
plant() {
    local source
    source=$(<"$DT_SOURCE/src/services/replica/$2")
    [[ $source == *"$3"* ]] || fail "$2 no longer holds: $3"
    printf '%s\n' "${source/"$3"/"$4"}" >planted.c
    storms planted.c || true
    grep -q '^0 passed, 1 failed' verdict || fail "the storms missed this: $1"
    rm verdict
}

storms || fail "the storms fail with nothing planted: $(cat verdict)"
plant "a step is applied without the one before it" ledger.c \
    'step->head.version != step->old_head.version + 1' 'false'
plant "a losing event is not taken back" ledger.c 'item.old_body, UINT32_MAX' 'item.old_body, 0'
plant "stamps follow the wall clock alone" draft.c 'ledger->highest_stamp + 1' 'time_us'
plant "a request is not known again" replica.c 'if (*repeated) {' 'if (false) {'
