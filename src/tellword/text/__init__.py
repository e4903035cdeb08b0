"""From texts to words, and from words back to the stretches of text that hold them."""
