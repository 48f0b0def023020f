# Copy this folder to add your site's settings, for example:
#   default-resources:
#     slurm_account: my_account
#     slurm_partition: my_partition
executor: slurm
jobs: 200
# The rules ask for more memory and time on each retry.
retries: 2
keep-going: true
rerun-incomplete: true
latency-wait: 60
scheduler: greedy
