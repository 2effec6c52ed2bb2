"""A loopback stand-in for the site that publishes Godot, serving the real engine in an archive."""

import hashlib
import io
import shlex
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from constrictor_launcher import downloads, engine, host, official

STALL_MAX_S = 60


class ReleaseServer(ThreadingHTTPServer):
    """Serves `files`. While `flowing` is clear, an archive stalls half-way and sets `stalled`."""

    def __init__(self, godot: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        build = host.official_build(engine.OFFICIAL_TAG)
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as contents:
            contents.writestr(build.executable, f'#!/bin/sh\nexec {shlex.quote(str(godot))} "$@"\n')
            contents.writestr("padding", bytes(4 * downloads.CHUNK_BYTES))
        checksum = hashlib.sha512(archive.getvalue()).hexdigest()
        self.archive_name = build.archive
        self.files = {
            build.archive: archive.getvalue(),
            official.CHECKSUMS: f"{'0' * 128}  other.zip\n{checksum}  {build.archive}\n".encode(),
        }
        self.archive_requests = 0
        self.breaks_off = False
        self.flowing, self.stalled = threading.Event(), threading.Event()
        self.flowing.set()


class _Handler(BaseHTTPRequestHandler):
    server: ReleaseServer

    def do_GET(self) -> None:
        name = self.path.lstrip("/")
        if (body := self.server.files.get(name)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2])
        if name == self.server.archive_name:
            self.server.archive_requests += 1
            if not self.server.flowing.is_set():
                self.server.stalled.set()
                self.server.flowing.wait(STALL_MAX_S)
            if self.server.breaks_off:
                return
        self.wfile.write(body[len(body) // 2 :])
