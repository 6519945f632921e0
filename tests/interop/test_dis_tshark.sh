#!/usr/bin/env bash
# Real captures replay whole, and we read from them what tshark reads. tshark reads from our own
# PDUs what we meant.
# shellcheck source=tests/interop/exercise.sh
. "$(dirname "$0")/exercise.sh"
need tshark tshark
need editcap wireshark-common
need text2pcap wireshark-common
need_corpus

shark() {
    tshark -d "udp.port==$port,dis" -r "$@" 2>/dev/null
}

# One line a datagram: the values that tshark shows, less padding, counts, and the bits of a field.
shark_fields() {
    shark "$1" -T pdml | awk '
        /<\/packet>/ { print line; line = ""; type = ""; skipping = 0 }
        !match($0, /<field name="dis\.[^"]*"/) { next }
        { name = substr($0, RSTART + 17, RLENGTH - 18)
          match($0, / show="[^"]*"/); value = substr($0, RSTART + 7, RLENGTH - 8) }
        type != "" && type !~ /^(1|2|3|4|67)$/ { next }
        name == "pdu_type" { type = value }
        name == "variable_parameter_type" { skipping = value + 0 > 1 }
        skipping || /Entity Character Set/ { next }
        name ~ /padding|status|^appearance\.|^(proto_fam|timestamp|pdu_length|num_|vr\.num|dead_reck)/ { next }
        { line = line (line == "" ? "" : " ") value }'
}

payloads() {
    shark "$1" -Y "${2:-udp}" -T fields -e udp.payload | tr -d '\n'
}

same_fields() {
    shark_fields "$1" >theirs
    "$DT_BUILD/interop/dis_fields" "$1" >ours
    [ "$(wc -l <ours)" -eq "$2" ] || fail "$1 has $(wc -l <ours) datagrams, not $2"
    diff theirs ours >&2 || fail "we and tshark read $1 differently"
}

start_service far "siteId 2"

for capture in assorted-v6-v7:14 convoy-attack-v5:759 truck-bundled-v7:174; do
    file=$DT_CORPUS/dis/${capture%:*}.pcap
    same_fields "$file" "${capture#*:}"
    editcap -F pcapng "$file" as.pcapng
    same_fields as.pcapng "${capture#*:}"

    start_sinks far --show pdu --record heard.pcap
    dtsources --site far replay as.pcapng --speed 200 >/dev/null
    sleep 0.3
    finish "$sinks"
    [ "$(payloads heard.pcap)" = "$(payloads "$file" 'dis.exer_id == 1')" ] ||
        fail "what was heard of $file is not what it holds"
done

# The captures have no Entity State Update or Collision.
numbers() {
    for i in $(seq "$1"); do printf '41 %02x 00 00 ' "$((i * 8))"; done
}
{
    echo "0 07 01 43 01 00 00 00 00 00 58 00 00 00 01 00 02 00 03 00 01 $(numbers 12) 00 40 00 18" \
        "00 02 00 00 00 00 10 0b 3f 40 00 00 00 00 00 00"
    echo "0 06 01 04 01 00 00 00 00 00 3c 00 00 00 01 00 02 00 03 00 04 00 05 00 06" \
        "00 07 00 08 00 09 01 00 $(numbers 7)"
} | text2pcap -q -4 127.0.0.1,127.0.0.1 -u 3000,3000 - made.pcapng >/dev/null 2>&1
same_fields made.pcapng 2

place="4000000.125 1000000.25 4850000.5"
parties="11 12 13 21 22 23 31 32 33 41 42 43"
shell="2 9 225 2 14 2 1 1000 200 3 60"
for version in 5 6 7; do
    start_service "v$version" "disVersion $version"
    start_sinks far --show went,freeze --record sent.pcap
    "$DT_BUILD/interop/dis_writer" "v$version"
    await went far/out
    dtsources --site "v$version" freeze
    dtsources --site "v$version" resume
    await resume far/out
    finish "$sinks"
    finish "$service"

    [ "$version" -eq 7 ] && explosion="452 0 16384 0" || explosion="0 0 0 0"
    cat >meant <<END
$version 1 1 11 12 13 2 1 1 222 3 4 5 6 1 1 225 7 8 9 10 1 2 3 $place 0.5 -0.25 3 0x00400018 \
4 4 5 6 7 8 9 ELEVEN-CHAR 5 0 3 0 4107 0.75 1 0 1 896 2 2 225 1 3 4 5
$version 1 2 $parties 77 $place $shell 10 20 30 1500
$version 1 3 $parties -1 -2 -3 $place $shell 0.5 1.5 2.5 1 0 3 0 4107 0.75
$version 1 3 $parties -1 -2 -3 $place 1 1 222 3 4 5 6 $explosion 0.5 1.5 2.5 1
END
    shark_fields sent.pcap | sed -n 1,4p | diff meant - >&2 || fail "version $version is not what we meant"

    headers=$(shark sent.pcap -Y '!_ws.malformed && dis.pdu_length == udp.length - 8' -T fields \
        -E separator=: -e dis.pdu_type -e dis.proto_fam -e dis.appearance.landform.state \
        -e dis.reason | tr '\n' ' ')
    [ "$headers" = "1:1:0: 2:2:: 3:2:: 3:2:: 1:1:1: 14:5::1 13:5:: " ] ||
        fail "version $version sent $headers"
done
