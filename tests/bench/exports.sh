#!/usr/bin/env bash
# exports.sh REPEATS: converts generated halo exchanges to each format, and prints a line of JSON a run.
source "$(dirname "$0")/../support/test.sh"

ulimit -n 1024
for shape in "4 2 2 9000" "16 16 16 35"; do
    read -r x y z steps <<<"$shape"
    mkdir t
    halo_run t/t "$x" "$y" "$z" "$steps"
    calls=$(dumpi info --format json t | jq .calls_recorded)
    for ((repeat = 0; repeat < $1; repeat++)); do
        for format in dump otf2 ctf heph ovni paraver perfetto chrome; do
            command=(dumpi convert --to "$format" t -o out/export)
            [[ $format != dump ]] || command=(sh -c 'exec dumpi dump --format jsonl t >out/export')
            mkdir out
            if sample=$(measure_process "${command[@]}" 2>messages); then
                jq --compact-output --arg format $format --argjson ranks $((x * y * z)) --argjson calls "$calls" \
                    --argjson bytes "$(find out -type f -printf '%s\n' | jq --slurp add)" \
                    '{$format, $ranks, $calls, $bytes, cpu_us, peak_kib}' <<<"$sample"
            else
                echo "Left out $format: $(<messages)" >&2
            fi
            rm -r out
        done
    done
    rm -r t
done
