# The seven approaches that the paper compares itself with, beside its own, each trained for the same time.
# The report's table of networks compares them. Run it on a machine that is otherwise idle.
source: en
target: fr
corpus:
  train: ../shared/data/multi30k/tok/train
  dev: ../shared/data/multi30k/tok/val
  test:
    flickr2016: ../shared/data/multi30k/tok/test_2016_flickr
  tokenized: true
output: results/rivals
preset: demo
tune: {runs: 3}
decode: {rerank_size: 100}
rnn: &budget {seconds: 45, validation: 500, validate_every: 250}
schwenk: *budget
devlin: *budget
zou: *budget
chandar: *budget
socher: *budget
auli: *budget
kalchbrenner: *budget
systems: [baseline, rnn, schwenk, devlin, zou, chandar, socher, auli, kalchbrenner]
