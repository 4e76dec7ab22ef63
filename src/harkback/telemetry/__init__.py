"""Arithmetic on recorded injections."""
