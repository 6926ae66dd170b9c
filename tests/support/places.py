"""Invented places in Overture's schema, and a stand-in for Overture's two services on loopback."""

import io
import json
import re
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import unquote, urlsplit

CENTRE = "-35.5,151.5"
RELEASE = "2031-01-22.0"


def place(name, category, km=0.0, website=None, **more):
    """A GeoJSON feature, `km` north of the centre. `category` may be a path with ">"."""
    path = category.split(">")
    properties = {
        "names": {"primary": name},
        "taxonomy": {"primary": path[-1], "hierarchy": path},
        "websites": [website] if website else [],
        "sources": [{"dataset": "meta", "license": "CDLA-Permissive-2.0"}],
        "confidence": 0.9,
        "operating_status": "open",
    }
    point = {"type": "Point", "coordinates": [151.5, -35.5 + km / 111.195]}
    return {"type": "Feature", "geometry": point, "properties": properties | more}


def geojson(places):
    return json.dumps({"type": "FeatureCollection", "features": list(places)})


def _parquet(rows):
    import pyarrow
    from pyarrow.parquet import write_table

    write_table(pyarrow.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def _row(feature):
    x, y = feature["geometry"]["coordinates"]
    box = {"xmin": x - 1e-6, "xmax": x + 1e-6, "ymin": y - 1e-6, "ymax": y + 1e-6}
    return feature["properties"] | {"geometry": struct.pack("<BI2d", 1, 1, x, y), "bbox": box}


def release_files(places):
    """The catalog of releases, the index of a release's files, and the one file that it lists."""
    key = f"overturemaps-us-west-2/release/{RELEASE}/theme=places/type=place/part-0.parquet"
    item = {
        "collection": "place",
        "type": "Feature",
        "bbox": {"xmin": 150.0, "xmax": 153.0, "ymin": -37.0, "ymax": -33.0},
        "assets": {"aws": {"alternate": {"s3": {"href": f"s3://{key}"}}}},
    }
    return {
        "/catalog.json": json.dumps({"latest": RELEASE, "links": []}).encode(),
        f"/{RELEASE}/collections.parquet": _parquet([item]),
        f"/{key}": _parquet(list(map(_row, places))),
    }


def _listing(files):
    path, body = list(files.items())[-1]
    item = f"<Contents><Key>{path.split('/', 2)[2]}</Key><Size>{len(body)}</Size></Contents>"
    return f"<ListBucketResult><KeyCount>1</KeyCount>{item}</ListBucketResult>".encode()


class _Handler(BaseHTTPRequestHandler):
    """Answers as S3 does to a client that reads parts of a file, also in the role of its proxy."""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.hits.append(unquote(self.path))
        url = urlsplit(self.path)
        body = (
            _listing(self.server.files) if url.query else self.server.files.get(unquote(url.path))
        )
        part = body and re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        self.send_response(206 if part else 200 if body else 404)
        if part:
            self.send_header("Content-Range", f"bytes {part[1]}-{part[2]}/{len(body)}")
            body = body[int(part[1]) : int(part[2]) + 1]
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        return body or b""

    def log_message(self, *_):
        pass


@contextmanager
def overture_on_loopback(monkeypatch, places):
    """Point the makers' package at a server. It has no setting for that, so three names change."""
    from overturemaps import core
    from pyarrow.fs import S3FileSystem

    with ThreadingTCPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.hits = release_files(places), []
        origin = f"http://127.0.0.1:{server.server_address[1]}"

        def s3(connect_timeout, request_timeout):
            times = {"connect_timeout": connect_timeout, "request_timeout": request_timeout}
            return S3FileSystem(
                anonymous=True, region="us-west-2", endpoint_override=origin, **times
            )

        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setattr("whodoes.fetch.overture.STORE_URL", origin)
        monkeypatch.setattr(core, "STAC_CATALOG_URL", f"{origin}/catalog.json")
        monkeypatch.setattr(
            core, "STAC_INDEX_URL_TEMPLATE", origin + "/{release}/collections.parquet"
        )
        monkeypatch.setattr(core, "_s3_filesystem", s3)
        monkeypatch.setattr(core, "_cached_stac_catalog", None)
        monkeypatch.setattr(core, "_cached_stac_indexes", {})
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
