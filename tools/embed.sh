#!/bin/sh
# embed.sh NAME FOLDER FILE...
# Writes the C source of an array of dt_table (src/util/tables.h), for files within the folder.
set -eu
name=$1 folder=$2
shift 2

echo '#include "util/tables.h"'
echo "const dt_table ${name}[] = {"
for file in "$@"; do
    echo "    {\"${file#"$folder"/}\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '    0}},'
done
echo '    {0, 0}};'
