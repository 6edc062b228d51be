# `best` on Multi30k within 20 minutes of 2 cores, from text to report, to compare with transformer.py.
source: en
target: fr
corpus:
  train: ../shared/data/multi30k/tok/train
  dev: ../shared/data/multi30k/tok/val
  test:
    flickr2016: ../shared/data/multi30k/tok/test_2016_flickr
  tokenized: true
output: results/twenty_minutes
systems: [best]
attention: {seconds: 540}
attention_reverse: {seconds: 140}
cslm: {seconds: 150}
