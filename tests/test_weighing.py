import unittest

import facts_check as fc
from tests.support import CLIENTS, CURRENT, STALE, check_pages, config, values

HOME = "<title>Skiff boats</title><p>Around the harbour, 120 clients moor their boats."
PRICE = {"id": "price", "value": 120, "unit": "USD", "terms": ["month"], "near": ["summer"]}


def weighed(*others, home=HOME, fact=CLIENTS, path="/a"):
    return check_pages({"/": home, **{path + "x" * at: each for at, each in enumerate(others)}}, facts=[fact])


def weight(*others, **keys):
    """That of the 100 on the first of the other pages."""
    run = weighed(*others, **keys)
    return next(row.evidence.weight for row in run.rows + run.doubtful if row.value == 100)


class Signals(unittest.TestCase):
    BARE = "<p>The long summer evening brought exactly 100 clients together."

    def test_each_signal_moves_the_sum_its_way(self):
        bare = self.BARE
        with_signal = {
            fc.lacks_approved_value: weight(bare, bare, home="<p>Hello"),
            fc.is_worded_like_the_site: weight(HOME.replace("120", "100")) - 1,  # it shares words too
            fc.shares_words_with_the_site: weight(bare.replace("together", "to the harbour")),
            fc.is_price_with_its_name: weight(bare.replace("100 clients", "$100 monthly"), fact=PRICE),
            fc.has_qualifier: weight(bare.replace("exactly", "over")),
            fc.speaks_of_the_site: weight(bare.replace("exactly", "us")),
            fc.stands_out: weight(bare.replace("<p>", "<h2>")),
            fc.has_unusual_cue: weight(bare.replace("<p>", "<blockquote>")),
            fc.is_loosely_tied: weight(bare.replace("100 clients together", "clients in a total by then of 100")),
            fc.is_one_of_a_series: weight(bare, bare.replace("100", "90")),
            fc.page_has_approved_value: weight(bare + HOME),
            fc.page_has_other_values: weight(bare + "<p>90 clients sailed."),
            fc.names_the_pages_topic: weight("<h1>Summer</h1>" + bare),
            fc.distance: weight(bare, fact={**CLIENTS, "value": 400}, home=HOME.replace("120", "400")),
            fc.is_in_article: weight(bare, path="/how-it-all-began"),
        }
        for signal in fc.SIGNALS:
            with self.subTest(signal.reason):
                change = with_signal[signal.strength] - weight(bare)
                self.assertGreater(change * signal.weight, 0)

    def test_the_strongest_reason_is_named(self):
        cards = [f"<div><h3>{n}+</h3><p>Dental clients</p></div>" for n in (60, 70, 80)]
        self.assertEqual(
            {row.judgement.why for row in weighed(*cards).doubtful}, {"the same words stand with other figures too"}
        )

    def test_a_site_is_known_by_the_words_common_to_its_titles(self):
        named = "<title>Skiff news</title><p>The long summer evening brought Skiff 100 clients together."
        self.assertGreater(weight(named), weight(named.replace("Skiff 100", "Ketch 100")))

    def test_a_cue_that_the_sites_own_statements_have_is_none(self):
        advice = "<p>A regatta requires {} clients."
        self.assertEqual(values(weighed(advice.format(100)).doubtful), [100])
        usual = advice.format(120) + "<p>Each race needs 120 clients."
        self.assertEqual(values(weighed(advice.format(100), home=usual).findings), [100])

    def test_after_the_list_changed_the_leading_value_is_the_model(self):
        run = weighed(HOME, "<p>A storm kept 3 clients away that day.", fact={**CLIENTS, "value": 1200})
        self.assertEqual((values(run.findings), values(run.doubtful)), ([120, 120], [3]))

    def test_a_weak_mention_does_not_become_the_sites_model(self):
        run = weighed("<p>A storm kept exactly 3 clients away that day.", home="<p>Hello")
        self.assertEqual((run.findings, values(run.doubtful)), ([], [3]))

    def test_likeliest_first_and_roundings_last(self):
        run = weighed("<p>We have 100+ clients.", "<p>The hall was full with 90 clients.", STALE)
        self.assertEqual(values(run.findings), [95, 90, 100])
        run = weighed("<p>In 2019 there were 3 clients.", "<p>In 2020 there were 90 clients.")
        self.assertEqual(values(run.doubtful), [90, 3])

    def test_a_profile_stays_small(self):
        scales, finder = fc.TieCollector(listed := config(facts=[CLIENTS])), fc.FactFinder(listed)
        for number in range(fc.MAX_MODELS + 50):
            page = fc.read_html(f"<title>Page</title><p>We serve 120 clients in zone z{number}.")
            scales.add(page, list(finder.ties(page)))
        self.assertEqual((len(scales.models["clients"]), len(scales.name.titles)), (fc.MAX_MODELS, fc.MAX_TITLES))


class WhateverTheWeights(unittest.TestCase):
    def test_a_plain_statement_is_a_finding_however_far_off(self):
        run = weighed(CURRENT + "<p>We now serve 70,000 clients.<p>We serve 2 clients.", path="/how-it-all-began")
        self.assertCountEqual(values(run.findings), [70000, 2])

    def test_a_retired_value_is_never_doubtful(self):
        run = weighed("<blockquote>Ask 3 clients</blockquote>", fact={**CLIENTS, "retired": [3]})
        self.assertEqual(values(run.findings), [3])


class HalfUpdatedAndOld(unittest.TestCase):
    def found(self, path, source):
        return values(check_pages({"/": CURRENT, path: source}, facts=[CLIENTS]).findings)

    def test_the_right_figure_hides_no_stale_one_beside_it(self):
        cases = {
            "<p>Join our 95 happy clients.": [95],
            "<h3>1200</h3><p>Clients": [1200],
            "<p>Then 95 clients came.": [],
        }
        for source, wanted in cases.items():
            with self.subTest(source):
                self.assertEqual(self.found("/a", CURRENT + source), wanted)

    def test_the_body_of_an_old_post_is_about_the_past(self):
        def post(day, inside=STALE, after=""):
            return f'<article><time datetime="{day}"></time>{inside}</article>{after}'

        typed = '<script type="application/ld+json">{"@type": "NewsArticle", "datePublished": "2019-03-04"}</script>'
        cases = [
            ("/news/a", post("2019-03-04"), []),
            ("/news/a", typed + STALE, []),
            ("/2019/03/a", STALE, []),
            ("/2019/03/a", f"<div><h1>Cake</h1><p>We all had cake on the quay that day.</p></div>{STALE}", [95]),
            ("/about/us", typed.replace("News", "") + STALE, [95]),
            ("/news/a", post("2026-03-04"), [95]),
            ("/news/a", post("2019-03-04", "<p>Cake.</p>", f"<footer>{STALE}</footer>"), [95]),
            ("/about", post("2019-03-04"), [95]),
        ]
        for path, source, wanted in cases:
            with self.subTest(path=path, source=source):
                self.assertEqual(self.found(path, source), wanted)
