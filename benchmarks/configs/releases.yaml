# The German strings that are new in three applications' releases. For Polish, change `de` to `pl`.
source: en
target: de
corpus:
  train: ../shared/data/releases/de/old
  test: ../shared/data/releases/de/test
output: results/de
systems: [baseline, best]
