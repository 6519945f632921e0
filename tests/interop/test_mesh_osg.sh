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

osg plain.flt theirs.obj
same source.tif theirs.obj 0.051

# A strip and a fan under a transform, in the finer of two levels of detail.
cat >scene.osg <<'END'
MatrixTransform {
  Matrix { 2 0 0 0  0 2 0 0  0 0 1 0  10 20 100 1 }
  num_children 1
  LOD {
    RangeList 2 { 0 500  500 9000 }
    num_children 2
    Geode { num_drawables 1 Geometry {
      PrimitiveSets 2 { DrawArrays TRIANGLE_STRIP 0 4  DrawArrays TRIANGLE_FAN 4 4 }
      VertexArray Vec3Array 8 { 0 0 1  1 0 2  0 1 3  1 1 4  2 0 5  3 0 6  3 1 7  2 1 8 }
    } }
    Geode { num_drawables 1 Geometry {
      PrimitiveSets 1 { DrawArrays QUADS 0 4 }
      VertexArray Vec3Array 4 { 0 0 50  3 0 50  3 1 50  0 1 50 }
    } }
  }
}
END
printf 'ncols 4\nnrows 2\nxllcenter 10\nyllcenter 20\ncellsize 2\n103 104 108 107\n101 102 105 106\n' >scene.asc
OSG_OPTIMIZER=OFF osg scene.osg scene.flt
same scene.asc scene.flt 0.00001
