#!/bin/sh
# The C compiler of `make aarch64`. In place of each program that it links it leaves a script that
# runs it under qemu, so that programs can start each other with no help from the kernel.
set -eu
aarch64-linux-gnu-gcc "$@"

output='' previous=''
for word; do
    case $word in -c | -r | -E | -shared) exit ;; esac
    [ "$previous" != -o ] || output=$word
    previous=$word
done
[ -n "$output" ] || exit 0

program=$(cd "$(dirname "$output")" && pwd)/.${output##*/}.elf
mv "$output" "$program"
# A Cortex-A72 has NEON and nothing later. With -0, dtctl looks for the others beside the script.
cat >"$output" <<END
#!/bin/sh
exec qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu -0 "\$0" '$(printf %s "$program" | sed "s/'/'\\\\''/g")' "\$@"
END
chmod +x "$output"
