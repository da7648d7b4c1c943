# Delphes' own CMS card with pile-up and its subtraction, with jets of radius 0.4.
source delphes_card_CMS_PileUp.tcl

module FastJetFinder FastJetFinder {
  set ParameterR 0.4
}
module FastJetFinder GenJetFinder {
  set ParameterR 0.4
}
module JetFlavorAssociation JetFlavorAssociation {
  set DeltaR 0.4
}
