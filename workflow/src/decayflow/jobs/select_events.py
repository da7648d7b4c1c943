from decayflow.errors import InputError
from decayflow.events.sample import refuse_empty
from decayflow.events.selected import origin_of, select_from_chunks, write_selected
from decayflow.jobs import Job


def main(job: Job) -> None:
    name, wanted = job.params["name"], job.params["events"]
    sample = select_from_chunks(job.input, job.params)
    refuse_empty(sample.flow, name)
    if wanted and len(sample.events) < wanted:
        raise InputError(
            f"{name}: its files give {len(sample.events):,} selected events, and the study asks "
            f"for {wanted:,}; lower its events, or leave them out to take all"
        )
    origin = origin_of(job.input[: sample.sources_used])
    write_selected(job.output[0], sample, {"recipe": job.params["recipe"], "provenance": origin})
