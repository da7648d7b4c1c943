# ./run --profile profiles/slurm
executor: slurm
jobs: 200
retries: 2 # memory and time grow with each attempt
latency-wait: 60
rerun-incomplete: true

default-resources:
  # Your account and partition go here; without them Slurm's defaults apply.
  # slurm_account: my_project
  # slurm_partition: batch
  tmpdir: system_tmpdir # scratch is under each node's own $TMPDIR

# To send the trainings to another partition:
# set-resources:
#   train_model:
#     slurm_partition: gpu
