"""Commands that train and use the networks."""
