# Read on every run, also beside a cluster profile. Resources belong in the rules.
rerun-incomplete: true
scheduler: greedy
