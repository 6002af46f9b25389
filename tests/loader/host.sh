#!/usr/bin/env bash
# A program that loads MPI late can control the tracer before that, and one that gets it too late is told.
source "$(dirname "$0")/helpers.sh"

install_build
use_mpi "$TEST_MPICC"
link=("-I$PREFIX/include" "-L$PREFIX/lib" "-Wl,-rpath,$PREFIX/lib" -ldumpi)
compile sample.so "$MPICC" "$TEST_DIR/sample.c" -DAS_LIBRARY -shared -fPIC

enter_directory control
cat >control.c <<'END'
#include <dumpi/libdumpi/libdumpi.h>
#include <stdlib.h>
__attribute__((constructor)) static void control(void) {
    libdumpi_set_output("wrong");
    libdumpi_set_output("chosen");
    libdumpi_set_keyval("case", "early");
    libdumpi_disable_profiling();
    libdumpi_enable_profiling();
    libdumpi_set_profiling(DUMPI_Comm_rank, DUMPI_DISABLE);
    if (libdumpi_set_profiling_by_name("comm_size", DUMPI_DISABLE) || !libdumpi_set_profiling_by_name("MPI_No", DUMPI_DISABLE))
        abort();
}
END
compile_host controlling control.c "${link[@]}"
job "$MPIEXEC" -n 2 "$PROGRAMS/controlling" local "$PROGRAMS/sample.so" call sample
expect_file chosen-*.meta
expect_equal "$(count_calls . --calls MPI_Comm_rank,MPI_Comm_size) $(count_calls .)" "0 18"
expect_equal "$(dumpi info --format json . | jq -c '.traces[1].keyvals')" '{"case":"early"}'

# A tool that is preloaded with no MPI of its own still finds a plugin's.
enter_directory tool
compile_host
cat >tool.c <<'END'
#include <stdio.h>
int PMPI_Finalize(void);
int MPI_Finalize(void) { return fputs("tool\n", stdout) < 0 || PMPI_Finalize(); }
END
"$TEST_CC" -shared -fPIC -Wl,-z,lazy tool.c -o ../tool.so
job "$MPIEXEC" -n 2 env "LD_PRELOAD=$LOADER:../tool.so" "$PROGRAMS/host" local "$PROGRAMS/sample.so" call sample
# The ranks' output may interleave.
expect_equal "$(grep -o tool <<<"$output" | wc -l)" 2
expect_sample_calls

# One that is behind the tracer may find MPI's functions by their plain names, and a program through MPI's handle.
enter_directory behind
cat >tool.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int MPI_Finalize(void) { return fputs("tool\n", stdout) < 0 || ((int (*)(void))dlsym(RTLD_NEXT, "MPI_Finalize"))(); }
END
compile behind.so "$MPICC" -D_GNU_SOURCE -shared -fPIC -Wl,--no-as-needed tool.c
behind=("$MPIEXEC" -n 2 env "LD_PRELOAD=$LOADER:$PROGRAMS/behind.so" "$PROGRAMS/host")
job "${behind[@]}" local "$PROGRAMS/sample.so" call sample
# The ranks' output may interleave.
expect_equal "$(grep -o tool <<<"$output" | wc -l)" 2
expect_sample_calls
enter_directory past_tool
job "${behind[@]}" local "$MPI_LIBRARY" call MPI_Init call MPI_Finalize
expect_equal "$output$(call_names . 0)" "MPI_Init MPI_Finalize"

unseen="started MPI where the tracer could not see it, so there is no trace"
enter_directory too_late
echo 'int MPI_Finalize(void); int finish(void) { return MPI_Finalize(); }' >finish.c
compile finish.so "$MPICC" -Wl,--no-as-needed finish.c -shared -fPIC "${link[@]}"
job "$MPIEXEC" -n 2 "$PROGRAMS/host" global "$MPI_LIBRARY" call MPI_Init local "$PROGRAMS/finish.so" call finish
expect_match "$said" "^dumpi: host ${unseen}[^"$'\n'"]*$"

# Only the PMPI_ names go past libdumpi.a, as those of Fortran do.
enter_directory bypassed
cat >bypass.c <<'END'
#include <dumpi/libdumpi/libdumpi.h>
#include <mpi.h>
int main(void) { libdumpi_set_keyval("a", "b"); return PMPI_Init(0, 0) || PMPI_Finalize(); }
END
compile bypass "$MPICC" "-I$PREFIX/include" bypass.c "$PREFIX/lib/libdumpi.a" -ldl
job "$MPIEXEC" -n 2 "$PROGRAMS/bypass"
expect_match "$said" "^dumpi: bypass ${unseen}[^"$'\n'"]*$"
