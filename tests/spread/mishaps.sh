#!/usr/bin/env bash
# When things go wrong, dumpi-mpi ends, says so once, and leaves no output.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# Open MPI's launcher would wait for a second or two before it ends a job that has failed.
export OMPI_MCA_odls_base_sigkill_timeout=0
watcher=$(preload_list "$TEST_BUILD_DIR/tests/lib/libwatch_opens.so")
mkdir t elsewhere
halo_run t/t 2 2 1 2

# Of the launcher's own lines, none begins like this.
said() {
    matching '^dumpi:' <<<"$errors"
}

expect_lacks "$(ldd "$TEST_BUILD_DIR/bin/dumpi")" libmpi
expect_contains "$(ldd "$TEST_BUILD_DIR/bin/dumpi-mpi")" libmpi
expect_equal "$(dumpi-mpi pack --help)" "$(dumpi pack --help)"
expect_equal "$(launch -n 2 dumpi-mpi --help)" "$(dumpi-mpi --help)"
capture launch -n 2 dumpi-mpi stats --colour t
expect_equal "$status $(said)" "2 dumpi: unknown option --colour; see 'dumpi stats --help'"

# With no launcher, and with more processes than files.
expect_equal "$(with_job_limits dumpi-mpi check --strict t)" "$(dumpi check --strict t)"
expect_equal "$(launch -n 2 dumpi-mpi stats t/t-0001.bin 2>&1)" "$(dumpi stats t/t-0001.bin 2>&1)"

# A variable that neither MPI reads stands for the launcher of another.
expect_failure 1 "the launcher has not joined the processes" with_job_limits env FLUX_TASK_RANK=1 dumpi-mpi check t

# The path /dev/fd/99 leads the worker to another directory, as a local disk would on another node.
# MPICH talks to its launcher through a low descriptor.
apart() {
    # shellcheck disable=SC2016 # for the inner shell
    local script='exec 99<"$0" && exec dumpi-mpi "$@"'
    capture launch -n 1 bash -c "$script" . "$@" : -n 1 bash -c "$script" elsewhere "$@"
}
apart check /dev/fd/99/t
expect_match "$status $(said)" "^1 dumpi: process 1, on [^ ]+: /dev/fd/99/t/t.meta: No such [a-z ]+; all processes must see the same files$"
apart flatten t -o /dev/fd/99/out/
expect_match "$status $(said)" "^1 dumpi: process 1, on [^ ]+: cannot write in /dev/fd/99/out/?: No such [a-z ]+; all [a-z ]+$"
[[ ! -e out ]] || fail "the refused output is left"

# signalled SIGNAL_OF_LEADER SIGNAL_OF_WORKER: each gets it when it has begun to write.
signalled() {
    local packing=(dumpi-mpi unpack t -o out/)
    capture_allowing "$ANY_STATUS" launch -n 1 env "LD_PRELOAD=$watcher" "SIGNAL_ON_CREATING=$1" "${packing[@]}" : \
        -n 1 env "LD_PRELOAD=$watcher" "SIGNAL_ON_CREATING=$2" "${packing[@]}"
    ((status != 0 && status != 124)) || fail "status $status after signals $*"
    expect_equal "$(said)" "" "messages after signals $*"
}
signalled 15 15
[[ ! -e out ]] || fail "the output is left after SIGTERM: $(find out)"
signalled 0 9
expect_equal "$(find . -path './out/*' ! -path './out/.dumpi-*')" "" "output after a worker's death"
