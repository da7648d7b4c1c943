import gzip

import pytest

from decayflow.events.selection import find_partons
from decayflow.one_off.files import Project
from decayflow.physics.decay_tree import DecayTrees

Z_TO_MUONS = """E {number} 2 5
U GEV MM
W {weight}
A 0 GenCrossSection 12.5 0.1 -1 -1
P 1 0 2212 0 0 45 45 0 4
P 2 0 2212 0 0 -45 45 0 4
V -1 0 [1,2]
P 3 -1 23 0 0 0 90 90 2
P 4 3 13 45 0 0 45 0 1
P 5 3 -13 -45 0 0 45 0 1
"""


@pytest.mark.usefixtures("tools", "raw_config")
def test_gzipped_hepmc3_keeps_its_weights_cross_section_and_truth(tmp_path):
    weights = [2.0] * 19 + [-2.0]
    events = "".join(Z_TO_MUONS.format(number=n, weight=w) for n, w in enumerate(weights))
    text = f"HepMC::Version 3.02.05\nHepMC::Asciiv3-START_EVENT_LISTING\n{events}"
    text += "HepMC::Asciiv3-END_EVENT_LISTING\n"
    (tmp_path / "z.hepmc.gz").write_bytes(gzip.compress(text.encode()))
    (batch,) = Project(None).read(tmp_path / "z.hepmc.gz", "anything")
    assert (batch.events.weight.to_list(), batch.cross_section_pb) == (weights, 12.5)
    assert (find_partons(batch.events, DecayTrees(["[Z -> mu1 mu2]"]))[0] == 0).all()
    muons = [pt for event in batch.events.Muon.pt.to_list() for pt in event]
    assert len(muons) > 30
    assert muons == pytest.approx([45] * len(muons), rel=0.06)
