"""Finding the memories that bear on a prompt, and writing them as a block."""
