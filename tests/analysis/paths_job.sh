#!/usr/bin/env bash
# The paths of a real job, with default settings, in stats, dump, check and hang.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature libdw

places='[.path[] | "\(.function):\(.line)"] | join(" ")'

# line_of TEXT: the first line of the program that has it.
line_of() {
    grep -nFm 1 -- "$1" "$TEST_DIR/known_paths.c" | cut -d : -f 1
}

run_traced 2 known_paths leak
expect_answer stats '.by_path | map(select(.call == "MPI_Allreduce") | [.frames, .cut, .count]) | sort' \
    '[[["main","solve","coarse","sum"],false,30],[["main","solve","sum"],false,10]]' --by path
expect_answer stats '.by_path | [(map(.count) | add), (map(.time_ns) | add)]' "$(ask stats '.total | [.count, .time_ns]')" --by path
capture dumpi stats --by path .
expect_contains "$output" "75.0% of the 40 calls of MPI_Allreduce come from coarse"
expect_match "$output" ' 30 +63\.8%  [| ]*\+ coarse > sum > MPI_Allreduce'
expect_equal "$(query_trace . ".[0] | $places" --paths --calls allreduce)" \
    "sum:$(line_of MPI_Allreduce) coarse:$(line_of '        sum();') solve:$(line_of '  coarse();') main:$(line_of '  solve();')"
expect_equal "$(dumpi check --format json . | jq -r ".faults[] | select(.kind == \"leaked request\") | $places")" \
    "post:$(line_of MPI_Irecv) misbehave:$(line_of 'post(0)') main:$(line_of 'misbehave(argv')"

is_deadlocked() {
    compgen -G '*.meta' >/dev/null && [[ $(exits '0|1' dumpi hang . 2>/dev/null) == Deadlock* ]]
}

enter_directory stuck
# shellcheck disable=SC2016 # for the inner shell
exits "$NONZERO" run_traced 2 sh -c 'echo $$ >../pid.$$; exec known_paths hang' &>../log &
eventually is_deadlocked
capture dumpi hang .
# The launcher may end the other rank first.
cat ../pid.* | exits '0|123' xargs kill -KILL 2>/dev/null
wait $!
expect_contains "$output" "  ranks 0-1: in MPI_Recv
    at await (known_paths.c:$(line_of MPI_Recv)) < misbehave (known_paths.c:$(line_of 'await(1')) < main (known_paths.c:"
