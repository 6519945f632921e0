#!/bin/sh
# Writes the C source of dt_tables (src/util/tables.h) for the files named.
set -eu

echo '#include "util/tables.h"'
echo 'const dt_table dt_tables[] = {'
for file in "$@"; do
    echo "    {\"${file##*/}\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '    0}},'
done
echo '    {0, 0}};'
