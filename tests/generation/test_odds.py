"""The filters' reasoning, and what they read from a detector card."""

import numpy as np
import pytest

from decayflow.config.load import load_config
from decayflow.generation import delphes_card, odds
from decayflow.generation.odds import LEAST_ODDS, Particles
from decayflow.generation.samples import Store

CUTS = {"pt": 25, "eta": 2.4, "match": 0.3}


def quarks(pt=(60, 60, 60), eta=(0, 0, 1), phi=(3.0, 1.0, -1.0)):
    return Particles(*(np.array(values, float) for values in (pt, eta, phi)))


def chance(found, cuts=CUTS):
    return odds.odds_of_directions(found, cuts) * odds.odds_of_jets(
        found, found, cuts, odds.BEFORE_SHOWER
    )


def test_one_reason_alone_counts_against_an_event_and_two_rule_it_out():
    assert chance(quarks()) > 0.95
    # The second pair lies either side of φ = π.
    for one in ({"eta": (0, 0, 2.8)}, {"phi": (3.1, -3.1, 1)}):
        assert LEAST_ODDS < chance(quarks(**one)) < 0.01
    assert chance(quarks(eta=(0, 0, 2.8), phi=(3.1, -3.1, 1))) < LEAST_ODDS
    assert chance(quarks(pt=(60, 60, 8))) < LEAST_ODDS


def test_a_looser_acceptance_never_lowers_the_odds():
    random = np.random.default_rng(5)
    for _ in range(200):
        found = Particles(random.exponential(60, 6), *random.normal(0, 1.3, (2, 6)))
        for looser in ({"pt": 20}, {"pt": 0}, {"eta": 4}):
            assert chance(found, CUTS | looser) >= chance(found)


@pytest.fixture
def cms(tools, raw_config):
    text = Store(load_config(raw_config)).sample("ttbar", None)["delphes"]
    return delphes_card.fill_in(text, tools.delphes_cards)


def test_the_cms_card_states_its_isolation_and_its_reach(cms):
    assert delphes_card.lepton_isolation(cms) == {"Electron": 0.12, "Muon": 0.25}
    assert delphes_card.reach(cms)["parton_eta_max"] == pytest.approx(2.51)


@pytest.mark.parametrize(
    "change",
    [
        "module Isolation MuonIsolation {\nset DeltaRMax 0.3\n}",
        "module Isolation MuonIsolation {\nset PTRatioMax 9999\n}",
        "module Isolation ElectronIsolation {\nset PTRatioMax $mine\n}",
        "module Isolation ElectronIsolation {\nset UseMiniCone true\n}",
        "module JetFakeParticle Fakes {\nset InputArray FastJetFinder/jets\n}",
    ],
)
def test_no_lepton_is_vetoed_for_its_isolation_in_a_card_that_treats_it_otherwise(cms, change):
    assert delphes_card.lepton_isolation(f"{cms}\n{change}\n") is None
