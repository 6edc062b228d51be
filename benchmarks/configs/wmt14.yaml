# The paper's experiment: WMT'14 English to French. It has never been run; docs/scaling.md estimates its cost.
# Unpack the shared task's files under wmt14/, then:
#   snakemake --configfile benchmarks/configs/wmt14.yaml --workflow-profile profiles/slurm
source: en
target: fr
corpus:
  train:
    - wmt14/training/europarl-v7.fr-en
    - wmt14/training/news-commentary-v9.fr-en
    - wmt14/un/undoc.2000.fr-en
    - wmt14/commoncrawl.fr-en
    - wmt14/giga-fren.release2.fixed
  dev: [wmt14/dev/newstest2012, wmt14/dev/newstest2013]
  test:
    newstest2014: wmt14/test/newstest2014
  monolingual: [wmt14/training-monolingual/news.2013.fr.shuffled]
clean: {max_tokens: 80}
# The paper keeps 348 million words, by cross-entropy difference. This share is a guess at the same.
select: {method: bilingual, keep: 0.25}
align: {block: 700}
lm: {prune: 1}
output: results/wmt14
preset: paper
rnn: {rows_in_memory: 20000000}
cslm: {rows_in_memory: 2000000, min_epochs: 0, steps: 5000000, validate_every: 20000}
systems: [baseline, rnn, cslm_rnn, cslm_rnn_wp]
shards: 64
memory_mb: 60000
