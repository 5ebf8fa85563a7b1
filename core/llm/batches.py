"""The Batch API: half the price, answered within a day. No work is submitted twice."""

import hashlib
import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import openai

from ..errors import RelatumError
from ..places.places import NO_REPLY, WAITING
from ..progress import Progress
from .questions import Question, Reply, cut_off_in_reasoning, read_completion
from .server import Server, is_unreachable
from .store import Store, Submission

MAX_REQUESTS = 50_000
MAX_BYTES = 190_000_000
"""The limit is 200 MB."""
UNCONFIRMED_FOR_S = 600
"""A batch whose creation got no reply, and which the server still does not list after this long, was never made."""
FILE_WAITS_S = (1.0, 3.0, 10.0)

_ENDPOINT: Any = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")
_BATCHES_SEARCHED = 2000
_OVER_QUEUE = "token_limit_exceeded"
_STATED_LIMIT = re.compile(r"Limit: (\d[\d,]*) enqueued tokens")
# Tokens are only estimated.
_SHARE_OF_LIMIT = 0.8


class Batches:
    def __init__(self, server: Server, client: openai.OpenAI, store: Store, progress: Progress) -> None:
        self._server, self._client, self._store, self._progress = server, client, store, progress
        self.over_queue: set[str] = set()
        """The questions whose batch has just been found too large for the account, and can be split."""

    def collect(self, wanted: Mapping[str, Question], cancel: bool = False) -> dict[str, Reply]:
        """What has become of each of these questions that was submitted."""
        replies: dict[str, Reply] = {}
        for submission, digests in self._store.submissions().items():
            if not digests.isdisjoint(wanted):
                self._progress.check()
                replies |= self._collect(submission, digests, wanted, cancel)
        return {digest: reply for digest, reply in replies.items() if digest in wanted}

    def held_back(self, new: Mapping[str, Question], is_one_open: bool) -> dict[str, Reply]:
        """The questions that must wait their turn. The limit is on all of an account's batches together."""
        if (most := self._store.batch_limit(new)) is None:
            return {}
        turn = _waiting(f"The account's queue is full, so these go {most:,} at a time, each batch after the last.")
        return dict.fromkeys(islice(new, 0 if is_one_open else most, None), turn)

    def submit(self, bodies: Mapping[str, dict[str, Any]], token_limit: int) -> dict[str, Reply]:
        replies: dict[str, Reply] = {}
        for lines in _files(bodies):
            self._progress.report(len(replies) / len(bodies))
            content = b"".join(lines.values())
            # From the work itself, so that its batch is recognised even from another computer.
            tag = hashlib.sha256(self._server.url.encode() + content).hexdigest()
            if batch_id := self._find(tag):
                self._store.reserve(tag, list(lines), token_limit)
                self._progress.inform(f"The server already has these requests, as batch {batch_id}.")
            else:
                file = self._client.files.create(file=("relatum.jsonl", content), purpose="batch")
                self._store.reserve(tag, list(lines), token_limit)
                batch_id = self._create(tag, file.id)
                self._progress.inform(f"Submitted {len(lines):,} requests as batch {batch_id}.")
            self._store.confirm(tag, batch_id)
            replies |= dict.fromkeys(lines, _waiting(f"Batch {batch_id} has been submitted."))
        return replies

    def _find(self, tag: str) -> str | None:
        settled = self._store.settled_batches()
        for batch in islice(self._client.batches.list(limit=100), _BATCHES_SEARCHED):
            if (batch.metadata or {}).get("relatum") == tag and batch.id not in settled:
                return batch.id
        return None

    def _create(self, tag: str, file_id: str, attempt: int = 0) -> str:
        # The package would repeat a request whose reply was lost, and both batches would be billed.
        once = self._client.with_options(max_retries=0)
        try:
            return once.batches.create(
                input_file_id=file_id, endpoint=_ENDPOINT, completion_window="24h", metadata={"relatum": tag}
            ).id
        except openai.APIError as error:
            if error.param == "file_id" and attempt < len(FILE_WAITS_S):  # A new file can take a moment to appear.
                time.sleep(FILE_WAITS_S[attempt])
                return self._create(tag, file_id, attempt + 1)
            status = getattr(error, "status_code", 500)
            if is_unreachable(error) or (status < 500 and status != 408):
                self._store.settle(tag)
                self._delete(file_id)
                raise
        if batch_id := self._find(tag):
            return batch_id
        raise RelatumError(
            f"{self._server.host} did not say whether it made the batch. Run the job again in "
            f"{UNCONFIRMED_FOR_S // 60} minutes: it is submitted again only if the server does not have it."
        )

    def _collect(
        self, submission: Submission, digests: set[str], wanted: Mapping[str, Question], cancel: bool
    ) -> dict[str, Reply]:
        batch_id = submission.batch_id or self._find(submission.tag)
        if batch_id is None:
            if time.time() - submission.made < UNCONFIRMED_FOR_S:
                return dict.fromkeys(digests, _waiting("The server does not list the batch yet."))
            self._store.settle(submission.tag)
            return {}
        self._store.confirm(submission.tag, batch_id)
        try:
            batch = self._client.batches.retrieve(batch_id)
        except openai.NotFoundError:
            # Another project's key cannot see it either, and then submitting again would bill twice.
            if not cancel:
                raise RelatumError(
                    f"{self._server.host} does not show batch {batch_id} to this key. Use the key that submitted it, "
                    "or give it up by running the job in the mode 'cancel batches'."
                ) from None
            self._store.settle(submission.tag)
            return {}
        if cancel and batch.status in ("validating", "in_progress"):
            batch = self._client.batches.cancel(batch_id)
        state = f"Batch {batch_id}: {batch.status.replace('_', ' ')}."
        if batch.status not in _ENDED:
            done = batch.request_counts.completed if batch.request_counts else 0
            self._progress.inform(f"{state} {done:,} of {len(digests):,} requests are done.")
            return dict.fromkeys(digests, _waiting(state))

        errors = (batch.errors and batch.errors.data) or []
        reasons = [self._server.quote(error.message or error.code) for error in errors]
        if len(digests) > 1 and any(error.code == _OVER_QUEUE for error in errors):
            self._store.limit_batches(wanted, _smaller_size(len(digests), list(wanted.values()), " ".join(reasons)))
            self.over_queue |= digests
        replies = dict.fromkeys(digests, Reply(NO_REPLY, " ".join([state, *(reasons[:1] or ["It has no reply."])])))
        for file_id in filter(None, [batch.error_file_id, batch.output_file_id]):
            replies |= {digest: reply for digest, reply in self._results(file_id) if digest in digests}
        answers = {digest: reply for digest, reply in replies.items() if reply.status != NO_REPLY}
        self._store.keep(answers, submission.token_limit)
        self._store.settle(submission.tag)
        self._delete(batch.input_file_id)
        self._progress.inform(f"{state} Collected {len(answers):,} of {len(digests):,} answers.")
        return replies

    def _results(self, file_id: str) -> Iterator[tuple[str, Reply]]:
        """A damaged line, or a file that has expired, leaves its questions without replies."""
        with suppress(openai.NotFoundError):
            for line in self._client.files.content(file_id).content.splitlines():
                with suppress(ValueError, LookupError, TypeError, AttributeError):
                    result = json.loads(line)
                    body = (result.get("response") or {}).get("body") or {}
                    message = (result.get("error") or body.get("error") or {}).get("message", "no reason given")
                    failure = Reply(NO_REPLY, f"The request failed in its batch: {self._server.quote(message)}")
                    yield (
                        str(result["custom_id"]),
                        read_completion(body, self._server) or cut_off_in_reasoning(message) or failure,
                    )

    def _delete(self, file_id: str) -> None:
        """The records need not stay on the server. It drops them itself in a month."""
        with suppress(openai.APIError):
            self._client.with_options(max_retries=0).files.delete(file_id)


def _waiting(state: str) -> Reply:
    return Reply(WAITING, f"{state} Run the job again to collect it.")


def _smaller_size(requests: int, sample: Sequence[Question], reason: str) -> int:
    """Half the requests of a batch that was over the queue's limit, or fewer if the server says what that is."""
    if stated := _STATED_LIMIT.search(reason):
        tokens_each = max(sum(one.rough_tokens() for one in sample) / len(sample), 1)
        fitting = int(_SHARE_OF_LIMIT * int(stated[1].replace(",", "")) / tokens_each)
        return max(min(fitting, requests // 2), 1)
    return requests // 2


def _files(bodies: Mapping[str, dict[str, Any]]) -> Iterator[dict[str, bytes]]:
    lines: dict[str, bytes] = {}
    size = 0
    for digest, body in bodies.items():
        line = json.dumps({"custom_id": digest, "method": "POST", "url": _ENDPOINT, "body": body}).encode() + b"\n"
        if lines and (len(lines) == MAX_REQUESTS or size + len(line) > MAX_BYTES):
            yield lines
            lines, size = {}, 0
        lines[digest] = line
        size += len(line)
    if lines:
        yield lines
