from decayflow.analysis.metrics import metrics_table
from decayflow.files import write_text
from decayflow.jobs import Job


def main(job: Job) -> None:
    folders = list(dict.fromkeys(path.parent for path in job.input))
    write_text(job.output[0], metrics_table(folders).to_csv(index=False, float_format="%.10g"))
