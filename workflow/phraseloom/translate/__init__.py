"""From segments to translations, in three steps: `read/`, `search/` and `write/`."""
