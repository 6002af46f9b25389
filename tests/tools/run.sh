#!/usr/bin/env bash
# dumpi run with a stand-in for the tracer: environment, signals, status and silence.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# shellcheck disable=SC2016 # the job's shell expands them
show='echo "$LD_PRELOAD|${DUMPI_FILEROOT-unset}|${DUMPI_CONF-unset}"'
export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0
echo 'int stand_in;' | "$TEST_CC" -shared -fPIC -x c - -o "$TEST_SCRATCH/tracer.so"
tracer=$(realpath "$TEST_SCRATCH/tracer.so")
cp "$tracer" "$tracer.other"
run=(dumpi run --library "$tracer")

capture "${run[@]}" sh -c "$show"
expect_output 0 "$tracer|unset|unset"
expect_contains "$errors" "no trace: no MPI call was seen"
: >my.conf
capture env "LD_PRELOAD=$tracer.other $tracer" "${run[@]}" -o out/ -c my.conf -- sh -c "$show"
expect_output 0 "$tracer:$tracer.other|$PWD/out/dumpi|$PWD/my.conf"
expect_equal "$(echo text | "${run[@]}" cat 2>/dev/null)" text

expect_failure 1 "cannot read the configuration absent.conf: No such file" "${run[@]}" -c absent.conf true
expect_failure 1 "cannot load the tracer absent.so" dumpi run --library absent.so true
expect_failure 1 "not a shared library" dumpi run --library my.conf true
expect_failure 127 "cannot run no-such-program: command not found" "${run[@]}" no-such-program
expect_failure 126 "cannot run ./my.conf: Permission denied" "${run[@]}" ./my.conf
expect_failure 7 "before sh failed with status 7" "${run[@]}" sh -c 'exit 7'
# shellcheck disable=SC2016
expect_failure 139 "died of signal 11" "${run[@]}" sh -c 'ulimit -c 0; kill -SEGV $$'
# shellcheck disable=SC2016
expect_failure 0 "no trace: the reason" "${run[@]}" sh -c 'printf "Uthe reason\0" >>"$DUMPI_LAUNCH_NOTES"'
if echo 'int main(void) {}' | "$TEST_CC" -static -x c - -o static 2>/dev/null; then
    expect_failure 0 "no trace: ./static is a static binary" "${run[@]}" ./static
else
    leave_out "the compiler cannot link statically"
fi

mkdir "odd dir:x"
cp "$tracer" "odd dir:x/lib.so"
expect_contains "$(dumpi run --library "odd dir:x/lib.so" cat /proc/self/maps 2>&1)" "odd dir:x/lib.so"

# Ignored signals stay ignored, and none is left blocked.
signal_state=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
expect_equal "$(trap '' HUP CHLD && "${run[@]}" "${signal_state[@]}" 2>/dev/null)" "$(trap '' HUP CHLD && "${signal_state[@]}")"

# A signal reaches the job once, whether it is sent to dumpi or to the process group.
has_counted() {
    [[ -e ready && $(wc -l <ready) -ge $1 ]]
}
setsid "${run[@]}" count_signals 2>/dev/null &
pid=$!
eventually has_counted 0
kill -RTMIN -- "-$pid"
eventually has_counted 1
sleep 0.2
kill -RTMIN "$pid"
eventually has_counted 2
sleep 0.2
kill -TERM "$pid"
status=0
wait "$pid" || status=$?
expect_equal "$status" 2 "signals counted"

# Ranks on other hosts leave no notes: the run is found by its token, and recovered.
enter_directory remote
printf '%s\n' "rank 0" "Barrier comm=2 @repeat=3" | scripted_trace t 1
printf 'numprocs=1\nfileprefix=old\nlaunch=0123\n' >old.meta
# shellcheck disable=SC2016
capture "${run[@]}" sh -c 'printf "numprocs=1\nfileprefix=t\nlaunch=$DUMPI_LAUNCH\n" >t.meta'
expect_match "$errors" '^dumpi: recovered the unfinished trace of rank 0.*traced 1 rank, 3 calls, .*: t.meta$'
expect_equal "$(files_here)" "old.meta t-0000.bin t.meta"

# Under a launcher the process is the program itself, and only rank 0 explains a silence.
# shellcheck disable=SC2016
capture env PMI_RANK=1 sh -c 'echo $$; exec "$@"' - "${run[@]}" sh -c 'echo $$; exit 5'
expect_equal "$status $errors" "5 "
expect_equal "${output%$'\n'*}" "${output#*$'\n'}" "the process id"
expect_failure 0 "no trace: no MPI call was seen" env PMI_RANK=0 "${run[@]}" true
expect_failure 3 "failed with status 3" env SLURM_PROCID=0 "${run[@]}" sh -c 'exit 3'

# Open MPI's launcher is told to forward the variables, for each program of the job.
enter_directory launcher
export HOME=$PWD
mkdir bin .openmpi
# shellcheck disable=SC2016
printf '#!/bin/sh\necho "$*|$OMPI_MCA_mca_base_env_list"\n' >bin/mpirun
chmod +x bin/mpirun
forwarded() {
    "${run[@]}" "$@" 2>/dev/null | sed -E 's/(-x |-genv )DUMPI_LAUNCH[A-Z_]* ([0-9a-f]{16} |\/[^ ]* )?//g; s/[;,]DUMPI_LAUNCH[A-Z_]*//g'
}
expect_equal "$(forwarded bin/mpirun -n 2 a)" "-n 2 a|" "another launcher"
ln -s "$(type -P false)" bin/srun
expect_failure 1 "before bin/srun failed with status 1" "${run[@]}" nice bin/srun a
for name in mpirun.openmpi prte; do
    cp bin/mpirun "bin/$name"
    ln -s "$name" bin/mpiexec
    expect_equal "$(forwarded bin/mpiexec a)" "-x LD_PRELOAD a|" "a link to $name"
    rm bin/mpiexec "bin/$name"
done
cp bin/mpirun bin/ompi_info
expect_equal "$(forwarded -o t timeout 9 bin/mpirun -n 2 a : b)" \
    "-x LD_PRELOAD -x DUMPI_FILEROOT -n 2 a : -x LD_PRELOAD -x DUMPI_FILEROOT b|"
expect_equal "$(forwarded bin/mpirun --help map-by)$(forwarded bin/mpirun)" "--help map-by||"
expect_equal "$(forwarded bin/mpirun -x LD_PRELOAD=x.so a)" "-x LD_PRELOAD=$tracer:x.so a|"
expect_equal "$(OMPI_MCA_mca_base_env_list=A=1 forwarded bin/mpirun a)" "a|A=1;LD_PRELOAD"
expect_equal "$(forwarded bin/mpirun --mca mca_base_env_list B a)" "--mca mca_base_env_list B;LD_PRELOAD a|"
echo "mca_base_env_list = C" >.openmpi/mca-params.conf
expect_equal "$(forwarded bin/mpirun a)" "a|C;LD_PRELOAD"
cp bin/mpirun bin/prterun
expect_equal "$(forwarded bin/prterun a)" "-x LD_PRELOAD a|" "a launcher that ignores the list"
rm .openmpi/mca-params.conf
cp bin/mpirun bin/mpirun-5
expect_equal "$(forwarded bin/mpirun-5 a)" "a|" "another launcher beside Open MPI's"
cp bin/mpirun bin/ompi_info-5
ln -s mpirun-5 bin/start-job
expect_equal "$(forwarded bin/start-job a)" "-x LD_PRELOAD a|" "a link to a launcher with a suffix"
expect_equal "$(forwarded bin/mpirun a --app my.conf)" "-x LD_PRELOAD a --app my.conf|"

cp bin/mpirun bin/mpiexec.hydra
expect_equal "$(forwarded bin/mpiexec.hydra -genvnone a)" "-genv LD_PRELOAD $tracer -genvnone a|"
expect_equal "$(I_MPI_HYDRA_ENV=none forwarded bin/mpiexec.hydra -genv LD_PRELOAD x.so a)" "-genv LD_PRELOAD $tracer:x.so a|"

cp bin/mpirun bin/flux
expect_equal "$(forwarded bin/flux run '--env=-*' --env=A a)" "run --env=-* --env=LD_PRELOAD --env=DUMPI_* --env=A a|"
expect_equal "$(forwarded bin/flux run --env=LD_PRELOAD=x.so a)" "run --env=LD_PRELOAD=$tracer:x.so a|"
expect_failure 0 "the job is traced when it runs, and leaves its files as t-*" "${run[@]}" -o t bin/flux batch a
expect_failure 0 "no trace" "${run[@]}" bin/flux submit --wait a

# Only srun's own option is changed.
rm bin/srun
cp bin/mpirun bin/srun
expect_equal "$(forwarded bin/srun -p test --qos true -ln 2 --export A,B=1 --label echo --export=NONE)" \
    "-p test --qos true -ln 2 --export A,B=1,LD_PRELOAD --label echo --export=NONE|"
expect_equal "$(forwarded bin/srun --export=ALL a : --export=none b)" "--export=ALL a : --export=LD_PRELOAD b|"
expect_equal "$(forwarded bin/srun --exp NONE --expo=NIL a)" "--exp NONE --expo=LD_PRELOAD a|"
# One part's own preload takes ours out of the environment, so every part must name it.
expect_equal "$(LD_PRELOAD='' forwarded bin/srun a : --export=ALL,LD_PRELOAD=x.so b : c : --export=ALL d)" \
    "--export=ALL,LD_PRELOAD=$tracer a : --export=ALL,LD_PRELOAD=$tracer:x.so b : c : --export=ALL,LD_PRELOAD=$tracer d|"

eventually has_no_leftovers
