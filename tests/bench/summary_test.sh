#!/usr/bin/env bash
# The benchmark's arithmetic, on made-up samples.
source "$(dirname "$0")/../support/test.sh"

# samples ROW TRACER CALLS NS_AFTER_LOOP BYTES PEAK_KIB NS_PER_CALL...
samples() {
    local repeat=0 ns
    for ns in "${@:7}"; do
        printf '{"row":"%s","tracer":"%s","repeat":%d,"calls":%d,"loop_ns":%d,"ns":%d,"bytes":%d,"peak_kib":%d}\n' \
            "$1" "$2" $((repeat++)) "$3" $((ns * $3)) $((ns * $3 + $4)) "$5" "$6"
    done
}

{
    for row in iprobe exchange allreduce iallreduce_in_place; do
        samples $row none 100 1000 0 1024 50 60 70
        samples $row floor 100 1000 0 1024 66 76 86
        # A twentieth of the calls, and 500 ns more after the loop: 5 for each call of a full run.
        samples $row mpip_8 5 1500 1 2048 8050 8060 8070
        samples $row profile 100 1000 0 1024 74 84 94
        samples $row sst 100 31000 7000 103424 1250 1260 1270
    done
    samples iprobe dumpi 100 1000 1000 2560 89 70 95
    samples exchange dumpi 100 1000 9000 2048 90 100 110
    samples allreduce dumpi 100 1000 3000 2048 90 100 110
    samples iallreduce_in_place dumpi 100 129000 3000 2048 130 140 150
    samples iprobe baseline 100 1000 5000 1024 75 85 95
    samples allreduce baseline 100 1000 5000 1024 49 59 69
    echo '{"row":"exchange","tracer":"baseline","repeat":0,"failed":true}'
    samples fortran_iprobe none 100 1000 0 1024 100
    samples fortran_iprobe dumpi 100 1000 1000 2048 130
    samples fortran_iprobe baseline 100 1000 1000 1024 200
    samples empty none 0 40000000 0 1024 0
    samples empty dumpi 0 43000000 100 1024 0
} | jq -L "$TEST_DIR" --raw-output --slurp --from-file "$TEST_DIR/summary.jq" >summary.md

# The fourth root of 20 * 40 * 40 * 80 is 40, that of 25 * 40 * 40 * 1360 is 85.9, and that of 10 * 90 * 30 * 30 is 30.
cat >expected.md <<'END'
| ns added to a call, inside the loop: fastest round (median) | Untraced call | Two counter reads | dumpi | dumpi, profile | Earlier dumpi | mpiP, 8 frames | sst-dumpi |
| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |
| Iprobe | 50 | 16 (16) | 20 (25) | 24 (24) | 25 (25) | 8000 (8000) | 1200 (1200) |
| Irecv, Isend, Waitall | 50 | 16 (16) | 40 (40) | 24 (24) | failed | 8000 (8000) | 1200 (1200) |
| Allreduce | 50 | 16 (16) | 40 (40) | 24 (24) | -1 (-1) | 8000 (8000) | 1200 (1200) |
| Iallreduce in place, Wait | 50 | 16 (16) | 80 (80) | 24 (24) | - | 8000 (8000) | 1200 (1200) |
| **Geometric mean of these four** |  | **16** | **40** | **24** | - | **8000** | **1200** |
| Iprobe from Fortran | 100 | - | 30 (30) | - | 100 (100) | - | - |

sst-dumpi records the Wait, but not the Iallreduce.

| dumpi's added time, divided by that of | Two counter reads | Earlier dumpi | mpiP, 8 frames | sst-dumpi |
| --- | ---: | ---: | ---: | ---: |
| Iprobe | 1.25 | 0.8 | 0.0025 | 0.0167 |
| Irecv, Isend, Waitall | 2.5 | - | 0.005 | 0.0333 |
| Allreduce | 2.5 | - | 0.005 | 0.0333 |
| Iallreduce in place, Wait | 5 | - | 0.01 | 0.0667 |
| **Geometric mean of these four** | 2.5 | - | 0.005 | 0.0333 |
| Iprobe from Fortran | - | 0.3 | - | - |

| The profile's added time, divided by that of | Two counter reads | dumpi | mpiP, 8 frames |
| --- | ---: | ---: | ---: |
| Iprobe | 1.5 | 1.2 | 0.003 |
| Irecv, Isend, Waitall | 1.5 | 0.6 | 0.003 |
| Allreduce | 1.5 | 0.6 | 0.003 |
| Iallreduce in place, Wait | 1.5 | 0.3 | 0.003 |
| **Geometric mean of these four** | 1.5 | 0.6 | 0.003 |
| Iprobe from Fortran | - | - | - |

| Added time, divided by that of a classic call | dumpi | dumpi, profile | Earlier dumpi |
| --- | ---: | ---: | ---: |
| Iallreduce in place, Wait / Allreduce | 2 | 1 | - |
| Iallreduce in place, Wait / Irecv, Isend, Waitall | 2 | 1 | - |
| Iprobe from Fortran / Iprobe | 1.5 | - | 4 |

| ns added to a call, until the process has ended | Two counter reads | dumpi | dumpi, profile | Earlier dumpi | mpiP, 8 frames | sst-dumpi |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |
| Iprobe | 16 (16 to 16) | 25 (10 to 39) | 24 (24 to 24) | 25 (25 to 25) | 8005 (8005 to 8005) | 1500 (1500 to 1500) |
| Irecv, Isend, Waitall | 16 (16 to 16) | 40 (40 to 40) | 24 (24 to 24) | failed | 8005 (8005 to 8005) | 1500 (1500 to 1500) |
| Allreduce | 16 (16 to 16) | 40 (40 to 40) | 24 (24 to 24) | -1 (-1 to -1) | 8005 (8005 to 8005) | 1500 (1500 to 1500) |
| Iallreduce in place, Wait | 16 (16 to 16) | 1360 (1360 to 1360) | 24 (24 to 24) | - | 8005 (8005 to 8005) | 1500 (1500 to 1500) |
| **Geometric mean of these four** | **16** | **85.9** | **24** | - | **8005** | **1500** |
| dumpi's mean, divided by this | 5.37 | 1 | 3.58 | - | 0.0107 | 0.0573 |
| Added to a run without calls, ms | - | 3 | - | - | - | - |
| Peak memory added, MiB a rank | 0 | 1.5 | 0 | 0 | 1 | 100 |

| Bytes written a call | dumpi | dumpi, profile | Earlier dumpi | mpiP, 8 frames | sst-dumpi |
| --- | ---: | ---: | ---: | ---: | ---: |
| Iprobe | 10 | 0 | 50 | 0.2 | 70 |
| Irecv, Isend, Waitall | 90 | 0 | - | 0.2 | 70 |
| Allreduce | 30 | 0 | 50 | 0.2 | 70 |
| Iallreduce in place, Wait | 30 | 0 | - | 0.2 | 70 |
| **Geometric mean of these four** | 30 | - | - | 0.2 | 70 |
END
expect_same_files summary.md expected.md
