"""Reading passages as statements, and deciding which later ones change which earlier ones."""
