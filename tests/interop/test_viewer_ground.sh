#!/usr/bin/env bash
# The viewer's level of detail on a terrain 100 km wide: no cracks, no popping, and within budget.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_browser
node "$(dirname "$0")/viewer/ground.js"
