"""Phrase pairs: extraction, scoring, the Parquet table and deduplication."""
