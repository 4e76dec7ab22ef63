"""Plain, immutable records. Times are seconds since the Unix epoch."""
