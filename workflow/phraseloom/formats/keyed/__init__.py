"""Formats with a file for each language, whose texts are paired by key."""
