#!/usr/bin/env bash
# Usage: languages.sh MPICC
# One installation traces each language that this MPI has, with threads and MPI-IO. It prints a row of results.
source "$(dirname "$0")/helpers.sh"

install_build
use_mpi "$1"
traced=()

compile c "$MPICC" "$TEST_DIR/sample.c"
expect_traced c "$PROGRAMS/c"
traced+=(C)
row="${output#*21, }"
tracer=$(tracer_used)
expect_contains "$(dumpi info .)" "dumpi $TEST_VERSION for $tracer"

if compile cxx "$MPICXX" -x c++ "$TEST_DIR/sample.c" 2>/dev/null; then
    expect_as_untraced cxx "$PROGRAMS/cxx"
    # The constructors of Open MPI's C++ bindings ask this.
    expect_equal "$(call_names . 0 | sed 's/MPI_Initialized //g')" "${SAMPLE_CALLS[*]/#/MPI_}"
    traced+=(C++)
fi

compile_host
for binding in mpif:mpif.h mpi_module:mpi mpi_f08_module:mpi_f08; do
    use="use ${binding#*:}"
    [[ $binding != *.h ]] || use="include 'mpif.h'"
    printf '%s\nend\n' "$use" | "$MPIFORT" -ffree-form -x f95 - -o /dev/null 2>/dev/null || continue
    fortran=("$MPIFORT" -w -fopenmp -fallow-argument-mismatch "-D${binding%:*}" "$TEST_DIR/sample.F90")
    compile fortran "${fortran[@]}"
    expect_traced "${binding#*:}" "$PROGRAMS/fortran"
    # As f2py's module does, after another has loaded MPI.
    compile fortran.so "${fortran[@]}" -DAS_LIBRARY -shared -fPIC -Wl,-z,nodelete
    expect_traced "${binding#*:}-plugin" "$PROGRAMS/host" local "$MPI_LIBRARY" local "$PROGRAMS/fortran.so" call sample
    expect_as_untraced "${binding#*:}-reloaded" "$PROGRAMS/host" local "$MPI_LIBRARY" version close \
        local "$MPI_LIBRARY" local "$PROGRAMS/fortran.so" call sample
    expect_contains "$(call_names . 0)" MPI_Comm_get_attr
    for library in dumpif77 dumpif90; do
        enter_directory "${binding#*:}-$library"
        compile linked "${fortran[@]}" -Wl,--as-needed -L"$PREFIX/lib" "-Wl,-rpath,$PREFIX/lib" -l$library -ldumpi
        job "$MPIEXEC" -n 2 "$PROGRAMS/linked"
        expect_sample_calls
    done
    traced+=("${binding#*:}")
done

module=$("$MPI_BIN/python3" -c 'from importlib.util import find_spec; print(find_spec("mpi4py.MPI").origin)' 2>/dev/null) || module=''
if [[ $module && $(mpi_library_of "$module") -ef $MPI_LIBRARY ]]; then
    expect_as_untraced python "$MPI_BIN/python3" "$TEST_DIR/sample.py"
    # mpi4py adds calls of its own, and takes the large-count forms where they exist.
    names=$(call_names . 0 | tr ' ' '\n' | sed 's/^MPI_//; s/_c$//' | sort -u)
    expect_same_files <(grep -Fxf <(printf '%s\n' "${SAMPLE_CALLS[@]}") <<<"$names") <(printf '%s\n' "${SAMPLE_CALLS[@]}" | sort)
    traced+=(mpi4py)
fi

echo "| $(tr -s ' \t' ' ' <<<"${row%%,*}") | ${MPI_LIBRARY##*/} | $tracer | ${traced[*]} |"

wanted="C C++ mpif.h mpi mpi_f08"
# Debian builds mpi4py for Open MPI alone.
[[ $MPICC == /usr/bin/*.mpich ]] || wanted+=" mpi4py"
[[ ${traced[*]} == "$wanted" ]] || skip "of $wanted, only ${traced[*]} could be tried"
