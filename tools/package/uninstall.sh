#!/bin/sh
# `make uninstall`: removes what install.sh listed, and our own folders if that empties them.
set -eu

share=$DESTDIR$PREFIX/share/$PACKAGE
if [ ! -f "$share/manifest" ]; then
    echo "uninstall: no $share/manifest; give the PREFIX and DESTDIR that were installed to" >&2
    exit 1
fi
while IFS= read -r path; do
    rm -f "$DESTDIR$path"
done <"$share/manifest"
rm "$share/manifest"
for folder in "$share" "$DESTDIR$PREFIX/share/doc/$PACKAGE" "$DESTDIR$PREFIX/include/dt"; do
    if [ -d "$folder" ]; then
        find "$folder" -depth -type d -empty -delete
    fi
done
