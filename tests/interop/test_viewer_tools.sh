#!/usr/bin/env bash
# Chromium uses each of the viewer's tools and panels on a real site, and dtctl confirms the result.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_browser
node "$(dirname "$0")/viewer/tools.js"
