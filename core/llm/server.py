"""An OpenAI-compatible server: how to reach it, and what its failures mean."""

import ipaddress
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ..errors import RelatumError

if TYPE_CHECKING:
    import openai

RETRIES = 4
_OUT_OF_QUOTA = "insufficient_quota"
_LONGEST_MESSAGE = 300
# Local servers are given keys like "x" or "none", which are no secret and would be found in any text.
_SHORTEST_SECRET = 8
_NO_SUCH_MODEL = re.compile(
    r"(?i)model.*(not.found|not exist|deprecated|decommissioned|retired)|(invalid|unknown|no such|valid).model"
)
_NOT_FOR_CHAT = re.compile(r"embed|whisper|tts|dall-e|moderation|image|audio|realtime|transcribe|sora")
_MOST_MODELS_SHOWN = 30


def is_local(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def checked_url(url: str) -> str:
    """In the one spelling that the stored answers are filed under."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    # The address is not repeated in the message: a mistaken one may be, or hold, a key.
    if not is_valid or parts.username or parts.query:
        raise RelatumError("The LLM server's address must look like http://localhost:8080/v1, with no key in it.")
    return url


@dataclass(frozen=True)
class Server:
    url: str
    model: str
    key: str = field(default="", repr=False)
    proxy: str = field(default="", repr=False)
    """A URL, which may hold a password."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", checked_url(self.url))
        if not (self.key.isascii() and self.key.isprintable()):
            raise RelatumError("The API key holds a character that no key has. Enter it again.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def connect(self, timeout_s: float = 600.0) -> "openai.OpenAI":
        import openai

        try:
            # A redirect would take the records to a host that the user was not shown.
            transport = openai.DefaultHttpxClient(
                proxy=self.proxy or None,
                trust_env=not is_local(self.url),
                follow_redirects=False,
                event_hooks={"response": [_no_retry_without_quota]},
            )
        except ImportError:
            raise RelatumError("A SOCKS proxy needs the Python package 'socksio'.") from None
        return openai.OpenAI(
            base_url=self.url,
            api_key=self.key or "none",
            http_client=transport,
            max_retries=RETRIES,
            timeout=openai.Timeout(timeout_s, connect=10.0),
        )

    def scrubbed(self, text: str) -> str:
        """Some servers repeat the key that they were sent."""
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_SECRET else text

    def quote(self, message: object) -> str:
        return " ".join(self.scrubbed(str(message)).split())[:_LONGEST_MESSAGE]

    def explain(self, error: "openai.APIError") -> str:
        status = getattr(error, "status_code", None)
        if is_unreachable(error):
            return f"{self.host} cannot be reached. Check that the server is running, its address, and the proxy."
        if status is None:
            return f"No reply came from {self.host}."
        if status == 401:  # Its message would show part of the key.
            return f"{self.host} did not accept the API key."
        if _OUT_OF_QUOTA in (error.code, error.type):
            return f"The account at {self.host} is out of quota. Add credit, and run the job again."
        message = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        return f"{self.host} answered {status}: {self.quote(message or 'no reason given')}"

    def other_models(self, client: "openai.OpenAI") -> str:
        """Sentences that name the server's models, the newest first. Empty if it lists none."""
        import openai

        try:
            listed = client.with_options(max_retries=0, timeout=20).models.list().data
            newest_first = sorted(listed, key=lambda model: -(getattr(model, "created", None) or 0))
            names = [one.id for one in newest_first if one.id != self.model and not _NOT_FOR_CHAT.search(one.id)]
        except (openai.APIError, AttributeError, TypeError, ValueError):  # Whatever it sent is no list.
            return ""
        more = f", and {len(names) - _MOST_MODELS_SHOWN} more" if len(names) > _MOST_MODELS_SHOWN else ""
        shown = ", ".join(map(self.quote, names[:_MOST_MODELS_SHOWN]))
        return shown and (
            f"In place of '{self.model}' it offers: {shown}{more}. Name one under Settings > Options > Relatum, or in "
            "LLM_MODEL."
        )


def is_unreachable(error: Exception) -> bool:
    # By name, because the openai package changes its HTTP library between versions.
    return type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError")


def may_lack_model(error: "openai.APIError") -> bool:
    status = getattr(error, "status_code", 0)
    return status in (404, 410) or (status in (400, 403) and bool(_NO_SUCH_MODEL.search(f"{error.code} {error.body}")))


def dooms_every_request(error: "openai.APIError") -> bool:
    status = getattr(error, "status_code", 0)
    is_refusal = status in (401, 402, 403, 404, 405, 407) or 300 <= status < 400
    return is_refusal or is_unreachable(error) or _OUT_OF_QUOTA in (error.code, error.type)


def _no_retry_without_quota(response: Any) -> None:
    """An empty account is a 429 like any rate limit, but waiting will not help."""
    if response.status_code == 429 and _OUT_OF_QUOTA.encode() in response.read():
        response.headers["x-should-retry"] = "false"
