"""Using a trained network: scoring, generating and translating."""
