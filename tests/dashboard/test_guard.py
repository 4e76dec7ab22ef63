import re
from urllib.parse import urlsplit

import pytest

from harkback import HarkbackError
from harkback.dashboard.server import listen
from tests.dashboard.visiting import FACT, PAGES, dashboard, entries


def test_it_listens_on_loopback_only():
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(HarkbackError, match=f"cannot listen on port {port}"):
            listen(port)


def test_nothing_is_served_without_the_token_or_its_cookie(site, service):
    (key,) = service.remember(FACT)
    wrong_cookie = {"Cookie": site.cookie.partition("=")[0] + "=guess"}
    for path in (*PAGES, f"/memories/{key}", "/static/app.js", "/nowhere", "/?token=", "/?token=%C3%A9"):
        for headers in ({}, wrong_cookie):
            answer = site.request("GET", path, headers)
            assert (answer.status, answer.headers["Set-Cookie"]) == (401, None), path
            assert "8443" not in answer.body


def test_the_token_is_exchanged_for_a_same_site_cookie(site):
    query = urlsplit(site.link).query
    answer = site.request("GET", f"/?{query}")
    token = query.removeprefix("token=")
    assert answer.headers["Set-Cookie"] == f"{site.cookie}; Path=/; HttpOnly; SameSite=Strict"
    assert token not in site.cookie + answer.body


def test_each_start_has_its_own_token_and_cookie(site, service, clock):
    with dashboard(service.config, clock) as second:
        assert second.request("GET", f"/?{urlsplit(site.link).query}").status == 401
        borrowed = f"{second.cookie.partition('=')[0]}={site.cookie.partition('=')[2]}"
        assert second.request("GET", "/", {"Cookie": borrowed}).status == 401


def test_the_link_that_starts_a_browser_works_once(site):
    path = f"/?{urlsplit(site.one_time_link()).query}"
    assert [site.request("GET", path).status for _ in range(2)] == [200, 401]


def test_the_host_is_checked(site):
    hosts = {
        f"127.0.0.1:{site.port}": 200,
        f"LOCALHOST:{site.port}": 200,
        f"site.invalid:{site.port}": 403,
        f"127.0.0.1.site.invalid:{site.port}": 403,
        "127.0.0.1": 403,
    }
    for host, status in hosts.items():
        assert site.request("GET", "/", {"Host": host, "Cookie": site.cookie}).status == status, host


def test_another_page_can_neither_read_nor_change(site, service):
    (key,) = service.remember(FACT)
    before = entries(service)
    for headers in (
        {"Origin": "http://site.invalid"},
        {"Origin": f"http://127.0.0.1:{site.port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        headers["Cookie"] = site.cookie
        assert site.request("GET", "/memories", headers).status == 403
        assert site.post("/actions", headers, do="forget", key=key).status == 403
    assert site.post("/actions", {"Cookie": site.cookie}, do="forget", key=key).status == 403
    assert site.post("/actions", {"Origin": site.origin}, do="forget", key=key).status == 401
    assert entries(service) == before


def test_only_a_post_changes_anything(site, service):
    (key,) = service.remember(FACT)
    for method in ("GET", "PUT", "DELETE"):
        headers = {"Cookie": site.cookie, "Origin": site.origin}
        assert site.request(method, f"/actions?do=forget&key={key}", headers).status == 405
    assert service.get(key)


def test_every_answer_carries_the_policy(site):
    paths = ("/", "/static/app.js", "/nowhere")
    for answer in (*map(site.get, paths), site.request("GET", "/")):
        policy = answer.headers["Content-Security-Policy"]
        assert set(re.findall(r"(?<=\w )[^;]+", policy)) == {"'none'", "'self'"}
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert answer.headers["Cache-Control"] == "no-store"


def test_only_the_static_folder_is_served(site):
    assert site.get("/static/vendor/chart.umd.min.js").status == 200
    for path in ("/static/../app.py", "/static/%2e%2e/app.py", "/static/", "/static/%00"):
        assert site.get(path).status == 404, path


def test_an_action_never_leads_to_another_site(site, service):
    (key,) = service.remember(FACT)
    headers = {"Cookie": site.cookie, "Origin": site.origin}
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    for back in ("//site.invalid", "http://site.invalid", "/%5Csite.invalid", "/%0D%0AX:1"):
        answer = site.request("POST", f"/actions?back={back}", headers, f"do=pin&key={key}")
        assert answer.headers["Location"].startswith("/?notice=")
