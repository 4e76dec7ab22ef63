"""Edits a client's settings in place: every byte that is not one of our entries stays as it was."""
