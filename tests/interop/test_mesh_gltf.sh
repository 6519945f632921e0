#!/usr/bin/env bash
# The Khronos validator accepts our glTF of real terrain, and each mesh is within its stated error.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
here=$(dirname "$0")
need_corpus
need node nodejs
[ -d "$here/node_modules/gltf-validator" ] || absent "gltf-validator is absent; run \`npm ci\` in tests/interop"

# mesh FILE OUT ERROR
mesh() {
    dtdb convert "$DT_CORPUS/terrain/$1" "$2" --mesh-error "$3" 2>/dev/null
    dtdb compare "$DT_CORPUS/terrain/$1" "$2" --lines 0 --tolerance "$(awk "BEGIN { print $3 + 0.002 }")" \
        >/dev/null 2>log || fail "$(cat log)"
}
mesh slovenia_1m_TM1_564_146.tif lidar.glb 0.1 # more vertices than 16 bits can number
mesh kootenai_river_1m.asc river.gltf 0.02
mesh n43.dt0 cell.glb 5
mesh grandcanyon_int16_deflate_p2.tif canyon.gltf 10
dtdb fractal flat.glb --sigma 0
node "$here/validate_gltf.js" ./*.glb ./*.gltf || fail "the validator refuses our glTF"

# The check can fail.
sed 's/"min":\[0,/"min":[1,/' river.gltf >wrong.gltf
! node "$here/validate_gltf.js" wrong.gltf 2>/dev/null || fail "the validator accepts a wrong bound"
