# HH -> bbbb against four b quarks, with a model of its own. It adds to config.yaml:
#   ./run --config scale=smoke --configfile examples/hh4b/config.yaml
run: [hh4b]

processes:
  hh:
    label: $HH$
    madgraph: examples/hh4b/hh.mg5
    cross_section_pb: 0.0105 # the Standard Model's 31 fb × 0.58²; the model's coupling is arbitrary
    tree: "[H -> b1 b2] [H -> b3 b4]" # the two branches are interchangeable
  bbbb:
    label: '$b\bar{b}b\bar{b}$'
    madgraph: examples/hh4b/bbbb.mg5
    tree: b1 b2 b3 b4

studies:
  hh4b:
    title: HH against four b quarks
    signal: hh
    backgrounds: [bbbb]
    events: {smoke: 150, default: 5000}
    selection:
      jets: {pt: 30, eta: 2.5, min: 4, min_b_tagged: 2}
    objects: [jet, jet, jet, jet]
    variables:
      m_4j: mass(jet1 + jet2 + jet3 + jet4)
      b_tags: n_bjets
    models:
      lbn:
        settings: {combinations: 6, layers: 2, width: 32, epochs: 15, batch_size: 32, learning_rate: 3e-3}
      bdt:
        inputs: [combined, all_jets]
      transformer:
        label: Transformer
        inputs: all_jets
        settings: {batch_size: 64}
