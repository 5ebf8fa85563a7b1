"""Real pip, against a folder of invented wheels."""

import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from sites import zipped

from relatum.core.errors import Cancelled, RelatumError
from relatum.core.install.pip import install
from relatum.core.progress import SILENT, Progress


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Kelby 2 wants a numpy that QGIS does not have. Kelby 1 takes any, and needs Dunmow."""
    (wheels := tmp_path / "wheels").mkdir()
    for name, version, needs in [
        ("kelby", 2, ["numpy>=99"]),
        ("kelby", 1, ["numpy", "dunmow"]),
        ("dunmow", 1, []),
        ("numpy", 99, []),
    ]:
        info = f"{name}-{version}.dist-info"
        lines = [
            "Metadata-Version: 2.1",
            f"Name: {name}",
            f"Version: {version}",
            *(f"Requires-Dist: {one}" for one in needs),
        ]
        members = {
            f"{name}.py": f"VERSION = {version}",
            f"{info}/METADATA": "\n".join(lines),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
            f"{info}/RECORD": "",
        }
        (wheels / f"{name}-{version}-py3-none-any.whl").write_bytes(zipped(members))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheels))
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "packages")])
    return tmp_path / "packages"


@pytest.mark.parametrize("has_pip", [True, False])
def test_only_what_is_absent_is_installed(folder, monkeypatch, has_pip):
    if not has_pip:
        monkeypatch.setitem(sys.modules, "pip", None)
    log = []
    assert sorted(install(["kelby"], folder, Progress(inform=log.append))) == ["dunmow==1", "kelby==1"]
    assert sorted(path.name for path in folder.glob("*.py")) == ["dunmow.py", "kelby.py"]
    assert import_module("kelby").VERSION == 1 and any("kelby" in line for line in log)
    del sys.modules["kelby"]


def test_qgiss_numpy_is_never_upgraded(folder):
    with pytest.raises(RelatumError, match="no ready-built version"):
        install(["kelby>=2"], folder, SILENT)
    assert not folder.exists()


def test_no_network(folder, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        with pytest.raises(RelatumError, match="could not be reached"):
            install(["tarrow"], folder, SILENT)


def test_pip_goes_through_the_proxy_that_it_is_given(folder, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith(("_proxy", "index", "index_url"))]:
        monkeypatch.delenv(name)
    with socket.socket() as deaf, socket.create_server(("127.0.0.1", 0)) as proxy, ThreadPoolExecutor(1) as thread:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_INDEX_URL", f"https://127.0.0.1:{deaf.getsockname()[1]}/")
        proxy.settimeout(60)

        def first_request():
            with proxy, proxy.accept()[0] as connection:
                return connection.recv(8)

        asked = thread.submit(first_request)
        with pytest.raises(RelatumError, match="could not be reached") as failure:
            install(["tarrow"], folder, SILENT, f"http://me:hidden@127.0.0.1:{proxy.getsockname()[1]}")
    assert asked.result() == b"CONNECT " and "hidden" not in str(failure.value)


def test_cancelling(folder):
    reports = []
    with pytest.raises(Cancelled):
        install(["kelby"], folder, Progress(reports.append, lambda: bool(reports)))
    assert not folder.exists()
