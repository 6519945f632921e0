#!/usr/bin/env bash
# What we hold of EPSG codes is what PROJ holds.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
need sqlite3 sqlite3
database=/usr/share/proj/proj.db
[ -f $database ] || absent "$database is absent; install proj-data"

"$DT_BUILD/interop/epsg_facts" >ours

# Each projected or vertical system in metres or feet; angles written as DD.MM become degrees.
sqlite3 -separator ' ' $database >theirs <<'SQL'
SELECT DISTINCT s.code, u.conv_factor, 0, c.method_code,
       CASE c.param1_uom_code WHEN 9110 THEN CAST(c.param1_value AS INT) +
            (c.param1_value - CAST(c.param1_value AS INT)) / 0.6 ELSE c.param1_value END,
       CASE c.param2_uom_code WHEN 9110 THEN CAST(c.param2_value AS INT) +
            (c.param2_value - CAST(c.param2_value AS INT)) / 0.6 ELSE c.param2_value END,
       c.param3_value, c.param4_value, c.param5_value
FROM (SELECT auth_name, code, coordinate_system_code, conversion_code FROM projected_crs UNION
      SELECT auth_name, code, coordinate_system_code, NULL FROM vertical_crs) s
JOIN axis a ON a.coordinate_system_auth_name = 'EPSG' AND a.coordinate_system_code = s.coordinate_system_code
JOIN unit_of_measure u ON u.auth_name = 'EPSG' AND u.code = a.uom_code AND u.code IN (9001, 9002, 9003)
LEFT JOIN conversion c ON c.auth_name = 'EPSG' AND c.code = s.conversion_code
WHERE s.auth_name = 'EPSG';
SQL

awk 'function off(a, b) { return a - b > 1e-8 || b - a > 1e-8 }
     NR == FNR { ours[$1] = $0; next }
     $1 in ours {
         fields = split(ours[$1], our, " ")
         wrong = our[3] != 0 || (off(our[2], $2) && (our[2] != 1 || $1 < 10000))
         if (fields > 3) {
             grids++
             wrong = wrong || $4 != 9807
             for (i = 4; i <= 8; i++) wrong = wrong || off(our[i], $(i + 1))
         }
         if (wrong) { print "we hold " ours[$1] ", and PROJ holds " $0; failed = 1 }
     }
     END { exit failed || grids < 250 }' ours theirs >&2 || fail "the codes differ"
