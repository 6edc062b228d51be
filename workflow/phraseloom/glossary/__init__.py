"""The phrase table as a dictionary: looking phrases up, exporting terms, and reading a user's own."""
