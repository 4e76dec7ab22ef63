from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkback.errors import StoreError
from harkback.store.valkey.url import parse


@pytest.mark.parametrize(
    ("url", "addresses", "cluster", "tls", "options"),
    [
        ("redis://Host", ["host:6379"], False, False, {"db": 0}),
        ("valkey://[::1]:7000/3/", ["[::1]:7000"], False, False, {"db": 3}),
        ("valkeys://secret@host/", ["host:6379"], False, True, {"db": 0, "password": "secret"}),
        ("redis://:a@/?#:b@host", ["host:6379"], False, False, {"db": 0, "password": "a@/?#:b"}),
        ("redis://host?db=2&password=a@b", ["host:6379"], False, False, {"db": 2, "password": "a@b"}),
        ("redis+cluster://a:1,b", ["a:1", "b:6379"], True, False, {"db": 0}),
        (
            "rediss+cluster://a?ssl_check_hostname=False",
            ["a:6379"],
            True,
            True,
            {"db": 0, "ssl_check_hostname": False},
        ),
    ],
)
def test_urls_as_people_write_them(url, addresses, cluster, tls, options):
    parsed = parse(url)
    assert [str(address) for address in parsed.addresses] == addresses
    assert (parsed.cluster, parsed.tls, parsed.options) == (cluster, tls, options)


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_escaped_credentials_come_through(username, password):
    parsed = parse(f"redis://{quote(username, safe='')}:{quote(password, safe='')}@host")
    assert parsed.options == {"username": username, "password": password, "db": 0}


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("redis://ana:hunter2", "bad host, port"),
        ("redis://ana:hunter2@", "bad host, port"),
        ("redis://:hunter2@a..b", "bad host, port"),
        ("redis://host/hunter2", "database number"),
        ("redis://host?passwrd=hunter2", "unknown option"),
        ("redis://host?password=a&hunter2=b", "unknown option"),
        ("redis://host?socket_timeout=nan", "positive socket_timeout"),
        ("redis://host?ssl_password=hunter2", "need rediss://"),
        ("redis://a,b", "several servers"),
        ("rediss://host?ssl_ca_certs=hunter2", "ssl_ca_certs, whose file does not exist"),
        ("rediss://host?ssl_ca_certs=~hunter2/ca.pem", "does not exist"),
        ("rediss://host?ssl_keyfile=.", "without its ssl_certfile"),
        ("rediss://host?ssl_cert_reqs=hunter2", "none, optional or required"),
    ],
)
def test_a_bad_url_is_explained_without_its_values(url, message):
    with pytest.raises(StoreError, match=message) as refusal:
        parse(url)
    assert "hunter2" not in str(refusal.value)


@given(st.lists(st.sampled_from([*":@/?&=,[]%#~. \x00é1a", "db=", "ssl_ca_certs=", "socket_timeout="])))
def test_any_text_is_read_or_refused(pieces):
    try:
        parsed = parse("rediss+cluster://" + "".join(pieces))
    except StoreError:
        return
    assert all(host and 0 <= port <= 65_535 for host, port in parsed.addresses)
