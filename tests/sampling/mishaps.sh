#!/usr/bin/env bash
# Sampling survives what programs do, and the job survives what kernels forbid.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# The second library takes the first one's addresses. In the end they take turns too quickly to be told apart.
play 1 libraries "$(test_library sampling_first_plugin)" "$(test_library sampling_second_plugin)"
expect_ms '.function == "first_plugin"' 150
expect_ms '.function == "second_plugin" and .next == "exchange"' 150
expect_between "$(sampled_ms '.function == "first_plugin" and .next != "exchange"')" 0 2 "ms in a library that did nothing"
expect_ms '(.function == "second_plugin" or .function == "(unknown)") and .next != "exchange"' 100
if [[ $(uname -m) == x86_64 && ! $TEST_SANITIZER_RUNTIME ]]; then
    expect_ms '.function == "use_system"' 100
    expect_between "$(sampled_ms '.module | test("libm[.-]|vdso")')" 0 8 "ms that stay with libm and the kernel's clock"
fi

# Not every MPI that has sessions can start again after the last.
if [[ $(nm --dynamic "$(type -P sampling_program)") == *MPI_Session_init* ]] &&
    allowing "$ANY_STATUS" run_untraced 1 sampling_program sessions &>/dev/null; then
    play 1 sessions
    expect_ms '.function == "assemble"' 40
    expect_ms '.function == "relax"' 40
    expect_equal "$(sampled_ms '.function == "while_paused"')" 0 "ms between two sessions"
fi

play 1 children
expect_ms '.function == "relax" and .next != ""' 40
expect_ms .worker 100
expect_equal "$(sampled_ms '.function == "in_child"')" 0 "ms of a forked child"
expect_ms '(.function == "assemble" or .function == "(unknown)") and (.worker | not)' 500

# The first stretch is longer than a ring, and no call follows the second.
expect_kill_keeps_samples() {
    enter_directory "killed-$1"
    cp "$(type -P sampling_program)" program
    DUMPI_SAMPLING='' OMPI_MCA_odls_base_sigkill_timeout=0 DUMPI_MODE=$1 allowing "$ANY_STATUS" dumpi_run --sample \
        -- "$TEST_MPIEXEC" -n 1 ./program killed &>errors && fail "the job was not killed"
    rm program
    expect_equal "$(query_info . '.traces[0].ending')" killed
    list_samples ./*.bin >samples
    expect_ms '.function == "relax" and .next == "exchange"' 350
    expect_ms '.function == "assemble" and .next == ""' 100
}
expect_kill_keeps_samples trace
expect_kill_keeps_samples profile

# expect_refusal CURE COMMAND...: the command starts each of two ranks.
expect_refusal() {
    enter_directory "refused-$((++played))"
    launch -n 2 "${@:2}" "${TRACED[@]}" sampling_program brief 2>errors
    expect_equal "$(said errors | wc -l)" 1 "warnings in $(<errors)"
    expect_match "$(said errors)" "cannot sample .*$1"
    expect_match "$(dumpi info .)" "Samples +missing for all threads: .*$1"
    expect_equal "$(query_info . '[.sampled, .calls_recorded]')" "[false,6]"
    expect_sound .
}

cure="seccomp filter"
(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || cure=perf_event_paranoid=2
expect_refusal "$cure" forbid_perf EPERM
expect_refusal "$cure" forbid_perf kill
expect_refusal CONFIG_PERF_EVENTS forbid_perf ENOSYS
