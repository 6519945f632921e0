#!/usr/bin/env bash
# Prints what a program or a script may rely on, one fact a line, so that two releases can be
# compared line by line. It needs clang, and a build in $DT_BUILD.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../.."

# dump CLANG_OPTION...: of all the public headers together
dump() {
    printf '#include "%s"\n' include/dt/*.h | clang -std=c11 -Iinclude -fno-color-diagnostics "$@" -x c -
}

exports() {
    for library in dtdb dtclient dtmodel; do
        nm -D --defined-only "$DT_BUILD/lib/lib$library.so.0" | sed "s/.* /lib$library exports /"
    done
}

# A line of clang's tree ends with a name, and then its type in single quotes.
declarations() {
    dump -fsyntax-only -Xclang -ast-dump | awk -F "'" '
        { name = $1; sub(/ $/, "", name); sub(/.* /, "", name) }
        /Decl / && name !~ /^(dt|dtdb|DT|DTDB)_/ { constant = ""; next }
        /^.-FunctionDecl / { print "function " name ": " $2 }
        /^.-TypedefDecl / && $2 !~ /^(struct|enum) / { print "type " name ": " $2 }
        /^.-VarDecl / { print "variable " name ": " $2 }
        /-EnumDecl / { value = -1 }
        /-EnumConstantDecl / { constant = name; values[constant] = ++value }
        /-value: Int / && constant { values[constant] = value = name; constant = "" }
        END { for (constant in values) print "constant " constant ": " values[constant] }'
}

macros() {
    dump -E -dM | sed -nE '/_H $|DT_VERSION /d; s/^#define (DT(DB)?_[^ ]*) (.*)/macro \1: \3/p'
}

# A member is given with its offset. Those of an anonymous union count as the struct's own.
layouts() {
    dump -fsyntax-only -Xclang -fdump-record-layouts-complete | awk -F '|' '
        $2 ~ /^ (struct|union) / { name = $2 ~ /^ struct dt(db)?_[a-z_]*$/ ? substr($2, 9) : "" }
        !name { next }
        $2 ~ /^   [^ ]/ { in_union = $2 ~ /anonymous/ }
        $2 ~ /^ \[sizeof/ { split($2, words, /[=,]/); print "struct " name ": " words[2] " bytes" }
        $2 ~ (in_union ? "^     [^ ]" : "^   [^ ]") && $2 !~ / reserved$/ {
            sub(/^ */, "", $2)
            printf "struct %s at %04d: %s\n", name, $1, $2
        }'
}

# options PROGRAM [COMMAND]
options() {
    local help command
    help=$("$DT_BUILD/bin/$1" "${@:2}" --help)
    sed -nE "/--(help|version) /d; s/^  (-., )?(--[a-z0-9-]+).*/command $*: \2/p" <<<"$help"
    sed -nE "s/^  (-[^h-]), .*/command $*: \1/p" <<<"$help"
    while read -r command; do
        echo "command $1 $command"
        options "$1" "$command"
    done < <(sed -nE '/^Commands/,/^$/s/^  ([a-z-]+) .*/\1/p' <<<"$help")
}

programs() {
    for program in "$DT_BUILD"/bin/*; do
        echo "command ${program##*/}"
        options "${program##*/}"
    done
    options soilDTR --alone
    options fluidDTR --alone
}

{
    exports
    declarations
    macros
    layouts
    programs
} | sort -u
