#!/usr/bin/env bash
# The arithmetic of the applications' table, on made-up samples.
source "$(dirname "$0")/../support/test.sh"

# samples ROW TRACER BYTES MILLISECONDS...
samples() {
    local repeat=0 ms
    for ms in "${@:4}"; do
        printf '{"row":"%s","tracer":"%s","repeat":%d,"ns":%d,"bytes":%d}\n' "$1" "$2" $((repeat++)) $((ms * 1000000)) "$3"
    done
}

# The machine is half as fast in the last four rounds. The rounds add 1 to 9%, and the interval of nine numbers is from
# the second to the eighth.
{
    samples hpcc none 0 1000 1000 1000 1000 1000 2000 2000 2000 2000
    samples hpcc dumpi 12500000 1090 1080 1070 1060 1050 2080 2060 2040 2020
    samples nwchem none 0 500 700
    samples nwchem profile 250000 490 686
    echo '{"row":"nwchem","tracer":"sst","repeat":0,"failed":true}'
} | jq -L "$TEST_DIR" --raw-output --slurp --from-file "$TEST_DIR/applications.jq" | tail -n +3 >table.md

cat >expected.md <<'END'
| HPCC | Untraced | 1 | 1 |  |  |  |  |
|  | dumpi | 1.05 | 1.09 | +5 | +5 | +2 to +8 | 12.5 |
| NWChem | Untraced | 0.5 | 0.6 |  |  |  |  |
|  | dumpi, profile | 0.49 | 0.588 | -2 | -2 | - | 0.25 |
|  | sst-dumpi | failed |  |  |  |  |  |
END
expect_same_files table.md expected.md

# As in the tables of the sign test.
expect_equal "$(jq -L "$TEST_DIR" --null-input --compact-output \
    'include "figures"; [(5, 6, 20, 100) as $count | [range(1; $count + 1)] | median_interval]')" "[null,[1,6],[6,15],[40,61]]"
