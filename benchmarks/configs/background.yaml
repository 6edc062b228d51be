# Polish release strings, with other applications' strings as background.
# For German, use builtin:apps without Django and wagtail.
source: en
target: pl
corpus:
  train: ../shared/data/releases/pl/old
  test: ../shared/data/releases/pl/test
  background: ../shared/data/background/apps
output: results/background
systems: [baseline, rnn, best]
