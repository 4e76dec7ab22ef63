"""What is particular to each client: payloads, settings and history."""
