"""From n-best lists to finished text, with its markup, flags and confidence."""
