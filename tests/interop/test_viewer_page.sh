#!/usr/bin/env bash
# Chromium shows a real site on dtvis's page, and the page keeps up with it.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_browser
node "$(dirname "$0")/viewer/page.js"
