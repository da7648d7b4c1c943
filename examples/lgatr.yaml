# Adds the slim network of the `lgatr` package as a rival, with at least the transformer's training time:
#   ./run --config scale=reference --configfile examples/lgatr.yaml
studies:
  tth_reco:
    models:
      lgatr: &lgatr
        label: L-GATr slim
        inputs: [low, all_jets]
        settings: &settings
          epochs: &epochs {smoke: 2, quick: 10, default: 8}
          batch_size: {smoke: 32, quick: 128, reference: 256, paper: 512}
  decay_2hdm:
    models:
      lgatr: {<<: *lgatr, settings: {<<: *settings, epochs: {<<: *epochs, reference: 5}}}
  decay_zprime:
    models:
      lgatr: {<<: *lgatr, settings: {<<: *settings, epochs: {<<: *epochs, reference: 2}}}
