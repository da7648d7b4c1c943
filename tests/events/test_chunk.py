import awkward as ak
import numpy as np
import pytest

from decayflow.events import chunk
from decayflow.events.chunk import Batch, read_chunk, write_chunk
from decayflow.events.cutflow import CutFlow


@pytest.mark.parametrize(("sigmas", "mean"), [((2.0, 6.0), 5.0), ((None, None), None)])
def test_a_chunk_of_several_batches_can_be_stored_again(tmp_path, monkeypatch, sigmas, mean):
    monkeypatch.setattr(chunk, "BATCH_EVENTS", 3)
    batches = [
        Batch(ak.Array({"weight": np.ones(size)}), CutFlow.starting_with(np.ones(size)), sigma)
        for size, sigma in zip((2, 6), sigmas, strict=True)
    ]
    write_chunk(tmp_path / "first.parquet", batches, {})
    write_chunk(tmp_path / "again.parquet", read_chunk(tmp_path / "first.parquet"), {})
    read = list(read_chunk(tmp_path / "again.parquet"))
    assert sum(len(batch.events) for batch in read) == read[0].counts.generated.events == 8
    assert {batch.cross_section_pb for batch in read} == {mean}
