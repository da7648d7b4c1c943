# ./run --profile profiles/htcondor, with the project and the store on a shared file system.
executor: htcondor
jobs: 200
retries: 2
latency-wait: 60
rerun-incomplete: true

default-resources:
  # Your accounting group goes here, if your pool wants one.
  # classad_AccountingGroup: group_physics.me
  getenv: true
  tmpdir: system_tmpdir # HTCondor points $TMPDIR at the node's own disk
  # This plugin has its own names, and does not read the rules' mem_mb.
  htcondor_request_mem_mb: 4000 * attempt
  htcondor_request_disk_mb: 2000 * attempt

set-resources:
  simulate_chunk:
    htcondor_request_mem_mb: 1500 * attempt
