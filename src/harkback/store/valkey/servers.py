"""Which server a command goes to.

redis-py's cluster client sleeps between attempts and gives each node in turn a full timeout while it
looks for the slot map. A turn cannot wait for that, so the map is kept here.
"""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import redis
from redis.crc import key_slot
from redis.exceptions import ClusterDownError, MovedError

from harkback.errors import StoreError
from harkback.store.valkey.node import FAILURES, Node
from harkback.store.valkey.problems import explain
from harkback.store.valkey.url import Address, ServerUrl


class Shard(NamedTuple):
    slots: range
    primary: Address


class Servers:
    def __init__(self, url: ServerUrl) -> None:
        self.url = url
        # Shuffled, or every short-lived process would wait on the same silent node.
        addresses = random.sample(url.addresses, len(url.addresses))
        self._nodes = {address: Node(address, url) for address in addresses}
        self._failed_at: dict[Address, float] = {}
        self._shards: list[Shard] = []

    def send(self, key: str, *command: Any) -> Any:
        """To the server that holds `key`."""
        deadline = self._deadline()
        address = self.owner(key)
        with self._explaining(address):
            try:
                return self._node(address).send(command, deadline)
            except MovedError as moved:  # the command did not run
                if not self.url.cluster:
                    raise
                self._shards = []
                address = Address(moved.host or address.host, moved.port)
        with self._explaining(address):
            return self._node(address).send(command, deadline)

    def send_to(self, address: Address, *command: Any, optional: bool = False) -> Any:
        """An optional command that the server forbids or lacks gives None."""
        with self._explaining(address):
            try:
                return self._node(address).send(command, self._deadline())
            except redis.ResponseError:
                if not optional:
                    raise
                return None

    def owner(self, key: str) -> Address:
        if not self.url.cluster:
            return self.url.addresses[0]
        slot, shards = key_slot(key.encode()), self._shards or self._find_shards()
        # If no node holds the slot, any of them will say so.
        return next((shard for shard in shards if slot in shard.slots), shards[0]).primary

    def primaries(self) -> list[Address]:
        if not self.url.cluster:
            return list(self.url.addresses)
        return sorted({shard.primary for shard in self._find_shards()})

    def close(self) -> None:
        for node in list(self._nodes.values()):
            node.close()

    def _find_shards(self) -> list[Shard]:
        """Asks the known nodes while there is time, starting with those that have not failed lately."""
        deadline = self._deadline()
        *others, last = sorted(self._nodes, key=lambda address: self._failed_at.get(address, 0.0))
        for address in others:
            try:
                return self._shards_according_to(address, deadline)
            except StoreError:
                if time.monotonic() >= deadline:
                    raise
        return self._shards_according_to(last, deadline)

    def _shards_according_to(self, address: Address, deadline: float) -> list[Shard]:
        shards = []
        with self._explaining(address):
            for first, last, *members in self._node(address).send(("CLUSTER", "SLOTS"), deadline):
                # Replicas are noted too: they may be all that is left to ask.
                nodes = [
                    self._node(Address(host.decode() if host else address.host, port))
                    for host, port, *_ in members
                ]
                shards.append(Shard(range(first, last + 1), nodes[0].address))
        self._shards = shards
        return shards or [Shard(range(0), address)]

    def _node(self, address: Address) -> Node:
        return self._nodes.get(address) or self._nodes.setdefault(address, Node(address, self.url))

    def _deadline(self) -> float:
        return time.monotonic() + self.url.wait

    @contextmanager
    def _explaining(self, address: Address) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            if isinstance(error, (redis.ConnectionError, redis.TimeoutError, ClusterDownError)):
                self._shards = []
                self._failed_at[address] = time.monotonic()
            raise explain(error, address, self.url) from None  # the cause may quote a password
