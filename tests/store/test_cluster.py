import pytest

from harkback.errors import StoreError
from tests.store.records import entry, put
from tests.support.servers import HOST, PATIENT, Server


def test_projects_spread_over_the_primaries(cluster, connect, agent):
    store = connect(f"{cluster.url}?{PATIENT}")
    agents = [f"{agent}/{n}" for n in range(60)]
    for each in agents:
        put(store, each, entry("fact"))
    assert all(node.call("KEYS", f"*{agent}*") for node in cluster.nodes)
    assert set(agents) <= set(store.agents())
    assert store.health().server.endswith("cluster of 3 primaries")


def test_one_running_node_in_the_url_is_enough(cluster, connect, agent, tmp_path):
    with Server(tmp_path) as retired, retired.down():
        url = f"redis+cluster://{HOST}:{retired.port},{HOST}:{cluster.nodes[1].port}?{PATIENT}"
        for n in range(8):  # the nodes are tried in any order
            put(connect(url), agent, entry(f"fact {n}"))
        assert connect(url).tally(agent).live == 8


def test_a_project_pauses_while_it_is_resharded_and_loses_nothing(cluster, connect, agent):
    store, tag = connect(f"{cluster.url}?{PATIENT}"), f"{{{agent}}}"
    put(store, agent, entry("before"))
    source = cluster.holder(tag)
    target = next(node for node in cluster.nodes if node is not source)
    slot, target_id = source.call("CLUSTER", "KEYSLOT", tag), target.call("CLUSTER", "MYID")

    target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source.call("CLUSTER", "MYID"))
    source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
    for key in source.call("CLUSTER", "GETKEYSINSLOT", slot, 1_000):
        with pytest.raises(StoreError, match="is moving this project"):
            put(store, agent, entry("during"))
        source.call("MIGRATE", HOST, target.port, key, 0, 60_000)
    for node in sorted(cluster.nodes, key=lambda node: node is not target):
        node.call("CLUSTER", "SETSLOT", slot, "NODE", target_id)

    put(store, agent, entry("after"))
    assert {each.memory.content for each in store.scan(agent, "", 10).entries} == {"before", "after"}
