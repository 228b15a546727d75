import unittest

import facts_check as fc
from tests.support import CLIENTS, SITE, STALE, check_html, check_pages, config, values


class Facts(unittest.TestCase):
    def test_statuses(self):
        text = "".join(f"<p>We serve {n} clients.</p>" for n in (120, 118, 80, 95))
        run = check_html(text, {**CLIENTS, "also_accept": [118], "retired": [80]})
        self.assertEqual(
            {row.value: row.status for row in run.rows}, {120: "OK", 118: "OK", 80: "OUTDATED", 95: "MISMATCH"}
        )

    def test_a_label_and_an_id_are_only_names(self):
        fact = {"id": "since_founding", "label": "Projects this year", "value": 1200, "terms": ["project"]}
        self.assertEqual(values(check_html("We delivered 1,500 projects.", fact).findings), [1500])

    def test_since_allows_for_the_anniversary(self):
        text = "".join(f"<p>{n} years of experience</p>" for n in (27, 26, 25))
        self.assertEqual(values(check_html(text, {"since": 1999, "terms": ["years"]}).findings), [25])

    def test_pages_and_not_pages(self):
        scope = {"pages": ["/a/*"], "not_pages": "/a/old"}
        pages = dict.fromkeys(("/", "/a/new", "/a/old"), STALE)
        run = check_pages(pages, facts=[{**CLIENTS, **scope}], retired_phrases=[{"text": "serve", **scope}])
        self.assertEqual([row.url for row in run.rows], [f"{SITE}/a/new"] * 2)

    def test_near_misses_suggest_what_the_list_lacks(self):
        hints = {
            "We have 120 customers.": "“customers”",
            "A headcount of 120.": "“headcount of”",
            "97% clients": '"unit": "%"',
        }
        for text, words in hints.items():
            self.assertIn(words, check_html(text).near_misses["clients"][0].hint)
        self.assertEqual(list(fc.unnamed_facts(check_html(STALE))), [])

    def test_a_path_that_matches_no_page_is_pointed_out(self):
        notes = check_html(STALE, {**CLIENTS, "pages": ["/", "/abuot"]}).coverage.notes
        self.assertEqual([note.split()[2] for note in notes], ["/abuot"])

    def test_a_fact_checked_over_a_year_ago_names_its_owner(self):
        notes = [
            check_html(STALE, {**CLIENTS, "checked": day, "owner": "Sales"}).coverage.notes
            for day in ("2025-11-30", "2025-12-02")
        ]
        self.assertIn("ask Sales", notes[0][0])
        self.assertEqual(notes[1], [])

    def test_a_flood_of_mentions_is_cut_and_told(self):
        run = check_html("<p>Old " * (fc.MAX_MENTIONS + 1), retired_phrases=[{"text": "old"}])
        self.assertEqual(len(run.rows), fc.MAX_MENTIONS)
        self.assertIn("first 5,000", run.coverage.remarks[0])

    def test_explain_says_why_for_every_figure(self):
        page = fc.read_html("<p>We serve 95 clients. A 30-minute client call. We own 4 vans. In 2019 we had 9 clients.")
        outcomes = [each.outcome for each in fc.explain(page, config(facts=[CLIENTS]))]
        wanted = ("MISMATCH by the rule “term follows”", "unit of its own", "no term", "year", "-4.0 about the past")
        self.assertEqual(len(outcomes), len(wanted))
        for outcome, words in zip(outcomes, wanted):
            self.assertIn(words, outcome)


class Phrases(unittest.TestCase):
    def found(self, text, source):
        run = check_pages({"/": source}, retired_phrases=[{"text": text}])
        return [(row.where, row.snippet.match) for row in run.rows], len(run.doubtful)

    def test_what_matching_ignores(self):
        for written in (
            "FISHER'S  Grüße",
            "Fisher’s Gru\u0308\xadße",
            "Fish<b>er's</b>&nbsp;GRÜSSE",
            "Fisher's<br>Grü\u200bße",
        ):
            with self.subTest(written):
                self.assertEqual(len(self.found("Fisher's Grüße", f"<p>Straße: {written}!")[0]), 1)

    def test_the_match_is_marked_where_folding_changes_lengths(self):
        self.assertEqual(self.found("old name", "<p>Große Maße, Old Name")[0], [("page text", "Old Name")])

    def test_inside_a_longer_word(self):
        self.assertEqual(self.found("Ace", "<p>Space for aces"), ([("page text", "ace")], 0))
        self.assertEqual(self.found("Tide Pro", "<p>Tide Products"), ([], 1))
        self.assertEqual(len(self.found("旧名", "<p>これは旧名です")[0]), 1)

    def test_link_addresses_hold_phrases_but_no_figures(self):
        self.assertEqual(
            self.found("blühwerk", '<a href="/getbl%C3%BChwerk">x</a>')[0], [("link addresses", "blühwerk")]
        )
        self.assertEqual(check_html('<a href="/95-clients">x</a>').rows, [])

    def test_a_name_as_addresses_spell_it(self):
        for slug in ("grün-werk", "gruen_werk", "GrunWerk", "gr%C3%BCn%20werk"):
            self.assertEqual(len(self.found("Grün Werk", f'<a href="/p/{slug}/">x</a>')[0]), 1, slug)
        self.assertEqual(self.found("Grün Werk", '<a href="/grun/werk">x</a><p>grun-werk'), ([], 0))


class Ignoring(unittest.TestCase):
    def run_with(self, **entry):
        return check_html(STALE, ignore=[{"fact": "clients", "reason": "one office", **entry}])

    def test_an_entry_that_matches(self):
        run = self.run_with(value=95, pages=["/"], text="we SERVE", until="2026-12-01")
        self.assertEqual((run.findings, [row.judgement.why for row in run.ignored]), ([], ["one office"]))
        self.assertEqual(run.coverage.notes, ["No page names “clients”."])

    def test_idle_and_expired_entries_are_pointed_out(self):
        for entry in ({"value": 96}, {"pages": "/other"}, {"text": "other"}, {"until": "2026-11-30"}):
            run = self.run_with(**entry)
            self.assertEqual(values(run.findings), [95])
            self.assertIn("expired" if "until" in entry else "matched nothing", run.coverage.notes[0])


class Positioning(unittest.TestCase):
    PAGE = '<title>Boat Hire</title><meta name=description content="Day boats"><h1>Hello</h1><p>boat hire<p>Skippers'

    def unmet(self, **rule):
        run = check_pages({"/a/": self.PAGE}, positioning={"rules": [{"pages": "/a", **rule}]})
        return [tuple(each) for row in run.rows for each in row.unmet]

    def test_a_term_is_needed_three_times(self):
        self.assertEqual(self.unmet(term="boat hire"), [("desc", "“boat hire”", "Day boats")])

    def test_clauses(self):
        self.assertEqual(self.unmet(title=["boat", ["lease", "hire"]], h1=["hello", "hire"], body="skipper"), [])
        self.assertEqual(self.unmet(title=["boat", ["lease", "rent"]]), [("title", "“lease” or “rent”", "Boat Hire")])
        self.assertEqual([each[0] for each in self.unmet(h1="skippers")], ["h1"])

    def test_which_rule_applies(self):
        rules = [
            {"pages": "/a/b", "term": "x", "audience": "first"},
            {"pages": ["/a/*"], "term": "x", "audience": "second"},
        ]
        page = fc.read_html(self.PAGE)
        pages = [page._replace(url=SITE + path) for path in ("/a", "/a/b.html", "/a/c", "/a/free")]
        pages += [
            page._replace(url=f"{SITE}/a/d", final_url=f"{SITE}/e"),
            page._replace(url="https://x.example/a/b", origin=fc.ELSEWHERE),
        ]
        run = fc.judge(config(positioning={"rules": rules, "exempt": ["/a/free"]}), pages, fc.Coverage())
        self.assertEqual(
            [(each.path, each.audience) for each in run.placements.covered], [("/a/b", "first"), ("/a/c", "second")]
        )
        self.assertEqual(
            (run.placements.uncovered, run.placements.redirected), ([f"{SITE}/a"], [(f"{SITE}/a/d", f"{SITE}/e")])
        )
