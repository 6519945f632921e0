#!/bin/sh
# Writes a program's manual page from its --help, and that of each of its commands, so that the two
# cannot disagree.
set -eu

program=$1
name=${program##*/}

# help_of [WORD...]
help_of() {
    $EMULATOR "$program" "$@" --help
}

# section HEADING, from the help on standard input. The program's own has no heading.
section() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\&&/" | awk -v name="$name" -v heading="$1" '
        function part(title) { if (heading == "") print ".SH " title; else print ".PP" }
        NR == 1 { sub(/^Usage: /, ""); usage = $0; next }
        NR == 2 { gist = $0; sub(/[:.]( .*)?$/, "", gist)
                  if (heading == "") print ".SH NAME\n" name " \\- " gist "\n.SH SYNOPSIS"
                  else print ".SS " heading
                  print "\\fB" usage "\\fR"; part("DESCRIPTION"); print; next }
        /^Commands/ { part("COMMANDS"); rows = 1; next }
        /^Options:/ { part("OPTIONS"); rows = 1; next }
        /^$/ { ended = ended || rows; rows = 0; next }
        rows && heading != "" && /^  (\\-h, |\\-\\-version)/ { next }
        rows && /^   / { sub(/^ +/, ""); print "\\&" $0; next }
        rows { sub(/^  /, ""); gap = index($0 "  ", "  "); help = substr($0, gap); sub(/^ +/, "", help)
               print ".TP\n\\fB" substr($0, 1, gap - 1) "\\fR"; if (help != "") print "\\&" help; next }
        ended && !details { part("NOTES"); print ".nf"; details = 1 }
        { print }
        END { if (details) print ".fi" }'
}

# commands [WORD...]: the sections of the commands under those words
commands() {
    help_of "$@" | sed -n '/^Commands/,/^$/s/^  \([^ ]\{1,\}\).*/\1/p' |
        while read -r command; do
            help_of "$@" "$command" | section "$name${*:+ $*} $command"
            commands "$@" "$command"
        done
}

help=$(help_of)
echo ".TH $(echo "$name" | tr '[:lower:]' '[:upper:]') 1 \"\" \"Dynamic Terrain $VERSION\""
printf '%s\n' "$help" | section ""
each=$(commands)
if [ -n "$each" ]; then
    printf '.SH EACH COMMAND\n%s\n' "$each"
fi
printf '.SH SEE ALSO\n.BR dtctl (1),\nand the manual in\n.I %s\n' "$PREFIX/share/doc/$PACKAGE"
