"""Translators behind LibreTranslate's protocol, with a page to try and correct them."""
