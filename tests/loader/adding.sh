#!/usr/bin/env bash
# The command that an untraced job is given adds its tracer, and a second installation leaves the first one whole.
source "$(dirname "$0")/helpers.sh"

unset TEST_PREFIX
install_build
need_open_mpi
use_mpi mpicc.mpich
compile sample "$MPICC" "$TEST_DIR/sample.c"
rm -rf "$PREFIX"/lib/dumpi/mpich-*

job dumpi run -- "$MPIEXEC" -n 2 "$PROGRAMS/sample"
# Without optimisation it takes a third of the time.
(cd "$TEST_SOURCE_DIR" && CFLAGS=-O0 eval "${said##*source directory: }" -DCMAKE_BUILD_TYPE=None) >/dev/null
expect_traced added "$PROGRAMS/sample"
added=$(tracer_used)
expect_equal "$(readlink "$PREFIX/lib/dumpi/default")" "$TEST_TRACER_NAME"

ln -sfn "$added" "$PREFIX/lib/dumpi/default"
cmake --install "$TEST_BUILD_DIR" --prefix "$PREFIX" >/dev/null
expect_equal "$(realpath "$PREFIX/lib/libdumpi.a")" "$PREFIX/lib/dumpi/$added/libdumpi.a"
expect_traced kept "$PROGRAMS/sample"
