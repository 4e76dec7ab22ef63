"""Which project a folder belongs to, and who is working in it."""

from harkback.project.identity import Project, author, identify
from harkback.project.remotes import normalise_remote

__all__ = ["Project", "author", "identify", "normalise_remote"]
