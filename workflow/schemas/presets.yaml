# What each preset changes. The defaults, which are the `cpu` preset, are in the settings classes.
# `other ... scorers` applies to each scorer of that kind that the preset does not name, plug-ins included.

# Under every preset, unless the corpus is tokenised or the preset has such a section. A wider search found
# nothing better on catalogues or documentation. Benchmarks keep it, to compare with Moses.
raw text:
  decode: {pop_limit: 100}

tiny:
  tune: {runs: 2, rounds: 3}
  propose: {max_sources: 2000}
  pretrained: {max_steps: 12}
  rnn: {hidden: 32, embedding: 24, maxout: 24, merges: 200, dropout: 0.0, learning_rate: 0.02, batch: 64,
        shards: 1, steps: 100, min_epochs: 0, validation: 200, validate_every: 25}
  cslm: {embedding: 16, first_layer: 32, second_layer: 32, dropout: 0.0, embedding_dropout: 0.0,
         learning_rate: 0.02, batch: 128, shards: 1, steps: 100, min_epochs: 0, validation: 500,
         validate_every: 25}
  other phrase scorers: {hidden: 32, embedding: 24, dropout: 0.0, learning_rate: 0.02, batch: 64, shards: 1,
                         steps: 100, min_epochs: 0, validation: 200, validate_every: 25}
  other sentence scorers: {hidden: 32, embedding: 24, merges: 200, layers: 1, dropout: 0.0, learning_rate: 0.02,
                           batch: 32, shards: 1, steps: 150, min_epochs: 0, validate_every: 25}

demo:
  tune: {runs: 1}
  rnn: {hidden: 160, embedding: 96, maxout: 96, dropout: 0.1, learning_rate: 0.01, batch: 320, steps: 1200,
        min_epochs: 0, validation: 2000, validate_every: 200}
  cslm: {embedding: 96, first_layer: 384, second_layer: 256, steps: 2500, min_epochs: 0, validate_every: 250}
  attention: {merges: 4000, batch_symbols: 1600, steps: 1200, min_epochs: 0, max_epochs: 16}
  attention_reverse: {merges: 4000, batch_symbols: 1600, steps: 450, min_epochs: 0, max_epochs: 6}
  other phrase scorers: {hidden: 160, embedding: 96, dropout: 0.1, batch: 320, steps: 1900, min_epochs: 0}
  other sentence scorers: {hidden: 160, embedding: 96, merges: 4000, steps: 1200, min_epochs: 0}

cpu:
  rnn: {}
  cslm: {}

gpu:
  pretrained: {max_steps: 20000}
  rnn: {shortlist: 30000, hidden: 768, embedding: 256, maxout: 384, head_words: 0, dropout: 0.3,
        learning_rate: 0.002, batch: 1024, steps: 20000, min_epochs: 2, max_epochs: 8, validation: 10000,
        validate_every: 1000}
  cslm: {shortlist: 30000, embedding: 256, first_layer: 1536, second_layer: 1024, head_words: 0, dropout: 0.4,
         learning_rate: 0.0015, batch: 1024, steps: 30000, min_epochs: 2, max_epochs: 25, validation: 20000,
         validate_every: 1000}
  other phrase scorers: {shortlist: 30000, hidden: 768, embedding: 256, head_words: 0, learning_rate: 0.002,
                         batch: 1024, steps: 20000, max_epochs: 8, validation: 10000, validate_every: 1000}
  other sentence scorers: {shortlist: 30000, merges: 10000, hidden: 768, embedding: 384, head_words: 0, dropout: 0.3,
                           learning_rate: 0.002, batch: 256, batch_symbols: 8000, steps: 20000, min_epochs: 4, max_epochs: 60,
                           validation: 1000, validate_every: 1000}

# Cho et al. 2014. Both networks train until they stop improving. The paper gives no optimiser or batch
# for the CSLM, which takes the encoder-decoder's Adadelta here.
paper:
  decode: {pop_limit: 400}
  memory: false
  tune: {optimizer: mert, reranking: mert, metric: bleu}
  rnn: {hidden: 1000, embedding: 100, maxout: 500, tied: false, head_words: 0, dropout: 0.0,
        initialisation: paper, optimiser: adadelta, batch: 64, shards: 1, steps: 5000000, min_epochs: 0,
        max_epochs: 100, validate_every: 5000, patience: 10}
  cslm: {embedding: 512, first_layer: 1536, second_layer: 1024, min_count: 1, tied: false, head_words: 0,
         dropout: 0.0, embedding_dropout: 0.0, initialisation: paper, optimiser: adadelta, batch: 128,
         shards: 1, min_epochs: 200, max_epochs: 200, validate_every: 0, patience: 10}
