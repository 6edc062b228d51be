"""The stages that tune a system and write its folder."""
