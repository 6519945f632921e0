#!/bin/sh
# `make install`. The arguments are the programs. It lists each file that it writes in a manifest,
# so that `make uninstall` removes those of the release that was installed, and no others.
set -eu
umask 022

refuse() {
    echo "install: $*" >&2
    exit 1
}

# Both are written into the installed files, so they must mean the same from anywhere.
for folder in "${PREFIX:-/}" "$LIBDIR"; do
    case $folder in
    /*) ;;
    *) refuse "PREFIX and LIBDIR must start with /, and \"$folder\" does not" ;;
    esac
done
$EMULATOR "$BUILD/bin/$1" --version >/dev/null ||
    refuse "the manual pages come from running the programs; for a cross build, set EMULATOR"

share=$PREFIX/share/$PACKAGE
manifest=$DESTDIR$share/manifest
if [ -f "$manifest" ]; then
    sh tools/package/uninstall.sh
fi
mkdir -p "$DESTDIR$share"

# claim PATH
claim() {
    mkdir -p "$DESTDIR${1%/*}"
    rm -f "$DESTDIR$1"
    printf '%s\n' "$1" >>"$manifest"
}

# put PATH, from standard input
put() {
    claim "$1"
    cat >"$DESTDIR$1"
}

# link TARGET PATH
link() {
    claim "$2"
    ln -s "$1" "$DESTDIR$2"
}

# put_all FOLDER PATH..., with the paths as they are
put_all() {
    folder=$1
    shift
    find "$@" -path config/state -prune -o -type f -print | LC_ALL=C sort |
        while IFS= read -r file; do put "$folder/$file" <"$file"; done
}

# A path as pkg-config reads it. One under PREFIX moves with that.
pc_path() {
    case $1 in "$PREFIX"/*) set -- "\${prefix}${1#"$PREFIX"}" ;; esac
    printf %s "$1" | sed "s/[ #'\"]/\\\\&/g"
}

# put_library NAME REQUIRES DESCRIPTION
put_library() {
    put "$LIBDIR/lib$1.a" <"$BUILD/lib/lib$1.a"
    put "$LIBDIR/lib$1.so.$VERSION" <"$BUILD/lib/lib$1.so.$SONAME_VERSION"
    link "lib$1.so.$VERSION" "$LIBDIR/lib$1.so.$SONAME_VERSION"
    link "lib$1.so.$SONAME_VERSION" "$LIBDIR/lib$1.so"
    # The loader looks in /usr/lib by itself. Anywhere else, a program must be told.
    case $LIBDIR in
    /usr/lib* | /lib*) run_path= ;;
    *) run_path=" -Wl,-rpath,\${libdir}" ;;
    esac
    put "$LIBDIR/pkgconfig/$1.pc" <<END
prefix=$(pc_path "$PREFIX")
includedir=\${prefix}/include
libdir=$(pc_path "$LIBDIR")

Name: $1
Description: $3
Version: $VERSION
Requires: $2
Cflags: -I\${includedir}
Libs: -L\${libdir}$run_path -l$1 -lm
Libs.private: -pthread
END
}

for program; do
    put "$PREFIX/bin/$program" <"$BUILD/bin/$program"
    chmod 755 "$DESTDIR$PREFIX/bin/$program"
    page=$(sh tools/package/manual_page.sh "$BUILD/bin/$program")
    printf '%s\n' "$page" | put "$PREFIX/share/man/man1/$program.1"
    link "../../$PACKAGE/completion.bash" "$PREFIX/share/bash-completion/completions/$program"
done

put_library dtdb "" "The Dynamic Terrain Database: layers, queries, sight lines and terrain files"
put_library dtclient dtdb "The client interfaces of Dynamic Terrain's services"
put_library dtmodel dtclient "Dynamic Terrain's models of craters, soil, water and vehicles"

put_all "$PREFIX" include
put_all "$share" config data
put_all "$PREFIX/share/doc/$PACKAGE" README.md docs
put "$share/completion.bash" <tools/package/completion.bash
put "$PREFIX/lib/sysusers.d/$PACKAGE.conf" <tools/package/sysusers.conf
for unit in tools/package/*.service; do
    BINDIR=$PREFIX/bin awk '{ if (at = index($0, "@BINDIR@"))
        $0 = substr($0, 1, at - 1) ENVIRON["BINDIR"] substr($0, at + 8); print }' "$unit" |
        put "$PREFIX/lib/systemd/system/${unit##*/}"
done
