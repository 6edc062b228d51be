"""Users' text: reading it in any format, cleaning it, and turning it into tokens and back."""
