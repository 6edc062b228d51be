"""Tuning the feature weights for BLEU or chrF: MERT, batch MIRA, minimum risk, and the loop around them."""
