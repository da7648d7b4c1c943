# The workflow lives in workflow/; this file lets `snakemake` find it from here.
configfile: "config.yaml"


include: "workflow/Snakefile"


workflow.default_target = "all"
