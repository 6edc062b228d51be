"""The phrase-based decoder: translation options, search, n-best lists and systems."""
