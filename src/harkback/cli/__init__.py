"""The `harkback` command."""
