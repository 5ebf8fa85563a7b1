"""The options page, and where the server, the key and the proxy come from."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from qgis.core import QgsApplication, QgsSettings
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QMessageBox

from relatum.core.errors import RelatumError
from relatum.qgis_io.confirmation import user_agrees
from relatum.qgis_io.llm_server import Options, job_server, proxy_for
from relatum.ui.options import OptionsFactory

from llm_loopback import KEY, Failure

pytest_plugins = ["llm_loopback"]
TYPED_KEY = "sk-typed-9876543210"


@pytest.fixture
def settings(application, monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL"):
        monkeypatch.delenv(name, raising=False)
    yield QgsSettings()
    for group in ("relatum/llm", "proxy"):
        QgsSettings().remove(group)


@pytest.fixture
def page(settings):
    assert QgsApplication.authManager().setMasterPassword("for this test", True)
    return OptionsFactory().createWidget()


def outcome_of_test(page):
    page.test.click()
    while not page.test.isEnabled():
        QTest.qWait(10)
    return page.outcome.text()


def test_nothing_is_set_up_at_first(settings):
    with pytest.raises(RelatumError, match="No LLM server is set up"):
        job_server("")


def test_the_page_tests_what_is_typed_and_keeps_the_key_in_the_store(page, loopback, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    page.url.setEditText(loopback.url + "/")
    page.model.setText("tiny")
    page.key.setText(TYPED_KEY)
    assert outcome_of_test(page).startswith("tiny at 127.0.0.1") and loopback.requests[0][2] == f"Bearer {TYPED_KEY}"
    loopback.answer = lambda _: Failure(401)
    assert "did not accept" in outcome_of_test(page)

    page.apply()
    server = job_server("")
    assert (server.url, server.model, server.key) == (loopback.url, "tiny", TYPED_KEY)
    QgsSettings().sync()
    files = [Path(QgsSettings().fileName()), *Path(QgsApplication.qgisSettingsDirPath()).glob("*.db")]
    assert not any(TYPED_KEY.encode() in file.read_bytes() for file in files)

    authcfg, reopened = Options.saved().authcfg, OptionsFactory().createWidget()
    assert reopened.key.text() == ""
    reopened.forget.click()
    reopened.apply()
    assert job_server("").key == "" and authcfg not in QgsApplication.authManager().configIds()


def test_a_key_goes_only_to_the_server_that_it_was_given_for(page, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    page.url.setEditText("http://localhost:1/v1")
    page.key.setText(TYPED_KEY)
    page.apply()
    page.url.setEditText("http://localhost:2/v1")
    page.apply()
    assert job_server("").key == ""
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:3/v1")
    assert (job_server("").url, job_server("").key) == ("http://localhost:3/v1", KEY)


def test_qgis_proxy_settings_apply_to_other_computers(settings):
    assert proxy_for("https://llm.example/v1") == ""
    for name, value in {
        "proxyEnabled": True,
        "proxyType": "HttpProxy",
        "proxyHost": "proxy.example",
        "proxyPort": 3128,
        "proxyUser": "me",
        "proxyPassword": "p@ss",
        "noProxyUrls": ["https://inside.example/", ""],
    }.items():
        settings.setValue(f"proxy/{name}", value)
    assert proxy_for("https://llm.example/v1") == "http://me:p%40ss@proxy.example:3128"
    assert proxy_for("https://inside.example/v1") == proxy_for("http://localhost:8080/v1") == ""
    for name, value in {"proxy-host": "four.example", "proxy-port": 80, "no-proxy-urls": ["https://lab."]}.items():
        settings.setValue(f"proxy/{name}", value)
    assert proxy_for("https://inside.example/v1") == "http://me:p%40ss@four.example:80"
    assert proxy_for("https://lab.example/v1") == ""
    settings.setValue("proxy/proxy-enabled", False)
    assert proxy_for("https://llm.example/v1") == ""


@pytest.mark.parametrize("button", [QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No])
def test_a_background_job_can_ask_the_user(application, button):
    user = QTimer(interval=10, timeout=lambda: (box := QApplication.activeModalWidget()) and box.button(button).click())
    user.start()
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(user_agrees, "Send them?")
        while not answer.done():
            QTest.qWait(10)
    user.stop()
    assert answer.result() == (button == QMessageBox.StandardButton.Yes)
