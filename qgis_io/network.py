"""HTTP for the engine, through QGIS, so that its proxy and certificate settings hold."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import QgsBlockingNetworkRequest, QgsFeedback, QgsNetworkAccessManager
from qgis.PyQt.QtCore import QEventLoop, QTimer, QUrl
from qgis.PyQt.QtNetwork import QNetworkReply, QNetworkRequest

from ..core.errors import Cancelled
from ..core.progress import Progress
from ..core.web import Reply, Unreachable

# QGIS replaces any User-Agent, so this is how a server can tell who is asking.
_REFERER = b"qgis-plugin://relatum"
_CANCEL_CHECK_MS = 200


def fetch(address: str, progress: Progress) -> Reply:
    progress.report(0)
    request, transfer, feedback = _request(address), QgsBlockingNetworkRequest(), QgsFeedback()

    def show(received: int, total: int) -> None:
        with suppress(Cancelled):
            progress.report(received / total if total > 0 else 0)

    transfer.downloadProgress.connect(show)
    watch = QTimer()
    watch.timeout.connect(lambda: progress.is_cancelled() and feedback.cancel())
    watch.start(_CANCEL_CHECK_MS)
    error = transfer.get(request, True, feedback, QgsBlockingNetworkRequest.RequestFlag.EmptyResponseIsValid)
    watch.stop()
    transfer.downloadProgress.disconnect(show)  # A last report may be queued, and would outlive the job.
    # Qt would otherwise answer a later server error with this copy, as though it were new.
    QgsNetworkAccessManager.instance().cache().remove(request.url())
    progress.report(1)
    reply = transfer.reply()
    status = reply.attribute(QNetworkRequest.Attribute.HttpStatusCodeAttribute)
    # A transfer that breaks off has already had its status of 200.
    if not status or (status < 400 and error != QgsBlockingNetworkRequest.ErrorCode.NoError):
        raise Unreachable(transfer.errorMessage().rstrip(".") or "no answer")
    return Reply(status, bytes(reply.content()))


def save(address: str, path: Path, progress: Progress) -> int:
    """Writes a reply to a file as it comes, so that it need not fit in memory. Gives its status."""
    with path.open("wb") as file:
        return _stream(QgsNetworkAccessManager.instance().get, address, file.write, progress)[0]


def size_of(address: str, progress: Progress) -> int | None:
    """The bytes that a reply would have, if the server says."""
    with suppress(Unreachable):
        status, size = _stream(QgsNetworkAccessManager.instance().head, address, len, progress)
        return size if status == 200 else None
    return None


def _request(address: str) -> QNetworkRequest:
    request = QNetworkRequest(QUrl(address))
    request.setRawHeader(b"Referer", _REFERER)
    return request


def _stream(
    send: Callable[[QNetworkRequest], Any], address: str, take: Callable[[bytes], object], progress: Progress
) -> tuple[int, int | None]:
    """Hands the reply to `take` piece by piece, and gives its status and its stated size."""
    request, attribute = _request(address), QNetworkRequest.Attribute
    request.setAttribute(attribute.RedirectPolicyAttribute, QNetworkRequest.RedirectPolicy.NoLessSafeRedirectPolicy)
    request.setAttribute(attribute.CacheLoadControlAttribute, QNetworkRequest.CacheLoadControl.AlwaysNetwork)
    request.setAttribute(attribute.CacheSaveControlAttribute, False)
    reply, loop, watch, received = send(request), QEventLoop(), QTimer(), 0
    reply.finished.connect(loop.quit)
    watch.timeout.connect(loop.quit)
    watch.start(_CANCEL_CHECK_MS)
    try:
        while not reply.isFinished() or reply.bytesAvailable():
            if not reply.isFinished():
                loop.exec()
            take(piece := bytes(reply.readAll()))
            received += len(piece)
            size = reply.header(QNetworkRequest.KnownHeaders.ContentLengthHeader)
            progress.report(min(received / size, 1) if size else 0)
        status = reply.attribute(attribute.HttpStatusCodeAttribute)
        if not status or (status < 400 and reply.error() != QNetworkReply.NetworkError.NoError):
            raise Unreachable(reply.errorString().rstrip(".") or "no answer")
        return status, reply.header(QNetworkRequest.KnownHeaders.ContentLengthHeader)
    finally:
        watch.stop()
        reply.abort()
        # PyQt would hear of its end late, in the main thread, and take the next reply at its address for dead.
        reply.disconnect()
        reply.deleteLater()
