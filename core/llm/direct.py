"""Ordinary requests, several at a time."""

import json
import re
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

import openai

from ..errors import RelatumError
from ..places.places import NO_REPLY
from ..progress import Progress
from .questions import OPTIONAL_FIELDS, TOKEN_LIMITS, Question, Reply, cut_off_in_reasoning, read_completion
from .server import Server, dooms_every_request, may_lack_model
from .store import Store

MOST_FAILURES_IN_A_ROW = 20
_CANCEL_POLL_S = 0.2
_NOT_TAKEN = re.compile(r"(?i)unsupported|not supported|unknown|unrecogni|not permitted|not allowed")


class Sender:
    def __init__(self, server: Server, client: openai.OpenAI, answer_tokens: int) -> None:
        self._server, self._client, self.answer_tokens = server, client, answer_tokens
        self._refused_fields: set[str] = set()

    def body(self, question: Question) -> dict[str, Any]:
        body = question.body(self._server.model, self.answer_tokens)
        for refused, other in (TOKEN_LIMITS, TOKEN_LIMITS[::-1]):
            if refused in body and refused in self._refused_fields:
                body[other] = body.pop(refused)
                break
        return {name: value for name, value in body.items() if name in TOKEN_LIMITS or name not in self._refused_fields}

    def send(self, question: Question) -> Reply:
        body = self.body(question)
        try:
            content = self._client.chat.completions.with_raw_response.create(**body).content
        except openai.APIError as error:
            if reply := cut_off_in_reasoning(error.body):
                return reply
            if not (field := _refused_field(error, body)):
                return self._failure(error)
            self._refused_fields.add(field)
            if self._refused_fields.issuperset(TOKEN_LIMITS):  # Without either, nothing bounds the bill.
                raise RelatumError(self._server.explain(error)) from None
            return self.send(question)
        try:
            reply = read_completion(json.loads(content), self._server)
        except ValueError:
            reply = None
        return reply or Reply(NO_REPLY, f"What {self._server.host} sent is not a chat completion.")

    def _failure(self, error: openai.APIError) -> Reply:
        """Stops the job where no other request would fare better."""
        message = self._server.explain(error)
        if may_lack_model(error) and (offer := self._server.other_models(self._client)):
            raise RelatumError(f"{message} {offer}") from None
        if dooms_every_request(error) or error.param in TOKEN_LIMITS:
            raise RelatumError(message) from None
        return Reply(NO_REPLY, message)


def _refused_field(error: openai.APIError, body: Mapping[str, Any]) -> str | None:
    """The field that the server does not take, if a request can do without it. Not every server names a `param`."""
    if not isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
        return None
    if error.param in body.keys() & OPTIONAL_FIELDS:
        return error.param
    said = f"{error.param} {error.code} {error.body}"
    sent = (field for field in (*TOKEN_LIMITS, *OPTIONAL_FIELDS) if field in body and re.search(rf"\b{field}\b", said))
    return next(sent, None) if _NOT_TAKEN.search(said) else None


def send_all(
    sender: Sender, store: Store, questions: Mapping[str, Question], concurrency: int, progress: Progress
) -> dict[str, Reply]:
    """Each answer is stored as it arrives, even after the job has been cancelled."""

    def ask(digest: str) -> tuple[str, Reply]:
        reply = sender.send(questions[digest])
        if reply.status != NO_REPLY:
            store.keep({digest: reply}, sender.answer_tokens)
        return digest, reply

    replies: dict[str, Reply] = {}
    queue, failures = iter(questions), 0
    running: set[Future[tuple[str, Reply]]] = set()
    pool = ThreadPoolExecutor(concurrency)
    try:
        while len(replies) < len(questions):
            progress.report(len(replies) / len(questions))
            running |= {pool.submit(ask, digest) for digest in islice(queue, concurrency - len(running))}
            finished, running = wait(running, _CANCEL_POLL_S, FIRST_COMPLETED)
            for digest, reply in (future.result() for future in finished):
                replies[digest] = reply
                failures = failures + 1 if reply.status == NO_REPLY else 0
                if failures >= MOST_FAILURES_IN_A_ROW:
                    raise RelatumError(f"Stopped after {failures} requests in a row failed. {reply.text}")
    finally:
        pool.shutdown(wait=False)
    return replies
