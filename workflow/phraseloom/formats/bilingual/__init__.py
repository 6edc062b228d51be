"""Catalogues and translation memories, which hold a source and its translation together."""
