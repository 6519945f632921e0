#!/usr/bin/env bash
# npm's open-dis exchanges Entity State, Fire and Detonation PDUs with us, both ways.
# shellcheck source=tests/interop/exercise.sh
. "$(dirname "$0")/exercise.sh"
here=$(dirname "$0")
need node nodejs
[ -d "$here/node_modules/open-dis" ] || absent "open-dis is absent; run \`npm ci\` in tests/interop"

start_service site
timeout 30 node "$here/open_dis.js" site "$port" "$DT_BUILD/interop/dis_writer"
