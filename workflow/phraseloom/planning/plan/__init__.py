"""What the rules ask about a run: its inputs, outputs, systems and settings."""
