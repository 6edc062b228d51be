"""The networks. Importing this package, its settings or its vocabularies does not import torch."""
