# shellcheck shell=bash
# Shared by the benchmarks that run a job under each tracer.
source "$(dirname "${BASH_SOURCE[0]}")/../support/test.sh"

# Yielding and polling TCP would bury the calls under system calls.
export OMPI_MCA_mpi_yield_when_idle=0 OMPI_MCA_btl=self,vader
JOB_TIMEOUT=300

# choose_tracers SST_PREFIX [floor]: SST_PREFIX may be empty.
choose_tracers() {
    sst_prefix=$1
    tracers=(none "${@:2}" dumpi)
    if command -v eztrace >/dev/null; then
        tracers+=(eztrace)
    fi
    if [[ $sst_prefix ]]; then
        tracers+=(sst)
    fi
}

# choose_prefix TRACER: sets `prefix` to the words that go before a rank's command.
# shellcheck disable=SC2034
choose_prefix() {
    case $1 in
    none) prefix=() ;;
    floor) prefix=(env "LD_PRELOAD=$TEST_BUILD_DIR/tests/lib/libcounter_floor.so") ;;
    dumpi) prefix=(env "LD_PRELOAD=$TEST_TRACER") ;;
    sst) prefix=(env "LD_PRELOAD=$sst_prefix/lib/libdumpi.so") ;;
    eztrace) prefix=(eztrace -t "$TEST_MPI_FAMILY") ;;
    esac
}

applies() {
    true
}

# report_failure ROW TRACER REPEAT: a peer's failure is a result, and any other ends the benchmark.
report_failure() {
    [[ $2 == eztrace || $2 == sst ]] || fail "$1 under $2: $(<../errors)"
    echo "{\"row\":\"$1\",\"tracer\":\"$2\",\"repeat\":$3,\"failed\":true}"
}

# take_turns REPEATS ROW...: calls `measure ROW TRACER REPEAT` in an empty directory, where `applies ROW TRACER`.
take_turns() {
    local repeat row i tracer
    for ((repeat = 0; repeat < $1; repeat++)); do
        echo "Round $((repeat + 1)) of $1" >&2
        for row in "${@:2}"; do
            # The order turns with each round, so that no tracer always follows the same one.
            for ((i = 0; i < ${#tracers[@]}; i++)); do
                tracer=${tracers[(i + repeat) % ${#tracers[@]}]}
                applies "$row" "$tracer" || continue
                enter_directory run
                measure "$row" "$tracer" "$repeat"
                cd ..
                rm -r run
            done
        done
    done
}
