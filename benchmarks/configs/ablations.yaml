# Each network differs from rnn in one setting. The report's table of networks compares them.
source: en
target: fr
corpus:
  train: ../shared/data/multi30k/tok/train
  dev: ../shared/data/multi30k/tok/val
  test:
    flickr2016: ../shared/data/multi30k/tok/test_2016_flickr
  tokenized: true
output: results/ablations
preset: demo
tune: {runs: 3}
rnn: {steps: 1900}
align: {model: fast_align}
scorers:
  by_frequency: {type: rnn, sampling: frequency}
  tanh: {type: rnn, unit: tanh}
  torch_gru: {type: rnn, unit: torch_gru}
  lstm: {type: rnn, unit: lstm}
  subwords: {type: rnn, vocabulary: subwords}
systems: [baseline, rnn, by_frequency, tanh, torch_gru, lstm, subwords]
