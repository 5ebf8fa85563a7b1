"""A loopback web server, and invented files in the published gazetteers' formats."""

import io
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZipFile


class Cut(bytes):
    """A body whose transfer breaks off half way."""


@contextmanager
def serving(answer):
    """`answer` takes a request's path, and gives a body, an HTTP status, or a path to go to instead.

    The server logs each GET.
    """

    prefix = f"/{uuid4().hex}"  # Ports come round again, and answers are cached by address.

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = answer(self.path.removeprefix(prefix))
            self.send_response(body if isinstance(body, int) else 302 if isinstance(body, str) else 200)
            if isinstance(body, str):
                self.send_header("Location", server.address + body)
            body = body if isinstance(body, bytes) else b"<html>No.</html>"
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            server.asked.append((self.path, self.headers))
            body = self.do_HEAD()
            self.wfile.write(body[: len(body) // 2] if isinstance(body, Cut) else body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.address = [], f"http://127.0.0.1:{server.server_port}{prefix}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def zipped(members):
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


GEONAMES = (
    "1\tKelby\tKelby\tKBY,Kēlby\t-41.0\t173.0\tP\tPPL\tNA\t\t01\t007\t\t\t0\t\t-9999\tAfrica/Windhoek\t2020-01-01\n"
    '2\t"Slate Creek\tSlate Creek\t\t-41.2\t173.1\tH\tSTMI\tNA\t\t00\t\t\t\t0\t\t5\tAfrica/Windhoek\t2020-01-01\n'
)
NZGB = (
    "\ufeffname_id,name,status,feat_id,feat_type,land_district,crd_latitude,crd_longitude,info_origin\r\n"
    '1,"Harrow, The",Unofficial Replaced,7,Hill,Nelson,-41.1,173.2,"Two\r\nlines, ""quoted"""\r\n'
    "2,Ōrin,Official Altered,7,Hill,Nelson,-41.1,173.2,\r\n"
    "3,Tarrow Point,Unofficial Recorded,8,Point,Wellington,-43.9,183.5,\r\n"
)
GNIS = (
    "\ufefffeature_id|feature_name|feature_class|state_name|state_numeric|county_name|prim_lat_dec|prim_long_dec|"
    "source_lat_dec|source_long_dec\r\n"
    "1|Slate Creek|Stream|Kansas|20|Alder|38.0|-98.0|38.0|-101.0\r\n"
    "2|Kelby|Populated Place|Kansas|20|Alder|38.5|-98.5|0.0|0.0\r\n"
    "3|Lost Spring|Spring|Kansas|20|Alder|0.0|0.0||\r\n"
)
GNIS_ARCHIVE = (
    "FEATURE_ID|FEATURE_NAME|FEATURE_CLASS|STATE_ALPHA|STATE_NUMERIC|COUNTY_NAME|PRIM_LAT_DEC|PRIM_LONG_DEC\n"
    "2|Old Kelby|Populated Place|KS|20|Alder|38.4|-98.4\n"
    "4|Harrow Mine|Mine|KS|20|Alder|38.6|-98.6\n"
)
GNIS_NAMES = "feature_id|feature_name|feature_name_official|citation\n2|Kelbyville|Variant|\n99|Dunmow|Official|\n"

FILES = {
    "/NA.zip": zipped({"readme.txt": "About the format. " * 100, "NA.txt": GEONAMES}),
    "/alternatenames/NA.zip": zipped(
        {"NA.txt": "5\t1\tiata\tKBY\t\t\t\t\t\t\n6\t1\ten\tFort Kelby\t\t\t\t1\t\t1890\n", "readme.txt": ""}
    ),
    "/admin1CodesASCII.txt": b"NA.01\tNorthmark\tNorthmark\t11\n",
    "/admin2Codes.txt": b"NA.01.007\tAlder\tAlder\t12\n",
    "/gaz.csv": NZGB.encode(),
    "/DomesticNames/DomesticNames_KS_Text.zip": zipped({"Text/DomesticNames_KS.txt": GNIS}),
    "/Archive/MainDomestic/KS_Features_20210825.txt": GNIS_ARCHIVE.encode(),
    "/Topical/AllNames_National_Text.zip": zipped({"Text/AllNames_National.txt": GNIS_NAMES}),
}
