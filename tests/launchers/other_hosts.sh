#!/usr/bin/env bash
# The build's launcher takes the tracer to a host that inherits no variables.
source "$(dirname "$0")/helpers.sh"

if [[ $TEST_MPI_FAMILY != openmpi ]]; then
    APP=(env "UCX_TLS=self,sm" I_MPI_FABRICS=shm "$BARRIERS")
    expect_traced none "$TEST_MPIEXEC" -genvnone -n 2 "${APP[@]}"
    expect_traced own "$TEST_MPIEXEC" -genvlist PATH -genv LD_PRELOAD "$OWN_LIBRARY" -n 2 "${APP[@]}"
    expect_file own-library
    expect_traced scripted sh -c "$TEST_MPIEXEC -genvnone -n 2 ${APP[*]}"
    exit
fi

cat >ssh-stand-in <<END
#!/bin/sh
while [ "\${1#-}" != "\$1" ]; do shift; done
shift
exec env -i "PATH=${TEST_MPIEXEC%/*}:/usr/bin:/bin" "TMPDIR=$TMPDIR" "HOME=$PWD" sh -c "\$*"
END
chmod +x ssh-stand-in
export OMPI_MCA_plm_rsh_agent=$PWD/ssh-stand-in PRTE_MCA_plm_ssh_agent=$PWD/ssh-stand-in
there=(--host 127.0.0.3:2)

job "$TEST_MPIEXEC" "${there[@]}" -n 1 env
expect_lacks "$said" TEST_IS_ISOLATED "the other host's variables"

launchers=("$TEST_MPIEXEC")
[[ ! -x ${TEST_MPIEXEC%/*}/prterun ]] || launchers+=("${TEST_MPIEXEC%/*}/prterun")
for launcher in "${launchers[@]}"; do
    name=${launcher##*/}
    expect_traced "$name" "$launcher" "${there[@]}" -n 2 "$BARRIERS"
    expect_traced "$name-own" "$launcher" "${there[@]}" -x "LD_PRELOAD=$OWN_LIBRARY" -n 2 "$BARRIERS"
    expect_file own-library
    expect_traced "$name-second" "$launcher" "${there[@]}" -n 1 "$BARRIERS" : "${there[@]}" -x "LD_PRELOAD=$OWN_LIBRARY" -n 1 "$BARRIERS"
    expect_file own-library
    printf '%s\n' "${there[*]} -n 1 $BARRIERS" "${there[*]} -x LD_PRELOAD=$OWN_LIBRARY -n 1 $BARRIERS" >../programs
    expect_traced "$name-app" "$launcher" --app ../programs
    expect_file own-library
    expect_traced "$name-scripted" sh -c "$launcher ${there[*]} -n 2 $BARRIERS"
    expect_traced "$name-scripted-app" sh -c "$launcher --app ../programs"
    expect_file own-library
    job dumpi run -- sh -c "$launcher --version >version"
    expect_equal "$(<version)" "$("$launcher" --version)"
done
