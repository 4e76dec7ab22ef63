"""What may be stored, and in what pieces: redaction, noise and splitting."""
