"""XML, parsed so that each element knows where it stands in the text."""
