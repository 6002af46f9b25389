#!/usr/bin/env bash
# packing.sh CALLS REPEATS [SST_PREFIX] [SECTIONS]: the sizes and speeds of packed traces, as lines of JSON.
# SECTIONS are some of: workloads seeking recording. If PACKING_TRACES is set, the workloads are not run, and their
# traces are taken from PACKING_TRACES/{dumpi,sst}/WORKLOAD.
source "$(dirname "$0")/../support/test.sh"

calls=$1 repeats=$2 sst_prefix=${3:-} sections=${4:-workloads seeking recording}
JOB_TIMEOUT=300
# It is single calls that are packed.
export DUMPI_POLLS=all
LONG_TRACE_BYTES=2000000000
# Small traces are gone over until this many bytes are done.
ENOUGH_BYTES=30000000

# sample ROW WHAT COMMAND...: adds the command's own line of JSON, if it prints one.
sample() {
    measure_process "${@:3}" | grep '^{"' | jq --compact-output --slurp --arg row "$1" --arg tracer "$2" \
        --argjson repeat "$repeat" --argjson bytes "${bytes:-0}" 'add | {$row, $tracer, $repeat, $bytes, calls, cpu_us}'
}

# run_workload NAME TRACER_LIBRARY
run_workload() {
    local xdlu=(/usr/lib/*/scalapack/openmpi-tests/xdlu)
    [[ $TEST_MPI_FAMILY == openmpi ]] || return 1
    case $1 in
    lammps) run_preloaded "$2" 4 lmp -in /usr/share/lammps/examples/melt/in.melt -log none ;;
    hpcc) cp "$TEST_DIR/../workloads/hpccinf.txt" . && DUMPI_POLLS=all run_preloaded "$2" 4 hpcc ;;
    scalapack) cp "${xdlu[0]%/*}/LU.dat" . && run_preloaded "$2" 4 "${xdlu[0]}" ;;
    mpi4py) run_preloaded "$2" 4 /usr/bin/python3 "$TEST_DIR/../workloads/ring.py" ;;
    esac
}

size_of() {
    cat "$@" | wc -c
}

# The other compressors are slow, so they get no more than the first 4 MB of rank 0's file.
measure_sizes() {
    local file first=(./*-0000.bin) compressor
    head -c 4000000 "${first[0]}" >start
    dumpi pack . -o packed/ >/dev/null
    dumpi pack --time-resolution 1us . -o rounded/ >/dev/null
    dumpi unpack packed -o again/ >/dev/null
    for file in *.bin; do
        cmp "$file" "again/$file" >&2 || fail "$1 is not restored"
    done
    {
        echo "packed $(size_of ./*.bin) $(size_of packed/*.bin)"
        echo "rounded $(size_of ./*.bin) $(size_of rounded/*.bin)"
        for compressor in gzip zstd xz; do
            ! command -v $compressor >/dev/null ||
                echo "$compressor $(size_of start) $($compressor --stdout start | wc -c)"
        done
    } | jq --compact-output --raw-input --arg row "$1" \
        'split(" ") | {$row, tracer: .[0], bytes: (.[1] | tonumber), stored: (.[2] | tonumber)}'
}

measure_speeds() {
    local bytes plain=() packed=() done_bytes
    bytes=$(size_of ./*.bin)
    for ((done_bytes = 0; done_bytes < ENOUGH_BYTES && ${#plain[@]} < 400; done_bytes += bytes)); do
        plain+=(./*.bin) packed+=(packed/*.bin)
    done
    sample "$1" pack dumpi pack --force --jobs 1 . -o packed/
    sample "$1" iterator read_calls "${packed[@]}"
    sample "$1" callbacks read_callbacks "${packed[@]}"
    [[ ! $sst_prefix ]] || sample "$1" sst env "LD_LIBRARY_PATH=$sst_prefix/lib" read_callbacks "${plain[@]}"
}

workloads() {
    local tracer library workload
    for tracer in dumpi ${sst_prefix:+sst}; do
        library=$TEST_TRACER
        [[ $tracer == dumpi ]] || library=$sst_prefix/lib/libdumpi.so
        for workload in hpcc scalapack lammps mpi4py; do
            enter_directory "$workload-$tracer"
            if [[ ${PACKING_TRACES:-} ]]; then
                cp "$PACKING_TRACES/$tracer/$workload"/*.{bin,meta} .
            elif ! allowing "$ANY_STATUS" run_workload $workload "$library" >output 2>&1; then
                echo "Left out $workload under $tracer: $(tail -n 1 output)" >&2
                continue
            fi
            measure_sizes "$workload-$tracer"
            for ((repeat = 0; repeat < repeats; repeat++)); do
                measure_speeds "$workload-$tracer"
            done
        done
    done
}

seeking() {
    local format
    enter_directory long
    for format in classic packed; do
        long_trace t-0000.bin $LONG_TRACE_BYTES $format
        for ((repeat = 0; repeat < repeats; repeat++)); do
            sample $format whole read_calls t-0000.bin
            sample $format window read_window t-0000.bin 800000000000 801000000000
        done
        rm t-0000.bin
    done
}

recording() {
    local pattern way library
    enter_directory loops
    # Yielding and polling TCP would bury the calls under system calls.
    export OMPI_MCA_mpi_yield_when_idle=0 OMPI_MCA_btl=self,vader
    for ((repeat = 0; repeat < repeats; repeat++)); do
        for pattern in iprobe exchange allreduce; do
            for way in none classic packed; do
                library=$TEST_TRACER
                [[ $way != none ]] || library=
                run_untraced 1 measure_process env "LD_PRELOAD=$library" "DUMPI_FORMAT=$way" call_loop $pattern "$calls" |
                    grep '^{"' | jq --compact-output --slurp --arg row $pattern --arg tracer $way --argjson repeat $repeat \
                    'add | {$row, $tracer, $repeat, calls, cpu_us}'
                rm -f ./*.bin ./*.meta
            done
        done
    done
}

for section in $sections; do
    echo "Packing: $section" >&2
    $section
done
