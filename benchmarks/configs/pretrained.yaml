# German release strings with t5-small. See docs/outside.md.
source: en
target: de
corpus:
  train: ../shared/data/releases/de/old
  test: ../shared/data/releases/de/test
output: results/pretrained
pretrained: {model: google-t5/t5-small}
systems: [baseline, pretrained]
