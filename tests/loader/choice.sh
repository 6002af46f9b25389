#!/usr/bin/env bash
# Which tracer a process gets, and what it is told when there is none or only a poor one.
source "$(dirname "$0")/helpers.sh"

unset TEST_PREFIX
install_build
use_mpi mpicc.openmpi
compile open "$MPICC" "$TEST_DIR/sample.c"
compile open.so "$MPICC" "$TEST_DIR/sample.c" -DAS_LIBRARY -shared -fPIC
open_library=$MPI_LIBRARY
use_mpi mpicc.mpich
compile mpich "$MPICC" "$TEST_DIR/sample.c"
compile mpich.so "$MPICC" "$TEST_DIR/sample.c" -DAS_LIBRARY -shared -fPIC
compile_host
tracers=$PREFIX/lib/dumpi
compgen -G "$TEST_LIB_DIR/dumpi/openmpi-*" >/dev/null || skip "the build has no tracer for Open MPI"
compgen -G "$TEST_LIB_DIR/dumpi/mpich-*" >/dev/null || skip "the build has no tracer for MPICH"

# Neither shells nor launchers get an MPI.
expect_equal "$(dumpi run -- cat /proc/self/maps 2>/dev/null | matching -cE 'libmpi|libdumpi-tracer')" 0

enter_directory script
job dumpi run --no-stats -- sh -c "mkdir a b && (cd a && mpiexec.openmpi -n 2 $PROGRAMS/open) && cd b && $MPIEXEC -n 2 $PROGRAMS/mpich"
expect_match "$(cd a && tracer_used) $(cd b && tracer_used)" '^openmpi-[0-9.]+ mpich-[0-9.]+$'

# Python may import packages of two MPIs, and use one.
expect_traced both "$PROGRAMS/host" local "$PROGRAMS/open.so" local "$PROGRAMS/mpich.so" call sample
expect_traced both_again "$PROGRAMS/host" local "$PROGRAMS/mpich.so" local "$open_library" local "$PROGRAMS/mpich.so" call sample

# A library that is loaded anew needs a copy of its tracer, which a limit on file sizes must not make fatal.
enter_directory limited
job sh -c 'ulimit -f 100 && exec "$@"' - env "LD_PRELOAD=$LOADER" "$PROGRAMS/host" local "$MPI_LIBRARY" version close \
    local "$MPI_LIBRARY" version
expect_equal "$(grep -c MPICH <<<"$output")" 2
expect_contains "$said" "File too large"

# An MPI with two calls that no tracer knows. It has just enough for a job of one rank.
enter_directory newer
{
    echo 'int MPIR_Dup_fn(void) { return 0; }'
    echo 'void *MPI_UNWEIGHTED, *MPI_WEIGHTS_EMPTY, *MPI_T_PVAR_ALL_HANDLES;'
    nm --dynamic --defined-only "$MPI_LIBRARY" | sed -n 's/.* [TW] PMPI_\([A-Za-z_]*[a-z]\)$/\1/p' |
        cat - <(printf '%s\n' Zsend Asend Zone_c2f) | grep -vxE 'Initialized|Comm_size|Type_size_x' |
        sed 's/.*/int PMPI_&(void) { return 0; } int MPI_&(void) { return 0; }/'
    echo 'int PMPI_Initialized(int *flag) { return !(*flag = 1); } int PMPI_Comm_size(int c, int *n) { return !(*n = 1); }'
    echo 'int PMPI_Type_size_x(int type, long *size) { return !(*size = 1); }'
} >newer.c
"$TEST_CC" -shared -fPIC newer.c -Wl,--hash-style=sysv,-z,noseparate-code -o libnewer.so
job dumpi run --no-stats -- "$PROGRAMS/host" local ./libnewer.so call MPI_Init call MPI_Zsend call MPI_Finalize
expect_match "$said" $'^dumpi: the tracer for mpich-[0-9.]+ does not record 2 calls of ./libnewer.so, such as MPI_Asend; [^\n]*add-mpi[^\n]*$'
expect_equal "$(call_names . 0)" "MPI_Init MPI_Finalize"
expect_match "$(dumpi info .)" $'\nUnwrapped +MPI_Asend MPI_Zsend\n'

sed /MPI_UNWEIGHTED/s/MPI_UNWEIGHTED/other/ newer.c | "$TEST_CC" -shared -fPIC -x c - -o libolder.so
job dumpi run -- "$PROGRAMS/host" local ./libolder.so call MPI_Init
expect_match "$said" $'^dumpi: host runs untraced, [^\n]*: it lacks MPI_UNWEIGHTED, [^\n]*$'

sed -i /MPIR_Dup_fn/d newer.c
"$TEST_CC" -shared -fPIC newer.c -o libstrange.so
job dumpi run -- "$PROGRAMS/host" local ./libstrange.so call MPI_Init
expect_match "$said" $'^dumpi: host runs untraced, since no tracer is installed for ./libstrange.so \\(an MPI of no known family\\)[^\n]*$'

# Programs that were linked to a libdumpi.so with every function name no MPI themselves.
enter_directory old
nm --undefined-only "$PROGRAMS/mpich" | sed -n 's/.* \(MPI_[A-Za-z_]*\)$/void \1(void) {}/p' >old.c
"$TEST_CC" -shared -fPIC old.c -Wl,-soname,libdumpi.so.13 -o libdumpi.so
compile old "$MPICC" -Wl,--as-needed,-z,now "$TEST_DIR/sample.c" -L. -ldumpi "-Wl,-rpath,$PREFIX/lib"
expect_lacks "$(readelf --dynamic "$PROGRAMS/old")" libmpi
job "$MPIEXEC" -n 2 "$PROGRAMS/old"
expect_sample_values

# With no fitting tracer, the job runs as it would without dumpi, and is told so once.
mv "$tracers"/mpich-* "$TEST_SCRATCH"
advice="runs untraced, since no tracer is installed for $MPI_LIBRARY (the MPICH family). To add a tracer for it, run this"
advice+=" in dumpi's source directory: tools/scripts/add-mpi $MPICC $PREFIX"
enter_directory untraced
job "$MPIEXEC" -n 2 "$PROGRAMS/mpich"
untraced=$output
job dumpi run -- "$MPIEXEC" -n 2 "$PROGRAMS/mpich"
expect_equal "$output / $said" "$untraced / dumpi: mpich $advice"
job dumpi run -- "$MPIEXEC" -n 2 "$PROGRAMS/host" local "$PROGRAMS/mpich.so" call sample
expect_equal "$output / $said" "$untraced / dumpi: host $advice"
job "$MPIEXEC" -n 2 dumpi run -- "$PROGRAMS/mpich"
expect_equal "$output / $said" "$untraced / dumpi: mpich $advice"
compile linked "$MPICC" "$TEST_DIR/sample.c" "-L$PREFIX/lib" "-Wl,-rpath,$PREFIX/lib" -ldumpi
job "$MPIEXEC" -n 2 "$PROGRAMS/linked"
expect_equal "$output / $said" "$untraced / dumpi: linked $advice"
expect_equal "$(ls -A)" numbers

mkdir "$tracers/mpich-9"
echo nonsense >"$tracers/mpich-9/libdumpi-tracer.so"
job dumpi run -- "$MPIEXEC" -n 2 "$PROGRAMS/mpich"
expect_equal "$output" "$untraced"
expect_match "$said" $'^dumpi: mpich runs untraced, since no tracer could be used for [^\n]*/mpich-9/libdumpi-tracer.so: file too short[^\n]*$'

# One that is broken does not hide one that works.
mv "$TEST_SCRATCH"/mpich-* "$tracers"
expect_traced despite_broken "$PROGRAMS/mpich"
