"""The little English that Harkback reads. Text in other languages matches none of it.

Three functions decide: `rules_in`, `changes` and `denied`. `rule_likeness` and `moves` only inform what is
offered.
"""

from harkback.language.denials import denied
from harkback.language.rules import rule_likeness, rules_in
from harkback.language.verdicts import Verdict, changes

VERSION = 2  # raise it whenever a verdict changes, so that stored rules and links are judged again

__all__ = ["VERSION", "Verdict", "changes", "denied", "rule_likeness", "rules_in"]
