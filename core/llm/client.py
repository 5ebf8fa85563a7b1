"""The one way to a language model: stored answers first, then the estimate and the cap, then the server."""

import weakref
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import openai

from ..errors import RelatumError
from ..places.places import NO_REPLY, NOT_SENT, WAITING
from ..progress import Progress
from ..settings import LlmSettings
from .batches import Batches
from .direct import Sender, send_all
from .prompts import Prompts
from .questions import ANSWERED, Question, Reply
from .server import Server, is_local
from .store import Store

_TEST_TIMEOUT_S = 60.0
# A reasoning model thinks before it says even one word. If it runs out, it has still shown that it is there.
_TEST_TOKENS = 512


class Llm:
    """One for each job, so that the cap covers all its methods."""

    def __init__(
        self,
        server: Server,
        cache: Path,
        settings: LlmSettings | None = None,
        prompts: Prompts | None = None,
        confirm: Callable[[str], bool] = lambda _: True,
    ) -> None:
        """`confirm` is shown the estimate once, before the job's first request."""
        self._confirm = confirm
        self.server = server
        self.prompts = prompts or Prompts()
        self._settings = settings or LlmSettings()
        self._store = Store(cache)
        self._client = server.connect()
        self._sender = Sender(server, self._client, self._settings.answer_tokens)
        # The sender outlives a cancelled job for as long as its requests do.
        weakref.finalize(self._sender, self._client.close)
        self._sent = 0
        self._statuses: Counter[str] = Counter()

    def ask(self, questions: Sequence[Question], progress: Progress) -> list[Reply]:
        digests = [question.digest(self.server) for question in progress.watch(questions)]
        distinct = dict(zip(digests, questions, strict=True))
        replies = self._store.answers(progress.watch(distinct), self._settings.answer_tokens)
        stored = len(replies)
        batches = Batches(self.server, self._client, self._store, progress)
        try:
            # In every mode, so that nothing in an open batch is asked again.
            replies |= batches.collect(_unanswered(distinct, replies), self._settings.mode == "cancel batches")
            if self._settings.mode == "batch":
                replies = {digest: reply for digest, reply in replies.items() if digest not in batches.over_queue}
                is_one_open = any(reply.status == WAITING for reply in replies.values())
                replies |= batches.held_back(_unanswered(distinct, replies), is_one_open)
            new = _unanswered(distinct, replies)
            progress.inform(estimate := progress.wait_for(lambda: self._estimate(list(new.values()), stored)))
            if new and self._settings.mode in ("direct", "batch"):
                self._allow(len(new), estimate)
                replies |= self._send(new, batches, progress)
            else:
                replies |= dict.fromkeys(new, Reply(NOT_SENT, f"The mode is '{self._settings.mode}'."))
        except openai.APIError as error:
            raise RelatumError(f"The batch could not be handled. {self.server.explain(error)}") from None
        self._sum_up(list(replies.values()), progress)
        return [replies[digest] for digest in digests]

    def require_all_asked(self) -> None:
        """For scoring, where a request still to be answered would pass for the model's failure."""
        if self._statuses[WAITING]:
            raise RelatumError(
                f"{self._statuses[WAITING]:,} requests are waiting in batches, so there are no scores yet. "
                "Run the job again when they have finished."
            )
        if self._statuses[NOT_SENT]:
            raise RelatumError(f"{self._statuses[NOT_SENT]:,} requests were not sent, so there are no scores.")

    def _estimate(self, new: Sequence[Question], stored: int) -> str:
        already = f" {stored:,} answers were already stored." if stored else ""
        if not new:
            return f"Nothing to send to {self.server.host}.{already}"
        limit = self._settings.answer_tokens
        return (
            f"To send to {self.server.host}{' (this computer)' if is_local(self.server.url) else ''}, model "
            f"{self.server.model}: {len(new):,} {'request' if len(new) == 1 else 'requests'}, "
            f"about {sum(one.rough_tokens() for one in new):,} tokens in "
            f"and at most {sum(one.token_limit(limit) for one in new):,} out.{already}"
        )

    def _allow(self, requests: int, estimate: str) -> None:
        cap = self._settings.max_requests
        if self._sent + requests > cap:
            raise RelatumError(
                f"This job needs {self._sent + requests:,} requests to {self.server.host}, and the cap is "
                f"{cap:,}, so {'no more were' if self._sent else 'none was'} sent. Raise "
                "'LLM: most requests' (LLM_MAX_REQUESTS), or use fewer records."
            )
        if not self._sent and not self._confirm(
            f"{estimate}\n\nThe whole job is capped at {cap:,} requests. Send them?"
        ):
            raise RelatumError("Nothing was sent.")
        self._sent += requests

    def _send(self, new: dict[str, Question], batches: Batches, progress: Progress) -> dict[str, Reply]:
        settings = self._settings
        if settings.mode == "direct":
            return send_all(self._sender, self._store, new, settings.concurrency, progress)
        # One ordinary request shows at once a mistake that a batch would take hours to report.
        first, *others = new
        replies = send_all(self._sender, self._store, {first: new[first]}, 1, progress.part(0, 0.1))
        if replies[first].status == NO_REPLY:
            raise RelatumError(f"A trial request failed, so no batch was submitted. {replies[first].text}")
        try:
            bodies = {digest: self._sender.body(new[digest]) for digest in others}
            return replies | batches.submit(bodies, settings.answer_tokens)
        except openai.NotFoundError:
            raise RelatumError(f"{self.server.host} has no Batch API. Use the mode 'direct'.") from None

    def _sum_up(self, replies: Sequence[Reply], progress: Progress) -> None:
        counts = Counter(reply.status for reply in replies)
        self._statuses += counts
        if tokens := sum(reply.tokens for reply in replies):
            progress.inform(f"The answers, stored ones included, took {tokens:,} tokens.")
        for status in sorted(counts.keys() - {ANSWERED}):
            example = next(reply.text for reply in replies if reply.status == status)
            progress.warn(f"{status.capitalize()}: {counts[status]:,} of {len(replies):,} requests. {example}")


def _unanswered(questions: dict[str, Question], replies: dict[str, Reply]) -> dict[str, Question]:
    return {digest: question for digest, question in questions.items() if digest not in replies}


def check_connection(server: Server) -> str:
    """Asks one tiny question, which holds nothing of the user's, and says what happened."""
    with server.connect(_TEST_TIMEOUT_S).with_options(max_retries=0) as client:
        reply = Sender(server, client, _TEST_TOKENS).send(Question("Reply with the word OK."))
    if reply.status == NO_REPLY:
        raise RelatumError(reply.text)
    return f"{server.model} at {server.host} answered."
