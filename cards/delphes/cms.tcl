# Delphes' own CMS card, with jets of radius 0.4. `source` looks here, then among Delphes' cards.
source delphes_card_CMS.tcl

module FastJetFinder FastJetFinder {
  set ParameterR 0.4
}
module FastJetFinder GenJetFinder {
  set ParameterR 0.4
}
module JetFlavorAssociation JetFlavorAssociation {
  set DeltaR 0.4
}

# What this detector cannot see, and decayflow therefore need not pass to Delphes: particles beyond
# the calorimeters (|eta| = 5), and partons below the threshold of the flavour association.
set DecayflowEtaMax 5.2
set DecayflowPartonPTMin 1.0
