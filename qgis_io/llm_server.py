"""The LLM server as QGIS has it set up: the options page, the authentication store, the proxy, the environment."""

import os
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from qgis.core import QgsApplication, QgsAuthMethodConfig, QgsSettings

from ..core.errors import RelatumError
from ..core.llm.server import Server, checked_url, is_local
from ..core.settings import DEFAULT_LLM, OPENAI_URL
from .profile import profile_path
from .translation import tr

_GROUP = "relatum/llm"
_HEADER, _SCHEME = "Authorization", "Bearer "


class Options(NamedTuple):
    url: str = ""
    model: str = ""
    authcfg: str = ""
    """The ID of the key in the authentication store."""
    asks_first: bool = True

    @classmethod
    def saved(cls) -> "Options":
        defaults = cls._field_defaults.items()
        return cls(*(QgsSettings().value(f"{_GROUP}/{name}", default, type(default)) for name, default in defaults))

    def save(self) -> None:
        for name, value in self._asdict().items():
            QgsSettings().setValue(f"{_GROUP}/{name}", value)


def default_cache() -> Path:
    return profile_path("llm-answers.sqlite")


def job_server(model: str) -> Server:
    """Without the desktop, the environment's server outranks the options page."""
    options = Options.saved()
    if QgsApplication.platform() != "desktop" and os.environ.get("OPENAI_BASE_URL"):
        options = Options()
    return server_for(options._replace(model=model or options.model))


def needs_confirming(server: Server) -> bool:
    return QgsApplication.platform() == "desktop" and Options.saved().asks_first and not is_local(server.url)


def server_for(options: Options, typed_key: str = "") -> Server:
    """A key goes only to the server that it was given for."""
    url = url_of(options)
    key = typed_key or _stored_key(options.authcfg, url)
    if not key and url == url_of(Options()):
        key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not key and url == OPENAI_URL:
        raise RelatumError(
            tr(
                "No LLM server is set up. Give an API key, or a local server's address, under Settings > Options > "
                "Relatum, or set OPENAI_API_KEY or OPENAI_BASE_URL."
            )
        )
    return Server(url, options.model or os.environ.get("OPENAI_MODEL") or DEFAULT_LLM, key, proxy_for(url))


def url_of(options: Options) -> str:
    return checked_url(options.url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)


def store_key(key: str, url: str) -> str:
    """Returns its ID. QGIS asks for its master password if it needs to."""
    config = QgsAuthMethodConfig("APIHeader")
    config.setName("Relatum LLM server")
    config.setUri(url)
    config.setConfig(_HEADER, _SCHEME + key)
    if not QgsApplication.authManager().storeAuthenticationConfig(config)[0]:
        raise RelatumError(tr("The key was not saved: QGIS's authentication store is locked or unavailable."))
    return config.id()


def has_key(authcfg: str, url: str) -> bool:
    """Needs no master password."""
    config = QgsApplication.authManager().availableAuthMethodConfigs().get(authcfg) if authcfg else None
    return config is not None and config.uri() == url


def _stored_key(authcfg: str, url: str) -> str:
    return _unlocked(authcfg).config(_HEADER).removeprefix(_SCHEME) if has_key(authcfg, url) else ""


def _unlocked(authcfg: str) -> QgsAuthMethodConfig:
    config = QgsAuthMethodConfig()
    if not QgsApplication.authManager().loadAuthenticationConfig(authcfg, config, True)[0]:
        raise RelatumError(tr("QGIS's authentication store is locked. Give its master password when asked."))
    return config


def proxy_for(url: str) -> str:
    """The proxy of Settings > Options > Network, as a URL. "" leaves it to the system's."""
    settings, keys = QgsSettings(), _proxy_keys()

    def setting(name: str, kind: type = str) -> Any:
        return settings.value(keys[name], kind(), kind) if name in keys else kind()

    # What is meant for a model on this computer must not leave it.
    if is_local(url) or not setting("enabled", bool) or setting("type") == "DefaultProxy" or not setting("host"):
        return ""
    if any(prefix and f"{url}/".startswith(prefix) for prefix in setting("nourls", list)):
        return ""
    user, password = setting("user"), setting("password")
    if setting("authcfg"):
        config = _unlocked(setting("authcfg"))
        user, password = config.config("username"), config.config("password")
    credentials = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    scheme = "socks5" if setting("type") == "Socks5Proxy" else "http"
    return f"{scheme}://{credentials}{setting('host')}:{setting('port') or 80}"


def _proxy_keys() -> dict[str, str]:
    """Each proxy setting's key, by its bare name. QGIS 4's `proxy-host` outranks a `proxyHost` left from QGIS 3."""
    settings = QgsSettings()
    settings.beginGroup("proxy")
    old_first = sorted(settings.childKeys(), key=lambda key: "-" in key)
    return {key.lower().replace("-", "").replace("proxy", ""): f"proxy/{key}" for key in old_first}
