# The generators, installed once per user. Changing a pin starts new samples in the event store.
channels: [conda-forge]
dependencies:
  - delphes=3.5.1
  - pythia8=8.312
  - python=3.11
  - numpy
  - six
  - gfortran
  - gxx
  - make
# Installed without their dependencies, which only next-to-leading order needs.
standalone:
  - mg5amcnlo=3.5.7
