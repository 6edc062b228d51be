"""Tuned systems: how they are put together, stored, packed and used to translate."""
