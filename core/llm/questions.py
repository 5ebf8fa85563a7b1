"""What is asked of a model, and what comes back."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..places.places import CUT_OFF, REFUSED, UNREADABLE
from .server import Server

ANSWERED = "answered"
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
"""A request has just one. OpenAI's reasoning models refuse the first, Ollama ignores the second, and Gemini refuses
both together."""
OPTIONAL_FIELDS = ("temperature", "stop", "response_format")
"""A request makes sense without any one of these, and each is refused by some server."""

_SHORT_ANSWER_TOKENS = 32
_OPENAI_MODEL = re.compile(r"(?:^|[/:])(?:gpt-\d|o\d|chatgpt)")
_WAS_CUT_OFF = "The reply was cut off at the limit on its tokens."
_THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)
_JSON_TYPES: dict[str, tuple[type, ...]] = {"string": (str,), "number": (int, float), "null": (type(None),)}

Fields = dict[str, dict[str, Any]]
"""The JSON schema of each field of a reply, in the order that they are to be written."""


@dataclass(frozen=True)
class Question:
    prompt: str
    fields: Fields | None = None
    """None asks for plain text."""
    is_short: bool = False
    """The answer is a few words on one line. A base model would otherwise write on."""

    def digest(self, server: Server) -> str:
        """Equal for the same work. The limit on tokens is left out, so that raising it repeats no whole answer."""
        return hashlib.sha256(json.dumps([server.url, server.model, self.prompt, self.fields]).encode()).hexdigest()

    def rough_tokens(self) -> int:
        # Coordinates and names take more tokens than prose, which has four characters to each.
        return (len(self.prompt) + len(json.dumps(self.fields or ""))) // 3

    def token_limit(self, answer_tokens: int) -> int:
        return min(_SHORT_ANSWER_TOKENS, answer_tokens) if self.is_short else answer_tokens

    def body(self, model: str, answer_tokens: int) -> dict[str, Any]:
        limit = self.token_limit(answer_tokens)
        body: dict[str, Any] = {"model": model, "messages": [{"role": "user", "content": self.prompt}]}
        if _OPENAI_MODEL.search(model):
            body["max_completion_tokens"] = limit
        else:
            # OpenAI's reasoning models refuse both. Other servers may know no other limit, and sample by default.
            body |= {"max_tokens": limit, "temperature": 0}
        if self.is_short:
            body["stop"] = ["\n"]
        if self.fields:
            schema = {
                "type": "object",
                "properties": self.fields,
                "required": list(self.fields),
                "additionalProperties": False,
            }
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            }
        return body


class Reply(NamedTuple):
    status: str
    """`ANSWERED`, or the status that a row gets."""
    text: str
    """The model's words, or why there are none."""
    tokens: int = 0
    """As the server counted them, in and out."""


def read_completion(completion: Any, server: Server) -> Reply | None:
    """None if it is no chat completion at all."""
    try:
        choice = completion["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        refusal, content = message.get("refusal"), server.scrubbed(str(message.get("content") or ""))
        tokens = int((completion.get("usage") or {}).get("total_tokens") or 0)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None
    if refusal or ending == "content_filter":
        return Reply(REFUSED, f"The model refused: {server.quote(refusal or 'its content filter stopped it')}", tokens)
    if ending == "length":
        return Reply(CUT_OFF, _WAS_CUT_OFF, tokens)
    # JSON can carry half of a surrogate pair, which no file can hold.
    return Reply(ANSWERED, _THINKING.sub("", content).encode(errors="replace").decode().strip(), tokens)


def cut_off_in_reasoning(error_message: object) -> Reply | None:
    """A reasoning model that spends all its tokens on thought may answer with an error."""
    return Reply(CUT_OFF, _WAS_CUT_OFF) if "output limit was reached" in str(error_message) else None


class Unusable(Exception):
    """A reply gives no estimate."""

    def __init__(self, status: str, remarks: str) -> None:
        self.status, self.remarks = status, remarks

    @classmethod
    def unreadable(cls, text: str) -> "Unusable":
        return cls(UNREADABLE, f"The reply could not be used: {text[:300] or 'it is empty.'}")


def text_of(reply: Reply) -> str:
    if reply.status != ANSWERED:
        raise Unusable(reply.status, reply.text)
    return reply.text


def values_of(reply: Reply, fields: Fields) -> dict[str, Any]:
    """Checked here, because not every server enforces a schema. Those that do not may put words about the object."""
    text = text_of(reply)
    try:
        values = json.loads(text[text.find("{") : text.rfind("}") + 1], strict=False)
    except (ValueError, RecursionError):
        raise Unusable.unreadable(text) from None
    if not all(_fits(values.get(name), schema) and name in values for name, schema in fields.items()):
        raise Unusable.unreadable(text)
    return values


def _fits(value: Any, schema: dict[str, Any]) -> bool:
    names = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    return any(type(value) in _JSON_TYPES[name] for name in names) and value in schema.get("enum", [value])
