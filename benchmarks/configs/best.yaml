# `best` on Multi30k, with each of its parts left out in turn. It shares multi30k.yaml's output and models.
source: en
target: fr
corpus:
  train: ../shared/data/multi30k/tok/train
  dev: ../shared/data/multi30k/tok/val
  test:
    flickr2016: ../shared/data/multi30k/tok/test_2016_flickr
    flickr2017: ../shared/data/multi30k/tok/test_2017_flickr
    mscoco2017: ../shared/data/multi30k/tok/test_2017_mscoco
  tokenized: true
output: results/multi30k
preset: cpu
systems:
  - baseline
  - best
  - without_cslm: [attention, attention_reverse, own_translations]
  - without_reverse: [cslm, attention, own_translations]
  - without_own: [cslm, attention, attention_reverse]
  - with_letters: [letters, cslm, attention, attention_reverse, own_translations]
