"""Finding the files of a corpus, and reading them as one stream of pairs."""
