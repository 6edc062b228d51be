"""Words as integers: vocabularies, packed strings and n-grams, for the kernels."""
