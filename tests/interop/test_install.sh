#!/usr/bin/env bash
# What `make install` and `make deb` leave works for an ordinary user, with the source deleted.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need git git
need pkg-config pkgconf
need c++ g++
need python3 python3
need groff groff-base
need dpkg-shlibdeps dpkg-dev
need systemd-analyze systemd

unset MAKEFLAGS MFLAGS MAKELEVEL
work=$PWD
chmod 1777 .
user=()
[ "$(id -u)" -ne 0 ] || user=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# as_user PREFIX COMMAND...
as_user() {
    "${user[@]}" env -i PATH="$1/bin:/usr/bin:/bin" TMPDIR="$work" \
        PKG_CONFIG_PATH="$1/lib/pkgconfig" "${@:2}"
}

# A root of its own, so that the machine's packages are not touched.
private_dpkg() {
    dpkg --root="$work/package" --log=/dev/null --force-not-root,bad-path "$@" >dpkg.log 2>&1 ||
        fail "$(cat dpkg.log)"
}

# example FILE: saves the guide's text of it.
example() {
    awk -v name="file=$1" '/^```/ { on = $2 == name; next } on' \
        "$prefix"/share/doc/dynamic-terrain/docs/guide/*.md >"$1"
}

# The tarball and a clone hold the same files, so one build stands for both.
source="a clone"
make -s -C "$DT_SOURCE" dist BUILD="$work/dist"
tar -xzf dist/*.tar.gz
mv dynamic-terrain-* unpacked
git -C unpacked init -q
git -C unpacked add .
git -C unpacked -c user.name=test -c user.email=test@test.invalid commit -qm "The tarball"
git clone -q "file://$work/unpacked" "$source"
diff -r -x .git unpacked "$source" || fail "the tarball holds what git ignores"
if git -C "$DT_SOURCE" ls-files >tracked 2>/dev/null; then
    while read -r file; do
        [ -e "$source/$file" ] || fail "the tarball lacks $file"
    done <tracked
fi
prefix=$work/prefix
make -s -C "$source" -j"$(nproc)" CFLAGS=-O1 install PREFIX="$prefix"
make -s -C "$source" CFLAGS=-O1 deb >/dev/null
mkdir -p package/var/lib/dpkg
private_dpkg --ignore-depends=libc6 --install "$source"/build/*.deb
dpkg-deb --field "$source"/build/*.deb Depends | grep -qx 'libc6 [^,]*' || fail "it needs more than libc"

make -s -C "$source" CFLAGS=-O1 install DESTDIR="$work/staged here" PREFIX=/opt/dt
[ "$(PKG_CONFIG_PATH="staged here/opt/dt/lib/pkgconfig" pkg-config --variable=libdir dtdb)" = /opt/dt/lib ] ||
    fail "DESTDIR leaked"
! make -s -C "$source" CFLAGS=-O1 install PREFIX=relative 2>refusal || fail "it took a relative PREFIX"
grep -q 'must start with /' refusal || fail "$(cat refusal)"
touch "staged here/opt/dt/bin/theirs"
make -s -C "$source" uninstall DESTDIR="$work/staged here" PREFIX=/opt/dt
left=$(find "staged here" ! -type d)
[ "$left" = "staged here/opt/dt/bin/theirs" ] || fail "uninstall left: $left"

# Some distributions build everything with link-time optimisation. The public names must not grow.
make -s -C "$source" -j"$(nproc)" BUILD=lto CFLAGS="-O0 -flto" lto/lib/libdtdb.a
names() { awk 'NF == 3 { print $3 }' | sort; }
nm -g --defined-only "$source/lto/lib/libdtdb.a" | names |
    diff - <(nm -g --defined-only "$prefix/lib/libdtdb.a" | names) || fail "-flto shows private names"
rm -rf "$source" unpacked

as_user "$work/package/usr" dtctl demo --out from-package >package.log 2>&1 &
from_package=$!
as_user "$prefix" dtctl demo --out from-source >source.log 2>&1 || fail "$(cat source.log)"
wait "$from_package" || fail "$(cat package.log)"
for picture in from-{package,source}/after.png; do
    [ -s "$picture" ] || fail "no $picture"
done
private_dpkg --purge dynamic-terrain
[ ! -e package/usr ] || fail "dpkg left: $(find package/usr)"

# Each header stands alone. The libraries define what the headers declare, and show nothing else.
for header in "$prefix"/include/dt/*.h; do
    for compiler in "cc -x c -std=c11" "c++ -x c++ -std=c++11"; do
        echo "#include <dt/${header##*/}>" |
            $compiler -I"$prefix/include" -Wall -Wextra -Wpedantic -Werror -fsyntax-only - ||
            fail "${header##*/} does not compile alone with $compiler"
    done
done
(cd "$prefix/include" && printf '#include <%s>\n' dt/*.h) >all.c
cc -I"$prefix/include" -fsyntax-only -aux-info declarations all.c
{
    sed -n '\|/dt/.* extern |s/^[^(]*[ *]\([a-z0-9_]*\) (.*/\1/p' declarations
    sed -n 's/^extern const .*[ *]\([a-z0-9_]*\)\[.*/\1/p' "$prefix"/include/dt/*.h
} | sort >declared
nm -D --defined-only "$prefix"/lib/*.so | names | diff declared - || fail "the shared libraries differ"
nm -g --defined-only "$prefix"/lib/*.a | names | diff declared - || fail "the static libraries differ"
{
    cat all.c
    echo 'int main() { const void *volatile name;'
    sed 's/.*/name = (const void *)\&&;/' declared
    echo 'return !name; }'
} >all.cc
# shellcheck disable=SC2016
as_user "$prefix" sh -c 'c++ all.cc $(pkg-config --cflags --libs dtmodel) -o all && ./all' ||
    fail "a C++ program cannot link every public name"

# The manual's programs, as they stand.
example repair.c
example height.c
example height.py
trap 'as_user "$prefix" dtctl down site' EXIT
as_user "$prefix" sh -e >heights <<END
cc repair.c \$(pkg-config --cflags --libs dtclient) -o repairDTR
cc -static height.c \$(pkg-config --static --cflags --libs dtclient) -o height 2>/dev/null
dtctl init site --flat 100x100 --dis 127.255.255.255:$((10000 + $$ % 10000)) >/dev/null
dtctl up site --dtr ./repairDTR >/dev/null
dtctl edit site --rect 40,40,60,60 --add 1.5 >/dev/null
./height site
LD_LIBRARY_PATH=$prefix/lib python3 height.py site
END
[ "$(xargs <heights)" = "1.5 1.5" ] || fail "C and Python read $(xargs <heights)"

for program in "$prefix"/bin/*; do
    page=$prefix/share/man/man1/${program##*/}.1
    groff -man -ww -Tascii -P-cbou "$page" >text 2>warnings
    [ ! -s warnings ] || fail "$page: $(cat warnings)"
    for option in $("$program" --help | grep -o '^  --[a-z-]*'); do
        grep -q -e "$option" text || fail "$page lacks $option"
    done
done

# completes "WORDS" EXPECTED
completes() {
    read -ra COMP_WORDS <<<"$1"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _dynamic_terrain "${COMP_WORDS[0]}"
    [ "${COMPREPLY[*]}" = "$2" ] || fail "\"$1\" completes to \"${COMPREPLY[*]}\", not \"$2\""
}
# shellcheck source=tools/package/completion.bash
. "$prefix/share/bash-completion/completions/dtctl"
completes "dtctl res" "reset restore"
completes "dtctl init site --geo" "--geoid-offset"
completes "dtctl init site --mode re" "relay"
completes "dtctl init site --terrain a" ""
completes "dtsources --site site detonate --mun" "--munition"

SYSTEMD_UNIT_PATH=$prefix/lib/systemd/system: systemd-analyze verify --man=no \
    {dynamic-terrain,dtvis}@range.service >verified 2>&1 || fail "$(cat verified)"
! grep -E 'dynamic-terrain@|dtvis@' verified || fail "systemd finds fault with the units"
