import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import unittest
from pathlib import Path
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CURRENT, EXAMPLE_LIST, EXAMPLE_SITE, SCRIPT, SITE, STALE, CommandTest, reply


class ExampleSite(CommandTest):
    def serve_folder(self, folder):
        def route(path):
            return lambda handler: reply(
                path.read_bytes(), Content_Type="text/html" if path.suffix == ".html" else "text/plain"
            )(handler)

        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return self.serve(
            {f"/{path.relative_to(folder).as_posix()}".removesuffix("index.html"): route(path) for path in files}
        )

    def test_served_it_gives_the_same_findings_whatever_jobs_is(self):
        site = self.serve_folder(EXAMPLE_SITE)
        one, eight = (self.run_for_json(EXAMPLE_LIST, "--site", site.url, "--jobs", jobs) for jobs in (1, 8))
        self.assertEqual(one, eight)
        self.assertCountEqual(one.found, self.run_for_json(EXAMPLE_LIST, "--root", EXAMPLE_SITE).found)

    def test_the_whole_journey(self):
        shutil.copytree(EXAMPLE_SITE, "site", ignore=shutil.ignore_patterns("sitemap.xml", "robots.txt"))
        site = self.serve_folder("site")
        found = self.run_for_json("--discover", site.url, "--draft", "facts.json")
        clients = next(figure for figure in found.result["figures"] if figure["term"] == "clients")
        self.assertEqual((found.code, clients["conflict"]), (0, True))
        self.assert_refused(self.run_command("--discover", site.url, "--draft", "facts.json"), "exists already")
        self.assert_refused(self.run_command("facts.json"), "(clients).value")

        draft = json.loads(Path("facts.json").read_bytes())
        self.write(
            "facts.json",
            {**draft, "facts": [{**fact, "value": 1200} for fact in draft["facts"] if fact["id"] == "clients"]},
        )
        os.remove("result.json")
        weekly = ("facts.json", "--since", "result.json", "--history", "history.csv", "--html", "report.html")
        self.assertIn(1150, self.run_for_json(*weekly).found)
        self.write("site/about.html", Path("site/about.html").read_text("utf-8").replace("1,150", "1,200"))
        second = self.run_for_json(*weekly)
        self.assertEqual([row["found_value"] for row in second.result["fixed"]], [1150])
        self.assertIn("<svg", Path("report.html").read_text("utf-8"))
        Path("result.json").unlink()
        self.assertNotIn(
            "clients", [each["term"] for each in self.run_for_json("facts.json", "--discover").result["figures"]]
        )

    def test_explain_takes_a_file_a_path_or_an_address(self):
        address = self.serve_folder(EXAMPLE_SITE).url + "/about.html"
        for args in ([EXAMPLE_SITE / "about.html"], ["/about/", "--root", EXAMPLE_SITE], [address]):
            self.assertIn("clients: MISMATCH", self.run_for_json(EXAMPLE_LIST, "--explain", *args).out)
        self.assert_refused(self.run_command(EXAMPLE_LIST, "--explain", "none.html"), "no such file")


class CommandLine(CommandTest):
    def test_mistakes_are_refused_before_any_request(self):
        site = self.publish({"/a": STALE})
        self.write("other.csv", "name,phone")
        cases = {
            "--hist h.csv": "unrecognized",
            "--jobs 0": "from 1 to 64",
            "--delay nan": "needs a number",
            "--out none/r.md": "folder does not exist",
            "--out .": "is a folder",
            "--out facts.json": "overwrite",
            "--out r --html r": "overwrite",
            "--out - --html -": "only one output",
            "--history other.csv": "no history",
            "--root none": "not a folder",
            "--annotate": "--root",
            "--fail-on new": "--since",
            "--evidence e.json": "only with --claims",
            "--site shop.example": "no web address",
        }
        for args, words in cases.items():
            with self.subTest(args):
                self.assert_refused(self.check(site, *args.split()), words)
        self.assert_refused(self.check(site, facts=[]), "nothing to check")
        self.assertEqual(site.log, [])

    def test_what_is_no_facts_file(self):
        self.write("big.json", " " * (fc.MAX_INPUT_BYTES + 1))
        self.write("list.xlsx", b"PK\3\4")
        cases = {
            "": "--init",
            "none.json": "check the path",
            SITE: "--discover",
            ".": "--root",
            "big.json": "5 MB",
            "list.xlsx": "not a text file",
            self.write("post.md", "# News"): "--claims",
            self.write("phone.json", {"facts": [{"id": "a", "value": "0113 496 0123"}]}): '"phone" in place',
        }
        for args, words in {
            **cases,
            "--discover shop.example": "https://",
            "--claims facts.json": "goes before",
        }.items():
            self.assert_refused(self.run_command(*args.split()), words)

    def test_init(self):
        self.assertEqual(self.run_command("--init", "facts.json").code, 0)
        self.assert_refused(self.run_command("--init", "facts.json"), "exists already")
        self.assert_refused(self.run_command("facts.json"), "placeholder")
        self.assert_refused(self.run_command("--init", "facts.xlsx"), ".csv")

    def test_no_report_replaces_what_people_keep(self):
        site = self.publish({"/": STALE})
        self.check(site, "--decisions", "decisions.csv", "--history", "history.csv", "--csv", "todo.csv")
        for name in ("other.json", "other.csv"):
            self.run_command("--init", name)
        for name in ("decisions.csv", "history.csv", "other.json", "other.csv"):
            with self.subTest(name):
                kept = Path(name).read_bytes()
                self.assert_refused(self.check(site, "--csv", name), "would overwrite a")
                self.assertEqual(Path(name).read_bytes(), kept)
        self.assertEqual(self.check(site, "--csv", "todo.csv").code, 1)

    def test_exit_codes_and_what_is_written(self):
        site = self.publish({"/a": CURRENT + "<blockquote>We have 30 clients</blockquote>"})
        files = ("--out", "report.md", "--history", "history.csv")
        clean = self.check(site, *files)
        self.assertEqual((clean.code, clean.err, len(clean.out.splitlines())), (0, "", 3))
        self.assertIn("0 places to fix", clean.out)
        self.assertEqual(self.check(site, "--strict").code, 1)
        site.routes["/a"] = reply(status=404)
        failed = self.check(site, *files)
        self.assertEqual((failed.code, len(failed.result["failed"])), (2, 1))
        self.assertIn("Nothing was checked", Path("report.md").read_text("utf-8"))
        self.assertEqual(len(Path("history.csv").read_bytes().splitlines()), 2)

    def test_progress_only_on_a_terminal(self):
        site = self.publish({"/a": CURRENT})
        self.patch(mock.patch("io.StringIO", type("Terminal", (fc.io.StringIO,), {"isatty": lambda self: True})))
        self.assertIn("1 of 1 pages, 0:00 left", self.check(site).err)
        self.assertEqual(self.check(site, "--quiet").err, "")

    def test_a_bug_does_not_pass_for_findings(self):
        self.write("facts.json", {"site": self.serve().url, "pages": ["/a"], "facts": [CLIENTS]})
        self.patch(mock.patch.object(fc.Fetcher, "ask", side_effect=ZeroDivisionError))
        shown = self.patch(mock.patch.object(sys, "excepthook"))
        self.assertEqual((self.run_command("facts.json").code, shown.call_args[0][0]), (2, ZeroDivisionError))

    def test_a_write_that_is_cut_short_leaves_the_old_file(self):
        def interrupted(nodes):
            yield "half a report"
            raise KeyboardInterrupt

        self.write("report.md", "old")
        self.patch(mock.patch.object(fc, "as_markdown", interrupted))
        self.assertEqual(self.check(self.publish({"/a": STALE}), "--out", "report.md").code, 130)
        self.assertEqual((Path("report.md").read_text(), sorted(os.listdir())), ("old", ["facts.json", "report.md"]))

    @unittest.skipIf(os.name == "nt", "needs POSIX signals")
    def test_ctrl_c_while_a_server_hangs(self):
        asked, release = threading.Event(), threading.Event()
        self.addCleanup(release.set)
        site = self.publish({"/a": lambda handler: (asked.set(), release.wait(60))})
        self.write("facts.json", {"site": site.url, "facts": [CLIENTS]})
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        command = [sys.executable, SCRIPT, "facts.json", "--delay", "0", "--timeout", "60", "--out", "report.md"]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            asked.wait(30)
            process.send_signal(signal.SIGINT)
            self.assertEqual(
                (process.communicate(timeout=30)[1], process.returncode, os.listdir()), (b"", 130, ["facts.json"])
            )
