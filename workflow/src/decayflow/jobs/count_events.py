from decayflow.events.sample import refuse_empty
from decayflow.events.selected import select_from_chunks
from decayflow.files import write_json
from decayflow.jobs import Job


def main(job: Job) -> None:
    chunks = [path for path in job.input if path.suffix == ".parquet"]
    flow = select_from_chunks(chunks, job.params).flow
    if flow.generated.events >= job.params["give_up_after"]:
        refuse_empty(flow, job.params["name"])
    counts = {"generated": flow.generated.events, "selected": flow.last.events}
    write_json(job.output[0], {"chunks": len(chunks), **counts})
