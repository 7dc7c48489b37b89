"""From characters to tokens, and from tokens to the rows of the encoder's lookup tables."""
