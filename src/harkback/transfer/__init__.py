"""Moving memories between projects, stores and files."""
