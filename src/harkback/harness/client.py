"""Everything that Harkback knows about one client."""

from dataclasses import dataclass

from harkback.harness.adapter import Adapter


@dataclass(frozen=True, slots=True, kw_only=True)
class Client:
    name: str
    title: str
    adapter: Adapter
