#!/usr/bin/env bash
# Each real elevation file makes a working site, on which a detonation digs.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need_corpus
trap 'if [ -d site ]; then dtctl down site; fi' EXIT

sites=0
for file in "$DT_CORPUS"/terrain/*.{tif,hgt,dt0,dt1,asc,flt,bil,xyz,png,pgm}; do
    options=(--dis "127.255.255.255:$((10000 + $$ % 2000))")
    case $file in *.png | *.pgm) options+=(--pixel-size 30) ;; esac
    dtctl init site --terrain "$file" "${options[@]}" >made 2>said || fail "$file: $(cat said)"
    read -r x y < <(awk -F '[ ,]+' 'NR == 1 { printf "%f %f\n", ($3 + $5) / 2, ($7 + $9) / 2 }' made)
    dtctl up site --dtr crater
    before=$(dtctl query site "$x" "$y")
    dtsources --site site detonate --at "$x,$y" --munition 2.9.225.2.14.2 >/dev/null
    for _ in $(seq 200); do
        after=$(dtctl query site "$x" "$y")
        [ "$after" = "$before" ] || break
        sleep 0.05
    done
    depth=$(awk -v a="$after" -v b="$before" 'BEGIN { print b - a }')
    near "$depth" 0.36 0.04 "the crater's depth on $file" # 0.38, less what falls between posts
    dtctl down site
    rm -r site
    sites=$((sites + 1))
done
[ "$sites" -ge 30 ] || fail "only $sites files were found"
