# Everything that a run can be told. docs/configuration.md lists each key.
# Any value may instead be given per scale: {smoke: 1, quick: 2, default: 3}.

scale: quick # smoke, quick, reference or paper; or pass --config scale=smoke
seed: 1

# The studies to run.
run:
  default: [lbn, decay_2hdm, decay_zprime]
  reference: [lbn, decay_2hdm, decay_zprime, tth_reco]
  paper: [lbn, decay_2hdm, decay_zprime, tth_reco]

# Simulated events and gridpacks, shared by all scales and checkouts.
# null: $DECAYFLOW_STORE, or else ~/.local/share/decayflow
store: null

# null installs envs/generators.yaml under ~/.cache/decayflow. To use a site's own generators, name
# their conda prefix or a script that sets them up.
generators: null

energy_gev: 13000
detector:
  card: cards/delphes/cms.tcl
  pileup: 0 # mean number of extra collisions; needs cards/delphes/cms_pileup.tcl

processes:
  tth:
    label: '$t\bar{t}H$'
    madgraph: cards/madgraph/tth.mg5
    decays: &semileptonic [cards/pythia/decay_lplus.cmnd, cards/pythia/decay_lminus.cmnd]
    tree: &tth "[t -> b_lep (W -> lep nu)] [t -> b_had (W -> q1 q2)] [H -> b1 b2]"
  ttbb:
    label: '$t\bar{t}b\bar{b}$'
    madgraph: cards/madgraph/ttbb.mg5
    decays: *semileptonic
    tree: &ttbb "[t -> b_lep (W -> lep nu)] [t -> b_had (W -> q1 q2)] b1 b2"
  ttbar:
    label: '$t\bar{t}$'
    madgraph: cards/madgraph/ttbar.mg5
    tree: "[t -> b_lep (W -> lep nu)] [t -> b_had (W -> q1 q2)]"
  two_hdm:
    label: 2HDM
    madgraph: cards/madgraph/two_hdm.mg5
    cross_section_pb: 1 # σ × BR; the model's couplings are arbitrary
    tree:
      - "[H0 -> (W -> lep nu) (Hpm -> (h -> b1 b2) (W -> q1 q2))]"
      - "[H0 -> (W -> q1 q2) (Hpm -> (h -> b1 b2) (W -> lep nu))]"
  zprime:
    label: "$Z'$"
    madgraph: cards/madgraph/zprime.mg5
    cross_section_pb: 1
    tree: "[Zp -> [t -> b_lep (W -> lep nu)] [t -> b_had (W -> q1 q2)]]"

  # The LBN paper's own recipe, with Pythia alone. Name these in a study to use them.
  tth_pythia:
    label: '$t\bar{t}H$'
    pythia: cards/pythia/tth.cmnd
    decays: *semileptonic
    tree: *tth
  ttbb_pythia:
    label: '$t\bar{t}+b\bar{b}$'
    pythia: cards/pythia/ttbar.cmnd
    decays: *semileptonic
    tree: *ttbb
    radiated_b_jets: true # b1 and b2 are generator jets with b hadrons from the shower

studies:
  lbn:
    title: ttH against ttbb, with matched jets
    signal: tth
    backgrounds: [ttbb]
    events: {smoke: 120, quick: 2500, reference: 40_000, paper: 625_000} # selected, per process
    split: {default: {train: 4, validation: 1, test: 1}, paper: {train: 16, validation: 4, test: 5}}
    selection:
      leptons: {pt: 20, eta: 2.1, min: 1, max: 1}
      jets: {pt: 25, eta: 2.4, min: 6}
      match: {required: partons, delta_r: 0.3}
    # The loosest selection that these events will ever face. Generation drops events that cannot
    # pass it. Cuts may tighten freely; changing this simulates new events.
    acceptance:
      leptons: {pt: 20, eta: 2.1, min: 1}
      jets: {pt: 25, eta: 2.4, min: 6}
      match: 0.3
    expected_efficiency: {tth: 0.056, ttbb: 0.019} # a first guess that spares a pilot run
    objects: [matched_jet, matched_jet, matched_jet, matched_jet, matched_jet, matched_jet,
              lepton, neutrino]
    variable_sets: [lbn]
    models:
      bdt: {}

  tth_reco:
    title: ttH against ttbb, as data would pose it
    signal: tth
    backgrounds: [ttbb]
    events: {smoke: 120, quick: 2500, reference: 20_000, paper: 200_000}
    selection:
      leptons: {pt: 20, eta: 2.1, min: 1, max: 1}
      jets: {pt: 25, eta: 2.4, min: 6, min_b_tagged: 3}
      match: {required: none, delta_r: 0.3}
    acceptance:
      leptons: {pt: 20, eta: 2.1, min: 1}
      jets: {pt: 25, eta: 2.4, min: 6}
    objects: [jet, jet, jet, jet, jet, jet, lepton, neutrino]
    variable_sets: [lbn]
    models:
      bdt: {}

  decay_2hdm: &decay
    title: The 2HDM cascade against top pairs
    signal: two_hdm
    backgrounds: [ttbar]
    events: {smoke: 240, quick: 6000, reference: 100_000, paper: 600_000}
    split: {default: {train: 4, validation: 1, test: 1}, paper: {train: 10, validation: 1, test: 1}}
    selection:
      leptons: {pt: 20, eta: 2.5, min: 1}
      jets: {pt: 20, eta: 2.5, min: 4, min_b_tagged: 2, min_untagged: 2}
      match: {required: none, delta_r: 0.4}
    acceptance:
      leptons: {pt: 20, eta: 2.5, min: 1}
      jets: {pt: 20, eta: 2.5, min: 4}
    expected_efficiency: {two_hdm: 0.156, ttbar: 0.147}
    objects: [lepton, met, bjet, bjet, light_jet, light_jet]
    variables: # write neutrino for met to use the solved p_z
      m_bb: mass(bjet1 + bjet2)
      m_lvbb: mass(lepton1 + met + bjet1 + bjet2)
      m_lvqq: mass(lepton1 + met + light_jet1 + light_jet2)
      m_bbWW: mass(lepton1 + met + bjet1 + bjet2 + light_jet1 + light_jet2)
    models:
      bdt: {}

  decay_zprime:
    <<: *decay
    title: Z′ against top pairs
    signal: zprime
    expected_efficiency: {zprime: 0.182, ttbar: 0.147}
