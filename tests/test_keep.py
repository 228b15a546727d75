"""--keep and --weekly, and a memory that is never replaced by one that knows less."""

import json
import os
import sqlite3
import time
import unittest
from contextlib import closing
from pathlib import Path
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CURRENT, STALE, CommandTest, reply

OLD_PHONE = {"id": "phone", "phone": "020 7946 0018"}
NEW_PHONE = {**OLD_PHONE, "phone": "020 7946 0730"}
GROWTH = {"id": "growth", "value": 49, "unit": "GBP", "terms": ["month"], "near": ["Growth"]}


class Kept(CommandTest):
    def setUp(self):
        super().setUp()
        prices = "<p>Growth is £49 a month.<p>A survey is £94."
        self.site = self.publish({"/": f"{CURRENT}<p>020 7946 0730", "/a": f"<p>020 7946 0018{prices}"})

    def week(self, *facts, args=("--weekly",)):
        self.write("job/facts.json", {"site": self.site.url, "facts": facts})
        outcome = self.run_command("job/facts.json", "--delay", "0", *args)
        return outcome._replace(result=json.loads(Path("job/last.json").read_bytes()))

    def former(self, *facts):
        return [row["found"] for row in self.week(*facts).result["rows"] if row["status"] == "OUTDATED"]


class Flags(Kept):
    def test_a_sheet_needs_its_site_once(self):
        self.write("job/facts.csv", "id,value,terms\nclients,120,client")
        weekly = ("job/facts.csv", "--weekly", "--delay", "0")
        runs = [self.run_command(*weekly, "--site", self.site.url), self.run_command(*weekly)]
        self.assertEqual([run[:3] for run in runs], [(0, "", "")] * 2)
        self.assertEqual(set(os.listdir("job")), {"facts.csv", *fc.KEPT_FILES.values()})

    def test_a_folder_is_remembered_too(self):
        self.write("facts.csv", "id,value,terms\nclients,120,client")
        self.write("public/index.html", STALE)
        codes = [self.run_command("facts.csv", "--weekly", *args).code for args in (["--root", "public"], [])]
        self.assertEqual(codes, [1, 0])

    def test_known_findings_are_printed_by_hand_but_not_weekly(self):
        self.site.routes["/"] = f"{STALE}<p>020 7946 0730"
        self.week(CLIENTS)
        weekly = self.week(CLIENTS, {**NEW_PHONE, "retired": ["020 7946 0018"]})
        by_hand = self.week(CLIENTS, args=("--keep", "job"))
        self.assertEqual(["95, approved" in each.out for each in (weekly, by_hand)], [False, True])

    def test_a_stray_argument_gets_its_cure(self):
        self.assertIn("did you mean --weekly?", self.run_command("facts.csv", "--weekley").err)
        self.assertIn("quotation marks", self.run_command("--find", "020", "7946", "0018").err)

    def test_a_flag_overrides_its_file(self):
        self.week(CLIENTS, args=("--keep", "job", "--html", "web.html"))
        self.assertEqual((os.path.exists("web.html"), os.path.exists("job/report.html")), (True, False))

    def test_a_part_of_the_site_is_no_week(self):
        self.week(CLIENTS)
        self.week(CLIENTS, args=("--weekly", "--only", "/a"))
        self.assertEqual(len(Path("job/history.csv").read_bytes().splitlines()), 2)

    @unittest.skipUnless(hasattr(os, "geteuid") and os.geteuid() == 0, "needs root")
    def test_a_file_keeps_its_owner(self):
        self.week(CLIENTS)
        os.chown("job/decisions.csv", 1234, 1234)
        self.week(CLIENTS)
        self.assertEqual(os.stat("job/decisions.csv")[4:6], (1234, 1234))


class Memory(Kept):
    def setUp(self):
        super().setUp()
        self.week(OLD_PHONE, GROWTH)

    def test_a_check_without_since_carries_it_forward(self):
        self.week(NEW_PHONE, args=("--json", "job/last.json"))
        self.assertEqual(self.former(NEW_PHONE), ["020 7946 0018"])

    def test_no_other_task_or_site_replaces_it(self):
        before, staging = Path("job/last.json").read_bytes(), self.publish({"/": STALE})
        self.write("draft.md", "We serve 120 clients.")
        for args in (("--claims", "draft.md"), ("--discover",), ("--site", staging.url)):
            self.assert_refused(self.week(CLIENTS, args=(*args, "--json", "job/last.json")), "memory")
        self.assertIn("left as it is", self.week(CLIENTS, args=("--weekly", "--site", staging.url)).err)
        self.assertEqual(Path("job/last.json").read_bytes(), before)
        moved = self.week(CLIENTS, args=("--weekly", "--site", staging.url, "--accept"))
        self.assertEqual(moved.result["site"], staging.url)

    def test_it_outlasts_an_absence_and_a_new_id(self):
        self.week(NEW_PHONE)
        self.week(CLIENTS)
        self.assertEqual(self.former({**NEW_PHONE, "id": "helpline"}), ["020 7946 0018"])
        self.assertEqual(self.former({**GROWTH, "id": "plan", "value": 59}), ["£49"])

    def test_another_fact_inherits_nothing(self):
        self.assertEqual(self.former({**NEW_PHONE, "id": "fax"}), [])

    def test_it_outlasts_a_missing_currency(self):
        self.week({**GROWTH, "value": 59, "unit": ""})
        self.assertEqual(self.former({**GROWTH, "value": 59}), ["£49"])

    def test_a_slip_is_no_former_value(self):
        self.week({**GROWTH, "value": 94})
        self.assertEqual(self.former(GROWTH), [])

    def test_a_right_rounding_is_no_former_value(self):
        self.site.routes["/"] = "<p>We serve over 100 clients.<p>We serve 100 clients."
        self.week({**CLIENTS, "value": 100, "rounding": True})
        self.assertEqual(self.former({**CLIENTS, "rounding": True}), ["100"])

    def test_its_loss_is_told(self):
        self.write("job/last.json", "")
        outcome = self.week(OLD_PHONE)
        self.assertEqual((outcome.code, "missing or empty" in outcome.err), (1, True))

    def test_a_decided_line_without_ids_decides_nothing_else(self):
        self.write("job/decisions.csv", "id,decision\nf0123456789,ignore\n")
        self.assertEqual(self.former({**GROWTH, "value": 59}), ["£49"])
        self.assertEqual(list(fc.read_decisions(fc.load_sheet("job/decisions.csv", fc.DECISIONS), "")), ["f0123456789"])


class Caching(Kept):
    def is_asked_anew(self):
        self.week(CLIENTS, args=("--weekly", "--cache", "cache.db"))
        return "If-None-Match" not in [each for each in self.site.log if each.path == "/"][-1].headers

    def test_a_page_is_read_afresh_within_four_weeks(self):
        self.site.routes["/"] = reply(CURRENT, ETag='"1"')
        self.assertEqual([self.is_asked_anew(), self.is_asked_anew()], [True, False])
        with mock.patch.object(time, "time", return_value=time.time() + 28 * 24 * 3600):
            self.assertTrue(self.is_asked_anew())

    def test_no_store(self):
        self.site.routes["/"] = reply(CURRENT, ETag='"1"', Cache_Control="private, no-store")
        self.assertEqual([self.is_asked_anew(), self.is_asked_anew()], [True, True])
        with closing(sqlite3.connect("cache.db")) as cache:
            self.assertEqual(cache.execute("SELECT count(*) FROM facts_check_pages").fetchone(), (0,))
