"""Who may see and do what."""

import re

import httpx
import pytest

from app.main import ROUTERS
from tests.support.samples import STRANGE, report
from tests.support.server import MAINTAINER, bearer, run

PASSWORD = "a long enough password"
ROUTES = [(method, route.path) for router in ROUTERS for route in router.routes for method in route.methods]
FOR_STRANGERS = """
    GET /  POST /  GET /collect.pyz  GET /reports/{report_id}  GET /reports/{report_id}/text
    GET /dashboard  GET /search  GET /symptoms/{symptom_id}  GET /feed.atom  GET /known-issues  GET /known-issues/{slug}
    GET /compatibility  GET /docs  GET /sign-in  GET /healthz  GET /readyz
    POST /api/v1/reports  POST /api/v1/diagnose  GET /api/v1/reports/{report_id}
    GET /api/v1/symptoms  GET /api/v1/symptoms/{symptom_id}  GET /api/v1/symptoms/{symptom_id}/clusters  GET /api/v1/heat-map
    GET /api/v1/known-issues  GET /api/v1/known-issues/{slug}  GET /api/v1/compatibility
"""
OPEN = set(re.findall(r"([A-Z]+) (\S+)", FOR_STRANGERS))


def filled(path, answer):
    cluster = answer["cluster"]
    ids = {"report_id": answer["id"], "symptom_id": cluster["symptom"], "cluster_id": cluster["id"]}
    return path.format(**ids, slug="wheel-lacks-target", credential_id="any")


def is_refused(response):
    return response.status_code in (401, 403) or response.headers.get("location", "").startswith("/sign-in?next=")


def test_a_stranger_can_use_only_the_listed_routes(server):
    answer = server.submit(report())
    # The body is not even JSON, so a 400 or 422 would show that it was looked at before the sender was.
    usable = {
        (method, path)
        for method, path in ROUTES
        if not is_refused(server.client.request(method, filled(path, answer), content="{"))
    }
    assert usable == OPEN


def test_no_signed_in_form_works_without_its_token_or_from_another_site(server):
    answer = server.submit(report())
    forms = [path for method, path in ROUTES if method == "POST" and not path.startswith("/api/")]
    for path in forms:
        address = filled(path, answer)
        assert (
            server.desk.post(
                address, data={"csrf": server.desk.csrf}, headers={"Sec-Fetch-Site": "cross-site"}
            ).status_code
            == 403
        )
        assert (
            server.desk.post(
                address, data={"csrf": server.desk.csrf}, headers={"Origin": "https://elsewhere.example"}
            ).status_code
            == 403
        )
        if path != "/":
            assert server.desk.post(address, data={"csrf": "wrong"}).status_code == 403, path
    assert server.desk.get("/api/v1/history").status_code == 401  # the API takes no cookie


def everything_a_stranger_can_read(server, answer):
    paths = [filled(path, answer) for method, path in OPEN if method == "GET" and "{report_id}" not in path]
    queries = "", "?format=csv", "?format=json", "?tab=all", "?q=gfx:gfx1100"
    return "".join(server.client.get(path + query).text for path in paths for query in queries)


@pytest.mark.parametrize("error", [STRANGE, "KeyError: 'marzipan'"])
def test_an_unpublished_reports_words_and_link_stay_private(server, error):
    answer = server.submit(report(error, "gfx1100"))
    symptom = answer["cluster"]["symptom"]
    server.call("POST", "/triage", {"ids": [symptom], "note": "marzipan again", "assignee": MAINTAINER})
    server.call("PATCH", f"/symptoms/{symptom}", {"title": "The marzipan fault"})

    seen = everything_a_stranger_can_read(server, answer)
    assert "marzipan" not in seen
    assert answer["id"] not in seen
    assert server.get("/symptoms", q="marzipan")["symptoms"] == server.get("/symptoms", q=error)["symptoms"] == []

    server.call("PATCH", f"/symptoms/{symptom}", {"published": True})
    seen = everything_a_stranger_can_read(server, answer)
    assert "The marzipan fault" in seen
    assert not any(private in seen for private in (answer["id"], "marzipan again", "wavefront ledger"))
    assert server.get("/symptoms", q="wavefront")["symptoms"] == []
    assert len(server.get("/symptoms", q="marzipan")["symptoms"]) == 1


def test_merging_does_not_publish(server):
    public, private = server.submit(report()), server.submit(report(STRANGE))
    server.call("PUT", f"/symptoms/{private['cluster']['symptom']}/merge", {"into": public["cluster"]["symptom"]})

    assert "marzipan" not in everything_a_stranger_can_read(server, public)
    assert server.get("/symptoms", q="marzipan")["symptoms"] == server.get("/symptoms", q=STRANGE)["symptoms"] == []


def test_pages_send_protective_headers(server):
    headers = server.client.head(server.submit(report())["url"]).raise_for_status().headers
    assert (headers["cache-control"], headers["x-robots-tag"], headers["referrer-policy"]) == (
        "no-store",
        "noindex",
        "same-origin",
    )
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["content-security-policy"]
    assert "x-robots-tag" not in server.client.get("/known-issues/wheel-lacks-target").headers


def test_the_first_maintainer_comes_from_a_link_that_works_once(start_server, new_database):
    server = start_server(new_database())
    code = re.search(r"/setup\?code=(\w+)", server.log)[1]
    form = {"code": code, "name": "First", "password": PASSWORD}

    assert server.client.post("/setup", data=form | {"code": "guess"}).status_code == 403
    assert server.client.post("/setup", data=form | {"password": "short"}).status_code == 422
    assert server.client.post("/setup", data=form).status_code == 303
    assert "first" in server.client.get("/account").text
    assert server.client.post("/setup", data=form | {"name": "second"}).status_code == 403
    assert server.log.count(code) == 1


def sign_in(server, name, password=PASSWORD, **fields):
    return httpx.post(f"{server.url}/sign-in", data={"name": name, "password": password, **fields})


def test_the_user_command_adds_resets_and_removes(server):
    def user(*arguments, password=""):
        return run("user", *arguments, database_url=server.database_url, stdin=f"{password}\n".encode())

    assert user("add", "rota", password=PASSWORD).returncode == 0
    session = sign_in(server, "Rota", next="//elsewhere.example")
    assert session.headers["location"] == "/dashboard"
    token = bearer(user("token", "rota").stdout.strip())
    assert server.client.get("/api/v1/history", headers=token).is_success

    assert user("reset", "rota", password="quite another password").returncode == 0
    assert is_refused(httpx.get(f"{server.url}/account", cookies=session.cookies))
    assert is_refused(server.client.get("/api/v1/symptoms", headers=token))
    assert sign_in(server, "rota").status_code == 403

    assert user("remove", "rota").returncode == 0
    assert sign_in(server, "rota", "quite another password").status_code == 403
    assert "no maintainer named rota" in user("remove", "rota").stderr


def test_sessions_and_tokens_can_be_revoked(server):
    assert server.desk.get("/account").is_success
    token = server.call("POST", "/credentials", {"label": "a script"})["token"]
    for credential in server.call("GET", "/credentials"):
        if credential["kind"] == "session" or credential["label"] == "a script":
            server.call("DELETE", f"/credentials/{credential['id']}")

    assert is_refused(server.desk.get("/account"))
    assert is_refused(server.client.get("/api/v1/history", headers=bearer(token)))


def test_signing_in_is_throttled(server):
    attempts = [sign_in(server, "guesser", f"guess number {number}") for number in range(6)]
    assert [attempt.status_code for attempt in attempts] == [403] * 5 + [429]
    assert int(attempts[-1].headers["retry-after"]) > 0


def test_metrics_need_their_token_and_hold_no_link(start_server, sqlite_url):
    server = start_server(sqlite_url, metrics_token="sixteen or more letters")
    answer = server.submit(report())
    server.client.get(answer["url"])

    metrics = server.client.get("/metrics", headers=bearer("sixteen or more letters")).text
    assert 'triage_requests_total{method="GET",route="/reports/{report_id}",status="200"} 1' in metrics
    assert 'triage_requests_total{method="POST",route="/api/v1/reports",status="201"} 1' in metrics
    assert 'route="/api/v1/reports",status="201"' in metrics
    assert answer["id"] not in metrics
    assert server.client.get("/metrics", headers=bearer("something else")).status_code == 401


def test_renaming_does_not_publish(server):
    answer = server.submit(report())
    server.call("PATCH", f"/symptoms/{answer['cluster']['symptom']}", {"title": "The marzipan customer"})
    assert "marzipan" not in everything_a_stranger_can_read(server, answer)
