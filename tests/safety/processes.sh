#!/usr/bin/env bash
# Children, shells and launchers that have the tracer loaded do no damage and leave no files.
source "$(dirname "$0")/safety.sh"

enter_directory fork
traced_alone safety_mishap fork
expect_success
expect_equal "$(suffixes)" "bin meta"
expect_equal "$(count_calls . --calls MPI_Wtime) $(count_calls .)" "20010 20015" "calls of the parent alone"
expect_sound .

enter_directory fork_first
traced_alone safety_mishap fork_first
expect_success
expect_equal "$(suffixes)" "bin meta"
expect_equal "$(count_calls .)" 20013 "calls of the child that started MPI"

need_no_sanitizer "shells and launchers with the tracer"

enter_directory shell
signals=(sh -c 'ls; exec grep -E "^Sig(Blk|Ign|Cgt)" /proc/self/status')
echo "nonsense here" >dumpi.conf
alone "" "${signals[@]}"
untraced=$output
traced_alone "${signals[@]}"
expect_equal "$status $output $errors" "0 $untraced "
rm dumpi.conf

LD_PRELOAD=$TEST_TRACER launch -n 2 sh -c 'safety_mishap nothing; true'
expect_equal "$(suffixes)" "bin bin meta"
expect_equal "$(count_calls .)" 40024

enter_directory sanitized
"$TEST_MPICC" -fsanitize=address "-Wl,-rpath,${TEST_MPICC%/*}/../lib" "$TEST_DIR/../mpi/barriers.c" -o ../barriers 2>/dev/null ||
    skip "the compiler has no AddressSanitizer"
ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=$TEST_TRACER timeout "$JOB_TIMEOUT" ../barriers
expect_equal "$(count_calls .)" 5 "calls of a program with AddressSanitizer"
