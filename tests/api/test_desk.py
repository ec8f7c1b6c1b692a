"""Maintainers' verdicts on clusters, symptoms and reports."""

import re

from app.db.tables import clusters, segments, symptoms, tallies
from tests.support.samples import OUT_OF_MEMORY, STRANGE, STRANGE_TOO, report
from tests.support.server import MAINTAINER, bearer


def in_tab(server, tab, q=""):
    return [row["id"] for row in server.call("GET", "/symptoms", tab=tab, q=q)["symptoms"]]


def symptom_of(server, text):
    return server.submit(text)["cluster"]["symptom"]


def test_many_clusters_are_triaged_at_once_and_it_is_recorded(server):
    first, second, third = (server.submit(report(gfx=gfx))["cluster"] for gfx in ("gfx1031", "gfx1032", "gfx1034"))
    change = {"status": "fixed", "assignee": MAINTAINER, "upstream_url": "https://example.org/issues/1", "note": "Done"}
    server.call("POST", "/triage", {"ids": [first["id"], second["id"]], **change})

    shown = server.call("GET", f"/symptoms/{first['symptom']}/clusters")["clusters"]
    assert [(each["status"], each["assignee"]) for each in shown] == [("fixed", MAINTAINER)] * 2 + [("new", None)]
    assert (
        in_tab(server, "fixed")
        == in_tab(server, "triage")
        == in_tab(server, "all", f"assignee:{MAINTAINER}")
        == [first["symptom"]]
    )
    assert in_tab(server, "triage", "gfx:gfx1031 rocm:6.2") == []
    history = server.call("GET", "/history", symptom=third["symptom"])
    assert len(history) == 8
    assert {event["actor"] for event in history} == {MAINTAINER}


def test_a_bad_change_changes_nothing(server):
    cluster = server.submit(report())["cluster"]
    bad = [
        {"ids": [cluster["id"], "nothing"]},
        {"assignee": "nobody"},
        {"upstream_url": "javascript:alert(1)"},
        {"status": "odd"},
    ]
    for change in bad:
        assert server.api.post("/triage", json={"ids": [cluster["id"]], "status": "fixed"} | change).is_client_error
    assert in_tab(server, "fixed") == []


def test_new_reports_do_not_change_a_verdict(server):
    symptom = symptom_of(server, report())
    server.call("POST", "/triage", {"ids": [symptom], "status": "ignored"})
    server.submit(report(run=1))
    server.submit(report(gfx="gfx1032"))

    assert in_tab(server, "ignored") == [symptom]
    assert in_tab(server, "open") == in_tab(server, "triage") == []


def test_unexplained_means_no_likely_diagnosis(server):
    symptom_of(server, report())
    strange = symptom_of(server, report(STRANGE, "gfx1100"))
    assert in_tab(server, "unexplained") == [strange]


def counts(server):
    with server.database.read() as connection:
        return [set(connection.execute(table.select())) for table in (symptoms, clusters, segments, tallies)]


def test_merges_are_suggested_in_any_letter_case(server):
    shouted = symptom_of(server, STRANGE_TOO.upper().replace("RUNTIMEERROR", "RuntimeError"))
    desk = server.call("GET", f"/symptoms/{symptom_of(server, STRANGE)}")["desk"]
    assert [each["id"] for each in desk["similar"]] == [shouted]


def test_undoing_a_merge_restores_everything_exactly(server):
    target = symptom_of(server, report(STRANGE))
    server.submit(report(STRANGE_TOO))
    only_here = server.submit(report(STRANGE_TOO, "gfx1100"))["cluster"]
    source = only_here["symptom"]
    server.call("POST", "/triage", {"ids": [only_here["id"]], "status": "investigating", "note": "Looking"})
    before = counts(server)
    assert [each["id"] for each in server.call("GET", f"/symptoms/{target}")["desk"]["similar"]] == [source]

    server.call("PUT", f"/symptoms/{source}/merge", {"into": target})

    merged = server.call("GET", f"/symptoms/{source}")
    assert (merged["symptom"]["id"], merged["symptom"]["reports"]) == (target, 3)
    assert merged["symptom"]["statuses"] == ["new", "investigating"]
    assert "Looking" in [event["detail"] for event in merged["desk"]["history"]]
    assert in_tab(server, "all") == in_tab(server, "all", STRANGE_TOO) == in_tab(server, "all", "allocator") == [target]
    assert server.client.get(f"/symptoms/{source}").headers["location"] == f"/symptoms/{target}"

    server.call("DELETE", f"/symptoms/{source}/merge")
    assert counts(server) == before


def test_later_reports_follow_a_chain_of_merges_and_come_back(server):
    first, second, third = (symptom_of(server, report(error)) for error in (STRANGE, STRANGE_TOO, OUT_OF_MEMORY))
    server.call("PUT", f"/symptoms/{first}/merge", {"into": second})
    server.call("PUT", f"/symptoms/{second}/merge", {"into": third})

    later = server.submit(report(STRANGE, run=1))["cluster"]
    assert (later["symptom"], later["reports"]) == (third, 4)
    assert len(server.call("GET", f"/symptoms/{third}/reports")["reports"]) == 4
    assert server.api.put(f"/symptoms/{third}/merge", json={"into": first}).status_code == 409

    server.call("DELETE", f"/symptoms/{second}/merge")
    assert {row["id"]: row["reports"] for row in server.call("GET", "/symptoms")["symptoms"]} == {second: 3, third: 1}


def test_a_correction_moves_the_report_and_can_be_withdrawn(server):
    answer = server.submit(report())
    address = f"/reports/{answer['id']}"

    server.call("PUT", f"{address}/correction", {"gfx": "gfx1100", "rocm": None, "known_issue": "igpu-selected"})
    corrected = server.get(address)
    assert (corrected["environment"]["gfx"], corrected["environment"]["rocm"]) == ("gfx1100", None)
    assert (corrected["diagnoses"][0]["known_issue"], corrected["diagnoses"][0]["confidence"]) == (
        "igpu-selected",
        "likely",
    )
    assert corrected["cluster"]["id"] != answer["cluster"]["id"]

    for bad in ({"gfx": "gfx1; rm"}, {"rocm": "six"}, {"os": "plan9"}, {"known_issue": "nothing"}):
        assert server.api.put(f"{address}/correction", json=bad).status_code == 422
    server.call("PUT", f"{address}/correction", {})
    assert server.get(address)["cluster"] == answer["cluster"]


def test_a_reply_appears_on_the_report_and_a_ready_one_holds_the_fix(server):
    answer = server.submit(report())
    server.call("POST", f"/reports/{answer['id']}/replies", {"markdown": "Try **this** <script>alert(1)</script>\0"})

    assert server.get(f"/reports/{answer['id']}")["replies"][0]["by"] == MAINTAINER
    page = server.client.get(answer["url"]).text
    assert "<strong>this</strong> &lt;script&gt;" in page
    ready = server.call("GET", f"/reports/{answer['id']}/ready-reply")["markdown"]
    assert answer["diagnoses"][0]["workarounds"][0]["command"].splitlines()[-1] in ready


def test_spam_is_deleted_with_all_its_reports(server):
    kept = symptom_of(server, report())
    spam = [server.submit(report(STRANGE, run=run)) for run in range(3)]

    assert server.call("DELETE", f"/symptoms/{spam[0]['cluster']['symptom']}") == {"reports": 3}
    assert in_tab(server, "all") == [kept]
    assert server.call("GET", "/history")[0]["action"] == "deleted as spam"


def test_a_clusters_id_does_not_delete_its_symptom(server):
    cluster = server.submit(report())["cluster"]
    assert server.api.delete(f"/symptoms/{cluster['id']}").status_code == 404


def test_triage_shows_through_a_merge_and_goes_back_with_its_clusters(server):
    target, shared = symptom_of(server, report(STRANGE)), server.submit(report(STRANGE_TOO))["cluster"]
    source = symptom_of(server, report(STRANGE_TOO, "gfx1100"))
    server.call("POST", "/triage", {"ids": [shared["id"]], "assignee": MAINTAINER})
    server.call("PUT", f"/symptoms/{source}/merge", {"into": target})
    assert in_tab(server, "all", f"assignee:{MAINTAINER}") == [target]

    server.call(
        "POST", "/triage", {"ids": [server.submit(report(STRANGE_TOO, "gfx1100"))["cluster"]["id"]], "status": "fixed"}
    )
    server.call("DELETE", f"/symptoms/{source}/merge")
    server.submit(report(STRANGE, "gfx1100"))

    assert in_tab(server, "fixed") == in_tab(server, "all", f"assignee:{MAINTAINER}") == [source]


def test_triage_follows_a_lone_report_that_gains_facts_but_never_onto_others(server):
    def add_environment(run):
        traceback, environment = report(run=run).split("\n\n")
        answer = server.submit(traceback)
        server.call("POST", "/triage", {"ids": [answer["cluster"]["id"]], "status": "investigating"})
        address = f"/api/v1/reports/{answer['id']}/additions"
        return server.client.post(address, content=environment, headers=bearer(answer["delete_token"])).json()[
            "cluster"
        ]

    cluster = add_environment(0)
    assert in_tab(server, "triage") == []
    server.call("POST", "/triage", {"ids": [cluster["id"]], "status": "new"})
    add_environment(1)
    assert in_tab(server, "triage") == [cluster["symptom"]]


def test_tabs_and_counts_are_those_of_the_chosen_clusters(server):
    fixed = server.submit(report())["cluster"]
    server.submit(report(gfx="gfx1100", system="Arch Linux"))
    server.call("POST", "/triage", {"ids": [fixed["id"]], "status": "fixed"})

    assert (in_tab(server, "fixed", "gfx:gfx1031"), in_tab(server, "fixed", "gfx:gfx1100")) == ([fixed["symptom"]], [])
    for gfx, sizes in (("gfx1031", ["1", "0", "1"]), ("gfx1100", ["1", "1", "0"])):
        page = server.desk.get("/dashboard", params={"gfx": gfx, "rocm": "6.2", "tab": "fixed"}).text
        assert re.findall(r'>(?:Active|Needs triage|Fixed) <span class="muted">(\d+)', page) == sizes
        assert (fixed["symptom"] in page) == (gfx == "gfx1031")
    (row,) = server.get("/symptoms", q="gfx:gfx1100 rocm:6.2")["symptoms"]
    assert (row["recent"], row["statuses"]) == (1, ["new"])
    assert [each["gfx"] for each in server.get(f"/symptoms/{row['id']}/clusters", q="os:arch")["clusters"]] == [
        "gfx1100"
    ]
