"""Standing instructions: which sentences are one, and what work each is about."""

from harkback.learning.rules.recognition import gist, is_rule, rules_in

__all__ = ["gist", "is_rule", "rules_in"]
