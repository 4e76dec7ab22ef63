"""Plain functions of text: terms, sentences, token counts and the frame of the block."""
