# This file runs the demo as it is. docs/configuration.md explains it, and docs/settings.md lists every key.

source: en
target: fr

corpus:
  # French interface strings, downloaded from eight PyPI wheels. For your own text, give a prefix
  # (data/train for data/train.en and data/train.fr), a file with both languages, or a list of those.
  train: builtin:demo
  # dev: data/val          # held out of train when absent
  # test: data/test        # likewise; or a mapping of names to corpora
  # monolingual: []        # more target text for the language models
  # tokenized: false       # true: split on spaces and change nothing

output: results
preset: demo               # tiny | demo | cpu | gpu | paper
systems: [baseline, rnn]   # rnn is the paper's system. Add best for the best translations, at three times the wait.
seed: 1
