"""Tuning the feature weights for BLEU: MERT, batch MIRA, and the loop around them."""
