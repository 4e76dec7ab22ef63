"""The English that truth and rules rest on: word lists, turns of phrase, and the kinds of values."""
