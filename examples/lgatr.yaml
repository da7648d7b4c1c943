# Adds the slim network of the `lgatr` package as a rival, with about the transformer's training time:
#   ./run --config scale=reference --configfile examples/lgatr.yaml
studies:
  tth_reco: &with_lgatr
    models:
      lgatr:
        label: L-GATr slim
        inputs: [low, all_jets]
        settings:
          epochs: {smoke: 2, quick: 10, default: 8}
          batch_size: {smoke: 32, quick: 128, reference: 256, paper: 512}
  decay_2hdm: *with_lgatr
  decay_zprime: *with_lgatr
