import csv
import io
import re
import unittest

import facts_check as fc
from tests.support import CLIENTS, SITE, STALE, check_html, check_pages

HEADER = "date,site,pages_read,pages_not_read,mismatches,outdated,retired_phrases,matches,positioning_lost"


def markdown(run):
    return "".join(fc.as_markdown(fc.outline(run)))


def page(run, trend=()):
    return "".join(fc.as_html(fc.outline(run, trend)))


class Reports(unittest.TestCase):
    def test_a_footer_is_quoted_once_with_its_pages(self):
        report = markdown(check_pages(dict.fromkeys(("/a", "/b", "/c"), STALE), facts=[CLIENTS]))
        self.assertEqual((report.count("We serve **95** clients"), report.count(f"<{SITE}/")), (1, 3))

    def test_a_fact_and_a_value_are_one_entry_that_says_how_sure_it_is(self):
        pages = {"/a": STALE, "/b": "<p>Meet 95 clients.", "/c": "<h3>99+</h3><p>Clients"}
        entries = re.findall(r"(?m)^- .*", markdown(check_pages(pages, facts=[CLIENTS])))
        wanted = [
            "- clients: **95**, approved 120 · certain · on 2 pages",
            "- clients: **99+**, approved 120 · needs a look",
        ]
        self.assertEqual(entries, wanted)

    def test_it_says_once_how_to_set_a_finding_aside(self):
        self.assertEqual(markdown(check_html(STALE + STALE.replace("95", "99"))).count("--review"), 1)

    def test_text_that_starts_like_markup(self):
        for text, wanted in {
            "# a": r"\# a",
            "1. a": r"1\. a",
            "- a": r"\- a",
            "1.5 a_b": "1.5 a_b",
            "www.a.example.": "`www.a.example`.",
        }.items():
            self.assertEqual(fc.markdown_line([text]), wanted)

    def test_html_links_open_the_sentence(self):
        cases = {
            "<p>Well-fed, we serve 95 clients.": "Well%2Dfed%2C%20we%20serve%2095%20clients.",
            "<h3>95+</h3><p>Clients</p>": "95%2B,-Clients",
            "<dl><dt>Clients<dd>95</dl>": "Clients-,95",
        }
        for source, fragment in cases.items():
            self.assertIn(f'href="{SITE}/#:~:text={fragment}"', page(check_html(source)))

    def test_html_loads_nothing_and_links_only_to_the_web(self):
        run = check_html(STALE, {**CLIENTS, "owner": 'A "B"'})
        run.coverage.unread.append(fc.Unread("javascript:alert(1)", "no address"))
        report = page(run, [("2026-11-24", 3), ("2026-12-01", 1)])
        self.assertEqual({link.split(":")[0] for link in re.findall(r'(?:href|src)="([^"]*)"', report)}, {"https"})
        self.assertEqual(
            (report.count("<rect"), report.count("<section"), report.count("<script")),
            (2, report.count("</section"), 1),
        )
        self.assertIn('data-owner="A &quot;B&quot;"', report)

    def test_the_work_list(self):
        text = "".join(fc.as_csv(check_html('<p>=1+1 "we" serve 95 clients</p><p>We serve 120 clients'), strict=False))
        rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
        self.assertEqual((text[0], [row["sentence"] for row in rows]), ("\ufeff", ['\'=1+1 "we" serve 95 clients']))


class History(unittest.TestCase):
    LINE = f"2026-12-01,{SITE},1,0,1,0,0,0,0"

    def continued(self, data):
        return fc.HISTORY.read(data, "history.csv").edited(added=[fc.history_row(check_html(STALE))])

    def test_a_new_file_gets_the_header(self):
        self.assertEqual(self.continued(b"").decode(), f"{HEADER}\n{self.LINE}\n")

    def test_it_is_continued_in_the_form_a_spreadsheet_saved(self):
        for encoding, delimiter, end in (("utf-8-sig", ";", "\r\n"), ("utf-16", "\t", "\r\n"), ("cp1252", ",", "\r")):
            saved = f"Prüfung{end}{HEADER}{end}24.11.2026,{SITE},1,0,2,1,0,0,0".replace(",", delimiter)
            data = self.continued(saved.encode(encoding))
            self.assertEqual(data.decode(encoding), saved + end + self.LINE.replace(",", delimiter) + end)
            trend = fc.trend_of(fc.HISTORY.read(saved.encode(encoding), "h"), check_html(STALE))
            self.assertEqual(trend, [("24.11.2026", 3), ("2026-12-01", 1)])

    def test_columns_keep_their_order(self):
        self.assertTrue(self.continued(b"Site,Note,Mismatches,Date\n").endswith(f"{SITE},,1,2026-12-01\n".encode()))

    def test_another_file_is_refused(self):
        self.assertRaisesRegex(fc.UsageError, "no history", self.continued, b"name,phone\n")
