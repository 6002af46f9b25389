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
        samples $row floor 1024 66 76 86
        samples $row sst 103424 1250 1260 1270
        samples $row eztrace 2048 150 160 170
    done
    samples iprobe dumpi 2560 75 80 89
    samples exchange dumpi 2048 90 100 110
    samples allreduce dumpi 2048 130 140 150
    samples disabled none 1024 50
    samples disabled dumpi 1024 53
    samples empty none 1024 4000000
    samples empty dumpi 1024 4300000
    samples threads none 1024 100
    samples threads dumpi 2048 130
    echo '{"row":"threads","tracer":"eztrace","repeat":0,"failed":true}'
} | jq -L "$TEST_DIR" --raw-output --slurp --from-file "$TEST_DIR/summary.jq" >summary.md

# The cube root of 20 * 40 * 80 is 40.
cat >expected.md <<'END'
| ns added per call | Untraced call | Two counter reads | dumpi | EZTrace | sst-dumpi |
| --- | ---: | ---: | ---: | ---: | ---: |
| Iprobe | 50 | 16 (16 to 16) | 20 (19 to 25) | 100 (100 to 100) | 1200 (1200 to 1200) |
| Irecv, Isend, Waitall | 50 | 16 (16 to 16) | 40 (40 to 40) | 100 (100 to 100) | 1200 (1200 to 1200) |
| Allreduce | 50 | 16 (16 to 16) | 80 (80 to 80) | 100 (100 to 100) | 1200 (1200 to 1200) |
| Iprobe, two threads | 90 | - | 30 (30 to 30) | failed | - |
| Iprobe, disabled | 40 | - | 3 (3 to 3) | - | - |
| **Geometric mean of the first three** |  | **16** | **40** | **100** | **1200** |
| Added to a run without calls, ms |  | - | 3 | - | - |
| Peak memory added, MiB a rank |  | 0 | 1.5 | 1 | 100 |

- Against sst-dumpi: 1/30 of its added time; the aim of 1/35 is missed, and the limit of 1/25 is met.
- Against EZTrace: 1/2.5 of its added time; the aim of 1/4 is missed, and the limit of 1/3 is missed.
- 2.5 times the two counter reads; the aim of 2 is missed.
- Two threads pay 1.5 times as much a call as one; the limit of 2 is met.
- A disabled call adds 3 ns; the limit of 5 is met.
END
expect_same_files summary.md expected.md
