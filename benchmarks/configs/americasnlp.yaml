# Spanish into Aymara. For the other languages, change `aym` to `bzd`, `gn`, `hch` or `shp`.
source: es
target: aym
corpus:
  train: ../shared/data/americasnlp/aym/train
  dev: ../shared/data/americasnlp/aym/dev
  test: ../shared/data/americasnlp/aym/test
output: results/aym
systems: [baseline, letters, best]
