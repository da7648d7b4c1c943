# Z′ against top pairs with two leptons, at two Z′ masses. It adds to config.yaml:
#   ./run --config scale=smoke --configfile examples/dilepton/config.yaml
run: [dilepton]

processes:
  ttbar_2l:
    label: '$t\bar{t}$'
    madgraph: examples/dilepton/ttbar.mg5
    tree: "[t -> b1 (W -> lep1 nu1)] [t -> b2 (W -> lep2 nu2)]"
  zprime_2l:
    label: "$Z'$"
    madgraph: examples/dilepton/zprime.mg5
    scan: {MZP: [750, 1500]}
    cross_section_pb: 0.1
    tree: "[Zp -> [t -> b1 (W -> lep1 nu1)] [t -> b2 (W -> lep2 nu2)]]"

studies:
  dilepton:
    title: Z′ against top pairs, with two leptons
    signal: zprime_2l
    backgrounds: [ttbar_2l]
    events: {smoke: 200, default: 5000}
    selection:
      leptons: {pt: 20, eta: 2.5, min: 2}
      jets: {pt: 25, eta: 2.5, min: 2, min_b_tagged: 1}
    acceptance:
      leptons: {pt: 20, eta: 2.5, min: 2}
    # MET stands for both neutrinos. An event with two jets leaves the third slot empty.
    objects: [lepton, lepton, met, jet, jet, jet]
    max_jets: 5
    variables:
      m_ll: mass(lepton1 + lepton2)
      m_visible: mass(lepton1 + lepton2 + jet1 + jet2)
      dphi_ll: abs(delta_phi(lepton1, lepton2))
    models:
      bdt:
        inputs: combined
      gnn:
        alpha: 3
        settings: {width: 32, epochs: 15, batch_size: 64, optimizer: adamw, learning_rate: 3e-3}
      transformer:
        label: Transformer
        inputs: all_jets
        settings: {batch_size: 64}
