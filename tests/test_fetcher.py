import gzip
import os
import select
import shutil
import socket
import sqlite3
import ssl
import subprocess
import time
import unittest
import zlib
from pathlib import Path
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CURRENT, STALE, CommandTest, in_turn, raw, redirect, reply, urlset

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
BODY = STALE.encode()


class Answers(CommandTest):
    def test_answers_that_arrive(self):
        chunks = b"".join(b"%x;x\r\n%s\r\n" % (len(part), part) for part in (BODY[:9], BODY[9:], b""))
        cases = {
            "gzip": reply(gzip.compress(BODY), Content_Encoding="gzip"),
            "gzip in two members": reply(gzip.compress(BODY[:9]) + gzip.compress(BODY[9:])),
            "only labelled gzip": reply(BODY, Content_Encoding="gzip"),
            "deflate": reply(zlib.compress(BODY), Content_Encoding="deflate"),
            "bare deflate": reply(zlib.compress(BODY)[2:-4], Content_Encoding="deflate"),
            "chunks": raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\n" + chunks),
            "early hints": raw(b"HTTP/1.1 103 Hints\r\nLink: x\r\n\r\n" + HEAD + b"X: y\r\n" * 300 + b"\r\n" + BODY),
            "folded header": raw(b"HTTP/1.1 200 OK\r\nContent-Type:\r\n text/html\r\n\r\n" + BODY),
            "a line end before it": raw(b"\r\n" + HEAD + b"\r\n" + BODY),
            "408": in_turn(reply(status=408), reply(BODY)),
            "refresh header": reply("<p>Moved", Refresh="0; url=/caf%C3%A9"),
            "stub": '<meta http-equiv=refresh content="3; url=/café"><p>Moved',
            "dropped once": in_turn(raw(b""), raw(b""), reply(BODY)),
            **{status: in_turn(reply(status=status), reply(BODY)) for status in fc.BUSY},
            **{status: redirect("x/../caf\xc3\xa9#top", status) for status in fc.REDIRECTS},
            "refresh": "<meta http-equiv=Refresh content=\"0;URL='/café'\">",
            "late refresh": f'<style>{" " * 20_000}</style><meta http-equiv="refresh" content="0;/café">',
            "slow refresh": '<meta http-equiv=refresh content="30; url=/none">' + STALE,
            "refresh in noscript": '<noscript><meta http-equiv=refresh content="0; url=/none"></noscript>' + STALE,
        }
        for name, route in cases.items():
            with self.subTest(name):
                site = self.serve({"/a": route, "/caf%C3%A9": STALE})
                outcome = self.check(site, pages=["/a"])
                self.assertEqual(outcome.found, [95])
                self.assertEqual("final_url" in outcome.result["rows"][0], "/caf%C3%A9" in site.paths())

    def test_answers_that_do_not_are_told(self):
        cases = {
            "HTTP 404": reply(STALE, 404),
            "HTTP 503": reply(status=503),
            "raise --delay": reply(status=429),
            "broke off before": reply(BODY[:9], 206, Content_Range="bytes 0-8/99"),
            "two different lengths": raw(HEAD + b"Content-Length: 3\r\nContent-Length: 27\r\n\r\n" + BODY),
            "--headers": reply(status=401),
            "bot challenge": reply(status=403, Cf_Mitigated="challenge"),
            "loop": redirect("/bad"),
            "a login": redirect("/login?next=/bad"),
            "not http(s)": redirect("file:///page.html"),
            "broke off": raw(HEAD + b"Content-Length: 999\r\n\r\n" + BODY),
            "the answer broke off": raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(BODY), BODY)),
            "before its end": reply(gzip.compress(BODY * 9)[:-12], Content_Encoding="gzip"),
            "damaged": reply(b"\x1f\x8b" + BODY),
            "packed as br": reply(b"\1\2", Content_Encoding="br"),
            "not HTTP": raw(b"hello\r\n"),
            "headers are over": raw(HEAD + b"X: y\r\n" * 50_000),
        }
        for words, route in cases.items():
            with self.subTest(words):
                outcome = self.check(
                    self.serve({"/good": CURRENT, "/bad": route, "/login?next=/bad": "<p>Hi"}), pages=["/good", "/bad"]
                )
                self.assertEqual((outcome.read, outcome.found), (["/good"], []))
                self.assertIn(words, outcome.gaps)

    def test_the_timeout_is_for_the_whole_answer(self):
        def drip(handler):
            handler.wfile.write(HEAD + b"\r\n")
            for _ in range(200):
                handler.wfile.write(b" ")
                time.sleep(0.05)

        self.assertIn("raise --timeout", self.check(self.serve({"/a": drip}), "--timeout", "0.4", pages=["/a"]).gaps)

    def test_a_page_is_read_up_to_the_limit_after_unpacking(self):
        big = gzip.compress(BODY + b"<script>" + b" " * fc.MAX_PAGE_BYTES + b"</script>We serve 66 clients")
        outcome = self.check(self.serve({"/a": reply(big, Content_Encoding="gzip")}), pages=["/a"])
        self.assertEqual(outcome.found, [95])
        self.assertIn("first 5 MB", outcome.gaps)

    def test_a_cookie_comes_back_within_its_redirects_only(self):
        def gate(handler):
            (
                reply(STALE)
                if handler.headers["Cookie"] == "seen=1"
                else redirect("/a", 302, Set_Cookie="seen=1; Path=/")
            )(handler)

        site = self.serve({"/a": gate, "/b": CURRENT})
        self.assertEqual(self.check(site, "--jobs", "1", pages=["/a", "/b"]).found, [95])
        self.assertNotIn("Cookie", site.log[-1].headers)

    def test_a_cookie_goes_to_no_other_host(self):
        """A stand-in resolver leads every name to loopback."""
        self.patch(mock.patch.object(fc, "resolve", lambda host: ["127.0.0.1"]))
        other = self.serve({"/b": STALE})
        away = other.url.replace("127.0.0.1", "other.test")
        for cookie in ("seen=1", "seen=1; Domain=other.test"):
            site = self.serve({"/a": redirect(f"{away}/b", 302, Set_Cookie=cookie)})
            self.assertEqual(self.check(site, pages=["/a"]).found, [95])
            self.assertNotIn("Cookie", other.log[-1].headers)

    def test_content_language_settles_the_notation(self):
        site = self.serve({"/a": reply("<p>2 Billionen, 1 Billion Kunden", Content_Language="de")})
        self.assertEqual(self.check(site, "--strict", pages=["/a"]).result["rows"][0]["found_value"], 10**12)

    def test_bytes_beyond_the_stated_length_cost_no_other_page(self):
        site = self.publish({"/a": reply(BODY + b"<!-- cached -->", Content_Length=len(BODY)), "/b": STALE})
        self.assertEqual(self.check(site, "--jobs", "1").read, ["/a", "/b"])

    def test_connections_are_kept_and_a_stale_one_loses_nothing(self):
        def answer_and_close(handler):
            reply(CURRENT)(handler)
            handler.close_connection = True

        site = self.publish({"/a": CURRENT, "/b": answer_and_close, "/c": CURRENT, "/d": CURRENT})
        self.assertEqual(len(self.check(site, "--jobs", "1").read), 4)
        self.assertEqual(len({request.port for request in site.log}), 2)


class Pacing(CommandTest):
    """The clock is a stand-in that only sleeping moves."""

    def setUp(self):
        super().setUp()
        self.now = 0.0
        self.patch(
            mock.patch.object(fc, "time", mock.Mock(monotonic=lambda: self.now, time=time.time, sleep=self.sleep))
        )

    def sleep(self, seconds):
        self.now += seconds

    def test_delay_crawl_delay_and_retry_after(self):
        site = self.serve({"/a": CURRENT, "/b": CURRENT})
        self.check(site, "--jobs", "1", "--delay", "2", pages=["/a", "/b"])
        self.assertEqual(self.now, 4)
        site.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 7"
        self.assertIn("Crawl-delay of 7 s", self.check(site, "--jobs", "1", pages=["/a", "/b"]).gaps)
        self.assertEqual(self.now, 4 + 14)
        site.routes.update({"/robots.txt": "", "/a": in_turn(reply(status=429, Retry_After="30"), reply(CURRENT))})
        self.assertEqual((self.check(site, pages=["/a"]).read, self.now), (["/a"], 18 + 30))

    def test_the_default_is_two_requests_a_second(self):
        site = self.serve({"/a": CURRENT, "/b": CURRENT})
        self.write("facts.json", {"site": site.url, "pages": ["/a", "/b"], "facts": [CLIENTS]})
        self.run_command("facts.json", "--jobs", "1")
        self.assertEqual((len(site.log), self.now), (3, 1))

    def test_retry_after_pauses_the_whole_host(self):
        site = self.serve({"/a": reply(status=429, Retry_After="10"), "/b": CURRENT})
        self.assertEqual((self.check(site, "--jobs", "1", pages=["/a", "/b"]).read, self.now), (["/b"], 30))

    def test_a_host_that_stays_busy_or_asks_for_too_long_is_given_up(self):
        pages = [f"/{number}" for number in range(40)]
        for pause, requests in (("0", fc.MAX_BUSY_ANSWERS), ("3600", 1)):
            site = self.serve(dict.fromkeys(pages, reply(status=503, Retry_After=pause)))
            outcome = self.check(site, "--jobs", "1", pages=pages)
            self.assert_refused(outcome, "try later")
            self.assertEqual((len(site.log) - 1, len(outcome.result["failed"])), (requests, 40))


class RobotsAndSecrets(CommandTest):
    def test_robots_apply_again_after_a_redirect(self):
        site = self.serve({"/robots.txt": "User-agent: *\nDisallow: /inner", "/a": redirect("/inner"), "/inner": STALE})
        outcome = self.check(site, pages=["/a"])
        self.assertNotIn("/inner", site.paths())
        self.assertIn(f"{site.url}/inner", outcome.result["skipped"][0]["why"])

    def test_what_an_unreadable_robots_file_means(self):
        for route, code in ((reply(status=403), 1), (reply(status=500), 2), (reply(status=429), 2), (raw(b""), 2)):
            outcome = self.check(self.serve({"/robots.txt": route, "/a": STALE}), pages=["/a"])
            self.assertEqual((outcome.code, "robots.txt" in outcome.gaps), (code, code == 2))

    def test_a_robots_file_that_breaks_off_keeps_the_host_out(self):
        site = self.serve({"/robots.txt": raw(HEAD + b"Content-Length: 99\r\n\r\nUser-agent: *"), "/a": STALE})
        self.assert_refused(self.check(site, pages=["/a"]), "robots.txt", "broke off")

    def test_ignore_robots_is_for_the_own_site_only(self):
        own, other = (self.serve({"/robots.txt": "User-agent: *\nDisallow: /", "/a": STALE}) for _ in range(2))
        outcome = self.check(own, "--ignore-robots", pages=["/a"], extra_urls=[f"{other.url}/a"])
        self.assertEqual((outcome.read, other.paths()), (["/a"], ["/robots.txt"]))

    def test_headers_go_neither_to_the_other_scheme_nor_to_www(self):
        fetcher = fc.Fetcher(0, 1, "https://shop.example/", {"Authorization": "s3cret"})
        urls = ("https://shop.example/a", "http://shop.example/a", "https://www.shop.example/a")
        sent = [fetcher.headers_for(url, fc.Request(url), fc.Cookies()).get("Authorization") for url in urls]
        self.assertEqual(sent, ["s3cret", None, None])

    def test_headers_go_to_the_own_origin_only_and_into_no_file(self):
        other = self.serve({"/b": STALE})
        own = self.serve({"/a": reply(STALE, ETag='"1"'), "/away": redirect(f"{other.url}/b")})
        self.write("headers.txt", "\ufeff# staging\r\nauthorization: Bearer s3cret\r\n")
        outcome = self.check(
            own, "--headers", "headers.txt", "--cache", "cache.db", "--html", "r.html", pages=["/a", "/away"]
        )
        self.assertEqual({request.headers.get("Authorization") for request in own.log}, {"Bearer s3cret"})
        self.assertEqual({request.headers.get("Authorization") for request in other.log}, {None})
        self.assertNotIn("s3cret", str([outcome, Path("cache.db").read_bytes(), Path("r.html").read_bytes()]))
        refused = self.check(own, "--headers", self.write("bad.txt", "Bearer s3cret"))
        self.assert_refused(refused, "line 1")
        self.assertNotIn("s3cret", refused.err)

    def test_a_public_site_never_leads_to_a_private_address(self):
        """A stand-in resolver makes up the addresses, and every connection goes to loopback."""
        public, inner = self.serve(), self.serve({"/x": STALE})
        addresses = {"shop.test": "93.184.216.34", "intranet.test": "10.0.0.7", "mapped.test": "::ffff:127.0.0.1"}
        addresses.update({"nat64.test": "64:ff9b::a00:7", "6to4.test": "2002:a00:7::1"})
        # Every host has a private record besides, which must neither be used nor count as being inside.
        self.patch(mock.patch.object(fc, "resolve", lambda host: ["10.0.0.8", addresses.get(host, host)]))
        connect = socket.create_connection

        def connect_on_loopback(address, timeout):
            return connect((public if address[0] == addresses["shop.test"] else inner).server_address, timeout)

        self.patch(mock.patch.object(socket, "create_connection", connect_on_loopback))
        entries = urlset("/a", "/out", *(f"http://{host}/x" for host in list(addresses)[1:]))
        public.routes.update({"/sitemap.xml": entries, "/a": CURRENT, "/out": redirect(f"{inner.url}/x")})
        outcome = self.check(public, site="http://shop.test")
        self.assertEqual((outcome.read, inner.log, outcome.gaps.count("private address")), (["/a"], [], 5))


def tunnel_to(server):
    def route(handler):
        with socket.create_connection(server.server_address) as upstream:
            handler.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            ends = {handler.connection: upstream, upstream: handler.connection}
            while (ready := select.select(list(ends), [], [], 5)[0]) and (data := ready[0].recv(65536)):
                ends[ready[0]].sendall(data)
        handler.close_connection = True

    return route


class ProxiesAndTls(CommandTest):
    def serve_tls(self):
        if not shutil.which("openssl"):
            raise unittest.SkipTest("openssl is needed to make a certificate")
        command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key.pem -out cert.pem"
        subprocess.run([*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("cert.pem", "key.pem")
        self.addCleanup(fc.tls_context.cache_clear)
        return self.serve({"/a": STALE}, tls=context)

    def test_tls_is_verified_and_a_failure_names_its_cure(self):
        site = self.serve_tls()
        self.assert_refused(self.check(site, pages=["/a"]), "Install Certificates.command", "SSL_CERT_FILE")
        os.environ["SSL_CERT_FILE"] = "cert.pem"
        fc.tls_context.cache_clear()
        self.assertEqual(self.check(site, pages=["/a"]).found, [95])

    def test_https_through_a_proxy(self):
        site = self.serve_tls()
        proxy = self.serve({f"127.0.0.1:{site.server_port}": tunnel_to(site)})
        os.environ.update(SSL_CERT_FILE="cert.pem", HTTPS_PROXY=proxy.url.replace("//", "//me:p%40ss@"))
        self.assertEqual(self.check(site, pages=["/a"]).found, [95])
        self.assertEqual(proxy.log[0].headers["Proxy-Authorization"], "Basic bWU6cEBzcw==")
        self.assertNotIn("Proxy-Authorization", site.log[0].headers)

    def test_http_through_a_proxy_and_around_it(self):
        site = self.serve({"/a": CURRENT})
        os.environ["http_proxy"] = self.serve({f"{site.url}/a": STALE}).url
        self.assertEqual(self.check(site, pages=["/a"]).found, [95])
        os.environ["http_proxy"] = "socks5://127.0.0.1:1"
        self.assert_refused(self.check(site), "http_proxy")
        os.environ["no_proxy"] = "other.test, 127.0.0.1"
        self.assertEqual(self.check(site, pages=["/a"]).code, 0)


class Caching(CommandTest):
    def setUp(self):
        super().setUp()
        self.body, self.statuses = f"<title>Old</title>{STALE}<h3>7</h3><p>Vans</p>", []
        self.site = self.publish({"/a": self.versioned})

    def versioned(self, handler):
        tag = f'"{zlib.crc32(self.body.encode())}"'
        self.statuses.append(304 if handler.headers["If-None-Match"] == tag else 200)
        reply(self.body * (self.statuses[-1] == 200), self.statuses[-1], ETag=tag)(handler)

    def cached(self, **keys):
        return self.check(self.site, "--cache", "cache.db", **keys)

    def test_an_unchanged_page_costs_a_304_and_meets_a_changed_list(self):
        self.assertEqual(self.cached().result, self.cached().result)
        changed = self.cached(facts=[{**CLIENTS, "value": 8, "terms": ["van"]}], retired_phrases=[{"text": "old"}])
        self.assertCountEqual(changed.found, [7, "old"])
        self.body = CURRENT
        self.assertEqual((self.cached().found, self.statuses), ([], [200, 304, 304, 200]))

    def test_a_date_serves_where_there_is_no_tag(self):
        day = "Tue, 03 Nov 2026 08:00:00 GMT"
        self.site.routes["/a"] = in_turn(reply(STALE, Last_Modified=day), reply(status=304))
        self.assertEqual((self.cached().found, self.cached().found), ([95], [95]))
        asked = [request.headers.get("If-Modified-Since") for request in self.site.log if request.path == "/a"]
        self.assertEqual(asked, [None, day])
        self.patch(mock.patch.object(fc.Cache, "TRUSTED_SECONDS", -1))
        self.site.routes["/a"] = lambda handler: reply(CURRENT, 304 if "If-Modified-Since" in handler.headers else 200)(
            handler
        )
        self.assertEqual(self.cached().found, [])

    def test_a_damaged_or_older_cache_is_rebuilt(self):
        def make_older(data):
            database = sqlite3.connect("cache.db")
            database.execute("PRAGMA user_version = 1")
            database.close()
            return Path("cache.db").read_bytes()

        for spoil in (
            make_older,
            lambda data: data[:30],
            lambda data: data[:5000],
            lambda data: data[:100] + b"x" * 9000,
        ):
            self.cached()
            self.write("cache.db", spoil(Path("cache.db").read_bytes()))
            self.assertEqual((self.cached().found, self.cached().found, self.statuses[-2:]), ([95], [95], [200, 304]))

    def test_a_cache_that_cannot_be_used_costs_a_note(self):
        os.mkdir("folder")
        for path in ("folder", "missing/cache.db", os.devnull):
            outcome = self.check(self.site, "--cache", path)
            self.assertEqual((outcome.found, "could not be used" in outcome.gaps), ([95], True), path)

    def test_another_file_is_never_overwritten(self):
        database = sqlite3.connect("other.db")
        database.execute("CREATE TABLE mine (x)")
        database.close()
        for content in (b"my notes", Path("other.db").read_bytes()):
            self.write("cache.db", content)
            self.assert_refused(self.cached(), "not a facts-check cache")
            self.assertEqual(Path("cache.db").read_bytes(), content)
