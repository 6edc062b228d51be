"""A Hugging Face translation model as a source of phrases and scores."""
