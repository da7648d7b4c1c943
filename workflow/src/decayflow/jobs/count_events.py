from decayflow.events.sample import refuse_empty
from decayflow.events.selected import select_from_chunks
from decayflow.files import write_json
from decayflow.jobs import Job


def main(job: Job) -> None:
    flow = select_from_chunks(job.input, job.params).flow
    if flow.generated.events >= job.params["give_up_after"]:
        refuse_empty(flow, job.params["name"])
    write_json(job.output[0], {"generated": flow.generated.events, "selected": flow.last.events})
