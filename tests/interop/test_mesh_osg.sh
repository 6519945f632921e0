#!/usr/bin/env bash
# OpenSceneGraph reads our OBJ, and we read the OpenFlight and the OBJ that it writes.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need osgconv openscenegraph

# It takes an OBJ to have y up, unless told not to.
osg() {
    osgconv -O noRotation "$@" >log 2>&1 || fail "osgconv $*: $(cat log)"
}

# same SOURCE MESH TOLERANCE
same() {
    dtdb convert "$2" dropped.tif --spacing 2 --keep-voids 2>/dev/null || fail "cannot read $2"
    read -r shift voids most _ < <("$DT_BUILD/interop/raster_probe" "$1" dropped.tif)
    near "$shift" 0 0.001 "$2: the shift"
    near "$voids" 0 0 "$2: the posts that missed it"
    near "$most" 0 "$3" "$2: the greatest difference"
}

dtdb fractal source.tif --size 300x200 --spacing 2 --origin 46,15
dtdb convert source.tif source.obj --mesh-error 0.05
osg source.obj plain.flt
same source.tif plain.flt 0.051

OSG_OPTIMIZER="DEFAULT TRISTRIP_GEOMETRY" osg source.obj strips.flt
same source.tif strips.flt 0.051

OSG_OPTIMIZER=OFF osg -s 1,1,2 source.obj steep.flt
dtdb convert source.tif steep.tif --z-scale 2
same steep.tif steep.flt 0.102

osg plain.flt theirs.obj
same source.tif theirs.obj 0.051
