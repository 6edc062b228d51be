# German release strings with t5-small. For AntennaPod, change `train` to ../shared/data/apps/antennapod/old/res
# and `test` to ../shared/data/apps/antennapod/test/en-de. For the model as it came, add `fine_tune: false`.
source: en
target: de
corpus:
  train: ../shared/data/releases/de/old
  test: ../shared/data/releases/de/test
output: results/pretrained
pretrained: {model: google-t5/t5-small}
systems: [baseline, pretrained]
