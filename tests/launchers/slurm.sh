#!/usr/bin/env bash
# The manual's recipes, and the ways in which Slurm keeps variables from a job, on a real Slurm.
source "$(dirname "$0")/helpers.sh"
source "$TEST_DIR/one_node_slurm.sh"

[[ $TEST_MPICC == /usr/bin/* ]] || skip "only Debian's MPIs are built for its Slurm"
need_command script
start_slurm "$([[ $TEST_MPI_FAMILY == openmpi ]] && echo pmix || echo pmi2)"
# Ranks that get no variables still need these.
APP=(/usr/bin/env OMPI_MCA_pml=ob1 "OMPI_MCA_btl=self,vader" "$BARRIERS")

# recipe HEADING: prints the first script under that heading as a batch script.
recipe() {
    echo '#!/bin/sh -e'
    # shellcheck disable=SC2016 # Markdown
    sed -n "/^## $1\$/,\$ {"'/^```sh/,/^```$/{/^```$/q;/^```/!p}}' "$TEST_SOURCE_DIR/docs/clusters.md"
}

queue_is_empty() {
    [[ -z $(squeue --noheader) ]]
}

# submit ARGUMENT...: on this one node. Sets `id`, and waits sooner than --wait would.
submit() {
    id=$(sbatch --parsable --nodes 1 --ntasks-per-node 2 --output log "$@")
    eventually queue_is_empty
}

enter_directory manual
export SCRATCH=$PWD PROJECT=$PWD
ln -s "$BARRIERS" app
recipe Slurm >trace.sh
submit trace.sh
expect_contains "$(<log)" "dumpi: traced 2 ranks, 10 calls"
expect_barriers "traces/$id"
mv "traces/$id" traces/1234
recipe "Reading a large run" >read.sh
submit read.sh
expect_barriers archive
expect_equal "$(dumpi info --format json archive | jq -c '.traces | map(.packed)')" "[true,true]"

enter_directory under
job srun -n 2 dumpi run -o t/ -- "$BARRIERS"
expect_barriers t

expect_traced none srun --export=NONE -n 2 "${APP[@]}"
SLURM_EXPORT_ENV=NONE expect_traced none_by_variable sh -c "srun -n 2 ${APP[*]}"
for list in "LD_PRELOAD=$OWN_LIBRARY" "ALL,LD_PRELOAD=$OWN_LIBRARY"; do
    expect_traced "own-${list%%[,=]*}" srun -n 2 --export "$list" "${APP[@]}"
    expect_file own-library
    expect_traced "scripted-${list%%[,=]*}" sh -c "srun -n 2 --export $list ${APP[*]}"
    expect_file own-library
    SLURM_EXPORT_ENV=$list expect_traced "variable-${list%%[,=]*}" srun -n 2 "${APP[@]}"
    expect_file own-library
done
expect_traced scripted_none sh -c "srun --export=NONE -n 2 ${APP[*]}"

enter_directory submitted
printf '#!/bin/sh\n#SBATCH -n 2 --export=NONE\n%s %s\n' "env SLURM_CONF=$SLURM_CONF srun" "${APP[*]}" >job.sh
job dumpi run -o t/ -- sbatch job.sh
expect_contains "$said" "dumpi: the job is traced when it runs, and leaves its files as t/dumpi-*"
expect_lacks "$said" "no trace"
eventually queue_is_empty
expect_barriers t
expect_traced awaited sbatch --wait ../submitted/job.sh
sed -i "s|srun|& --export=ALL,LD_PRELOAD=$OWN_LIBRARY|" ../submitted/job.sh
enter_directory submitted_own
job dumpi run -o t/ -- sbatch ../submitted/job.sh
eventually queue_is_empty
expect_barriers t
expect_file own-library

# At the time limit, Slurm ends the script with the ranks.
enter_directory cancelled
id=$(sbatch --parsable -n 2 --wrap "dumpi run -o t/ -- srun safety_stuck cycle")
is_stuck() {
    [[ $(exits '0|1' dumpi hang --format json t 2>/dev/null | jq -r .verdict) == deadlock ]]
}
eventually is_stuck
scancel --signal KILL --full "$id"
eventually queue_is_empty
is_stuck || fail "the killed job's deadlock is gone"
dumpi recover t >/dev/null
expect_equal "$(find t -name '*.live')" ""

# The shell of `srun --pty` has the variables of a rank, and hands them to what it starts.
enter_directory shell
echo "HYDRA_LAUNCHER=fork exec $TEST_MPIEXEC -n 2 $BARRIERS" >launch.sh
cat >typed <<END
dumpi run --no-stats -o script/ -- sh launch.sh 2>script.log </dev/null
srun --overlap -n 2 dumpi run -o step/ -- $BARRIERS 2>step.log </dev/null
exit
END
echo "PS1=; . ./typed" >rc
ENV=$PWD/rc job script --quiet --return --command "srun -n 2 --pty sh" /dev/null
expect_contains "$(<script.log)" "dumpi: traced 2 ranks, 10 calls"
expect_barriers step
expect_equal "$(<step.log)" ""

stop_slurm
