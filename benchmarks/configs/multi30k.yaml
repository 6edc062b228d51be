# The paper's systems, the pruned tables and `best` on Multi30k. Run it from the repository's root.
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
  - rnn
  - cslm
  - cslm_rnn
  - cslm_rnn_wp
  - rnn_extended
  - rnn_replaced
  - rnn_pruned
  - pruned_by_counts: [rnn, pruned_by_counts]
  - best
