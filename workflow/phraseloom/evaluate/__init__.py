"""BLEU, chrF and significance."""
