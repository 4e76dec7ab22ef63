"""The systems that Harkback is measured beside."""
