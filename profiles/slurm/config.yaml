# Every job goes to SLURM with its rule's threads and memory; the networks' jobs also ask for GPUs.
# Those go to the configuration's `gpu_partition`. Add your cluster's other names on the command line, as in
#   --default-resources runtime=480 slurm_account=mt slurm_partition=cpu
executor: slurm
jobs: 64
cores: 1024
max-threads: 16
default-resources:
  runtime: 480 # minutes
set-resources:
  train:
    runtime: 2880
latency-wait: 60
# A job that meets its time limit starts again; training goes on from its checkpoint.
retries: 2
rerun-incomplete: true
nolock: true
scheduler: greedy
