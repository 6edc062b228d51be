"""Reading a configuration, checking it, and filling in its defaults."""
