"""N-gram language models: Kneser-Ney estimation, ARPA files and queries."""
