#!/usr/bin/env bash
# Usage: ways.sh MPICC
# However a program gets its MPI, and however it gets the tracer, it is traced on its own MPI.
source "$(dirname "$0")/helpers.sh"

install_build
use_mpi "$1"
sample=$TEST_DIR/sample.c
host=$PROGRAMS/host
compile_host

compile lazy "$MPICC" "$sample" -Wl,-z,lazy -fno-pie -no-pie
expect_traced lazy "$PROGRAMS/lazy"
compile now "$MPICC" "$sample" -Wl,-z,now,-z,relro -fno-plt
expect_traced now "$PROGRAMS/now"

compile libsample.so "$MPICC" "$sample" -DAS_LIBRARY -shared -fPIC
echo 'int sample(void); int main(void) { return sample(); }' >"$PROGRAMS/caller.c"
compile indirect "$TEST_CC" "$PROGRAMS/caller.c" "$PROGRAMS/libsample.so" -Wl,--allow-shlib-undefined
expect_traced indirect "$PROGRAMS/indirect"
for mode in local global deep lazy; do
    expect_traced "plugin-$mode" "$host" $mode "$PROGRAMS/libsample.so" call sample
done

# With -pg, the program takes the hook by which the loader notices libraries.
compile early.so "$MPICC" "$sample" -DAT_LOADING -shared -fPIC
compile_host profiled -pg -rdynamic
compile_host profiled_early -pg -rdynamic -Wl,--no-as-needed,--allow-shlib-undefined "$PROGRAMS/early.so"
expect_traced constructor "$host" local "$PROGRAMS/early.so"
expect_traced profiled "$PROGRAMS/profiled" local "$PROGRAMS/early.so"
expect_traced profiled_early "$PROGRAMS/profiled_early"

enter_directory handle
job dumpi run --no-stats -- "$MPIEXEC" -n 2 "$host" lazy "$MPI_LIBRARY" call MPI_Init call PMPI_Finalize close
expect_equal "$(call_names . 1)" "MPI_Init MPI_Finalize"

# A program finds exactly the functions that it finds untraced, and a library that it closes is gone.
enter_directory probes
probes=("$host" has MPI_Init has MPI_Finalize local "$MPI_LIBRARY" has MPI_Init has MPI_Send_c has MPI_Abi_get_info
    has MPI_Address has mpi_init_ close loaded "$MPI_LIBRARY")
job "${probes[@]}"
untraced=$output
expect_contains "$untraced" $'MPI_Finalize 0 0\nMPI_Init 0 1\n'
job env "LD_PRELOAD=$LOADER" "${probes[@]}"
expect_equal "$output$said" "$untraced"

cat >weak.c <<'END'
#include <stdio.h>
__attribute__((weak)) int MPI_Init(), MPI_Finalize(), MPI_Send_c(), MPI_Abi_get_info(), PMPI_Session_init();
int main(void) { printf("%d%d%d%d%d\n", !!MPI_Init, !!MPI_Finalize, !!MPI_Send_c, !!MPI_Abi_get_info, !!PMPI_Session_init); }
END
for linked in -lc "$MPI_LIBRARY"; do
    "$TEST_CC" -fPIE -pie weak.c -Wl,--no-as-needed,--allow-shlib-undefined "$linked" "-Wl,-rpath,${MPI_LIBRARY%/*}" -o weak
    expect_equal "$(LD_PRELOAD=$LOADER ./weak)" "$(./weak)" "weak references with $linked"
done

# A program that looks at its MPI first, and loads it again to use it.
expect_as_untraced reloaded "$host" local "$MPI_LIBRARY" close local "$PROGRAMS/libsample.so" call sample
enter_directory asked_first
job dumpi run --no-stats -- "$MPIEXEC" -n 2 "$host" local "$MPI_LIBRARY" version close local "$PROGRAMS/libsample.so" call sample
expect_sample_values

# expect_own_tracer NAME COMMAND...: with no `dumpi run`.
expect_own_tracer() {
    enter_directory "$1"
    job "$MPIEXEC" -n 2 "${@:2}"
    expect_sample_values
    expect_sample_calls
}

expect_own_tracer preloaded env "LD_PRELOAD=$LOADER" "$PROGRAMS/now"
cp "$LOADER" "$PREFIX/lib/.twin-$$.so"
expect_own_tracer preloaded_twice env "LD_PRELOAD=$LOADER:$PREFIX/lib/.twin-$$.so" "$PROGRAMS/now"
rm "$PREFIX/lib/.twin-$$.so"
link=("-L$PREFIX/lib" "-Wl,-rpath,$PREFIX/lib")
compile linked "$MPICC" -Wl,--as-needed,-z,now "$sample" "${link[@]}" -ldumpi
expect_contains "$(readelf --dynamic "$PROGRAMS/linked")" "[${MPI_LIBRARY##*/}]" "what a relinked program names"
expect_own_tracer linked "$PROGRAMS/linked"
expect_own_tracer linked_and_preloaded env "LD_PRELOAD=$LOADER" "$PROGRAMS/linked"
compile linked_last "$MPICC" "$sample" "${link[@]}" -Wl,--no-as-needed "$MPI_LIBRARY" -ldumpi
expect_own_tracer linked_last "$PROGRAMS/linked_last"
compile linked.so "$MPICC" "$sample" -DAS_LIBRARY -shared -fPIC "${link[@]}" -ldumpi
expect_own_tracer linked_plugin "$host" local "$PROGRAMS/linked.so" call sample

# A static tracer fits only the MPI that it was built for.
static=$PREFIX/lib/dumpi/$(tracer_used)
built_for=$(grep -aom1 '/[[:print:]]*/libmpi[[:print:]]*' "$static/libdumpi-tracer.so" | sed -n 1p)
if [[ ! $built_for -ef $MPI_LIBRARY ]]; then
    [[ $MPI_BIN != /usr/bin ]] || fail "the tracer for $MPI_LIBRARY was built for '$built_for'"
    skip "the static tracer is for another MPI"
fi
compile static "$MPICC" "$sample" "$static/libdumpi.a" -ldl
expect_own_tracer static "$PROGRAMS/static"
expect_traced static_and_preloaded "$PROGRAMS/static"
compile wrapped "$MPICC" "$sample" "@$static/wrap.flags" "$static/libdumpi_wrap.a" -ldl
expect_own_tracer wrapped "$PROGRAMS/wrapped"
expect_traced wrapped_and_preloaded "$PROGRAMS/wrapped"
