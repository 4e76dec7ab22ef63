"""`harkback-hook`: a tiny client, and the process that answers it."""
