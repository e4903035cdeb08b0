"""Turns a result's summary into HTML, Markdown or terminal text. It computes no statistics."""
