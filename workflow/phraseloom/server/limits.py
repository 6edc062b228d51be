"""How much the server takes. docs/server.md and `/frontend/settings` state these."""

BODY_BYTES = 1_000_000  # room for CHARACTERS, even if each is escaped
BODY_SECONDS = 30  # for a request's body to arrive
CHARACTERS = 50_000  # of all the texts in a request
TEXTS = 1_000  # in a request
ALTERNATIVES = 10
QUEUE = 256  # requests under way for one system
CONNECTIONS = 512
