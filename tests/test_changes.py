from datetime import date
from pathlib import Path

from tests.support import CLIENTS, CURRENT, STALE, CommandTest, redirect, reply


class Changes(CommandTest):
    def setUp(self):
        super().setUp()
        self.site = self.publish({"/a": STALE, "/b": CURRENT})
        self.first = self.weekly()
        self.today = date(2026, 12, 8)

    def weekly(self, *args, **keys):
        return self.check(self.site, "--since", "result.json", "--fail-on", "new", *args, **keys)

    def changes(self, outcome):
        return [(row["change"], row["first_seen"]) for row in outcome.result["rows"] if row["status"] != "OK"]

    def test_a_first_run_has_only_new_findings(self):
        self.assertEqual((self.first.code, self.changes(self.first)), (1, [("new", "2026-12-01")]))

    def test_rewording_is_not_new_and_quiet_prints_nothing(self):
        self.site.routes["/a"] = "<p>Today we look after 95 clients."
        outcome = self.weekly("--quiet")
        self.assertEqual((outcome[:3], self.changes(outcome)), ((0, "", ""), [("known", "2026-12-01")]))
        self.assertEqual(self.check(self.site, "--since", "result.json").code, 1)

    def test_another_value_is_new_and_the_report_leads_with_it(self):
        self.site.routes["/a"] = STALE.replace("95", "99")
        outcome = self.weekly("--quiet", "--out", "report.md")
        self.assertEqual((outcome.code, [row["found_value"] for row in outcome.result["fixed"]]), (1, [95]))
        self.assertRegex(outcome.out, r"1 new, 1 fixed.*\n.*approved 120.*\n.*99 clients.*\n.*/a ")
        self.assertRegex(Path("report.md").read_text("utf-8"), r"\A[^#]*#[^#]*Since 2026-12-01[^#]*## New")

    def test_an_unreachable_page_is_carried_along(self):
        self.site.routes["/a"] = reply(status=500)
        outcome = self.weekly()
        self.assertEqual((self.weekly().result["fixed"], len(outcome.result["carried"])), ([], 1))
        self.site.routes["/a"] = STALE
        self.assertEqual(self.changes(self.weekly()), [("known", "2026-12-01")])

    def test_a_page_that_was_read_in_part_fixes_nothing(self):
        self.site.routes["/a"] = "<title>Us</title><script src=app></script>"
        self.assertEqual([len(self.weekly().result[key]) for key in ("fixed", "carried")], [0, 1])

    def test_a_failed_run_keeps_the_earlier_result(self):
        before = Path("result.json").read_bytes()
        self.site.routes.clear()
        self.assertEqual((self.weekly().code, Path("result.json").read_bytes()), (2, before))

    def test_lost_positioning_changes_too(self):
        rules = {"positioning": {"rules": [{"pages": "/b", "body": "boats"}]}}
        self.assertEqual(
            [self.weekly(**rules).result["positioning"]["pages"][0]["change"] for _ in range(2)], ["new", "known"]
        )
        self.site.routes["/b"] = "<p>Boats"
        self.assertEqual([row["kind"] for row in self.weekly(**rules).result["fixed"]], ["positioning"])

    def test_changing_the_list_is_not_passed_off_as_a_fix(self):
        ignored = self.weekly(ignore=[{"fact": "clients", "reason": "one office"}])
        self.assertEqual((ignored.result["fixed"], ignored.result["ignored"][0]["reason"]), ([], "one office"))
        self.weekly()
        self.assertIn("no longer tied", self.weekly(facts=[{**CLIENTS, "terms": ["cleint"]}]).gaps)
        self.weekly()
        self.assertIn("No longer checked", self.weekly(facts=[{"id": "vans", "value": 4, "terms": ["van"]}]).gaps)

    def test_strict_fails_on_a_new_doubt_once(self):
        self.site.routes["/b"] = "<blockquote>We have 30 clients</blockquote>"
        self.assertEqual([self.weekly("--strict").code for _ in range(2)], [1, 0])

    def test_a_doubt_that_becomes_a_finding_is_new(self):
        self.site.routes["/b"] = "<blockquote>We have 30 clients</blockquote>"
        self.assertEqual(self.weekly().code, 0)
        self.site.routes["/b"] = "<p>We have 30 clients</p>"
        self.assertIn(("new", "2026-12-08"), self.changes(self.weekly()))

    def test_another_file_is_refused_and_kept(self):
        for content in ("notes", '{"claims": []}', '{"rows": 5}', '{"rows": [], "format": 99}'):
            self.assert_refused(self.check(self.site, "--since", self.write("other.json", content)), "other.json")


class Identity(CommandTest):
    def week(self, pages, **keys):
        self.site.routes.clear()
        self.site.publish(pages)
        return self.check(self.site, "--since", "result.json", "--fail-on", "new", **keys)

    def setUp(self):
        super().setUp()
        self.site = self.serve()
        self.week({"/": CURRENT, "/a": STALE})

    def told(self, outcome):
        changes = [row["change"] for row in outcome.result["rows"] if row["status"] != "OK"]
        return changes, len(outcome.result["fixed"]), len(outcome.result["carried"])

    def test_a_further_sentence_is_new(self):
        outcome = self.week({"/": CURRENT, "/a": f"<p>Our desk looks after 95 clients.</p>{STALE}"})
        self.assertCountEqual(self.told(outcome)[0], ["known", "new"])

    def test_a_page_that_gains_a_slash_or_moves_brings_its_findings_along(self):
        for path in ("/a/", "/firm/about"):
            self.assertEqual(self.told(self.week({"/": CURRENT, path: STALE})), (["known"], 0, 0))

    def test_a_page_that_left_the_sitemap_is_asked_for(self):
        self.site.publish({"/": CURRENT})
        self.assertEqual(self.told(self.check(self.site, "--since", "result.json")), (["known"], 0, 0))
        self.assertEqual(self.told(self.week({"/": CURRENT})), ([], 1, 0))

    def test_a_card_on_another_page_is_new(self):
        card = "<div><h3>100</h3><p>Clients</p></div>"
        self.week({"/": CURRENT, "/a": card})
        self.assertCountEqual(self.told(self.week({"/": card, "/a": card}))[0], ["known", "new"])

    def test_a_sentence_that_matched_is_a_finding_and_stays_one(self):
        quote = "<blockquote>We now have {} clients on the books, he says.</blockquote>".format
        self.week({"/": CURRENT, "/a": quote(120), "/b": quote(7)})
        self.week({"/": CURRENT, "/a": reply(status=500), "/b": quote(7)})
        for _ in range(2):
            self.assertEqual(self.week({"/": CURRENT, "/a": quote(12), "/b": quote(7)}).found, [12])

    def test_a_changed_list_finds_every_place_with_the_old_value(self):
        pages = {"/": CURRENT, "/a": "<p>In 2019 we had 120 clients."}
        self.week(pages)
        outcome = self.week({**pages, "/": CURRENT.replace("120", "900")}, facts=[{**CLIENTS, "value": 900}])
        self.assertEqual((outcome.found, outcome.result["rows"][0]["matched_before"]), ([120], True))

    def test_a_matched_sentence_is_kept_in_sight_when_it_shows_a_zero_or_another_currency(self):
        facts = [CLIENTS, {"id": "price", "value": 49, "unit": "EUR", "terms": ["month"]}]
        self.week({"/": CURRENT + "<p>It is €49 a month."}, facts=facts)
        pages = {"/": "<p>We serve 0 clients.</p><p>It is $49 a month."}
        for _ in range(2):
            self.assertEqual(self.week(pages, facts=facts).found, [0, 49])

    def test_a_page_that_moved_out_of_the_sitemap_is_not_fixed(self):
        self.site.publish({"/": CURRENT})
        self.site.routes.update({"/a": redirect("/b"), "/b": STALE})
        self.assertEqual(self.told(self.check(self.site, "--since", "result.json")), (["known"], 0, 0))

    def test_a_further_surface_that_loses_its_term_is_new(self):
        rules = {"positioning": {"rules": [{"pages": "/", "title": "boats", "body": "boats"}]}}
        pages = ("<title>Boats</title><p>Hi", "<title>Us</title><p>Hi", "<title>Boats</title><p>Hi")
        self.assertEqual([self.week({"/": page}, facts=[], **rules).code for page in pages], [1, 1, 0])
