"""phraseloom: from parallel text to a neurally scored phrase table and a translation system."""
