"""A quiet run is silent only when the site was checked, and its stored files stay true."""

import errno
import json
import os
import subprocess
import sys
import time
import unittest
from pathlib import Path
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CURRENT, SCRIPT, SITE, STALE, CommandTest, redirect, reply, urlset

PATHS = [f"/{letter}" for letter in "abcdefghij"]
WEEKLY = ("--quiet", "--fail-on", "new", "--since", "result.json", "--history", "history.csv", "--out", "report.md")


class Weekly(CommandTest):
    def setUp(self):
        super().setUp()
        self.site = self.publish({path: f"<p>On {path}.</p>{STALE if path == '/a' else CURRENT}" for path in PATHS})
        self.week()

    def week(self, *args, **keys):
        return self.check(self.site, *WEEKLY, *args, **keys)

    def stored(self):
        return Path("result.json").read_bytes(), Path("history.csv").read_bytes()

    def answer(self, route, paths=PATHS):
        self.site.routes.update(dict.fromkeys(paths, route))


class NothingWasChecked(Weekly):
    def test_exit_2_and_the_stored_files_stay(self):
        serials = iter(range(10**6, 10**7))
        cases = {
            "notice": lambda handler: reply(f"<h1>Back soon</h1><p>Request {next(serials)}")(handler),
            "notice with a fact in its footer": f"<h1>Back soon</h1><footer>{CURRENT}</footer>",
            "wall": redirect("/consent"),
            "shell": '<title>Us</title><a href="#main">Zum Inhalt</a><div></div><script src=a></script>',
            "shell with a footer": '<div id="root"></div><footer>Imprint</footer><script src=a></script>',
            "frames": "<title>Us</title><frameset><frame src=main.html></frameset>",
        }
        self.site.routes["/consent"] = "<p>Choose your cookies."
        before = self.stored()
        for name, route in cases.items():
            with self.subTest(name):
                self.answer(route)
                self.assert_refused(self.week(), "nothing was checked")
                self.assertEqual(self.stored(), before)

    def test_min_read(self):
        before = self.stored()
        self.answer(reply(status=403), PATHS[1:4])
        self.assert_refused(self.week("--min-read", "80"), "7 of 10")
        self.assertEqual(self.stored(), before)
        self.assertIn("95", Path("report.md").read_text("utf-8"))
        self.assertEqual(self.week("--min-read", "70").code, 1)

    def test_a_failed_first_run_stores_nothing(self):
        os.remove("result.json")
        self.answer(reply(status=403))
        self.assertEqual((self.week().code, os.path.exists("result.json")), (2, False))


class Alerts(Weekly):
    def assert_alerts(self, words, *args):
        outcome = self.week(*args)
        self.assertEqual((outcome.code, outcome.out), (1, ""))
        for told in (outcome.err, " ".join(outcome.result["alerts"]), Path("report.md").read_text("utf-8")):
            self.assertIn(words, told)
        return outcome

    def test_one_dead_page_is_no_news(self):
        self.answer(reply(status=404), ["/b"])
        self.assertEqual(self.week()[:3], (0, "", ""))

    def test_many_pages_fail(self):
        self.answer(reply(status=403), PATHS[1:])
        self.assert_alerts("9 of 10 pages could not be checked")

    def test_a_notice_on_some_pages_fixes_nothing(self):
        self.answer("<p>Back soon", PATHS[:4])
        outcome = self.assert_alerts("4 of 10")
        self.assertEqual((outcome.result["fixed"], len(outcome.result["carried"])), ([], 1))

    def test_most_addresses_lead_to_one_page(self):
        self.answer(redirect("/j"), PATHS[1:6])
        self.assert_alerts("5 of 10 addresses lead to")

    def test_the_limit_cuts_pages_off(self):
        self.assert_alerts("--max-pages", "--max-pages", "9")

    def delete(self, paths):
        self.site.routes["/sitemap.xml"] = urlset(*(path for path in PATHS if path not in paths))
        self.answer(reply(status=404), paths)

    def test_a_loss_is_told_until_it_is_accepted(self):
        self.delete(PATHS[3:])
        for _ in range(2):
            self.assertIn("--accept", self.assert_alerts("3 against 10").err)
        self.assertEqual([self.week(*args)[:3] for args in (["--accept"], [])], [(0, "", "")] * 2)

    def test_only_an_alert_that_was_told_is_accepted(self):
        self.delete(PATHS[3:])
        self.assert_alerts("3 against 10", "--accept")

    def test_a_page_is_named_in_its_second_run_unread(self):
        self.answer(reply(status=403), ["/b"])
        self.assertEqual(self.week()[:3], (0, "", ""))
        self.assert_alerts("stated a fact, and is unread: HTTP 403")
        self.assertEqual([self.week(*args)[:3] for args in (["--accept"], [])], [(0, "", "")] * 2)
        self.answer(reply(status=500), ["/b"])
        self.assert_alerts("HTTP 500")

    def test_a_page_that_stays_away_is_gone(self):
        self.answer(reply(status=404), ["/a"])
        weeks = [self.week() for _ in range(2)]
        self.assertEqual([(week.code, len(week.result["fixed"])) for week in weeks], [(0, 0), (0, 1)])

    def test_a_page_is_checked_after_it_leaves_the_sitemap(self):
        self.site.routes["/sitemap.xml"] = urlset(*PATHS[:9])
        self.assertEqual(self.week()[:3], (0, "", ""))
        self.site.routes["/j"] = "<p>On /j.<p>We serve 101 clients."
        self.assertIn(101, self.week().found)
        self.site.routes["/j"] = redirect("/b")
        self.assertEqual([self.week().read.count("/j") for _ in range(2)], [0, 0])
        self.assertEqual(self.site.paths().count("/j"), 4)

    def test_a_sitemap_that_shrinks_by_much_loses_no_page_at_all(self):
        self.site.routes.update({path: f"<p>On {path}." for path in PATHS})
        self.week(facts=[], retired_phrases=[{"text": "Millbrook"}])
        self.site.routes["/sitemap.xml"] = urlset(*PATHS[:3])
        self.assertEqual(self.week(facts=[], retired_phrases=[{"text": "Millbrook"}]).read, PATHS)

    def test_an_alert_that_an_older_release_accepted_stays_accepted(self):
        result = json.loads(Path("result.json").read_bytes())
        result["baselines"] = {"": [10, 10, 0, {}, [], ["2 pages beyond the limit went unread; raise --max-pages."]]}
        self.write("result.json", result)
        self.assertEqual([self.week("--max-pages", limit).code for limit in (8, 4)], [0, 1])

    def test_a_loss_is_told_until_it_is_cured(self):
        routes = dict(self.site.routes)
        self.delete(PATHS[3:])
        self.assert_alerts("3 against 10")
        self.site.routes.update(routes)
        self.assertEqual(self.week()[:3], (0, "", ""))

    def test_an_accepted_gap_is_told_again_when_it_grows(self):
        self.answer(reply(status=403), PATHS[1:4])
        self.assert_alerts("3 of 10")
        self.assertEqual([self.week(*args).err for args in (["--accept"], [])], ["", ""])
        self.answer(reply(status=403), PATHS[1:6])
        self.assert_alerts("5 of 10")

    def test_pages_beyond_the_limit_count_against_min_read(self):
        self.assert_refused(self.week("--max-pages", "5", "--min-read", "80"), "5 of 10")

    def test_the_home_page_alone_is_news(self):
        self.site.publish({**{path: self.site.routes[path] for path in PATHS}, "/": reply(status=500)})
        self.assert_alerts("The home page was not read")

    def test_a_partial_run_has_a_baseline_of_its_own(self):
        self.assertEqual(self.week("--only", "/b")[:3], (0, "", ""))
        self.delete(PATHS[3:])
        self.assert_alerts("3 against 10")

    def test_a_changed_value_is_no_loss(self):
        self.assertEqual(self.week(facts=[{**CLIENTS, "value": 300}]).result["alerts"], [])

    def test_an_ignored_sentence_names_no_fact(self):
        self.site.routes.update({path: f"<p>On {path}, 120 accounts." for path in PATHS[1:]})
        self.assertIn("any more", self.week(ignore=[{"fact": "clients", "reason": "a branch"}]).err)

    def test_ignoring_the_only_finding_of_a_fact_is_no_loss(self):
        facts = [CLIENTS, {"id": "vans", "value": 40, "terms": ["vans"]}]
        self.site.routes["/b"] += "<p>We have 30 vans."
        self.week(facts=facts)
        self.assertEqual(self.week(facts=facts, ignore=[{"fact": "vans", "reason": "a customer's"}])[:3], (0, "", ""))

    def test_a_language_that_is_not_read_gets_a_note_and_no_mail(self):
        self.site.routes["/b"] = '<html lang="fi"><p>Palvelemme 95 asiakasta.'
        outcome = self.week()
        self.assertEqual((outcome.err, "not read (fi): 1 page" in outcome.gaps), ("", True))

    def test_a_folder_with_redirect_stubs_and_a_cache_is_silent(self):
        self.write("public/index.html", CURRENT)
        for name in "abcd":
            self.write(f"public/{name}.html", '<meta http-equiv="refresh" content="0; url=/">')
        outcome = self.run_command("facts.json", "--root", "public", "--cache", "c.db", "--quiet")
        self.assertEqual(outcome[:3], (0, "", ""))

    def test_one_of_the_sitemaps_fails(self):
        self.site.routes.update({"/robots.txt": "Sitemap: /sitemap.xml\nSitemap: /b.xml", "/b.xml": reply(status=404)})
        self.assert_alerts("pages may be missing")

    def test_the_sitemap_lists_another_host(self):
        staging = self.serve(self.site.routes)
        self.site.routes["/sitemap.xml"] = urlset(*(staging.url + path for path in PATHS))
        self.assertIn("another host", self.week().err)

    def test_redirects_switch_positioning_off(self):
        rules = {"positioning": {"rules": [{"pages": "/*", "body": "boats"}]}}
        self.week(**rules)
        for path in PATHS:
            self.site.routes.update({f"/en{path}": self.site.routes[path], path: redirect(f"/en{path}", 302)})
        outcome = self.week(**rules)
        self.assertEqual((outcome.result["fixed"], "positioning rule" in outcome.err), ([], True))

    def test_a_fact_is_named_nowhere(self):
        self.site.routes.update({path: f"<p>On {path}, 95 accounts." for path in PATHS})
        for _ in range(2):
            self.assert_alerts("No page names “clients”")

    def test_a_new_fact_that_no_page_names_is_told_once(self):
        facts = [CLIENTS, {"id": "vans", "value": 40, "terms": ["vnas"]}]
        self.assertIn("No page names “vans”", self.week(facts=facts).err)
        outcome = self.week(facts=facts)
        self.assertEqual((outcome[:3], "No page names “vans”" in outcome.gaps), ((0, "", ""), True))

    def test_one_alert_hides_no_other(self):
        self.delete(PATHS[3:])
        facts = [CLIENTS, {"id": "boss", "text": "Ada Quill"}]
        self.assertRegex(self.week(facts=facts).err, "(?s)3 against 10.*No page names “boss”")


class Notices(Weekly):
    ARTICLE = "<title>Boats</title><p>We lift, wash and store boats of every size, and we mend what the sea broke.</p>"

    def setUp(self):
        super().setUp()
        self.site.routes.update({path: f"{self.ARTICLE}<p>{path} {self.ARTICLE[20:]}{STALE}" for path in PATHS})
        self.week()

    def notice_on(self, paths):
        self.site.routes.update({path: f"<title>Oops</title><p>Sorry, /yard{path}x is away." for path in paths})

    def test_a_notice_fixes_nothing_and_the_page_is_no_news_when_it_is_back(self):
        page = self.site.routes["/b"]
        self.site.routes["/b"] = "<title>Boats</title><p>An error occurred."
        for _ in range(2):
            result = self.week().result
            self.assertEqual((result["fixed"], len(result["carried"]), result["unchecked"]), ([], 1, ["/b"]))
        self.site.routes["/b"] = page
        self.assertEqual(self.week()[:3], (0, "", ""))

    def test_on_every_page_it_is_told_and_the_open_findings_stay_in_sight(self):
        self.notice_on(PATHS)
        self.assertIn("10 of 10", self.week("--csv", "todo.csv").err)
        for name in ("todo.csv", "report.md"):
            self.assertRegex(Path(name).read_text("utf-8"), "We serve .*95")

    def test_a_page_that_was_cut_short_or_rewritten_is_read(self):
        self.site.routes["/b"] = self.ARTICLE
        self.site.routes["/c"] = "<title>Errors</title><p>" + "An error page tells of a server's trouble. " * 4
        self.notice_on(["/d"])
        self.assertEqual([len(self.week(*args).result["fixed"]) for args in ([], [], ["--accept"])], [2, 0, 1])

    def test_a_notice_is_still_searched(self):
        self.site.routes["/b"] = "<title>Boats</title><p>We serve 101 clients."
        self.assertIn(101, self.week().found)
        self.assertEqual(self.week()[:3], (0, "", ""))

    def test_one_text_under_many_titles_is_a_wall(self):
        wall = "<p>We and our partners would like to store and read data on your device, for many purposes.</p>" * 4
        self.site.routes.update({path: f"<title>On {path}</title><h1>On {path}</h1>{wall}" for path in PATHS[:3]})
        outcome = self.week()
        self.assertEqual((outcome.code, outcome.result["fixed"], "a wall" in outcome.err), (1, [], True))

    def test_a_page_with_text_of_its_own_is_no_challenge(self):
        self.site.routes["/b"] = f"<h1>Access denied</h1><p>Our new play opens in the spring.</p>{STALE}"
        self.assertEqual(self.week().result["failed"], [])


class Told(Weekly):
    def test_documents_frames_and_noscript(self):
        links = '<a href="a.pdf#2">A</a><a href="/b.PDF">B</a><a href="https://other.example/c.pdf">C</a>'
        self.site.routes["/b"] = CURRENT + links + '<iframe src="/map"></iframe><iframe src="/c"></iframe>'
        self.site.routes["/d"] = f"<noscript>{CURRENT}</noscript>"
        gaps = self.week().gaps
        for words in ("2 linked PDFs", "1 frame of", "<noscript>"):
            self.assertIn(words, gaps)

    def test_a_named_page_that_is_missing_though_another_failed(self):
        self.answer(reply(status=500), ["/b"])
        gaps = self.week(positioning={"rules": [{"pages": ["/b", "/prodcut"], "body": "on"}]}).gaps
        self.assertEqual(("path /prodcut" in gaps, "path /b" in gaps), (True, False))

    def test_a_result_from_another_site(self):
        staging = self.publish({"/a": STALE})
        outcome = self.run_command("facts.json", "--site", staging.url, "--delay", "0", "--since", "result.json")
        self.assertIn("from another site", outcome.out)

    def test_dead_links_are_no_unread_pages(self):
        site = self.serve({"/shop": CURRENT + '<a href="/shop/a">A</a> <a href="/shop/b">B</a> <a href="/shops">C</a>'})
        os.remove("result.json")
        outcome = self.check(site, "--crawl", site=f"{site.url}/shop")
        self.assertEqual((outcome.code, outcome.result["failed"], "/shops" in site.paths()), (0, [], False))
        self.assertIn("/shop/b: a link leads here", outcome.gaps)

    def test_a_finding_goes_with_its_address_in_extra_urls(self):
        self.week(extra_urls=[self.serve({"/": STALE}).url])
        self.assertEqual(self.week().result["carried"], [])

    def test_what_stands_beyond_the_mention_limit_is_not_fixed(self):
        self.patch(mock.patch.object(fc, "MAX_MENTIONS", 2))
        self.site.routes["/a"] = CURRENT * 2 + STALE
        self.assertEqual(self.week().result["fixed"], [])

    def test_an_unreadable_subfolder_and_a_data_dump(self):
        self.write("public/index.html", CURRENT)
        self.write("public/api/index.html", {"text": "We serve 95 clients."})
        self.write("public/closed/a.html", STALE)
        scandir = os.scandir

        def guarded(path):
            if str(path).endswith("closed"):
                raise PermissionError(errno.EACCES, "Permission denied", path)
            return scandir(path)

        os.remove("result.json")
        with mock.patch.object(os, "scandir", guarded):
            outcome = self.check(self.site, "--root", "public", site=SITE)
        self.assertEqual((outcome.code, outcome.read), (1, ["/"]))
        self.assertIn("pages may be missing", outcome.err)

    def test_a_flag_of_another_task_is_refused(self):
        self.assert_refused(self.week("--budget", "0"), "--budget works only with --claims")
        self.assert_refused(self.run_command("--init", "new.json", "--out", "a.md"), "--out works only with")


@unittest.skipUnless(os.path.exists("/dev/full"), "needs Linux's devices")
class StoredFiles(Weekly):
    def launch(self, *args, **streams):
        command = [sys.executable, SCRIPT, "facts.json", "--delay", "0", *args]
        return subprocess.Popen(command, **{"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **streams})

    def finish(self, process):
        error = process.communicate(timeout=60)[1].decode()
        self.assertNotIn("Traceback", error)
        return process.returncode, error

    def test_undelivered_news_is_told_again(self):
        self.site.routes["/b"] = "<p>We serve 101 clients."
        before, args = self.stored(), (*WEEKLY, "--json", "result.json")
        with open("/dev/full", "w") as full:
            for streams in ({"stdout": full}, {"preexec_fn": lambda: os.close(1)}):
                code, error = self.finish(self.launch(*args, **streams))
                self.assertEqual((code, "not delivered" in error), (2, True))
        self.assert_refused(self.week("--html", "/dev/full"), "/dev/full", "make room")
        self.assertEqual((self.stored(), self.week().code), (before, 1))

    def test_a_descriptor_is_written_through(self):
        self.write("log.txt", "earlier\n")
        with open("log.txt", "a") as log:
            self.finish(self.launch("--out", "/dev/stdout", "--history", os.devnull, stdout=log))
        self.assertRegex(Path("log.txt").read_text("utf-8"), r"\Aearlier\n# Facts check")

    def test_an_alert_that_cannot_be_printed_is_told_next_time(self):
        facts = [CLIENTS, {"id": "vans", "value": 40, "terms": ["vnas"]}]
        self.write("facts.json", {"site": self.site.url, "facts": facts})
        with open("/dev/full", "w") as full:
            self.assertGreater(self.launch(*WEEKLY, "--json", "result.json", stderr=full).wait(60), 1)
        self.assertIn("vans", self.week(facts=facts).err)

    def test_sigterm_leaves_no_temporary_file(self):
        with open("history.csv", "r+") as held:
            os.lockf(held.fileno(), os.F_LOCK, 0)
            process = self.launch(*WEEKLY, "--json", "result.json", "--decisions", "new.csv")
            while not Path("new.csv").exists() and process.poll() is None:
                time.sleep(0.01)
            process.terminate()
            self.assertEqual(self.finish(process)[0], 143)
        self.assertEqual([name for name in os.listdir() if name.endswith(".tmp")], [])

    def test_overlapping_runs_lose_no_line(self):
        for process in [self.launch("--history", "new.csv") for _ in range(4)]:
            self.assertEqual(self.finish(process)[0], 1)
        self.assertEqual(len(Path("new.csv").read_bytes().splitlines()), 5)

    def test_a_history_that_cannot_be_written_leaves_the_other_files_as_they_were(self):
        before = self.stored()
        self.patch(mock.patch.object(fc, "history_row", side_effect=OSError(errno.ENOSPC, "No space left")))
        self.write("decisions.csv", "id,decision\n")
        self.patch(mock.patch.object(fc, "trend_of", return_value=[]))
        self.assert_refused(self.week("--decisions", "decisions.csv"), "history.csv", "make room")
        self.assertEqual((self.stored(), Path("decisions.csv").read_text()), (before, "id,decision\n"))

    def test_a_lock_that_another_program_holds_ends_the_wait(self):
        self.patch(mock.patch.object(fc, "LOCK_SECONDS", 0.05))
        self.patch(mock.patch.object(os, "lockf", side_effect=BlockingIOError))
        self.assert_refused(self.week(), "lock on history.csv")

    def test_a_damaged_result_gets_a_message(self):
        whole = Path("result.json").read_text("utf-8")
        for damaged in (
            whole[:200],
            whole.replace('"found_value": 95', '"found_value": "x"'),
            whole.replace("url", "u"),
        ):
            self.write("last.json", damaged)
            self.assert_refused(self.check(self.site, "--since", "last.json", facts=[CLIENTS]), "last.json")
