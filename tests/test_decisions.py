import csv
import io
import os
import select
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CURRENT, SCRIPT, STALE, CommandTest, reply

PAST = "<p>In 2019 we had 12 clients.</p>"
CARD = "<div><h3>100</h3><p>Clients</p></div>"


class WithDecisions(CommandTest):
    def setUp(self):
        super().setUp()
        self.site = self.publish({"/": CURRENT, "/a": STALE, "/b": PAST})
        self.first = self.decided_check("--quiet")

    def decided_check(self, *args):
        return self.check(self.site, "--decisions", "decisions.csv", *args)

    def lines(self):
        return list(csv.DictReader(io.StringIO(Path("decisions.csv").read_text("utf-8-sig"))))

    def decide(self, words, decision):
        name = next(line["id"] for line in self.lines() if words in line["sentence"])
        saved = Path("decisions.csv").read_text("utf-8")
        self.write("decisions.csv", saved.replace(f"{name},,", f"{name},{decision},asked"))


class TheFile(WithDecisions):
    def test_a_run_lists_what_awaits_a_decision_once(self):
        told = [(line["found"], line["approved"], line["pages"], line["doubt"]) for line in self.lines()]
        self.assertEqual(told, [("95", "120", "1", ""), ("12", "120", "1", "about the past")])
        self.assertIn("2 lines await", self.first.err)
        before = Path("decisions.csv").read_bytes()
        self.assertEqual((self.decided_check().code, Path("decisions.csv").read_bytes()), (1, before))

    def test_fix_and_ignore(self):
        self.decide("95", " Ignore")
        self.decide("2019", "FIX")
        outcome = self.decided_check()
        self.assertEqual((outcome.found, outcome.result["ignored"][0]["reason"]), ([12], "asked"))

    def test_what_is_decided_as_fix_ranks_before_what_is_only_likely(self):
        self.decide("2019", "fix")
        self.site.routes["/a"] = CARD
        self.assertEqual(self.decided_check().found, [12, 100])

    def test_ignoring_covers_the_sentence_anywhere_and_the_value_unless_it_is_certain(self):
        self.decide("95", "ignore")
        self.site.publish({"/": CURRENT + STALE, "/new": STALE, "/party": "<p>Meet 95 clients."})
        self.assertEqual(len(self.decided_check().result["ignored"]), 3)
        self.site.routes["/new"] = "<p>We look after 95 clients."
        self.assertEqual(self.decided_check().found, [95])

    def test_ignoring_a_value_hides_it_no_more_once_it_is_a_former_one(self):
        self.decide("95", "ignore")
        self.site.publish({"/": CURRENT, "/party": "<p>Meet 95 clients."})
        self.assertEqual(
            self.check(self.site, "--decisions", "decisions.csv", facts=[{**CLIENTS, "retired": [95]}]).found, [95]
        )

    def test_a_line_stands_for_a_value_and_shows_its_places(self):
        head = (
            '<title>Hull</title><meta property="article:published_time" content="2026-03-04T09:00Z"><h2>Our yard</h2>'
        )
        pages = {f"/{verb}": f"{head}<p>{verb} 100 clients." for verb in ("Meet", "Greet", "Hear", "Visit")}
        self.site.publish({"/": CURRENT, **pages})
        (question,) = self.decided_check().result["questions"]
        (line,) = self.lines()
        shown = [line[name] for name in ("sentence", "title", "heading", "published", "approved_wording", "pages")]
        self.assertEqual(shown, ["Meet 100 clients.", "Hull", "Our yard", "2026-03-04", "We serve 120 clients.", "4"])
        self.assertEqual(line["place_3"], f"Hear 100 clients. · {self.site.url}/Hear · Hull · Our yard · 2026-03-04")
        self.assertEqual((line["ids"].split(), len(question["ids"]), len(question["places"])), (question["ids"], 4, 4))
        self.decide("Meet", "ignore")
        self.assertEqual(len(self.decided_check().result["ignored"]), 4)

    def test_open_lines_follow_the_site_and_decided_ones_stay(self):
        self.decide("2019", "ignore")
        self.site.publish({"/": CURRENT, "/a": reply(status=500)})
        self.decided_check()
        self.assertEqual([line["found"] for line in self.lines()], ["95", "12"])
        self.site.routes["/a"] = CURRENT
        self.decided_check()
        self.assertEqual([line["found"] for line in self.lines()], ["12"])

    def test_an_open_line_keeps_what_people_wrote_in_it(self):
        self.decide("95", "")
        self.check(self.site, "--decisions", "decisions.csv", facts=[{**CLIENTS, "value": 130}])
        self.assertEqual((self.lines()[0]["approved"], self.lines()[0]["reason"]), ("130", "asked"))

    def test_a_note_outlives_its_sentence_and_is_not_asked_about(self):
        self.decide("95", "")
        for page, asked in ((CURRENT, 1), ("<p>Meet 95 clients.", 2)):
            self.site.routes["/a"] = page
            self.decided_check()
            self.assertEqual([line["reason"] for line in self.lines()], ["asked", ""])
            self.assertIn(f"{asked} line", self.run_command("--review", "decisions.csv").out)

    def test_rewording_does_not_end_a_fix(self):
        self.decide("2019", "fix")
        self.decided_check()
        self.site.routes["/b"] = PAST.replace("12", "12 big")
        self.assertEqual([12 in self.decided_check("--since", "result.json").found for _ in range(2)], [True, True])

    def test_a_doubt_alone_sends_no_mail_and_is_counted_in_the_next(self):
        weekly = ("--quiet", "--since", "result.json", "--fail-on", "new")
        self.site.routes["/b"] = PAST + PAST.replace("12", "14")
        self.assertEqual(self.decided_check(*weekly)[:3], (0, "", ""))
        self.site.routes["/b"] += "<p>We serve 101 clients."
        self.assertIn("4 lines await", self.decided_check(*weekly).err)

    def test_a_renamed_fact_says_that_its_decisions_lapse(self):
        self.decide("95", "ignore")
        self.decided_check()
        args = ("--decisions", "decisions.csv", "--since", "result.json")
        self.assertRegex(
            self.check(self.site, *args, facts=[{**CLIENTS, "id": "firms"}]).err, "on clients no longer.*firms"
        )

    def test_a_page_that_was_let_off_one_term_is_not_let_off_another(self):
        def code():
            rules = [{"pages": "/b", "body": ["clients", "boats"]}]
            return self.check(self.site, "--decisions", "decisions.csv", facts=[], positioning={"rules": rules}).code

        code()
        self.decide("boats", "ignore")
        self.assertEqual(code(), 0)
        self.site.routes["/b"] = "<p>Nothing."
        self.assertEqual(code(), 1)
        self.decide("clients", "ignore")
        self.assertEqual(code(), 0)

    def test_an_ignored_card_does_not_carry_to_the_home_page(self):
        self.site.publish({"/": CURRENT, "/leeds": CARD})
        self.decided_check()
        self.decide("100", "ignore")
        self.site.publish({"/": CARD, "/leeds": CARD, "/hull": CARD, "/york": CARD})
        result = self.decided_check().result
        self.assertEqual(([row["url"] for row in result["rows"]], len(result["ignored"])), ([f"{self.site.url}/"], 3))

    def test_an_ignored_sentence_hides_no_page_that_went_wrong_later(self):
        self.decide("95", "ignore")
        self.decided_check("--since", "result.json")
        self.site.routes["/"] = STALE
        for _ in range(2):
            rows = self.decided_check("--since", "result.json").result["rows"]
            self.assertEqual([row["url"] for row in rows], [f"{self.site.url}/"])
        saved = Path("decisions.csv").read_text("utf-8")
        self.write("decisions.csv", saved.replace(f"{rows[0]['id']},", f"{rows[0]['id']},ignore"))
        self.assertEqual([self.decided_check("--since", "result.json").code for _ in range(2)], [0, 0])

    def test_another_word_is_refused_before_any_request(self):
        self.decide("2019", "maybe")
        self.site.log.clear()
        self.assert_refused(self.decided_check(), "line 3", "maybe")
        self.assertEqual(self.site.log, [])

    def test_exit_2_adds_nothing(self):
        self.site.routes.update({"/": reply(status=500), "/a": "<p>We serve 7 clients."})
        self.assertEqual((self.decided_check("--min-read", "90").code, len(self.lines())), (2, 2))

    def test_without_a_terminal_the_review_prints_the_undecided_lines(self):
        self.decide("95", "fix")
        printed = self.run_command("--review", "decisions.csv").out.splitlines()
        self.assertEqual(printed[0], "clients (approved: 120) · as in: We serve 120 clients.")
        self.assertRegex(printed[1], r"^  f\w+ 12 · doubt: about")
        self.assertRegex(printed[2], r"In 2019 we had \*\*12\*\* .*/b")
        self.assertIn("--answers", printed[3])
        self.assertEqual(printed[4:], ["1 line awaits a decision in decisions.csv."])
        self.assert_refused(self.run_command("--review", "none.csv"), "--decisions")


class Reports(WithDecisions):
    def test_a_sentence_on_many_pages_is_one_thing_to_fix(self):
        self.site.publish({f"/{number}": STALE for number in range(30)})
        outcome = self.check(self.site, "--html", "r.html", "--csv", "todo.csv")
        self.assertIn("1 different sentence, 30 mismatches", outcome.out)
        self.assertIn("and 26 more places", outcome.out)
        self.assertNotIn("/29", outcome.out)
        for name in ("r.html", "todo.csv"):
            self.assertRegex(Path(name).read_text("utf-8"), "/29")


@unittest.skipUnless(hasattr(os, "openpty"), "needs a pseudo-terminal")
class InATerminal(WithDecisions):
    def start(self):
        self.screen, terminal = os.openpty()
        self.addCleanup(os.close, self.screen)
        command = [sys.executable, SCRIPT, "--review", "decisions.csv"]
        process = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.addCleanup(os.close, terminal)
        return process

    def answer(self, prompt, keys):
        shown = b""
        while prompt.encode() not in shown:
            self.assertTrue(select.select([self.screen], [], [], 30)[0], shown)
            shown += os.read(self.screen, 4096)
        os.write(self.screen, keys.encode())
        return shown.decode()

    def test_each_answer_is_saved_at_once_and_the_rest_of_the_file_stays(self):
        header, first, second = Path("decisions.csv").read_text("utf-8-sig").replace(",", ";").splitlines()
        saved = f'Prüfung\r\n{header};notes\r\n{first};"two\nlines"\r\n{second};=keep\r\n'
        self.write("decisions.csv", saved.encode("cp1252"))
        process = self.start()
        self.assertRegex(self.answer("[q]uit?", "skip\n"), r"(?s)1 of 2.*approved: 120.*We serve .*\[95\].*/a")
        self.assertIn("2 of 2", self.answer("[q]uit?", "b"))
        self.assertIn("1 of 2", self.answer("[q]uit?", "i"))
        self.answer("Reason", "=one; Büro\n")
        self.answer("[q]uit?", "F")
        self.answer("Reason", "")
        wanted = saved.replace(";;;clients", ';ignore;"\'=one; Büro";clients', 1).replace(
            ";;;clients", ";fix;;clients", 1
        )
        self.assertEqual(Path("decisions.csv").read_bytes().decode("cp1252"), wanted)
        os.write(self.screen, b"\n")
        self.answer("0 lines await", "")
        self.assertEqual(process.wait(30), 0)

    def test_quit(self):
        process = self.start()
        self.answer("[q]uit?", "q")
        self.answer("2 lines await", "")
        self.assertEqual(process.wait(30), 0)

    def test_only_the_offered_keys_count(self):
        for typed in ("\x1b[F", "\x1b[B", "right\n"):
            with (
                self.subTest(typed),
                mock.patch.object(fc, "read_keys", side_effect=[typed, "s"]),
                mock.patch.object(fc, "write_stdout"),
            ):
                self.assertEqual(fc.asked_action(), "skip")
