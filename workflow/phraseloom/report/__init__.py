"""The report: one page, and the same figures as files."""
