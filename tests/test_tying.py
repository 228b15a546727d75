"""Each rule with an example and a near miss. A case is HTML, or (HTML, fact), or (HTML, fact, language)."""

import json
import unittest

import facts_check as fc
from tests.support import CLIENTS, CURRENT, check_html, check_pages, config, values

FOUNDED = {"value": 2005, "before": ["founded in", "since", "gegründet"]}
YEARS = {"value": 25, "terms": ["years"]}
EXPERIENCE = {"value": 25, "terms": ["experience"]}
RATING = {"value": 4.6, "terms": ["rating", "stars"]}
REVENUE = {"value": 3000000, "terms": ["revenue"]}
NPS = {"value": 60, "before": ["NPS of"]}
SHARE = {"value": 90, "unit": "%", "terms": ["client", "satisfaction"]}


def json_ld(**data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


# rule: what it ties, and what it leaves
RULES = {
    fc.phrase_precedes: (("an NPS of -5", NPS), ("the NPS of our 72 stores", NPS)),
    fc.property_names_fact: ((json_ld(ratingValue="4.4"), RATING), (json_ld(bestRating=5, ratingCount=31), RATING)),
    fc.year_word_nearby: (
        ("Sie wurde 2009 in Köln gegründet", FOUNDED, "de"),
        ("Founded by two, it moved in 2009", FOUNDED),
    ),
    fc.term_follows: ("95 happy clients", "95 offices, clients say"),
    fc.term_precedes: ("Our client base has grown to 95.", "Our clients in 12 cities"),
    fc.label_names_fact: ("<dl><dt>Clients<dd>95</dl>", "<div><h2>Clients</h2><h3>9</h3><p>Countries</p></div>"),
}
# rule: what it rejects, and what it spares
OBJECTIONS = {
    fc.is_no_quantity: ("5-10 clients", "10 clients"),
    fc.is_form_option: ("<select><option>200+ clients</select>", "<p>200+ clients"),
    fc.is_step_number: (
        "<div><h3>1</h3><p>Clients ask</p></div><div><h3>2</h3><p>We build</p></div>",
        ("<h3>2</h3><p>Clients</p>", {**CLIENTS, "value": 3}),
    ),
    fc.is_age: (("I was 12 years old", YEARS), ("12 years of experience", YEARS)),
    fc.is_vague: ("several hundred clients", "two hundred clients"),
    fc.has_another_unit: (
        ("$5m in revenue", {**REVENUE, "unit": "EUR"}),
        ("5 million euros in revenue", {**REVENUE, "unit": "EUR"}),
    ),
    fc.is_placeholder_zero: ("0 clients", ("0 outages", {"value": 0, "terms": ["outage"]})),
    fc.is_calendar_year: ("Since 2019 clients trust us", ("über 2000 Kunden", CLIENTS, "de")),
    fc.is_no_year: (("since 15 people joined", FOUNDED), ("Here since 2003", FOUNDED)),
    fc.is_share: ("9 out of 10 clients", ("4.8 out of 5 stars", RATING)),
    fc.is_out_of_range: (
        ("3 clients", {**CLIENTS, "range": [50, 500]}),
        ("95 clients", {**CLIENTS, "range": [50, 500]}),
    ),
    fc.fails_near_or_not_near: (
        ("95 clients in Wales", {**CLIENTS, "not_near": ["Wales"]}),
        ("95 clients in all", {**CLIENTS, "near": ["all"]}),
    ),
    fc.is_named_number: ("ISO 9001 clients", "This week 95 clients came"),
    fc.is_postcode: (("Ring 4, 50667 Köln Kundendienst", CLIENTS, "de"), ("50667 Kunden", CLIENTS, "de")),
    fc.is_claimed_by_unit: ("a 30-minute client call", ("40 years of experience", EXPERIENCE)),
    fc.is_claimed_by_noun: ("5 offices for our clients", "95 small and large clients"),
    fc.is_money_for_count: ("45 euros per client", ("$2m in revenue", REVENUE)),
}
# doubt: what it doubts, and what it spares
DOUBTS = {
    fc.is_quoted: ("<blockquote>We have 95 clients</blockquote>", "We have 95 clients"),
    fc.is_dated: ("In 2019 we had 95 clients.", "Since 2019 we have won 95 clients."),
    fc.is_advice: ("If you have 95 clients, automate.", "If it helps: we have 95 clients."),
    fc.is_increase: ("We grew by 95 clients.", "We grew to 95 clients."),
    fc.is_subset: ("95 of our clients came.", "All 95 of our clients came."),
    fc.is_of_one_branch: ("Our Leeds office serves 20 clients.", "Our dedicated team serves 20 clients."),
    fc.is_biography: (("She has 20 years of experience.", YEARS), ("We have 20 years of experience.", YEARS)),
    fc.is_about_others: (
        ("According to a poll, 73% of clients leave.", SHARE),
        ("In our survey, 73% of clients stay.", SHARE),
    ),
    fc.is_part_of_offer: (
        "<p>$29 a month</p><ul><li>100 clients</ul>",
        "<p>$29 a month</p><p>Trusted by 100 clients</p>",
    ),
    fc.counts_something_else: ("95 client projects", "95 client companies"),
    fc.is_part_of_name: ("It held its 2024 Client Summit.", "We serve 2024 clients."),
    fc.is_other_time_span: (("It pays off within 20 years.", YEARS), ("For over 20 years we have built boats.", YEARS)),
    fc.is_start_of_something_else: (("Certified since 2009", FOUNDED), ("Family-run since 2009", FOUNDED)),
    fc.is_far_off: ("The hall was booked by 1,200 clients that night.", "We serve 1,200 clients."),
    fc.is_stray: (f"{CURRENT}<p>The hall was booked by 60 clients.", f"{CURRENT}<p>We serve 60 clients."),
    fc.is_narrower: (f"{CURRENT}<p>70 Python clients", f"{CURRENT}<p>70 happy clients"),
}


def unpacked(case):
    source, fact, lang = (*((case,) if isinstance(case, str) else case), None, None)[:3]
    return source, {"id": "fact", **(fact or CLIENTS)}, lang or "en"


def run(case):
    source, fact, lang = unpacked(case)
    return check_html(source, fact, lang=lang)


def attempts(case):
    source, fact, lang = unpacked(case)
    figures = (
        figure for passage in fc.read_html(source).passages for figure in fc.figures_in(passage, fc.LANGUAGES[lang])
    )
    return [(figure, config(facts=[fact]).facts[0]) for figure in figures]


class EachRule(unittest.TestCase):
    def test_every_rule_has_its_cases(self):
        self.assertEqual(set(RULES), set(fc.RULES))
        self.assertEqual(set(OBJECTIONS), {*fc.NON_STATEMENTS, *fc.VETOES, *fc.UNDOERS})
        self.assertEqual({*DOUBTS, fc.is_in_article}, {doubt.applies for doubt in fc.DOUBTS})

    def test_rules(self):
        for rule, (example, near_miss) in RULES.items():
            with self.subTest(rule.__name__):
                self.assertTrue(any(rule(*pair) for pair in attempts(example)))
                self.assertEqual(len(run(example).rows), 1)
                self.assertEqual(run(near_miss).rows + run(near_miss).doubtful, [])

    def test_objections(self):
        for rule, (example, near_miss) in OBJECTIONS.items():
            with self.subTest(rule.__name__):
                self.assertIn(rule.__name__.replace("_", " "), [fc.attempt(*pair) for pair in attempts(example)])
                self.assertEqual(run(example).rows + run(example).doubtful, [])
                self.assertEqual(len(run(near_miss).rows), 1)

    def test_doubts(self):
        reasons = {doubt.applies: doubt.why for doubt in fc.DOUBTS}
        for rule, (example, near_miss) in DOUBTS.items():
            with self.subTest(rule.__name__):
                self.assertEqual([each.why for each in run(example).doubtful], [reasons[rule]])
                self.assertEqual((len(run(near_miss).findings), run(near_miss).doubtful), (1, []))

    def test_an_article_is_doubted_unless_the_site_speaks(self):
        pages = {"/": CURRENT, "/blog/a": "<p>85+ clients", "/blog/b": "<p>We have 86 clients", "/c": "<p>87+ clients"}
        result = check_pages(pages, facts=[CLIENTS])
        self.assertEqual((values(result.findings), values(result.doubtful)), ([86, 87], [85]))


class MoreWordings(unittest.TestCase):
    def test_statements(self):
        cases = [
            ("Clients: 95", 95),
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
        ]
        for case, value in cases:
            with self.subTest(case):
                self.assertEqual(values(run(case).rows), [value])

    def test_no_statements(self):
        cases = [
            "Step 2 clients sign",
            "Top 3 clients",
            "$99 clients",
            ("$200M in crates shipped", {"value": 50000, "terms": ["crates"]}),
            "The 10 best clients",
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

    def test_a_term_that_only_describes_the_noun_loses(self):
        reviews = {"id": "reviews", "value": 47, "terms": ["review"]}
        self.assertEqual(self.subjects("47 client reviews", CLIENTS, reviews), [(47, "reviews")])


class Rounding(unittest.TestCase):
    def test_honest_and_other_roundings(self):
        honest = [("500+", 520), ("over 500", 520), ("about 500", 520), ("1.2M", 1234567), ("nearly 300", 292)]
        wrong = [("600+", 520), ("100+", 520), ("500", 520), ("about 400", 520), ("1.3M", 1234567), ("nearly 300", 310)]
        for written, value in honest + wrong:
            with self.subTest(written=written, value=value):
                is_honest = (written, value) in honest
                plain, lenient = (
                    run((f"We have {written} clients", {**CLIENTS, "value": value, "rounding": flag})).rows[0]
                    for flag in (False, True)
                )
                self.assertEqual((plain.status, plain.rounding), (fc.MISMATCH, is_honest))
                self.assertEqual(lenient.status, fc.OK if is_honest else fc.MISMATCH)
