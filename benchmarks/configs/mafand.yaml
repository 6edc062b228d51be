# News with long sentences, French into Bambara. For English into Hausa, change `fr` to `en` and `bam` to `hau`.
source: fr
target: bam
corpus:
  train: ../shared/data/mafand/bam/train
  dev: ../shared/data/mafand/bam/dev
  test: ../shared/data/mafand/bam/test
output: results/bam
systems: [baseline]
tune: {runs: 1}
