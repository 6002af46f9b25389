# shellcheck shell=bash
# Shared by the benchmarks that run a job under each tracer.
source "$(dirname "${BASH_SOURCE[0]}")/../support/test.sh"

# Yielding and polling TCP would bury the calls under system calls.
export OMPI_MCA_mpi_yield_when_idle=0 OMPI_MCA_btl=self,vader
JOB_TIMEOUT=300

declare -A installed

# choose_tracers [TRACER...] [PEER=PREFIX...]: these join the untraced run, dumpi and any EZTrace. A TRACER is floor,
# again (untraced), or dumpi as profile, sampled, polls_all or no_paths. A PEER is baseline, scorep, mpip or sst.
# BENCH_TRACERS, if it is set, lists the only ones to keep beside the untraced run.
choose_tracers() {
    local choice
    tracers=(none dumpi)
    if command -v eztrace >/dev/null; then
        tracers+=(eztrace)
    fi
    for choice; do
        [[ $choice != *=* ]] || installed[${choice%%=*}]=${choice#*=}
        case $choice in
        scorep=*)
            tracers+=(scorep_trace scorep_profile)
            # This links a small library that starts Score-P, and prints it with the others to preload.
            scorep_libraries=$("${installed[scorep]}/bin/scorep-preload-init" --value-only --mpp=mpi \
                "$TEST_BUILD_DIR/tests/bin/call_loop" "$TEST_SCRATCH")
            ;;
        mpip=*) tracers+=(mpip_0 mpip_1 mpip_8) ;;
        *) tracers+=("${choice%%=*}") ;;
        esac
    done
    [[ -z ${BENCH_TRACERS:-} ]] ||
        mapfile -t tracers < <(printf '%s\n' "${tracers[@]}" | grep -xFf <(xargs -n 1 <<<"none $BENCH_TRACERS"))
}

# choose_prefix TRACER: sets `prefix` to the words that go before a rank's command.
# shellcheck disable=SC2034
choose_prefix() {
    case $1 in
    none | again) prefix=() ;;
    floor) prefix=(env "LD_PRELOAD=$TEST_BUILD_DIR/tests/lib/libcounter_floor.so") ;;
    dumpi) prefix=(env "LD_PRELOAD=$TEST_TRACER") ;;
    profile) prefix=(env "LD_PRELOAD=$TEST_TRACER" DUMPI_MODE=profile) ;;
    sampled) prefix=(env "LD_PRELOAD=$TEST_TRACER" DUMPI_SAMPLING=enable) ;;
    polls_all) prefix=(env "LD_PRELOAD=$TEST_TRACER" DUMPI_POLLS=all) ;;
    no_paths) prefix=(env "LD_PRELOAD=$TEST_TRACER" DUMPI_CALLSITES=disable) ;;
    baseline | sst) prefix=(env "LD_PRELOAD=${installed[$1]}/lib/libdumpi.so") ;;
    eztrace) prefix=(eztrace -t "$TEST_MPI_FAMILY") ;;
    scorep_trace)
        prefix=(env "LD_PRELOAD=$scorep_libraries" SCOREP_ENABLE_TRACING=true SCOREP_ENABLE_PROFILING=false
            SCOREP_MPI_ENABLE_GROUPS=all)
        ;;
    scorep_profile) prefix=(env "LD_PRELOAD=$scorep_libraries") ;;
    mpip_*) prefix=(env "LD_PRELOAD=${installed[mpip]}/lib/libmpiP.so" "MPIP=-k ${1#mpip_}") ;;
    esac
}

# unwinds TRACER: whether it walks the stack at every call, which takes microseconds.
unwinds() {
    [[ $1 == mpip_[18] ]]
}

# affordable_calls TRACER WANTED
affordable_calls() {
    if unwinds "$1"; then
        echo $((($2 + 19) / 20))
    else
        echo "$2"
    fi
}

applies() {
    true
}

# report_failure ROW TRACER REPEAT: a peer's failure is a result, and any other ends the benchmark.
report_failure() {
    [[ $2 != @(none|again|floor|dumpi|profile|sampled|polls_all|no_paths) ]] || fail "$1 under $2: $(<../errors)"
    echo "{\"row\":\"$1\",\"tracer\":\"$2\",\"repeat\":$3,\"failed\":true}"
}

# take_turns REPEATS ROW...: calls `measure ROW TRACER REPEAT` in an empty directory, where `applies ROW TRACER`.
take_turns() {
    local repeat row tracer
    for ((repeat = 0; repeat < $1; repeat++)); do
        echo "Round $((repeat + 1)) of $1" >&2
        for row in "${@:2}"; do
            # In a random order, so that no tracer always follows the same one.
            for tracer in $(shuf --echo "${tracers[@]}"); do
                applies "$row" "$tracer" || continue
                enter_directory run
                measure "$row" "$tracer" "$repeat"
                cd ..
                rm -r run
            done
        done
    done
}
