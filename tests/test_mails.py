"""A mail is about something real, and a decision covers only what its line showed."""

import csv
import json
import unittest
from pathlib import Path

from tests.support import CLIENTS, CURRENT, SITE, CommandTest, check_html

BERTH = {"id": "berth", "value": 30, "unit": "GBP", "near": ["Berth"]}


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


class Figures(unittest.TestCase):
    def assert_found(self, facts, cases, lang="en"):
        for source, wanted in cases.items():
            with self.subTest(source):
                self.assertEqual([row.snippet.match for row in check_html(source, *facts, lang=lang).findings], wanted)

    def test_other_amounts_under_a_name(self):
        self.assert_found([BERTH], {
            "<h3>Berth</h3><p>£26": ["£26"],
            "A Berth now starts from £26.": ["£26"],
            "<h3>Berth for 10 nights</h3><p>£250": [],
            "A shared Berth starts from £9 in winter.": [],
            "A Berth is £30, or £34 with power.": [],
            "Each Berth has a setup fee of £12.": [],
            "A Berth is £3 per metre.": [],
            "<h3>Berth</h3><p><s>£30</s></p><p>£18": [],
        })  # fmt: skip

    def test_units(self):
        boats = {"value": 3100, "terms": ["boat"], "retired": [2740]}
        self.assert_found([boats], {"From €18/boat. A boat, 25 euros.": [], "Unser Hof hat 2.740 m² Fläche": []}, "de")
        self.assert_found([{**BERTH, "unit": "CAD"}], {"Berth: $26 USD": [], "Berth: CAD $26": ["$26"]})
        self.assert_found([{**BERTH, "unit": "NOK"}], {"Berth: kr 26": ["kr 26"], "Berth: 30 kr": []})
        self.assert_found([{**BERTH, "unit": "EUR", "value": 29.9}], {"<h3>Berth</h3><p>29€<sup>90</sup>": []})

    def test_a_term_outranks_another_facts_name(self):
        deposit = {"id": "deposit", "value": 100, "unit": "GBP", "terms": ["deposit"]}
        run = check_html("A £90 deposit holds your Berth.", BERTH, deposit)
        self.assertEqual([row.subject for row in run.judged], ["deposit"])

    def test_a_delivery_time_is_no_period(self):
        offer = {"price": 26, "priceCurrency": "GBP", "deliveryLeadTime": {"value": 2, "unitCode": "DAY"}}
        self.assert_found([{**BERTH, "terms": ["month"]}], {json_ld({"name": "Berth", "offers": offer}): ["26 GBP"]})

    def test_another_phone_number_beside_ours(self):
        ours = "<footer>020 7946 0018</footer>"
        self.assert_found([{"phone": "020 7946 0018", "terms": ["phone"]}], {
            "<p>Phone: 0113 496 0777": ["0113 496 0777"],
            "<p>Phone: 0113 496 0777" + ours: [],
            "<p>Phone us on 0113 496 0777" + ours: ["0113 496 0777"],
        })  # fmt: skip


class Weeks(CommandTest):
    def week(self, *facts, **pages):
        for name, source in pages.items():
            self.write(f"site/{name}.html", source)
        self.write("facts.json", {"site": SITE, "facts": facts})
        outcome = self.run_command("facts.json", "--root", "site", "--weekly")
        return outcome._replace(result=json.loads(Path("last.json").read_bytes()))

    def answer(self, words, answer):
        with open("decisions.csv", encoding="utf-8-sig", newline="") as file:
            (name,) = (line["id"] for line in csv.DictReader(file) if words in line["sentence"] + line["about"])
        return self.run_command("--review", "decisions.csv", "--answers", self.write("answers.txt", f"{name} {answer}"))

    def test_places_found_by_their_amount_alone_have_a_line_of_their_own(self):
        card = "<h3>{}</h3><p>Yours for £30, with all that you need</p>".format
        self.week(BERTH, index="<p>Berth: £30", a=card("Shower"), b=card("Berth"))
        raised = {**BERTH, "value": 45}
        mail = self.week(raised, index="<p>Berth: £45").out
        self.assertRegex(mail, r"(?s)2 places left \(1 certain, 1 by the amount alone\).*· certain.*· needs a look")
        self.answer("amount alone", "ignore showers")
        outcome = self.week(raised, c="<p>A towel is £30.")
        self.assertEqual((outcome[:3], outcome.result["places_to_fix"]), ((0, "", ""), 1))
        self.assertEqual(self.week(raised, d=card("Berth") + "<p>Book now.").code, 1)

    def test_a_line_marked_fix_is_known(self):
        self.week(CLIENTS, index=CURRENT, a="<p>In 2012 we had 60 clients.")
        self.answer("2012", "fix")
        outcome = self.week(CLIENTS)
        self.assertEqual((outcome[:3], outcome.found), ((0, "", ""), [60]))

    def test_an_ignored_value_gets_through_in_the_firms_own_voice(self):
        self.week(CLIENTS, index=CURRENT, a="<p>Trainees visit 110 clients.")
        self.answer("Trainees", "ignore")
        self.assertEqual(self.week(CLIENTS, b="<p>We visited 110 clients.").code, 0)
        self.assertEqual(self.week(CLIENTS, c="<p>We now advise 110 clients.").code, 1)

    def test_only_the_figure_that_was_replaced_matched_before(self):
        def rated(name, value):
            return "<p>Our boats." + json_ld({"name": name, "aggregateRating": {"ratingValue": value}})

        facts = BERTH, {"id": "rating", "value": 4.7, "terms": ["rating"]}
        self.week(*facts, index="<p>A Berth costs £30 for the whole night.", a=rated("Quay", 4.7), b=rated("Mill", 4.7))
        edited = "<p>A Berth costs £44 £30 for the whole night."
        rows = self.week(*facts, index=edited, a=rated("Quay", 4.5), b=rated("Tug", 4.4)).result["rows"]
        self.assertEqual([row["found_value"] for row in rows if row.get("matched_before")], [4.5])

    def test_a_question_stands_in_the_next_report(self):
        self.week(CLIENTS, index=CURRENT, a="<p>Hull has 110 clients.")
        self.assertEqual(self.answer("Hull", "ask Is Hull all of us?").code, 0)
        self.week(CLIENTS)
        self.assertRegex(Path("report.md").read_text("utf-8"), r"(?s)Hull has.*Question:\*\* Is Hull all of us\?")

    def test_one_bad_answer_stops_them_all(self):
        self.week(CLIENTS, index=CURRENT, a="<p>Hull has 110 clients.")
        before = Path("decisions.csv").read_bytes()
        outcome = self.answer("Hull", "ignore\nf0000000000 fix\nmaybe later")
        self.assert_refused(outcome, "line 2: no line has the id", "line 3: write an id")
        self.assertEqual(Path("decisions.csv").read_bytes(), before)

    def test_the_review_shows_ten_sentences_of_a_line(self):
        self.week(CLIENTS, index=CURRENT, a="".join(f"<p>Yard {letter} has 110 clients." for letter in "BCDEFGHIJKLM"))
        printed = self.run_command("--review", "decisions.csv").out
        self.assertEqual((printed.count("**110**"), "and 2 more sentences" in printed), (10, True))
