"""A language model's replies become programs, whatever it or its server does."""

import json
import re
import sqlite3
import time
from contextlib import closing

import pytest

import rewardsmith as rs
from rewardsmith.runs import _model
from rewardsmith.search import Message
from rewardsmith.search.programs._prompts import program_in
from tests.report.pages import HOSTILE, Page
from tests.search.programs.runner import task
from tests.search.programs.servers import GRAMMAR, completion, scripted, smol
from tests.search.programs.test_genetic import SOURCE, printed, programs_of
from tests.search.test_contract import found

GOAL = "Move as fast as possible."
KEY = "a-made-up-key"


def sensible(number):
    term = "abs(speed)" if number % 3 else "noise"
    return f"Try this.\n```python\n{number + 1} * {term}\n```"


def evolve(url, **options):
    usual = {"search": "llm", "model": "small", "model_url": url, "goal": GOAL, "budget": 200}
    return rs.evolve(task, **usual | options)


def ask(server):
    client = _model.Client(_model.Model("small", server.url, GOAL))
    return client.ask([Message("user", "Hello")])


def exchanges(folder):
    with rs.Run(folder) as run:
        return run.exchanges()


def test_the_model_hears_the_goal_and_the_results_and_is_never_asked_twice(tmp_path):
    with scripted(sensible) as server:
        result = evolve(server.url, out=tmp_path)
        first, *_, last = (each["messages"][-1]["content"] for each in server.requests)
        count = len(server.requests)
        assert rs.verify(tmp_path, task=task) is None
        assert found(rs.resume(tmp_path, task=task)) == found(result)
        assert len(server.requests) == count
    assert (result.verdict.outcome, result.program.signals) == ("better", ("speed",))
    assert result.notes == [f"Of the model's {count} replies, {count} were usable."]
    assert GOAL in first
    assert "- upright: always 1 (mean 1, from 1 to 1)" in first
    assert re.search(r"It gained \+2\.\d+ over no bonus", last)
    weight, mean, high = re.search(
        r"(\d+) \* abs\(speed\) paid: mean (\S+),.* to (\S+)\.", last
    ).groups()
    assert int(weight) < float(mean) < float(high) == 3 * int(weight)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("open('made', 'w')", "unknown function 'open'"),
        ("sped * 2", "did you mean 'speed'"),
        (HOSTILE, "not one expression"),
        ("```\nspeed\ud83d\n```", "not one expression"),
        ("", "was empty"),
        (completion(None), "was empty"),
        ((200, '{"choices": []}'), "was empty"),
        (completion("2 * speed", "length"), "cut off"),
        ("upright - 1", "pays nothing"),
        ("noise * upright", "pays the same as 1 * noise"),
    ],
)
def test_an_invalid_reply_is_sent_back_once_and_costs_no_training(
    reply, problem, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with scripted(lambda number: reply if number in (1, 2) else sensible(number)) as server:
        result = evolve(server.url, budget=40, out="run")
    assert [len(each["messages"]) for each in server.requests[:4]] == [4, 4, 6, 4]
    assert problem in server.requests[2]["messages"][-1]["content"]
    assert [str(each) for each in programs_of(result)[:2]] == ["1 * noise", "4 * noise"]
    assert [each.name for each in tmp_path.iterdir()] == ["run"]


@pytest.mark.parametrize(
    "reply",
    [
        "speed >= 1",
        "`speed >= 1`\n",
        "```speed >= 1```",
        "First ```\nnoise\n``` and then\r\n```python\r\nbonus = speed >= 1\r\n```\r\nEnjoy!",
        "<think>```noise``` or ``` </think>\nreturn speed >= 1",
        "```py\n# Be quick.\nreward += (speed\n  >= 1)  # m/s\n```",
    ],
)
def test_a_program_is_found_however_the_reply_is_dressed(reply):
    assert rs.Program(program_in(reply)) == rs.Program("speed >= 1")


def test_too_few_usable_replies_stop_the_run_and_say_so(tmp_path):
    with scripted(lambda _: "speed") as server, pytest.raises(ValueError, match="only 1 of the"):
        evolve(server.url, out=tmp_path)
    assert len(exchanges(tmp_path)) == len(server.requests) == 11
    with rs.Run(tmp_path) as run:
        assert {each.phase for _, each in run.trainings()} == {"pilot"}
    assert "Reply 11. Not used: it pays the same as speed" in Page.of(tmp_path).text


def test_a_model_that_runs_out_of_ideas_is_left_alone_and_its_text_stays_text(tmp_path):
    with scripted(lambda number: sensible(number) if number < 6 else HOSTILE) as server:
        result = evolve(server.url, out=tmp_path)
    assert len(server.requests) == 6 + 2 * 5
    assert result.verdict.outcome == "better"
    assert "raced those that it had" in result.notes[0]
    assert HOSTILE in Page.of(tmp_path).text


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_a_passing_fault_is_retried(status):
    with scripted(lambda number: (status, "{}") if number < _model.RETRIES else "ok") as server:
        assert ask(server).text == "ok"


def test_a_server_that_is_too_slow_is_given_up_on(monkeypatch):
    monkeypatch.setattr(_model, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(_model, "RETRIES", 0)
    with scripted(lambda _: time.sleep(0.5) or "") as server, pytest.raises(OSError, match="timed"):
        ask(server)


@pytest.mark.parametrize(
    ("fault", "cause", "n_requests"),
    [
        ((429, "{}"), "429", 5),
        ((401, "{}"), "read from REWARDSMITH_API_KEY", 1),
        ((404, f'{{"error": "no such model for {KEY}"}}'), r"no such model for \*\*\*", 1),
        ((200, "<html>"), "no reply from small", 1),
        ((200, '{"error": "busy"}'), "choices", 1),
    ],
)
def test_a_lasting_fault_is_named(fault, cause, n_requests, monkeypatch):
    monkeypatch.setenv("REWARDSMITH_API_KEY", KEY)
    with scripted(lambda _: fault) as server, pytest.raises(OSError, match=cause):
        ask(server)
    assert len(server.requests) == n_requests


def test_a_run_that_its_server_stopped_goes_on_from_the_same_request(tmp_path):
    def faltering(number):
        return (400, "{}") if number == 8 else sensible(number - (number > 8))

    with scripted(faltering) as server:
        with pytest.raises(OSError, match="400"):
            evolve(server.url, out=tmp_path)
        assert rs.verify(tmp_path, task=task) is None
        resumed = rs.resume(tmp_path, task=task)
    assert server.requests[8]["messages"] == server.requests[9]["messages"]
    with scripted(sensible) as steady:
        assert found(evolve(steady.url)) == found(resumed)
        assert len(steady.requests) == len(server.requests) - 1


def test_verify_misses_a_reply_and_does_not_ask_for_it(tmp_path):
    with scripted(sensible) as server:
        evolve(server.url, budget=40, out=tmp_path)
        with closing(sqlite3.connect(tmp_path / "run.sqlite")) as database, database:
            database.execute("DELETE FROM replies WHERE number = 2")
        server.requests.clear()
        assert rs.verify(tmp_path, task=task) == "reply 2 is missing"
    assert not server.requests


def test_only_our_key_is_sent_and_it_is_never_stored(tmp_path, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Account: private\nauthorization: private")
    with scripted(sensible) as server:
        ask(server)
        monkeypatch.setenv("REWARDSMITH_API_KEY", KEY)
        evolve(server.url, budget=40, out=tmp_path)
    assert "private" not in json.dumps(server.requests)
    assert f"Bearer {KEY}" in server.requests[-1]["headers"].values()
    assert not any(KEY.encode() in x.read_bytes() for x in tmp_path.rglob("*") if x.is_file())


def test_nothing_is_sent_or_written_without_a_model_a_url_and_a_goal(tmp_path, monkeypatch):
    with scripted(sensible) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        for cause, options in {
            "model_url is None": {"model_url": None},
            "model is None": {"model": None},
            "goal is ' '": {"goal": " "},
            "is for the search 'llm'": {"search": "programs"},
            "must be an address": {"model_url": server.url.removeprefix("http://")},
            "no password": {"model_url": server.url.replace("//", f"//me:{KEY}@")},
            "no query": {"model_url": f"{server.url}?key={KEY}"},
        }.items():
            with pytest.raises(ValueError, match=cause) as refusal:
                evolve(server.url, out=tmp_path, **options)
            assert KEY not in str(refusal.value)
    assert not server.requests
    assert not list(tmp_path.iterdir())


def test_a_dry_run_shows_what_a_study_file_then_sends(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with scripted(sensible) as server:
        keys = {"task": SOURCE, "search": "llm", "model": "small", "goal": GOAL, "budget": 60}
        (tmp_path / "s.toml").write_text("\n".join(f"{key} = {x!r}" for key, x in keys.items()))
        shown = printed("evolve", "s.toml", "--model-url", server.url, "--dry-run")
        assert not server.requests
        printed("evolve", "s.toml", "--model-url", server.url, "--out", "run")
    assert len(server.requests) <= int(re.search(r"at most (\d+) requests", shown)[1])
    for message in server.requests[0]["messages"]:
        for line in message["content"].splitlines():
            assert line.partition("(mean ")[0] in shown
    assert rs.runs.StudyFile.load(tmp_path / "run/study.toml").model_url == server.url


@pytest.mark.heavy
def test_the_whole_path_works_with_a_real_model(tmp_path):
    with smol(tmp_path, GRAMMAR) as url:
        result = evolve(url, budget=26, out=tmp_path / "run")
    usable = [x.reply.text for x in exchanges(result.path) if not x.problem]
    assert {rs.Program(program_in(x)).source for x in usable} <= {*map(str, programs_of(result))}
    assert len(usable) >= 2
    assert result.verdict
    assert rs.verify(result.path, task=task) is None
