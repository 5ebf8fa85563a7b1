"""Ordinary requests, several at a time."""

import json
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

import openai

from ..errors import RelatumError
from ..places.places import NO_REPLY
from ..progress import Progress
from .questions import OPTIONAL_FIELDS, Question, Reply, read_completion
from .server import Server, dooms_every_request
from .store import Store

MOST_FAILURES_IN_A_ROW = 20
_CANCEL_POLL_S = 0.2


class Sender:
    def __init__(self, server: Server, client: openai.OpenAI, answer_tokens: int) -> None:
        self._server, self._client, self.answer_tokens = server, client, answer_tokens
        self._refused_fields: set[str] = set()

    def body(self, question: Question) -> dict[str, Any]:
        body = question.body(self._server.model, self.answer_tokens)
        return {name: value for name, value in body.items() if name not in self._refused_fields}

    def send(self, question: Question) -> Reply:
        body = self.body(question)
        try:
            content = self._client.chat.completions.with_raw_response.create(**body).content
        except openai.APIError as error:
            if isinstance(error, openai.BadRequestError) and error.param in body.keys() & OPTIONAL_FIELDS:
                if error.param == "max_completion_tokens" and "max_tokens" not in body:
                    raise RelatumError(self._server.explain(error)) from None  # Without it nothing bounds the bill.
                self._refused_fields.add(error.param)
                return self.send(question)
            if dooms_every_request(error):
                raise RelatumError(self._server.explain(error)) from None
            return Reply(NO_REPLY, self._server.explain(error))
        try:
            reply = read_completion(json.loads(content), self._server)
        except ValueError:
            reply = None
        return reply or Reply(NO_REPLY, f"What {self._server.host} sent is not a chat completion.")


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
