#!/usr/bin/env bash
# The reader benchmark's programs and arithmetic.
source "$(dirname "$0")/../support/test.sh"

printf '%s\n' "rank 0" "Barrier comm=2 @repeat=7" "Wait request=1" "end finalize" | scripted_trace t 1
for program in read_calls read_callbacks; do
    expect_equal "$($program t-0000.bin t-0000.bin)" '{"calls":16,"mpi_ns":1600}'
done

# samples TRACE READER CPU_US...
samples() {
    local repeat=0 us
    for us in "${@:3}"; do
        printf '{"trace":"%s","reader":"%s","repeat":%d,"calls":6000,"cpu_us":%d}\n' "$1" "$2" $((repeat++)) "$us"
    done
}

for trace in hpcc-sst:200 lammps-dumpi:100; do
    samples ${trace%:*} iterator 50 ${trace#*:} 900
    samples ${trace%:*} bytes 40 40 40
    samples ${trace%:*} callbacks 150 150 150
    samples ${trace%:*} sst_callbacks 4000 4000 4000
    samples ${trace%:*} ascii 600 600 600
    samples ${trace%:*} sst_ascii 12000 12000 12000
done | jq --raw-output --slurp --from-file "$TEST_DIR/reader.jq" >summary.md

cat >expected.md <<'END'
| Million calls a second | Bytes alone | Iterator | Callback API | dumpi2ascii | sst-dumpi's API | sst-dumpi's dumpi2ascii |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |
| LAMMPS | 150 (100×) | 60 (40×) | 40 (27×) | 10 (20×) | 1.5 | 0.5 |
| HPCC, traced by sst-dumpi | 150 (100×) | 30 (20×) | 40 (27×) | 10 (20×) | 1.5 | 0.5 |

- Iterator: at least 20 times sst-dumpi.
- Callback API: at least 27 times sst-dumpi.
- dumpi2ascii: at least 20 times sst-dumpi.
END
expect_same_files summary.md expected.md
