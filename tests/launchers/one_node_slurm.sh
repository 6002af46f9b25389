# shellcheck shell=bash
# A Slurm of one node, on the loopback address.

node_is_idle() {
    [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]]
}

# start_slurm PMI_PLUGIN
start_slurm() {
    local home=$TEST_SCRATCH/slurm
    need_command munged mungekey slurmctld slurmd srun sbatch
    unset "${!SLURM_@}"
    mkdir -p "$home"/{state,spool}
    export SLURM_CONF=$home/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
TmpFS=$TMPDIR
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MpiDefault=$1
MailProg=$(type -P true)
KillWait=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES
END
    mungekey --create --keyfile "$home/munge.key"
    munged --foreground --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
        --pid-file "$home/munged.pid" --seed-file "$home/munged.seed" &>"$home/munged.log" &
    SLURM_DAEMONS=($!)
    eventually test -S "$home/munge.socket"
    slurmctld -D &>"$home/slurmctld.log" &
    SLURM_DAEMONS+=($!)
    eventually sinfo &>/dev/null
    slurmd -D &>"$home/slurmd.log" &
    SLURM_DAEMONS+=($!)
    eventually node_is_idle
}

stop_slurm() {
    kill "${SLURM_DAEMONS[@]}"
    exits "$ANY_STATUS" wait "${SLURM_DAEMONS[@]}"
}
