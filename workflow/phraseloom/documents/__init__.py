"""Translating files: which file becomes which, and filling a document from a translator."""
