"""From segments to the token sequences that are searched, with their terms and memory matches."""
