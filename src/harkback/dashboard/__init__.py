"""The local web pages, and the same charts as a file."""
