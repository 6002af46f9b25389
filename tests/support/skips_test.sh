#!/usr/bin/env bash
# CI tells the skips that it expects from all others, in the logs of a real CTest.
source "$(dirname "$0")/test.sh"

cat >CTestTestfile.cmake <<'END'
add_test(passing true)
add_test(mpi_sessions sh -c "echo 'SKIP: this MPI has no sessions'; exit 77")
add_test(partial sh -c "echo 'SKIP: not with a sanitizer: limits'; echo 'SKIP: the build has no otf2'; exit 77")
add_test(silent sh -c "exit 77")
add_test(unit echo "[  SKIPPED ] one_case")
set_tests_properties(mpi_sessions partial silent PROPERTIES SKIP_RETURN_CODE 77)
END

# judge STAGE TESTS
judge() {
    rm -rf Testing
    ctest -R "$2" >/dev/null
    capture "$TEST_SOURCE_DIR/.ci/check_skips" "$1" .
}

judge openmpi passing
expect_output 0 ""
judge openmpi 'passing|mpi_sessions'
expect_output 0 ""
judge mpich 'passing|mpi_sessions'
expect_output 1 "Unexpected skip of mpi_sessions: this MPI has no sessions"
judge asan .
expect_output 1 "Unexpected skip of partial: the build has no otf2" "Unexpected skip of unit: cmocka skipped one_case" \
    "Unexpected skip of silent: it gave no reason"
