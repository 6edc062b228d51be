# `best` on Python's documentation: raw text, with dev and test held out.
source: en
target: fr
corpus:
  train: ../shared/data/pydocs/all
output: results/pydocs
preset: cpu
systems: [baseline, best]
