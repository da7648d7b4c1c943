# Everything that a run can be told. docs/configuration.md lists each key.
# Any value may instead be given per scale: {smoke: 1, quick: 2, default: 3}.

scale: quick # smoke, quick, reference or paper; or pass --config scale=smoke
seed: 1

# The studies to run.
run:
  default: [lbn, decay_2hdm, decay_zprime]
  reference: &all [lbn, decay_2hdm, decay_zprime, tth_reco, matched_2hdm, matched_zprime]
  paper: *all

# Simulated events and gridpacks, shared by all scales and checkouts.
# null: $DECAYFLOW_STORE, or else ~/.local/share/decayflow
store: null

# null installs envs/generators.yaml under ~/.cache/decayflow. To use a site's own generators, name
# their conda prefix or a script that sets them up.
generators: null

request_gpus: true # whether trainings ask a cluster for a GPU; locally one is used if there is one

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
    expected_efficiency: {tth: 0.051, ttbb: 0.032} # a first guess that spares a pilot run
    objects: [matched_jet, matched_jet, matched_jet, matched_jet, matched_jet, matched_jet,
              lepton, neutrino]
    variable_sets: [lbn]
    reproduces: lbn # adds that paper's figure numbers, table and claims to the report
    seeds: &seeds {default: 1, reference: 3, paper: 5}
    luminosity_fb: 300 # for the expected significance
    # An entry is named after its model, or says `model:`. It is searched and trained once for each
    # of its inputs and orderings. A network's other settings are its paper's. See docs/experiments.md.
    models:
      lbn: &lbn
        ordering: [gen, pt]
        settings: &dense
          layers: {smoke: 2, quick: 2, reference: 4, paper: 8}
          width: {smoke: 32, quick: 64, reference: 128, paper: 1024}
          epochs: {smoke: 5, quick: 40, reference: 40, paper: 100}
          batch_size: {smoke: 32, quick: 128, reference: 256, paper: 512}
          optimizer: {default: adamw, paper: adam}
          learning_rate: {default: 1e-2, reference: 3e-3, paper: 1e-4}
          final_learning_rate: {default: 1e-4, paper: null}
          weight_decay: {default: 0.3, reference: 0.1, paper: 1e-4}
          patience: {default: null, paper: 10}
        settings_for: {pt: {combinations: 16}}
        search: # the first trial has the settings above
          trials: {smoke: 0, quick: 3, reference: 8, paper: 173}
          space:
            combinations: {default: [10, 13, 16], paper: [6, 8, 10, 13, 16, 20]}
            <<: &dense_space
              layers: {quick: [2, 3], default: [3, 4, 6], paper: [2, 4, 6, 8]}
              width: {quick: [32, 64, 128], default: [128, 256], paper: [128, 256, 512, 1024]}
              learning_rate: {default: [3e-3, 1e-2], paper: [3e-5, 1e-4, 3e-4, 1e-3]}
            features:
              default: [&features [E, pt, eta, phi, m, pair_cos]]
              paper: [*features, [E, pt, eta, phi, m], [E, px, py, pz, pt, eta, m, pair_cos, pair_dr]]
        train_fractions: &fractions {default: [], reference: [0.0625, 0.25], paper: [0.01, 0.0625, 0.25]}
      dnn: &dnn
        inputs: &three_inputs [low, high, combined]
        ordering: [gen, pt]
        settings: *dense
        settings_for: {default: {}, paper: &table_1 {high: {layers: 4, width: 512}, combined_pt: {layers: 6}}}
        search:
          trials: {smoke: 0, quick: 3, reference: 8, paper: 58}
          space: *dense_space
        train_fractions: *fractions
      lbn_paper_size: &paper_size # the networks of the paper's Table 1, once each
        model: lbn
        label: Paper-size LBN
        enabled: &only_reference {default: false, reference: true}
        ordering: [gen, pt]
        seeds: 1
        settings: {<<: *dense, layers: 8, width: 1024, epochs: 20, learning_rate: 1e-3}
        settings_for: {pt: {combinations: 16}}
      dnn_paper_size:
        <<: *paper_size
        model: dnn
        label: Paper-size DNN
        inputs: *three_inputs
        settings_for: *table_1
      bdt: &tuned_bdt
        inputs: {default: *three_inputs, smoke: combined}
        ordering: [gen, pt]
        settings: &boosting
          trees: {smoke: 20, quick: 300, reference: 1400, paper: 3000}
          depth: {default: 6, smoke: 3, quick: 4}
          learning_rate: 0.05
          subsample: 0.8
          patience: 50
        search:
          trials: {smoke: 2, quick: 2, reference: 8, paper: 24}
          space:
            depth: {default: [4, 6, 8, 10], smoke: [2, 3], quick: [3, 4, 6]}
            learning_rate: [0.03, 0.05, 0.1]
            min_child_weight: [1, 10, 30]
        train_fractions: *fractions
      transformer: &transformer # ours; see docs/transformer.md
        label: Transformer
        settings: &attention
          width: {default: 32, smoke: 16, paper: 64}
          layers: {default: 3, smoke: 1, paper: 4}
          epochs: {smoke: 10, quick: 30, default: 20}
          batch_size: {smoke: 32, quick: 128, reference: 256, paper: 512}
          weight_decay: {default: 0.3, paper: 0.1}
        train_fractions: *fractions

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
    expected_efficiency: {tth: 0.133, ttbb: 0.093}
    objects: [jet, jet, jet, jet, jet, jet, lepton, neutrino]
    max_jets: 8
    variable_sets: [lbn]
    seeds: *seeds
    models:
      lbn: {<<: *lbn, ordering: pt}
      dnn: {<<: *dnn, ordering: pt, inputs: [low, combined], settings_for: {}}
      bdt: {<<: *tuned_bdt, ordering: pt, inputs: [low, combined, all_jets]}
      transformer: &on_all_jets {<<: *transformer, inputs: [low, all_jets]}

  decay_2hdm: &decay
    title: The 2HDM cascade against top pairs
    signal: two_hdm
    backgrounds: [ttbar]
    events: {smoke: 240, quick: 6000, reference: 100_000, paper: 600_000}
    split: {default: {train: 4, validation: 1, test: 1}, paper: {train: 10, validation: 1, test: 1}}
    selection: &four_jets
      leptons: {pt: 20, eta: 2.5, min: 1}
      jets: {pt: 20, eta: 2.5, min: 4, min_b_tagged: 2, min_untagged: 2}
      match: {required: none, delta_r: 0.4}
    acceptance:
      leptons: {pt: 20, eta: 2.5, min: 1}
      jets: {pt: 20, eta: 2.5, min: 4}
    expected_efficiency: {two_hdm: 0.145, ttbar: 0.143}
    objects: [lepton, met, bjet, bjet, light_jet, light_jet]
    max_jets: 8
    variables: # write neutrino for met to use the solved p_z
      m_bb: mass(bjet1 + bjet2)
      m_lvbb: mass(lepton1 + met + bjet1 + bjet2)
      m_lvqq: mass(lepton1 + met + light_jet1 + light_jet2)
      m_bbWW: mass(lepton1 + met + bjet1 + bjet2 + light_jet1 + light_jet2)
    reproduces: decay_2hdm
    matched_study: matched_2hdm # a further column of its Table 1
    seeds: *seeds
    # The report finds the paper's table and claims by the names of these entries.
    models: &decay_models
      gnn: &gnn # the authors' optimiser and schedule, with smaller batches where events are few
        alpha:
          smoke: [0, 6]
          quick: [0, 6, 44]
          reference: [0, 1, 6, 44]
          paper: [0, 1, 3, 6, 10, 15, 21, 28, 36, 44, 53, 63]
        edge_labels: {default: [decay, random, class], smoke: [decay, random]}
        control_alpha: {default: null, reference: 44} # the paper's best; null is every α
        settings: &graph
          width: {smoke: 16, quick: 32, reference: 64, paper: 256}
          shared_blocks: {smoke: 2, default: 3, paper: 4}
          graph_blocks: {smoke: 1, quick: 1, default: 2}
          epochs: &graph_epochs {smoke: 25, quick: 30, reference: 12, paper: 100}
          batch_size: {<<: &batch {smoke: 32, quick: 64, reference: 256, paper: 2048}, reference: 128}
        search: # at α = 0; null tries the whole grid
          trials: {default: 0, paper: null}
          space:
            width: {default: [32, 64], paper: [128, 256, 512]}
            shared_blocks: {default: [3, 4], paper: [3, 4, 5]}
            graph_blocks: {default: [2], paper: [2, 3, 4]}
            heads: [2, 4]
        train_fractions: &decay_fractions {<<: *fractions, quick: [0.25, 0.5]}
      gnn_tuned: # a control: the same network, with a tuned optimiser
        model: gnn
        label: Tuned GNN
        enabled: &not_smoke {default: true, smoke: false}
        start_from: gnn
        alpha: {default: [0], reference: [0, 6], paper: [0, 6, 44]}
        settings: &adamw
          optimizer: adamw
          learning_rate: {default: 3e-3, quick: 1e-2}
          weight_decay: {default: 1e-2, quick: 0.3}
        search:
          trials: {default: 2, reference: 3, paper: 12}
          space:
            optimizer: {default: [adamw], paper: [adamw, sgd]}
            learning_rate: {default: [3e-3, 1e-2], paper: [1e-3, 3e-3, 1e-2, 0.05]}
            weight_decay: {default: [1e-2, 0.1], quick: [0.3], paper: [5e-5, 1e-2]}
        train_fractions: *fractions
      gnn_paper_size: &wide_gnn # the authors' network, once
        model: gnn
        label: Paper-size GNN
        enabled: *only_reference
        alpha: [0, 44]
        seeds: 1
        settings: &wide {<<: *graph, width: 256, shared_blocks: 4}
      bdt: &authors_bdt # the authors' settings
        inputs: &two_inputs [low, combined]
        settings: &authors_trees {objective: squared_error, learning_rate: 1, trees: 100, depth: 5}
        train_fractions: *fractions
      mlp: &authors_mlp
        inputs: *two_inputs
        settings: &mlp
          epochs: &mlp_epochs {smoke: 5, default: 30, paper: 100}
          batch_size: *batch
        train_fractions: *fractions
      bdt_tuned:
        model: bdt
        label: Tuned BDT
        enabled: *not_smoke
        inputs: [low, combined, all_jets]
        settings: {<<: *boosting, learning_rate: {default: 0.05, reference: 0.1}}
        search:
          trials: {default: 2, reference: 4, paper: 24}
          space:
            depth: {default: [4, 6, 8, 10], quick: [3, 4, 6]}
            learning_rate: {default: [0.03, 0.05, 0.1], reference: [0.1]}
            min_child_weight: [1, 10, 30]
        train_fractions: *decay_fractions
      mlp_tuned: &tuned_mlp
        model: mlp
        label: Tuned MLP
        enabled: *not_smoke
        inputs: *two_inputs
        settings: {<<: [*mlp, *adamw], layers: 3}
        search:
          trials: {default: 2, reference: 4, paper: 24}
          space:
            layers: [3, 4, 5]
            width: {default: [64, 128, 256], quick: [64, 128]}
            learning_rate: [1e-3, 3e-3, 1e-2]
            weight_decay: [1e-2, 0.1, 0.3, 1]
        train_fractions: *decay_fractions
      transformer: &for_decays
        <<: *on_all_jets
        settings: &shorter
          <<: *attention
          epochs: &attention_epochs {smoke: 10, quick: 30, reference: 12, paper: 20}
          weight_decay: {smoke: 0.3, quick: 0.3, default: 0.1}
        train_fractions: *decay_fractions

  decay_zprime:
    <<: *decay
    title: Z′ against top pairs
    signal: zprime
    expected_efficiency: {zprime: 0.175, ttbar: 0.143}
    reproduces: decay_zprime
    matched_study: matched_zprime
    models: # this signal is learned in fewer epochs
      <<: *decay_models
      gnn:
        <<: *gnn
        control_alpha: {default: null, reference: 6}
        settings: {<<: *graph, epochs: &fewer {<<: *graph_epochs, reference: 6}}
      gnn_paper_size: {<<: *wide_gnn, alpha: [0, 6], settings: {<<: *wide, epochs: *fewer}}
      bdt: &shallower_bdt {<<: *authors_bdt, settings: {<<: *authors_trees, depth: 4}}
      mlp: {<<: *authors_mlp, settings: {<<: *mlp, layers: 4, epochs: &half {<<: *mlp_epochs, reference: 15}}}
      mlp_tuned: {<<: *tuned_mlp, settings: {<<: [*mlp, *adamw], layers: 3, epochs: *half}}
      transformer:
        <<: *for_decays
        settings: {<<: *shorter, epochs: {<<: *attention_epochs, reference: 6}}

  # The authors' BDTs again, on events whose four jets all come from the tree's quarks.
  matched_2hdm: &matched
    <<: *decay
    title: The 2HDM cascade against top pairs, with a truth match
    events: {smoke: 40, quick: 900, reference: 16_000, paper: 96_000}
    selection: {<<: *four_jets, match: {required: objects, delta_r: 0.4}}
    expected_efficiency: {two_hdm: 0.025, ttbar: 0.035}
    reproduces: null
    matched_study: null
    models: {bdt: *authors_bdt}

  matched_zprime:
    <<: *matched
    title: Z′ against top pairs, with a truth match
    signal: zprime
    expected_efficiency: {zprime: 0.04, ttbar: 0.035}
    models: {bdt: *shallower_bdt}
