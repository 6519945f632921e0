#!/usr/bin/env bash
# The interface is the one in tests/promises/interface.txt. docs/promises.md has the rules.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need clang clang

export LC_ALL=C
promised=$DT_SOURCE/tests/promises/interface.txt
bash "$DT_SOURCE/tests/promises/interface.sh" >offered

broken=$(comm -23 "$promised" offered)
[ -z "$broken" ] || fail "programs rely on these, which have changed or gone; put them back:
$broken"
new=$(comm -13 "$promised" offered)
[ -z "$new" ] || fail "these are new; once they are right for good, run \`make promises\`:
$new"
