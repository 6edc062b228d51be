"""The first stage: from the user's files to clean token text, with dev and test set aside."""
