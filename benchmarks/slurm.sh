#!/usr/bin/env bash
# Runs a configuration through profiles/slurm, on a SLURM of two nodes that listens on loopback alone. It then
# lists each job's node, and stops SLURM. A node is a slurmd with half of this machine's cores and memory.
# It needs root, and Debian's slurm-wlm and munge. SLURM keeps its state in a temporary folder.
#
#   benchmarks/slurm.sh config.yaml [Snakemake's options]
set -euo pipefail

# With NoInAddrAny, SLURM listens on the address of the host's name.
host=$(hostname -s)
if getent ahostsv4 "$(hostname)" | grep -qv '^127\.0\.0\.1 '; then
    echo "$(hostname) must resolve to 127.0.0.1 alone, or SLURM would listen elsewhere. See /etc/hosts." >&2
    exit 1
fi

state=$(mktemp -d)
chmod 755 "$state"
daemons=()
stop() {
    scancel --me 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$state"
}
trap stop EXIT

cores=$((($(nproc) + 1) / 2))
memory=$(awk '/MemTotal/ {print int($2 / 2200)}' /proc/meminfo)
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=loopback
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmctldPort=16817
AuthInfo=socket=$state/munge.socket
SlurmUser=root
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool.%n
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.%n.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MinJobAge=43200
ReturnToService=2
NodeName=node1 NodeHostname=$host NodeAddr=127.0.0.1 Port=16818 CPUs=$cores RealMemory=$memory
NodeName=node2 NodeHostname=$host NodeAddr=127.0.0.1 Port=16819 CPUs=$cores RealMemory=$memory
PartitionName=all Nodes=node1,node2 Default=YES MaxTime=INFINITE State=UP
CONF

# Snakemake's executor clears SLURM_CONF, so each client gets it back from a wrapper.
mkdir "$state/bin"
for client in sacct sacctmgr sbatch scancel scontrol sinfo squeue srun; do
    printf '#!/bin/bash\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v $client)" >"$state/bin/$client"
    chmod +x "$state/bin/$client"
done
export PATH=$state/bin:$PATH

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --seed-file "$state/munged.seed" 2>"$state/munged.log" &
daemons+=($!)
sleep 1
slurmctld -D -c 2>/dev/null &
daemons+=($!)
for node in node1 node2; do
    slurmd -D -c -N $node 2>/dev/null &
    daemons+=($!)
done

for _ in $(seq 30); do
    [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ] && break
    sleep 1
done
if [ "$(sinfo --noheader --format %t)" != idle ]; then
    tail -n 20 "$state"/*.log >&2
    exit 1
fi

# This cluster has no GPU, no accounts and no accounting database.
phraseloom run "$@" --workflow-profile slurm --config gpus=0 --max-threads "$cores" --slurm-no-account \
    --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2

squeue --states all --sort i --format '%.5i %6N %10T %k'
