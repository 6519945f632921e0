#!/bin/sh
# `make deb`: wraps what was installed under $BUILD/deb. DEBFULLNAME and DEBEMAIL name the packager.
set -eu
umask 022

cd "$BUILD/deb"
root=debian/$PACKAGE
rm "$root/usr/share/$PACKAGE/manifest" # dpkg keeps its own
gzip -9n "$root"/usr/share/man/man1/*
strip --strip-unneeded "$root"/usr/bin/* "$root"/usr/lib/*/*.so."$VERSION"
strip --strip-debug "$root"/usr/lib/*/*.a

mkdir "$root/DEBIAN"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
for library in "$root"/usr/lib/*/*.so; do
    echo "$(basename "$library" .so) $SONAME_VERSION $PACKAGE (>= $VERSION)"
done >"$root/DEBIAN/shlibs"
cat >debian/control <<END
Source: $PACKAGE

Package: $PACKAGE
Architecture: any
END
depends=$(dpkg-shlibdeps -O -x"$PACKAGE" --warnings=0 "$root"/usr/bin/* "$root"/usr/lib/*/*.so."$VERSION")

cat >"$root/DEBIAN/control" <<END
Package: $PACKAGE
Version: $VERSION
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-Dynamic Terrain} <${DEBEMAIL:-unknown@unknown.invalid}>
Installed-Size: $(du -sk "$root" | cut -f 1)
Depends: ${depends#*=}
Section: science
Priority: optional
Description: ground that the simulators of a DIS exercise share
 Detonations dig, vehicles rut, blades cut, soil slumps and water flows, and
 every process on every machine reads the same result from shared memory.
 .
 This package holds the services, the tools, the libraries and their headers.
END
dpkg-deb --root-owner-group -Zgzip --build "$root" ..
