"""A segment as words and structure: taking markup out before translation, and putting it back after."""
