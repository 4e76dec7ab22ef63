"""Measurements of Harkback. See docs/benchmarks.md."""
