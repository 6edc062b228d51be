# The demo in two shards, with very short training and tuning, for benchmarks/slurm.sh.
source: en
target: fr
corpus: {train: "builtin:demo"}
preset: tiny
systems: [baseline, rnn]
shards: 2
tune: {runs: 1, rounds: 2}
