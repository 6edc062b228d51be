"""The translation memory: finding matches, repairing close ones, and learning from corrections."""
