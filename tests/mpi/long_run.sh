#!/usr/bin/env bash
# Runs, silences and single calls of more than the 18 hours that a classic record's seconds hold.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

for walltime in fast exact; do
    enter_directory "$walltime"
    DUMPI_WALLTIME=$walltime run_preloaded "$(test_library mpi_fake_clock):$TEST_TRACER" 1 mpi_long_run >bounds
    expect_sound .
    expect_equal "$(wc -l <bounds)" 49 marks
    # The bounds are rounded down to milliseconds.
    # shellcheck disable=SC2016 # jq variables
    expect_equal "$(with_records . '
        def within($low; $high): . / 1e6 | . > $low - 1 and . < $high + 2;
        [inputs | select(.args.tag) | $bounds[.args.tag - 1] as [$tag, $from, $to, $cpu_from, $cpu_to]
            | select(all(.start_ns, .end_ns; within($from; $to))
                and all(.cpu_start_ns, .cpu_end_ns; within($cpu_from; $cpu_to)))]
        | length' --slurpfile bounds bounds)" 49 "calls at the right times"
    expect_lines "$(query_calls . '[.end_ns - .start_ns, .cpu_end_ns - .cpu_start_ns] | map(. / 36e11 | round)' \
        --calls Reduce_local,Wait)" "[48,24]" "[72,48]"
done
