"""What a reporter does with curl."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.db.tables import documents, metadata, symptoms
from app.services.records import unpack
from tests.support.samples import MISSING_KERNEL, OUT_OF_MEMORY, STRANGE, report
from tests.support.server import bearer

URL = "/api/v1/reports"


def test_a_report_comes_back_diagnosed_and_clustered(server):
    response = server.client.post(URL, content=report(), headers={"Content-Type": "application/x-www-form-urlencoded"})
    answer = response.json()

    assert response.status_code == 201
    assert response.headers["location"] == answer["url"] == f"{server.url}/reports/{answer['id']}"
    assert [answer["environment"][name] for name in ("gfx", "rocm", "os")] == ["gfx1031", "6.2", "ubuntu"]
    assert answer["symptom"]["family"] == "missing-kernel"
    assert (answer["diagnoses"][0]["cause"], answer["diagnoses"][0]["confidence"]) == ("arch-not-in-build", "likely")
    assert answer["cluster"]["reports"] == 1
    del answer["delete_token"]
    assert server.get(f"/reports/{answer['id']}") == answer


@pytest.mark.parametrize(
    "body",
    [
        {"json": {"text": report()}},
        {"data": {"text": report()}},
        {"content": report().replace("\n", "\r\n").encode("utf-16")},
        {"content": gzip.compress(report().encode())},
        {"content": report().encode("utf-16-le"), "headers": {"Content-Type": "text/plain; charset=utf-16le"}},
        {"files": [("files", (name, part)) for name, part in zip("ab", report().split("\n\n"), strict=True)]},
    ],
    ids=["json", "form", "utf-16", "gzip", "declared charset", "files"],
)
def test_every_way_of_sending_lands_in_the_same_cluster(server, body):
    first = server.submit(report())
    assert server.client.post(URL, **body).json()["cluster"] == first["cluster"] | {"reports": 2}


def test_diagnose_stores_nothing(server):
    answer = server.client.post("/api/v1/diagnose", content=report()).json()

    assert answer["diagnoses"][0]["cause"] == "arch-not-in-build"
    assert not {"id", "url", "delete_token", "cluster"} & answer.keys()
    assert server.call("GET", "/reports")["reports"] == []


def test_one_symptom_makes_a_cluster_for_each_target_and_version(server):
    accelerator = MISSING_KERNEL.replace("RuntimeError", "torch.AcceleratorError")
    texts = report(), report(accelerator, "gfx1032"), report(rocm="6.1"), MISSING_KERNEL
    clusters = [server.submit(text)["cluster"] for text in texts]

    assert len({cluster["symptom"] for cluster in clusters}) == 1
    assert len({cluster["id"] for cluster in clusters}) == 4
    heat_map = server.get(f"/symptoms/{clusters[0]['symptom']}")["heat_map"]
    assert heat_map == {
        "gfx": ["gfx1031", "gfx1032", ""],
        "rocm": ["6.1", "6.2", ""],
        "reports": [[1, 1, 0], [0, 1, 0], [0, 0, 1]],
    }


def test_a_healthy_environment_has_no_symptom_or_cluster(server):
    answer = server.submit(report(gfx="gfx1100").split("\n\n")[1])
    assert (answer["symptom"], answer["cluster"], answer["environment"]["gfx"]) == (None, None, "gfx1100")


def test_reports_sent_together_are_each_counted_once(server):
    with ThreadPoolExecutor(8) as senders:
        answers = list(senders.map(server.submit, (report(run=run % 20) for run in range(60))))

    assert sorted(answer["cluster"]["reports"] for answer in answers) == list(range(1, 61))
    (row,) = server.get("/symptoms")["symptoms"]
    assert (row["reports"], row["texts"], row["recent"]) == (60, 20, 20)


def test_only_redacted_text_is_stored_or_logged(server):
    answer = server.submit(report() + "\nHF_TOKEN=hf_abcdefghijklmnopqrstuvwxyz01234567")
    server.client.get(answer["url"])
    with server.database.read() as connection:
        stored = repr([connection.execute(table.select()).all() for table in metadata.sorted_tables])
        stored += repr(unpack(connection.execute(documents.select()).one().body))

    for private in ("quillon", "hf_abcdefghij", answer["delete_token"]):
        assert private not in stored + server.log
    assert answer["id"] not in server.log
    assert "invalid device function" not in server.log


@pytest.mark.parametrize(
    "body",
    [
        {"content": f"{STRANGE} \0 and more\0".encode()},
        {
            "content": b'{"text": "RuntimeError: HIP broke at \\ud800 and \\u0000"}',
            "headers": {"Content-Type": "application/json"},
        },
        {"content": b"RuntimeError: HIP broke at \xed\xa0\x80 here"},
        {"content": "RuntimeError: HIP broke " + "very " * 200_000},
    ],
    ids=["NUL", "escaped surrogate", "encoded surrogate", "long line"],
)
def test_awkward_text_is_stored_and_shown(server, body):
    answer = server.client.post(URL, **body).raise_for_status().json()
    assert server.get(f"/reports/{answer['id']}")["text"] == answer["text"]
    assert server.desk.get(answer["url"]).is_success
    assert "HIP" in server.desk.get("/dashboard").text


def test_a_retry_gives_the_same_answer_and_no_second_report(server):
    key = {"Idempotency-Key": "3f1c9d0e-a-random-key"}
    with ThreadPoolExecutor(6) as senders:
        answers = list(senders.map(lambda _: server.submit(report(), **key), range(6)))
    server.submit(report(run=1))

    assert [*answers[1:], server.submit(report(), **key)] == [answers[0]] * 6
    assert len(server.call("GET", "/reports")["reports"]) == 2
    assert server.client.post(URL, content=report(run=2), headers=key).status_code == 422
    assert server.client.post(URL, content=report(), headers={"Idempotency-Key": "k" * 256}).status_code == 422
    assert (
        server.client.delete(f"{URL}/{answers[0]['id']}", headers=bearer(answers[0]["delete_token"])).status_code == 204
    )


@pytest.mark.parametrize(("method", "path"), [("DELETE", ""), ("POST", "/additions"), ("POST", "/outcomes")])
def test_a_change_needs_this_reports_secret(server, method, path):
    mine, theirs = server.submit(report()), server.submit(report(run=1))
    address = f"{URL}/{mine['id']}{path}"

    assert server.client.request(method, address, content="{").status_code == 401
    assert (
        server.client.request(method, address, content="{", headers=bearer(theirs["delete_token"])).status_code == 403
    )


def test_deleting_takes_a_symptoms_words_with_its_last_report(server):
    answers = [server.submit(report(STRANGE)) for _ in range(2)]
    for answer, left in zip(answers, (1, 0), strict=True):
        server.client.delete(f"{URL}/{answer['id']}", headers=bearer(answer["delete_token"])).raise_for_status()
        assert server.client.get(answer["url"]).status_code == 404
        assert [row["texts"] for row in server.call("GET", "/symptoms")["symptoms"]] == [1] * left
    with server.database.read() as connection:
        assert not connection.execute(symptoms.select()).all()


def test_deleting_keeps_maintainers_work_but_not_the_reporters_words(server):
    answer = server.submit(report(STRANGE))
    symptom = answer["cluster"]["symptom"]
    server.call("PATCH", f"/symptoms/{symptom}", {"published": True, "title": answer["symptom"]["title"]})
    server.call("POST", "/triage", {"ids": [answer["cluster"]["id"]], "status": "fixed", "note": "Seen before"})
    server.client.delete(f"{URL}/{answer['id']}", headers=bearer(answer["delete_token"])).raise_for_status()

    with server.database.read() as connection:
        assert "marzipan" not in repr([connection.execute(table.select()).all() for table in metadata.sorted_tables])
    assert server.submit(report(STRANGE))["cluster"]["symptom"] == symptom
    again = server.call("GET", f"/symptoms/{symptom}")
    assert "marzipan" in again["symptom"]["title"]
    assert again["symptom"]["statuses"] == ["fixed"]
    assert "Seen before" in [event["detail"] for event in again["desk"]["history"]]


def test_an_addition_settles_the_cause_and_moves_the_report(server):
    traceback, environment = report().split("\n\n")
    first = server.submit(traceback)
    assert first["questions"]
    assert first["escalation"]["markdown"]

    added = server.client.post(
        f"{URL}/{first['id']}/additions", content=environment, headers=bearer(first["delete_token"])
    ).json()

    assert added["text"].startswith(first["text"])
    assert added["diagnoses"][0]["confidence"] == "likely"
    assert [
        cluster["id"] for cluster in server.get(f"/symptoms/{first['cluster']['symptom']}/clusters")["clusters"]
    ] == [added["cluster"]["id"]]
    assert added["cluster"]["id"] != first["cluster"]["id"]


def test_a_vote_counts_once_can_change_and_goes_with_its_report(server):
    answer, elsewhere = server.submit(report()), server.submit(report(gfx="gfx1032"))
    step, secret = answer["diagnoses"][0]["workarounds"][0]["id"], bearer(answer["delete_token"])

    def vote(outcome, workaround=step):
        return server.client.post(
            f"{URL}/{answer['id']}/outcomes", json={"workaround": workaround, "outcome": outcome}, headers=secret
        )

    def counts(shown):
        (found,) = [
            each for each in server.get(f"/reports/{shown['id']}")["diagnoses"][0]["workarounds"] if each["id"] == step
        ]
        return list(found["votes"].values()), list(found["votes_here"].values())

    for outcome in ("worked", "worked", "worse"):
        vote(outcome).raise_for_status()
    assert counts(answer) == ([0, 0, 1], [0, 0, 1])
    assert counts(elsewhere) == ([0, 0, 1], [0, 0, 0])
    assert server.get(f"/known-issues/{step.partition('.')[0]}")["outcomes"][step][0]["gfx"] == "gfx1031"
    assert vote("worked", "not-offered.here").status_code == vote("splendid").status_code == 422

    server.client.delete(f"{URL}/{answer['id']}", headers=secret)
    assert counts(elsewhere) == ([0, 0, 0], [0, 0, 0])


def test_links_never_come_from_the_host_header(server):
    assert server.submit(report(OUT_OF_MEMORY), Host="elsewhere.example")["url"].startswith(server.url)


def test_when_every_workaround_has_failed_there_is_still_a_way_on(server):
    answer = server.submit(report())
    for step in answer["diagnoses"][0]["workarounds"]:
        vote = {"workaround": step["id"], "outcome": "failed"}
        after = server.client.post(
            f"{URL}/{answer['id']}/outcomes", json=vote, headers=bearer(answer["delete_token"])
        ).json()

    assert answer["escalation"] is None
    assert all(step["tried"] for step in after["diagnoses"][0]["workarounds"])
    assert after["escalation"]
    assert after["questions"]
