"""Finding and ranking symptoms."""

import csv
import io
import json
from datetime import timedelta

import pytest

from app.services.records import now
from tests.support.samples import MISSING_KERNEL, OUT_OF_MEMORY, STRANGE, report


@pytest.fixture
def names(server):
    """Symptom names by id, after a few reports of each."""
    texts = {
        "kernel": [report(), report(gfx="gfx1100", rocm="6.1", system="Arch Linux")],
        "memory": [report(OUT_OF_MEMORY, "gfx1100", "7.10", "2.9.0"), OUT_OF_MEMORY],
        "strange": [report(STRANGE, "gfx942", "7.2", "2.11.0")],
    }
    return {server.submit(text)["cluster"]["symptom"]: name for name, each in texts.items() for text in each}


def test_queries_find_the_right_symptoms(server, names):
    expected = {
        "device INVALID": "kernel",
        MISSING_KERNEL: "kernel",
        report(OUT_OF_MEMORY, "gfx906"): "memory",
        f"[rank3]: {STRANGE}": "strange",
        f"OS:Windows\n{STRANGE}\nExit status:1": "strange",
        f"gfx:gfx1031 {report()}": "kernel",
        f"{report()} gfx:gfx942": "",
        "marzipan": "strange",
        "gfx:gfx11*": "kernel memory",
        "7900 xtx": "kernel memory",
        "7900 xtx memory": "memory",
        "gfx942": "strange",
        "gfx:unknown": "memory",
        "rocm:>=7.3": "memory",
        "rocm:>6.1 rocm:<7.10": "kernel strange",
        "ROCM:7": "memory strange",
        "torch:2.5.1": "kernel",
        "os:arch,wsl": "kernel",
        "cause:arch-not-in-build gfx:gfx1031": "kernel",
        "family:out-of-memory": "memory",
        # Each of these holds on some report of the symptom, but not on the same one.
        "gfx:gfx1031 os:arch": "",
        "gfx:gfx1100 rocm:6.2": "",
        "100%": "",
    }
    found = {
        q: " ".join(sorted(names[row["id"]] for row in server.call("GET", "/symptoms", q=q)["symptoms"]))
        for q in expected
    }
    assert found == expected


def test_one_filter_counts_as_it_does_beside_another_that_passes_all(server, names):
    server.submit(report(torch="2.4.0", system=None, run=1))

    def matching(q):
        return {names[row["id"]]: row["matching"] for row in server.call("GET", "/symptoms", q=q)["symptoms"]}

    assert matching("torch:<=2.9") == {"kernel": 3, "memory": 1}
    for q in ("gfx:gfx11*", "rocm:6.2", "torch:2.5", "os:unknown", "cause:arch-not-in-build"):
        assert matching(q) == matching(f"{q} issue:*,unknown") != {}


def test_a_filter_counts_the_reports_that_pass(server, names):
    (row,) = server.get("/symptoms", q="os:arch")["symptoms"]
    assert (row["matching"], row["reports"]) == (1, 2)
    assert [each["gfx"] for each in server.call("GET", f"/symptoms/{row['id']}/reports", q="os:arch")["reports"]] == [
        "gfx1100"
    ]


def test_a_filtered_list_pages_the_same_whatever_the_page_size(server, names):
    for q in ("gfx:gfx11*", "os:ubuntu", "gfx:gfx942"):
        whole = [row["id"] for row in server.get("/symptoms", q=q)["symptoms"]]
        assert [
            row["id"] for page in (1, 2, 3) for row in server.get("/symptoms", q=q, size=1, page=page)["symptoms"]
        ] == whole


def test_versions_sort_as_versions_with_unknown_last(server, names):
    heat_map = server.get("/heat-map")
    assert heat_map["rocm"] == ["6.1", "6.2", "7.2", "7.10", ""]
    assert heat_map["gfx"] == ["gfx942", "gfx1031", "gfx1100", ""]


def test_search_covers_known_issues(server):
    assert "wheel-lacks-target" in [issue["slug"] for issue in server.get("/known-issues", q=MISSING_KERNEL)]
    assert {issue["cause"] for issue in server.get("/known-issues", q="cause:wrong-override")} == {"wrong-override"}
    assert "/known-issues/wheel-lacks-target" in server.client.get("/search", params={"q": MISSING_KERNEL}).text


def test_ranking_counts_distinct_recent_texts_by_their_own_date(server, tmp_path):
    def dated(error, days, runs):
        return [{"text": report(error, run=run), "date": (now() - timedelta(days=days)).isoformat()} for run in runs]

    records = dated(STRANGE, 400, range(9)) + dated(OUT_OF_MEMORY, 10, range(3))
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert server.run("import", tmp_path / "old.jsonl").returncode == 0
    for _ in range(12):
        server.submit(report())

    def ranked(sort):
        return [row["family"] for row in server.get("/symptoms", sort=sort)["symptoms"]]

    assert ranked("recent") == ["out-of-memory", "missing-kernel", "other"]
    assert ranked("growing") == ["missing-kernel", "other", "out-of-memory"]
    assert ranked("total") == ["other", "out-of-memory", "missing-kernel"]
    assert server.get("/symptoms")["symptoms"][0]["trend"][-11] == 3


def test_what_sets_reports_apart_is_shown_only_with_enough_of_them(server):
    def contrasts():
        return {
            each["trait"]: (each["here"], each["overall"]) for each in server.get(f"/symptoms/{symptom}")["contrasts"]
        }

    for run in range(24):
        server.submit(report(OUT_OF_MEMORY, run=run))
    symptom = server.submit(report(gfx="gfx1032"))["cluster"]["symptom"]
    assert contrasts() == {}
    for run in range(1, 8):
        server.submit(report(gfx="gfx1032", run=run))
    assert contrasts() == {"gfx1032": (1, 0.25)}


def test_reports_can_be_paged_through_without_gaps_or_repeats(server):
    ids = [server.submit(report(run=run))["id"] for run in range(7)]
    symptom = server.get("/symptoms")["symptoms"][0]["id"]
    for path in ("/reports", f"/symptoms/{symptom}/reports"):
        pages = [server.call("GET", path, size=3)]
        while pages[-1]["next"]:
            pages.append(server.call("GET", path, size=3, after=pages[-1]["next"]))
        assert [row["id"] for page in pages for row in page["reports"]] == ids[::-1]


def test_exports_hold_every_row_and_no_formula(server, names):
    strange = next(key for key, name in names.items() if name == "strange")
    server.call("PATCH", f"/symptoms/{strange}", {"title": '=HYPERLINK("x","y")'})

    rows = list(csv.DictReader(io.StringIO(server.desk.get("/dashboard?format=csv").content.decode("utf-8-sig"))))

    assert {row["id"] for row in rows} == names.keys()
    assert '\'=HYPERLINK("x","y")' in [row["title"] for row in rows]
    assert [row["id"] for row in server.desk.get("/search?q=gfx942&format=json").json()] == [strange]
    assert len(server.desk.get("/reports?format=json").json()) == 5
    assert len(server.desk.get(f"/symptoms/{strange}/reports?format=csv").text.splitlines()) == 2
    assert server.client.get(f"/symptoms/{strange}?format=json").json()[0]["gfx"] == "gfx942"
    assert "wheel-lacks-target" in server.client.get("/known-issues?format=csv").text
