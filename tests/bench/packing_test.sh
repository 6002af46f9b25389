#!/usr/bin/env bash
# The arithmetic of packing.jq, on samples whose answers are known, and the two programs that seek.
source "$(dirname "$0")/../support/test.sh"
need_command jq

{
    echo '{"row":"hpcc-sst","tracer":"packed","bytes":9000000,"stored":1000000}'
    echo '{"row":"hpcc-sst","tracer":"xz","bytes":4000000,"stored":1000000}'
    echo '{"row":"hpcc-sst","tracer":"pack","repeat":0,"bytes":9000000,"cpu_us":30000}'
    printf '{"row":"%s","tracer":"%s","repeat":0,"calls":%d,"cpu_us":%d}\n' \
        hpcc-sst iterator 2000 100 hpcc-sst sst 1000 600 \
        classic whole 9 800000 classic window 1 2000 packed whole 9 1000000 packed window 1 5000
    for row in iprobe exchange allreduce; do
        printf '{"row":"%s","tracer":"%s","repeat":0,"calls":1000,"cpu_us":%d}\n' $row none 10 $row classic 50 $row packed 70
    done
} >samples
summary=$(jq -L "$TEST_DIR" --raw-output --slurp --from-file "$TEST_DIR/packing.jq" samples)
for line in "| HPCC, traced by sst-dumpi | 9 | 9 | - | - | - | 4 |" "| HPCC, traced by sst-dumpi | 300 | 12 | - |" \
    "| packed | 1000 | 5 | 0.5 |" "| **Geometric mean** | 40 | 60 | 1.5 |"; do
    expect_contains "$summary" "$line"
done

# 10,000 calls, one every 100 ms.
long_trace t-0000.bin 450000 classic
expect_equal "$(read_calls t-0000.bin | jq .calls)" 10001
expect_equal "$(read_window t-0000.bin 800050000000 801050000000)" '{"calls":10}'
