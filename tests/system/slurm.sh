#!/usr/bin/env bash
# Runs the workflow through a one-node Slurm on loopback, and compares it with a local run.
# For a throwaway Debian machine, as root: it installs slurm-wlm and munge.
set -euo pipefail
data=$(cd "$(dirname "$0")/../../data" && pwd)

if ! command -v slurmctld munged > /dev/null; then
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes slurm-wlm munge
fi

scratch=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}" || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
chmod 755 .
mkdir state spool

node=$(hostname --short)
export SLURM_CONF=$scratch/slurm.conf
cat > "$SLURM_CONF" <<CONF
ClusterName=loopback
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc=$scratch/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=$node NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=all Nodes=$node Default=YES State=UP
CONF

# Snakemake drops SLURM_CONF inside a job, and a client without it would look for a cluster in DNS.
mkdir bin
for client in sacct sacctmgr sbatch scancel scontrol sinfo squeue srun; do
    printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v $client)" > bin/$client
done
chmod +x bin/*
PATH=$scratch/bin:$PATH

mungekey --create --keyfile=munge.key
munged --foreground --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
    --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" 2> munged.log &
daemons+=($!)
sleep 1
slurmctld -D > slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D > slurmd.log 2>&1 &
daemons+=($!)
for _ in $(seq 30); do
    [[ $(sinfo --noheader --format=%t) == idle ]] && break
    sleep 1
done
[[ $(sinfo --noheader --format=%t) == idle ]] || { tail ./*.log; exit 1; }

run=(profhmm run "$data/samples" --families "$data/families" --cpu 1)
"${run[@]}" -o here
# This cluster keeps no accounts, so job states come from squeue.
"${run[@]}" -o "on slurm" --shards 2 --profile slurm --snakemake \
    '--retries 0 --slurm-no-account --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2' ||
    { tail -n 20 slurmd.log on*/profhmm_work/snakemake.log on*/.snakemake/slurm_logs/*/*/*; exit 1; }

for file in {ecoli_part,lambda,uniprot}/hits.tsv lambda/annotation.gff family_counts.tsv; do
    cmp "here/$file" "on slurm/$file"
done
jobs=$(grep --count JobState=COMPLETED jobs.txt)
((jobs >= 9))
echo "ok: $jobs Slurm jobs gave the results of a local run"
