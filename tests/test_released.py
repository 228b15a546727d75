"""What users rely on: each task's JSON, key for key, and the files that released versions stored.

After a deliberate change, `REWRITE_EXPECTED=1 python3 -m unittest tests.test_released` writes the
expected files anew; read their diff. The files under tests/stored are never rewritten.
"""

import json
import os
import shutil
from pathlib import Path

from tests.support import CLIENTS, CURRENT, EXAMPLE_LIST, EXAMPLE_SITE, ROOT, STALE, CommandTest, reply

EXPECTED, STORED = ROOT / "tests" / "expected", ROOT / "tests" / "stored"


class EachTask(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(EXAMPLE_SITE, "tests/site")
        shutil.copy(EXAMPLE_LIST, "facts.json")
        shutil.copy(ROOT / "tests" / "draft.md", ".")

    def assert_prints(self, name, *args, server=None):
        printed = self.run_command(*args).out
        if server:
            printed = printed.replace(server.url, "http://site.test")
        if os.environ.get("REWRITE_EXPECTED"):
            (EXPECTED / name).write_text(printed, "utf-8")
        self.assertEqual(printed, (EXPECTED / name).read_text("utf-8"))

    def test_check(self):
        self.assert_prints("check.json", "facts.json", "--root", "tests/site", "--json", "-")
        self.assert_prints("report.md", "facts.json", "--root", "tests/site")

    def test_a_second_week_with_pages_that_fail(self):
        site = self.publish({"/a": STALE, "/b": STALE.replace("95", "99"), "/c": CURRENT, "/inner": STALE})
        site.routes["/robots.txt"] = "User-agent: *\nDisallow: /inner"
        self.check(site, "--since", "result.json")
        site.routes.update({"/a": reply(status=500), "/b": CURRENT, "/c": "<p>We look after 101 clients."})
        args = ("facts.json", "--delay", "0", "--since", "result.json", "--json", "-")
        self.assert_prints("weekly.json", *args, server=site)

    def test_discover(self):
        self.assert_prints("discover.json", "--discover", "--root", "tests/site", "--json", "-")

    def test_explain(self):
        self.assert_prints("explain.json", "facts.json", "--root", "tests/site", "--explain", "/about", "--json", "-")

    def test_claims(self):
        self.assert_prints("claims.json", "facts.json", "--claims", "draft.md", "--json", "-")

    def test_sources(self):
        site = self.serve({"/crm": CURRENT})
        self.write("facts.json", {"facts": [{**CLIENTS, "source": f"{site.url}/crm"}]})
        self.assert_prints("sources.json", "facts.json", "--sources", "--delay", "0", "--json", "-", server=site)

    def test_the_work_list_keeps_its_columns_in_place(self):
        head = self.run_command("facts.json", "--root", "tests/site", "--csv", "-").out.splitlines()[0]
        released = "\ufeffstatus,subject,approved,found,page,where,sentence,owner,source,change,first_seen,file,line"
        self.assertEqual(head[: len(released)], released)


class StoredByTheFirstRelease(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(STORED / "1.0.0", ".", dirs_exist_ok=True)

    def test_a_result_makes_its_findings_known(self):
        outcome = self.run_for_json("facts.json", "--root", "site", "--since", "result.json", "--fail-on", "new")
        result = outcome.result
        rows = [row for row in result["rows"] if row["status"] != "OK"] + result["positioning"]["pages"]
        self.assertEqual([(row["change"], row["first_seen"]) for row in rows], [("known", "2026-11-24")] * 4)
        self.assertEqual((outcome.code, result["fixed"], result["carried"], len(result["ignored"])), (0, [], [], 1))

    def test_a_history_goes_on(self):
        before = Path("history.csv").read_text()
        self.run_command("facts.json", "--root", "site", "--history", "history.csv")
        self.assertEqual(Path("history.csv").read_text(), before + "2026-12-01,https://shop.example,2,0,1,1,1,1,1\n")

    def verdicts(self, result):
        return {claim["id"]: claim["verdict"] for claim in result["claims"]}

    def test_evidence_and_a_claims_result_give_the_same_verdicts(self):
        stored = self.verdicts(json.loads(Path("claims.json").read_bytes()))
        self.assertEqual(sorted(stored.values()), ["contradicted", "unverified", "verified"])
        os.remove("result.json")
        for args in (("--evidence", "evidence.json"), ("--since", "claims.json")):
            with self.subTest(args):
                outcome = self.run_for_json("facts.json", "--claims", "draft.md", *args)
                self.assertEqual(self.verdicts(outcome.result), stored)


class StoredByTheSecondRelease(CommandTest):
    WEEKLY = ("facts.csv", "--root", "site", "--since", "result.json", "--decisions", "decisions.csv")

    def setUp(self):
        super().setUp()
        shutil.copytree(STORED / "1.1.0", ".", dirs_exist_ok=True)

    def test_its_list_result_and_decisions_give_a_silent_week(self):
        outcome = self.run_for_json(*self.WEEKLY, "--history", "history.csv", "--fail-on", "new", "--quiet")
        self.assertEqual((outcome[:3], outcome.result["fixed"]), ((0, "", ""), []))
        self.assertCountEqual(outcome.found, [12, 101, "Old Name"])
        self.assertCountEqual([row["found"] for row in outcome.result["ignored"]], ["95", "80", "0113 496 0777"])
        self.assertEqual(len(Path("history.csv").read_bytes().splitlines()), 3)

    def test_its_decided_lines_stay_as_they_are_and_cover_their_own_sentences_only(self):
        decided = [line for line in Path("decisions.csv").read_bytes().splitlines() if b"asked sales" in line]
        self.write("site/new.html", "<p>Meet 95 clients.")
        self.assertIn(95, self.run_for_json(*self.WEEKLY).found)
        header, *lines = Path("decisions.csv").read_bytes().splitlines()
        self.assertEqual((len(decided), set(decided) - set(lines), b",ids" in header), (4, set(), True))

    def test_its_result_gives_the_former_values(self):
        self.write("facts.csv", Path("facts.csv").read_text("utf-8").replace("£49", "£55"))
        self.assertIn("was 49 GBP, now 55 GBP.** 2 places left", self.run_for_json(*self.WEEKLY).out)


class StoredByTheThirdRelease(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(STORED / "1.2.0", ".", dirs_exist_ok=True)

    def test_its_folder_goes_on_under_weekly_with_its_former_values_and_decisions(self):
        outcome = self.run_command("facts.csv", "--root", "site", "--weekly")
        result = json.loads(Path("last.json").read_bytes())
        self.assertEqual((outcome[:3], result["fixed"]), ((0, "", ""), []))
        outdated = [row["found"] for row in result["rows"] if row["status"] == "OUTDATED"]
        self.assertCountEqual(outdated, ["£30", "£30", "post@quay.example"])
        self.assertEqual({row["fact"] for row in result["ignored"]}, {"clients", "hours"})
        self.assertEqual(len(Path("history.csv").read_bytes().splitlines()), 5)
