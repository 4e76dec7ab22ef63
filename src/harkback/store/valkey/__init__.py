"""The shared store: Valkey or Redis, alone or as a cluster."""
