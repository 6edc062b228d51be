"""Reading and writing users' files. `registry.py` lists the formats."""
