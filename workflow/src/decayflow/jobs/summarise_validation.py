from decayflow.files import read_json, write_text
from decayflow.jobs import Job
from decayflow.validation.summary import summary_csv, summary_text


def main(job: Job) -> None:
    results = {path.stem: read_json(path) for path in job.input}
    write_text(job.output[0], summary_text(results))
    write_text(job.output[1], summary_csv(results))
