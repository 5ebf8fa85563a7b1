"""The real openai package, against a loopback server."""

import sqlite3
import threading
from collections import Counter

import pytest

from relatum.core.errors import Cancelled, RelatumError
from relatum.core.llm import batches, direct, server
from relatum.core.llm.client import Llm, check_connection
from relatum.core.llm.questions import Question
from relatum.core.llm.server import Server
from relatum.core.progress import SILENT, Progress
from relatum.core.settings import LlmSettings

from llm_loopback import KEY, LOST, OUT_OF_QUOTA, RATE_LIMITED, Failure, completion, prompt_of

pytest_plugins = ["llm_loopback"]
PROMPTS = [f"q{number}" for number in range(6)]
ECHOES = [f"re {prompt}" for prompt in PROMPTS]


def echo(prompt):
    return completion(f"re {prompt}")


@pytest.fixture
def ask(loopback, tmp_path):
    """Each call is a new run, as after a restart."""
    loopback.answer = echo

    def ask(prompts=PROMPTS, progress=SILENT, model="gpt-5.1", cache="answers.sqlite", **settings):
        llm = Llm(Server(loopback.url, model, KEY), tmp_path / cache, LlmSettings(**settings))
        return llm.ask([Question(prompt) for prompt in prompts], progress)

    return ask


def texts(replies):
    return [reply.text for reply in replies]


def statuses(replies):
    return [reply.status for reply in replies]


def times_asked(loopback):
    batched = [prompt_of(line["body"]) for batch in loopback.batches for line in loopback.lines(batch)]
    return Counter(loopback.prompts + batched)


def test_requests_run_together_and_once(loopback, ask):
    together = threading.Barrier(3, timeout=30)
    loopback.answer = lambda prompt: (together.wait(), echo(prompt))[1]
    assert texts(ask(PROMPTS * 2, concurrency=3)) == ECHOES * 2
    assert texts(ask()) == ECHOES and times_asked(loopback) == Counter(PROMPTS)
    assert {key for *_, key in loopback.requests} == {f"Bearer {KEY}"}


def test_another_model_is_asked_afresh_in_its_own_dialect(loopback, ask):
    for model in ("gpt-5.1", "llama3", "reasoner"):
        assert texts(ask(["q0"], model=model)) == ["re q0"]
    options = [sorted(body.keys() - {"model", "messages"}) for body in loopback.chats]
    assert options[0] == options[-1] == ["max_completion_tokens"]
    assert options[1] == ["max_tokens", "temperature"]


def test_a_limit_that_is_refused_changes_its_name_but_is_never_dropped(loopback, ask):
    refusals = [Failure(400, "Unrecognized request argument supplied: max_completion_tokens")]
    loopback.answer = lambda prompt: refusals.pop() if refusals else echo(prompt)
    assert texts(ask(["q0"], model="gpt-4", answer_tokens=99)) == ["re q0"] and loopback.chats[-1]["max_tokens"] == 99
    for refusal in ("Unsupported: max_tokens, max_completion_tokens.", "The value is too large."):
        loopback.answer = lambda _, refusal=refusal: Failure(400, refusal, None, "max_tokens")
        with pytest.raises(RelatumError, match=refusal):
            ask(["q1"], model="llama3")
    assert all(len(body.keys() & {"max_tokens", "max_completion_tokens"}) == 1 for body in loopback.chats)


def test_a_server_that_lacks_the_model_names_those_that_it_has(loopback, ask):
    loopback.models = ["older", "text-embedding-3", "newer"]
    for attempt in (ask, lambda: ask(mode="batch"), lambda: check_connection(Server(loopback.url, "gpt-5.1"))):
        with pytest.raises(RelatumError, match=r"In place of 'gpt-5\.1' it offers: newer, older\. Name one"):
            attempt()
    assert texts(ask(model="newer")) == ECHOES


def test_a_model_that_spends_its_tokens_on_reasoning_is_cut_off_and_passes_the_connection_test(loopback, ask):
    spent = "Could not finish the message because max_tokens or model output limit was reached."
    loopback.answer = lambda _: Failure(400, spent)
    assert "answered" in check_connection(Server(loopback.url, "reasoner"))
    ask(mode="batch")
    loopback.finish()
    assert statuses(ask()) == ["cut off"] * 6


def test_a_batch_over_the_queues_limit_goes_in_parts_one_after_another(loopback, ask):
    loopback.queue_limit, prompts = 5, [f"q{number}" for number in range(25)]
    for _ in range(8):
        replies = ask(prompts, mode="batch")
        submitted = len(loopback.batches)
        assert statuses(ask(prompts, mode="batch")) == statuses(replies) and len(loopback.batches) == submitted
        assert set(statuses(replies)) <= {"answered", "waiting"}
        loopback.finish()
    assert texts(replies) == [f"re {prompt}" for prompt in prompts]
    assert [len(loopback.lines(batch)) for batch in loopback.batches] == [24, 11, 4, 4, 4, 4, 2]


def test_a_queue_limit_that_the_server_states_is_met_at_once(loopback, ask):
    prompts = [f"{number:300}" for number in range(30)]
    ask(prompts, mode="batch")
    loopback.finish("failed", errors=[{"code": "token_limit_exceeded", "message": "Limit: 1,000 enqueued tokens."}])
    assert statuses(ask(prompts)).count("no reply") == 29  # Not at the full price, unasked.
    ask(prompts, mode="batch")
    assert len(loopback.lines("batch_1")) == 7


def test_the_estimate_comes_first_and_the_cap_holds(loopback, ask):
    log = []
    progress = Progress(inform=log.append)
    assert set(statuses(ask(progress=progress, mode="estimate"))) == {"not sent"}
    assert f"127.0.0.1:{loopback.server_port} (this computer), model gpt-5.1: 6 requests, about" in log[0]
    for mode in ("direct", "batch"):
        with pytest.raises(RelatumError, match=r"needs 6 requests.*cap is 5, so none was sent"):
            ask(max_requests=5, mode=mode)
    assert not loopback.requests
    ask(PROMPTS[:1])
    assert texts(ask(max_requests=5)) == ECHOES


def test_nothing_is_sent_until_the_user_agrees_and_they_are_asked_once(loopback, tmp_path):
    shown, answers = [], [False, True]
    llm = Llm(Server(loopback.url, "m"), tmp_path / "a", confirm=lambda text: shown.append(text) or answers.pop(0))
    with pytest.raises(RelatumError, match="Nothing was sent"):
        llm.ask([Question("q0")], SILENT)
    assert not loopback.requests and "1 request, about" in shown[0]
    for prompt in PROMPTS:
        llm.ask([Question(prompt)], SILENT)
    assert len(shown) == 2 and loopback.prompts == PROMPTS


def test_a_cancelled_run_resumes(loopback, ask):
    shares = []
    with pytest.raises(Cancelled):
        ask(progress=Progress(shares.append, lambda: max(shares, default=0) >= 0.3), concurrency=1)
    assert len(loopback.chats) < 6
    assert texts(ask()) == ECHOES and [times_asked(loopback)[prompt] for prompt in PROMPTS[:2]] == [1, 1]


def test_a_rate_limit_and_a_lost_reply_are_retried(loopback, ask):
    mishaps = [LOST, RATE_LIMITED, Failure(503)]
    loopback.answer = lambda prompt: mishaps.pop(0) if mishaps else echo(prompt)
    assert texts(ask(["q0"])) == ["re q0"] and len(loopback.chats) == 4


def test_an_empty_account_stops_the_job_and_keeps_its_answers(loopback, ask):
    loopback.answer = lambda prompt: OUT_OF_QUOTA if prompt == "q3" else echo(prompt)
    with pytest.raises(RelatumError, match="out of quota"):
        ask(concurrency=1)
    assert loopback.prompts == PROMPTS[:4]
    loopback.answer = echo
    assert texts(ask()) == ECHOES and sorted(loopback.prompts[4:]) == PROMPTS[3:]


BAD_REPLIES = {
    "q1": Failure(400, "The context is too long."),
    "q2": completion(None, refusal="I cannot help."),
    "q3": completion('{"latitude": -41.', "length"),
    "q4": {"object": "nonsense"},
    "q5": completion("", "content_filter"),
}


@pytest.mark.parametrize("mode", ["direct", "batch"])
def test_each_bad_reply_has_its_status_and_only_failures_are_asked_again(loopback, ask, mode):
    loopback.answer = lambda prompt: BAD_REPLIES.get(prompt) or echo(prompt)
    replies = ask(mode=mode)
    if mode == "batch":
        loopback.finish()
        replies = ask(mode=mode)
    assert statuses(replies) == ["answered", "no reply", "refused", "cut off", "no reply", "refused"]
    assert "too long" in replies[1].text and times_asked(loopback) == Counter(PROMPTS)
    loopback.answer = echo
    assert statuses(ask())[1:5] == ["answered", "refused", "cut off", "answered"]
    assert texts(ask(answer_tokens=9000))[3] == "re q3"
    assert times_asked(loopback) == Counter([*PROMPTS, "q1", "q4", "q3"])


def test_a_server_that_fails_everything_is_given_up(loopback, ask):
    loopback.answer = lambda _: Failure(400)
    with pytest.raises(RelatumError, match="in a row"):
        ask([f"q{number}" for number in range(100)], concurrency=1)
    assert len(loopback.chats) == direct.MOST_FAILURES_IN_A_ROW


def test_a_key_that_the_server_repeats_goes_no_further(loopback, ask, tmp_path):
    replies = {"q0": Failure(400, f"Bad {KEY}"), "q1": completion(f"Your key is {KEY}")}
    loopback.answer = lambda prompt: replies.get(prompt) or Failure(401, f"Wrong key: {KEY[:9]}***")
    assert all("[key]" in text for text in texts(ask(["q0", "q1"])))
    with pytest.raises(RelatumError, match=r"did not accept the API key\.$"):
        ask(["q2"])
    assert KEY.encode() not in (tmp_path / "answers.sqlite").read_bytes()
    assert KEY not in repr(Server(loopback.url, "m", KEY))


@pytest.mark.parametrize("url", ["localhost:8080", KEY, f"http://me:{KEY}@localhost/v1", "http://localhost:x/v1"])
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(RelatumError, match="must look like") as refusal:
        Server(url, "m")
    assert KEY not in str(refusal.value)


def test_the_connection_test(loopback):
    assert check_connection(Server(loopback.url, "tiny")).startswith("tiny at 127.0.0.1")
    loopback.answer = lambda _: Failure(404, "No such model.")
    with pytest.raises(RelatumError, match="404: No such model"):
        check_connection(Server(loopback.url, "tiny"))
    loopback.shutdown()
    loopback.socket.shutdown(2)  # The port stays ours, but refuses connections.
    with pytest.raises(RelatumError, match="cannot be reached"):
        check_connection(Server(loopback.url, "tiny"))


def test_a_proxy_carries_the_request(loopback):
    check_connection(Server(loopback.url, "m", proxy=loopback.url.removesuffix("/v1")))
    # Only a request through a proxy names the whole URL.
    assert loopback.requests[0][1] == f"{loopback.url}/chat/completions"


def test_another_file_is_never_used_as_the_store(ask, tmp_path):
    (tmp_path / "notes.csv").write_text("locality\n" * 50)
    sqlite3.connect(tmp_path / "layers.gpkg").executescript("CREATE TABLE places (name TEXT)").connection.close()
    for name in ("notes.csv", "layers.gpkg"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(RelatumError, match=name):
            ask(cache=name)
        assert (tmp_path / name).read_bytes() == before


def test_a_batch_is_collected_by_a_later_run_in_any_mode(loopback, ask):
    for mode in ("batch", "batch", "direct"):
        assert statuses(ask(mode=mode)) == ["answered"] + ["waiting"] * 5
    loopback.finish()
    assert texts(ask()) == ECHOES == texts(ask(mode="batch"))
    assert times_asked(loopback) == Counter(PROMPTS)
    assert loopback.batches["batch_0"]["input_file_id"] not in loopback.files


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 2), ("MAX_BYTES", 600)])
def test_batches_split_at_the_limits(loopback, ask, monkeypatch, limit, value):
    monkeypatch.setattr(batches, limit, value)
    ask(mode="batch")
    assert [len(loopback.lines(batch)) for batch in loopback.batches] == [2, 2, 1]
    # With the store lost too, the server's own list shows what has been submitted.
    ask(mode="batch", cache="another.sqlite")
    loopback.finish()
    assert texts(ask(mode="batch", cache="another.sqlite")) == ECHOES and len(loopback.batches) == 3


@pytest.mark.parametrize(
    ("ending", "answered", "reason"),
    [
        ({"status": "expired", "done": 2}, 3, "expired"),
        ({"status": "failed", "errors": [{"code": "invalid_request", "message": "Bad line."}]}, 1, "Bad line"),
        ({"status": "completed"}, 1, "Overloaded"),
    ],
)
def test_what_a_batch_left_undone_is_reported_and_then_submitted_alone(loopback, ask, ending, answered, reason):
    ask(mode="batch")
    if ending["status"] == "completed":
        loopback.answer = lambda _: Failure(500, "Overloaded.")
    loopback.finish(**ending)
    replies = ask(mode="batch")
    assert statuses(replies) == ["answered"] * answered + ["no reply"] * (6 - answered) and reason in replies[-1].text
    assert len(loopback.batches) == 1
    loopback.answer = echo
    ask(mode="batch")
    loopback.finish()
    assert texts(ask(mode="batch")) == ECHOES and times_asked(loopback) == Counter(PROMPTS + PROMPTS[answered:])


def test_a_cancelled_batch_keeps_its_finished_answers(loopback, ask):
    ask(mode="batch")
    ask(mode="cancel batches")
    assert loopback.batches["batch_0"]["status"] == "cancelling"
    loopback.finish("cancelled", done=1)
    assert statuses(ask(mode="cancel batches")) == ["answered"] * 2 + ["no reply"] * 4


def test_damaged_and_missing_lines_are_rows_without_replies(loopback, ask):
    ask(mode="batch")
    loopback.finish()
    output = loopback.batches["batch_0"]["output_file_id"]
    lines = loopback.files[output].splitlines()
    loopback.files[output] = b"\n".join([lines[0][:40], b"[]", *lines[2:]])
    assert Counter(statuses(ask(mode="batch"))) == {"answered": 4, "no reply": 2}


def test_a_batch_whose_reply_was_lost_is_found_and_not_made_again(loopback, ask):
    loopback.on_create = [LOST]
    assert statuses(ask(mode="batch"))[1:] == ["waiting"] * 5
    loopback.finish()
    assert texts(ask(mode="batch")) == ECHOES and len(loopback.batches) == 1


def test_a_batch_in_doubt_is_submitted_again_only_once_it_is_surely_absent(loopback, ask, monkeypatch):
    loopback.on_create = [Failure(502)]
    with pytest.raises(RelatumError, match="did not say"):
        ask(mode="batch")
    assert statuses(ask(mode="batch"))[1:] == ["waiting"] * 5 and not loopback.batches
    monkeypatch.setattr(batches, "UNCONFIRMED_FOR_S", 0)
    ask(mode="batch")
    assert len(loopback.batches) == 1


def test_a_refused_batch_can_be_submitted_at_once_and_a_new_file_is_waited_for(loopback, ask, monkeypatch):
    monkeypatch.setattr(batches, "FILE_WAITS_S", (0,))
    loopback.on_create = [OUT_OF_QUOTA, RATE_LIMITED, Failure(400, "Cannot find file.", param="file_id")]
    for message in ("out of quota", "Rate limit"):
        with pytest.raises(RelatumError, match=message):
            ask(mode="batch")
    assert not loopback.files and "waiting" in statuses(ask(mode="batch")) and len(loopback.batches) == 1


def test_a_batch_that_the_key_cannot_see_is_not_submitted_again_unasked(loopback, ask):
    ask(mode="batch")
    loopback.batches.clear()
    with pytest.raises(RelatumError, match="key that submitted it"):
        ask(mode="batch")
    ask(mode="cancel batches")
    assert not loopback.batches and texts(ask()) == ECHOES


def test_no_batch_goes_where_it_cannot_work(loopback, ask, monkeypatch):
    monkeypatch.setattr(server, "RETRIES", 0)
    loopback.answer = lambda _: Failure(400, "Invalid schema.")
    with pytest.raises(RelatumError, match="trial request failed"):
        ask(mode="batch")
    loopback.answer, loopback.has_batches = echo, False
    with pytest.raises(RelatumError, match="no Batch API"):
        ask(mode="batch")
    assert texts(ask()) == ECHOES
