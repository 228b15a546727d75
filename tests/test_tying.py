"""The examples in the rules' docstrings, and further wordings.

A case is HTML, or (HTML, fact), or (HTML, fact, language).
"""

import inspect
import json
import re
import unittest

import facts_check as fc
from tests.support import CLIENTS, check_html, config, values

FOUNDED = {"value": 2005, "before": ["founded in", "since", "gegründet"]}
YEARS = {"value": 25, "terms": ["years"]}
NPS = {"value": 60, "before": ["NPS of"]}
SHARE = {"value": 90, "unit": "%", "terms": ["client", "satisfaction"]}
DOCSTRING_FACTS = [
    CLIENTS,
    FOUNDED,
    YEARS,
    NPS,
    {"value": 4.6, "terms": ["rating", "stars"]},
    {"value": 3000000, "unit": "EUR", "terms": ["revenue"]},
    {"value": 3000000, "terms": ["funding"]},
    {"value": 49, "terms": ["month"]},
    {"value": 39, "unit": "EUR", "terms": ["mooring"]},
    {"value": 80, "unit": "EUR", "terms": ["month"], "near": ["Winter storage"]},
    {"value": 50, "terms": ["training"]},
    {"value": 72, "unit": "hours", "terms": ["delivery"]},
    {"value": 120, "terms": ["berth"], "range": [50, 500]},
    {"value": 120, "terms": ["skipper"], "near": ["ours"], "not_near": ["Wales"]},
]
EXAMPLE = re.compile(r"(?m)^\s*(Yes|No)(?: \((\w+)\))?: (.*)")


def json_ld(**data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def run(case):
    source, fact, lang = (*((case,) if isinstance(case, str) else case), None, None)[:3]
    return check_html(source, {"id": "fact", **(fact or CLIENTS)}, lang=lang or "en")


def outcomes(rule, source, lang):
    """What a rule says of each figure and fact of an example, or of each tie that is proposed for it."""
    facts = config(facts=[{**fact, "id": f"fact{at}"} for at, fact in enumerate(DOCSTRING_FACTS)]).facts
    passages = fc.read_html(source).passages
    figures = [figure for passage in passages for figure in fc.figures_in(passage, fc.LANGUAGES[lang or "en"])]
    pairs = [(figure, fact) for figure in figures for fact in facts]
    if rule in fc.RULES:
        return [bool(rule(*pair)) for pair in pairs]
    return [rule(tie) for pair in pairs if (tie := fc.proposal(*pair))]


def docstring_examples():
    functions = (function for _, function in inspect.getmembers(fc, inspect.isfunction))
    return {function: EXAMPLE.findall(function.__doc__ or "") for function in functions}


class Docstrings(unittest.TestCase):
    def test_every_rule_has_an_example_and_a_near_miss(self):
        for rule in (*fc.RULES, *(each.applies for each in fc.OBJECTIONS + fc.CUES)):
            with self.subTest(rule.__name__):
                self.assertEqual({answer for answer, _, _ in docstring_examples()[rule]}, {"Yes", "No"})

    def test_the_examples_are_true(self):
        for rule, examples in docstring_examples().items():
            for answer, lang, source in examples:
                with self.subTest(rule.__name__, example=source):
                    said = outcomes(rule, source, lang)
                    self.assertTrue(said, "the example reaches the rule")
                    self.assertEqual(any(said), answer == "Yes")


class MoreWordings(unittest.TestCase):
    def test_statements(self):
        cases = [
            ("95 govt. clients", 95),
            ("95 · Happy clients", 95),
            (("<div><h3>08</h3><p>Depots</p></div>", {"value": 9, "terms": ["depots"]}), 8),
            (("<div><h3>95+</h3><p>Project Done</p></div>", {"value": 120, "terms": ["projects"]}), 95),
            (("Book mooring from €49 a week.", {"value": 39, "unit": "EUR", "before": ["mooring from"]}), 49),
            (("Starter plan: $59", {"value": 49, "terms": ["starter plan"]}), 59),
            ((json_ld(foundingDate="2009-06"), FOUNDED), 2009),
            ("Ask any of our 95 clients.", 95),
            (("From $59 per month", {"value": 49, "terms": ["month"]}), 59),
            (("$2M+ in community impact", {"value": 3000000, "terms": ["impact"]}), 2000000),
            (("We received €3m in donations", {"value": 3000000, "terms": ["donations"]}), 3000000),
            (("2015 / Founded", FOUNDED), 2015),
            (("It was founded in 1950 by two sisters from Kiel.", FOUNDED), 1950),
            (("It has been building boats for 20 years.", YEARS), 20),
            (("a 20-year track record", YEARS), 20),
            ("Shop is proud of its 1,200 clients.", 1200),
            (("Plans cost $59/month.", {"value": 49, "unit": "USD", "terms": ["month"]}), 59),
            (("<div><h3>95</h3><p>Clients</p><p>worldwide</p></div>", {**CLIENTS, "near": ["worldwide"]}), 95),
            ("The number of clients in our care now stands at 95.", 95),
            ("95 highly regarded independent regional retail clients", 95),
            (("Our team has grown to 35 people.", {"value": 40, "terms": ["team"]}), 35),
            (("Unser Kundenstamm ist auf 95 angewachsen.", CLIENTS, "de"), 95),
            (("95 Privat- und Firmenkunden", {"value": 120, "terms": ["*kunden"]}, "de"), 95),
            (("<div><h3>2009</h3><p>Founded</p></div>", FOUNDED), 2009),
            (("Founded in May 2009", FOUNDED), 2009),
            (("<div><h3>72</h3><p>NPS</p></div>", NPS), 72),
            (("60% of our many graduates become clients", SHARE), 60),
            (("<div><b>93%</b><span>of our clients stay</span></div>", SHARE), 93),
            (("Un índice de satisfacción del 95 %", {**SHARE, "terms": ["satisfacción"]}, "es"), 95),
            ((json_ld(numberOfEmployees={"value": 35}), {"value": 40, "terms": ["medewerkers"]}), 35),
            ((json_ld(reviewCount="31"), {"value": 40, "terms": ["reviews"]}), 31),
            ((json_ld(foundingDate="2009-06-01"), FOUNDED), 2009),
            (("1.234 clients", {**CLIENTS, "also_accept": [1.234]}), 1.234),
            ('<p lang="fr">Nous avons 5 120 clients</p>', 5120),
            (("39,– € im Monat", {"value": 49, "unit": "EUR", "terms": ["Monat"]}, "de"), 39),
            (("39,- € im Monat", {"value": 49, "unit": "EUR", "terms": ["Monat"]}, "de"), 39),
            (("14-tägiges Rückgaberecht", {"value": 14, "unit": "days", "terms": ["Rückgabe"]}, "de"), 14),
            (("Unsere 20-jährige Erfahrung", {"value": 25, "terms": ["Jahre"]}, "de"), 20),
            (("20+ Yrs Experience", YEARS), 20),
            (("Sono oltre 95 i clienti", {"value": 120, "terms": ["clienti"]}, "it"), 95),
            (("<div><b>2</b><b>million</b><p>Users</p></div>", {"value": 3000000, "terms": ["users"]}), 2000000),
        ]
        for case, value in cases:
            with self.subTest(case):
                self.assertEqual(values(run(case).rows), [value])

    def test_terms_that_stand_apart_or_in_another_form(self):
        cases = [
            ("A big team of {} engineers waits for your call.", ["team"], "en"),
            ("Boats mended in 2026: {}", ["boats mended"], "en"),
            ("Este año hay {} plaza libre más en el puerto.", ["plazas"], "es"),
        ]
        for source, terms, lang in cases:
            with self.subTest(source):
                fact = {"value": 120, "terms": terms}
                self.assertEqual(values(run((source.format(120), fact, lang)).rows), [120])
                differing = run((f"<p>{source.format(120)}<p>Also: {source.format(60)}", fact, lang))
                self.assertEqual(values(differing.findings + differing.doubtful), [60])

    def test_a_loose_tie_needs_a_figure_like_the_facts(self):
        for case in [("Wir haben 7 Neukunden.", CLIENTS, "de"), "Our clients all came to 7"]:
            with self.subTest(case):
                self.assertEqual(run(case).rows + run(case).doubtful, [])

    def test_no_statements(self):
        cases = [
            "Step 2 clients sign",
            (json_ld(ratingCount=31), {"value": 4.6, "terms": ["rating"]}),
            "Top 3 clients",
            "$99 clients",
            "01 Clients",
            "Call 020 7946 0000 client desk",
            "95. Clients love us",
            "95 vans 7-9 clients",
            "10 years of client work",
            "95% of clients",
            ("95 very happy clients", {**CLIENTS, "window": 2}),
            ("95 highly regarded independent regional clients", {**CLIENTS, "window": 4}),
            ("95 clientele", {**CLIENTS, "whole_words": True}),
            ("95 clients", SHARE),
            ("95 clients", {**CLIENTS, "near": ["Europe"]}),
            (json_ld(numberOfEmployees={"minValue": 10, "maxValue": 50}), {"value": 40, "terms": ["employee"]}),
        ]
        for case in cases:
            with self.subTest(case):
                self.assertEqual(run(case).rows + run(case).doubtful, [])


class Competition(unittest.TestCase):
    def subjects(self, text, *facts):
        return sorted((fc.plain_number(row.value), row.subject) for row in check_html(text, *facts).rows)

    def test_the_nearest_term_wins(self):
        facts = {"id": "pilots", "value": 300, "terms": ["pilot"]}, {"id": "ports", "value": 20, "terms": ["port"]}
        self.assertEqual(
            self.subjects("300 pilots 20+ ports in the pilot network", *facts), [(20, "ports"), (300, "pilots")]
        )

    def test_one_facts_value_hides_no_other_facts_term(self):
        downloads = {"id": "downloads", "value": 95000, "terms": ["download"]}
        self.assertEqual(self.subjects("95 clients", CLIENTS, downloads), [(95, "clients")])

    def test_a_draw_and_a_leading_phrase_share(self):
        facts = CLIENTS, {**CLIENTS, "id": "same"}, {"id": "led", "value": 120, "before": ["home to"]}
        self.assertEqual(self.subjects("home to 120 clients", *facts), [(120, "clients"), (120, "led"), (120, "same")])


class Rounding(unittest.TestCase):
    def test_honest_and_other_roundings(self):
        honest = [("500+", 520), ("over 500", 520), ("about 500", 520), ("1.2M", 1234567), ("nearly 300", 292)]
        wrong = [
            ("600+", 520),
            ("500+", 600),
            ("100+", 520),
            ("500", 520),
            ("about 400", 520),
            ("1.3M", 1234567),
            ("nearly 300", 310),
        ]
        for written, value in honest + wrong:
            with self.subTest(written=written, value=value):
                is_honest = (written, value) in honest
                plain, lenient = (
                    run((f"We have {written} clients", {**CLIENTS, "value": value, "rounding": flag})).rows[0]
                    for flag in (False, True)
                )
                self.assertEqual((plain.status, plain.evidence.is_rounding), (fc.MISMATCH, is_honest))
                self.assertEqual(lenient.status, fc.OK if is_honest else fc.MISMATCH)
