"""Tables and records, with a column or a field for each language."""
