#!/usr/bin/env bash
# The tutorial's commands work as they stand, and what it quotes of the example is true.
source "$(dirname "$0")/../support/test.sh"

tutorial=$TEST_SOURCE_DIR/docs/tutorial.md

# blocks LANGUAGE
blocks() {
    # shellcheck disable=SC2016 # Markdown's backticks
    sed -n '/^```'"$1"'$/,/^```$/{/^```/!p}' "$tutorial"
}

cp "$TEST_SOURCE_DIR/tools/example/halo.c" .
while IFS= read -r line; do
    grep -qFx -- "$line" halo.c || fail "halo.c lacks '$line'"
done < <(blocks c)
expect_equal "$(grep -oP 'halo\.c:\K[0-9]+' "$tutorial" | sort -nu)" \
    "$(sed -n '/MPI_Waitall(/=; /under_burner ? /=; /MPI_Allreduce(/=' halo.c)" "the lines that it names"

blocks sh | sed "s|^mpicc |$TEST_MPICC |; s| mpiexec | $TEST_MPIEXEC |" >steps
with_job_limits bash -e steps >output
expect_equal "$(grep -c "^$(grep -m 1 -o '^hottest point .* ranks' "$tutorial")" output)" 2 "runs with the answer"
expect_equal "$(grep -c '^Over .* = load balance' output)" 2 "efficiencies, of stats and of waits"
expect_equal "$(grep -c '^the calls and bytes are the same on every path' output)" 2 "comparisons"
! have_feature libdw || expect_match "$(<output)" "rank 0 computes [^;]* in main\\(\\), between halo.c:70 in exchange_halo" "the finding"
! have_feature libdw || expect_match "$(<output)" ' 2,000 +[0-9.]+%  \+ exchange_halo' "the call tree"
expect_contains "$(<before.html)" '"call":"MPI_Allreduce","activity":2,"count":400,'
