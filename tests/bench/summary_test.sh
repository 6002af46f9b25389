#!/usr/bin/env bash
# The benchmark's arithmetic, on made-up samples.
source "$(dirname "$0")/../support/test.sh"

# samples ROW TRACER PEAK_KIB NS_PER_CALL...
samples() {
    local repeat=0 ns
    for ns in "${@:4}"; do
        printf '{"row":"%s","tracer":"%s","repeat":%d,"calls":10,"ns":%d,"loop_ns":%d,"peak_kib":%d}\n' \
            "$1" "$2" $((repeat++)) $((ns * 10)) $((ns * 10 - 100)) "$3"
    done
}

{
    for row in iprobe exchange allreduce; do
        samples $row none 1024 50 60 70
        samples $row sst 103424 1250 1260 1270
        samples $row eztrace 2048 150 160 170
    done
    samples iprobe dumpi 2560 75 80 89
    samples exchange dumpi 2048 90 100 110
    samples allreduce dumpi 2048 130 140 150
    samples empty none 1024 4000000
    samples empty dumpi 1024 4300000
    samples threads none 1024 100
    samples threads dumpi 2048 130
    echo '{"row":"threads","tracer":"eztrace","repeat":0,"failed":true}'
} | jq -L "$TEST_DIR" --raw-output --slurp --from-file "$TEST_DIR/summary.jq" >summary.md

# The cube root of 20 * 40 * 80 is 40.
cat >expected.md <<'END'
| ns added per call | Untraced call | dumpi | EZTrace | sst-dumpi |
| --- | ---: | ---: | ---: | ---: |
| Iprobe | 50 | 20 (19 to 25) | 100 (100 to 100) | 1200 (1200 to 1200) |
| Irecv, Isend, Waitall | 50 | 40 (40 to 40) | 100 (100 to 100) | 1200 (1200 to 1200) |
| Allreduce | 50 | 80 (80 to 80) | 100 (100 to 100) | 1200 (1200 to 1200) |
| Iprobe, two threads | 90 | 30 (30 to 30) | failed | - |
| **Geometric mean of the first three** |  | **40** | **100** | **1200** |
| Added to a run without calls, ms |  | 3 | - | - |
| Peak memory added, MiB a rank |  | 1.5 | 1 | 100 |

- Against sst-dumpi: 1/30 of its added time; the target of 1/25 is met.
- Against EZTrace: 1/2.5 of its added time; the target of 1/3 is missed.
END
expect_same_files summary.md expected.md
