"""HTTP for the engine, through QGIS, so that its proxy and certificate settings hold."""

from contextlib import suppress

from qgis.core import QgsBlockingNetworkRequest, QgsFeedback, QgsNetworkAccessManager
from qgis.PyQt.QtCore import QTimer, QUrl
from qgis.PyQt.QtNetwork import QNetworkRequest

from ..core.errors import Cancelled
from ..core.progress import Progress
from ..core.web import Reply, Unreachable

# QGIS replaces any User-Agent, so this is how a server can tell who is asking.
_REFERER = b"qgis-plugin://relatum"
_CANCEL_CHECK_MS = 200


def fetch(address: str, progress: Progress) -> Reply:
    progress.report(0)
    request, transfer, feedback = QNetworkRequest(QUrl(address)), QgsBlockingNetworkRequest(), QgsFeedback()
    request.setRawHeader(b"Referer", _REFERER)

    def show(received: int, total: int) -> None:
        with suppress(Cancelled):
            progress.report(received / total if total > 0 else 0)

    transfer.downloadProgress.connect(show)
    watch = QTimer()
    watch.timeout.connect(lambda: progress.is_cancelled() and feedback.cancel())
    watch.start(_CANCEL_CHECK_MS)
    error = transfer.get(request, True, feedback)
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
