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
