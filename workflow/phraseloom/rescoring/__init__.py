"""Changing a phrase table with a network: a new column, or new rows."""
