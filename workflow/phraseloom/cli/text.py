"""Commands that read and prepare text."""
