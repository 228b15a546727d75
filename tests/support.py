"""What the tests share: a site on loopback, a scratch folder, and short ways to run a check."""

import contextlib
import io
import json
import os
import sys
import tempfile
import threading
import time
import unittest
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import facts_check as fc

ROOT = Path(__file__).resolve().parent.parent
SCRIPT, EXAMPLE_LIST, EXAMPLE_SITE = ROOT / "facts_check.py", ROOT / "facts.example.json", ROOT / "tests" / "site"
TODAY = date(2026, 12, 1)
SITE = "https://shop.example"
CLIENTS = {"id": "clients", "value": 120, "terms": ["client", "Kunde"]}
STALE, CURRENT = "<p>We serve 95 clients.</p>", "<p>We serve 120 clients.</p>"


def config(**keys):
    return fc.read_config(json.dumps({"site": SITE, **keys}), "facts.json", TODAY)


def check_pages(pages, **keys):
    """Checks {path: html} with no server."""
    read = [fc.read_html(source)._replace(url=SITE + path) for path, source in pages.items()]
    coverage = fc.Coverage(read=[fc.Visit(page.url, content=hash(page.url)) for page in read])
    return fc.judge(config(**keys), read, coverage)


def check_html(source, *facts, lang="en", **keys):
    listed = [{"id": f"fact{at}", **fact} for at, fact in enumerate(facts or [CLIENTS])]
    return check_pages({"/": f'<html lang="{lang}"><body>{source}'}, facts=listed, **keys)


def values(findings):
    return [fc.plain_number(finding.value) for finding in findings]


def reply(body="", status=200, **headers):
    """A route that gives a fixed answer. Underscores in header names stand for hyphens."""
    named = {"Content-Type": "text/html", **{name.replace("_", "-"): text for name, text in headers.items()}}
    return lambda handler: handler.answer(status, body.encode() if isinstance(body, str) else body, named)


def redirect(location, status=301, **headers):
    return reply(status=status, Location=location, **headers)


def raw(data):
    """A route that sends these bytes and hangs up."""

    def route(handler):
        handler.close_connection = True
        handler.wfile.write(data)

    return route


def in_turn(*routes):
    waiting = list(routes)
    return lambda handler: (waiting.pop(0) if len(waiting) > 1 else waiting[0])(handler)


class Logged(NamedTuple):
    path: str
    headers: dict
    port: int  # the client's, which tells its connections apart
    at: float


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.log.append(Logged(self.path, dict(self.headers), self.client_address[1], time.monotonic()))
        route = self.server.routes.get(self.path, reply("no such page", 404))
        (route if callable(route) else reply(route))(self)

    do_CONNECT = do_GET

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, text in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """Serves `routes` ({path: text, bytes or function}) on loopback, and logs each request."""

    request_queue_size = 64

    def __init__(self, routes=(), tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.log = dict(routes), []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):  # clients may hang up
            super().handle_error(request, client_address)

    def publish(self, pages):
        """Serves the pages and lists them in /sitemap.xml."""
        self.routes.update({**pages, "/sitemap.xml": urlset(*(self.url + path for path in pages))})

    def paths(self):
        return [request.path for request in self.log]

    def stop(self):
        self.shutdown()
        self.server_close()


def urlset(*addresses):
    return f"<urlset>{''.join(f'<url><loc>{address}</loc></url>' for address in addresses)}</urlset>"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str
    result: dict

    @property
    def found(self):
        return [row.get("phrase") or row["found_value"] for row in self.result["rows"] if row["status"] != "OK"]

    @property
    def read(self):
        return [fc.target_of(page["url"]) for page in self.result["read"]]

    @property
    def gaps(self):
        unread = (f"{page['url']} {page['why']}" for page in self.result["failed"] + self.result["skipped"])
        return "\n".join([*unread, *self.result["notes"]])


class CommandTest(unittest.TestCase):
    """Runs the command line in a scratch folder, on a fixed day, with no proxy."""

    today = TODAY

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        kept = {name: text for name, text in os.environ.items() if not name.lower().endswith(("_proxy", "_actions"))}
        self.patch(mock.patch.dict(os.environ, kept, clear=True))
        self.patch(mock.patch.object(fc, "FIRST_PAUSE", 0))
        self.patch(mock.patch.object(fc, "today", lambda: self.today))

    def patch(self, patcher):
        self.addCleanup(patcher.stop)
        return patcher.start()

    def serve(self, routes=(), tls=None):
        server = Server(routes, tls)
        self.addCleanup(server.stop)
        return server

    def publish(self, pages):
        server = self.serve()
        server.publish(pages)
        return server

    def write(self, name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def run_command(self, *args):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                code = fc.main([str(arg) for arg in args])
            except SystemExit as stop:
                code = stop.code
        self.assertNotIn("Traceback", err.getvalue())
        return Outcome(code, out.getvalue(), err.getvalue(), {})

    def run_for_json(self, *args):
        outcome = self.run_command("--delay", "0", "--json", "result.json", *args)
        result = Path("result.json")
        return outcome._replace(result=json.loads(result.read_bytes()) if result.exists() else {})

    def check(self, server, *args, **keys):
        self.write("facts.json", {"site": server.url, "facts": [CLIENTS], **keys})
        return self.run_for_json("facts.json", *args)

    def assert_refused(self, outcome, *words):
        self.assertEqual(outcome.code, 2, outcome)
        for word in words:
            self.assertIn(word, outcome.err)
