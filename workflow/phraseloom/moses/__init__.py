"""Reading and writing the files of Moses."""
