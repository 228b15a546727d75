"""A fact changes, and every place that keeps what the list once approved is found."""

import json
from pathlib import Path

from tests.support import CommandTest

COUNT = {"id": "berths", "value": 3160, "terms": ["berth"]}
PRICE = {"id": "winter", "value": 85, "unit": "GBP", "terms": ["month"], "near": ["Winter"]}
PHONE = {"id": "desk", "label": "Desk", "phone": "+44 1632 960123", "terms": ["call"]}


class FormerValues(CommandTest):
    def week(self, *facts, pages=()):
        for at, body in enumerate(pages):
            self.write(f"site/{at}.html", f"<html lang=en>{body}")
        self.write("facts.json", {"facts": facts})
        return self.run_for_json("facts.json", "--root", "site", "--since", "result.json", "--out", "report.md")

    def pages_in(self, outcome, key="rows"):
        return sorted({int(Path(row["file"]).stem) for row in outcome.result[key] if row["status"] != "OK"})

    def assert_raised(self, fact, change, stale, harmless):
        """The pages are written after the change, so no earlier match helps."""
        self.week(fact, pages=["<p>Welcome"])
        outcome = self.week({**fact, **change}, pages=[*stale, *harmless])
        self.assertEqual((self.pages_in(outcome), self.pages_in(outcome, "doubtful")), (list(range(len(stale))), []))

    def test_a_large_unround_count_under_any_word(self):
        stale = ["Room for 3,160 boats", "<h3>3160</h3><p>Moorings</p>", "All 3,160 of them"]
        harmless = ["It cost £3,160.", "A quay of 3,160 m²", "Quote ref 3160 to us.", "Kade 2, 3160 Rhoon"]
        self.assert_raised(COUNT, {"value": 3300}, stale, harmless)

    def test_a_round_count_needs_its_term(self):
        self.assert_raised({**COUNT, "value": 2500}, {"value": 3300}, ["Our 2,500 berths"], ["2,500 visitors came."])

    def test_a_price_with_its_currency(self):
        offers = {"@type": "AggregateOffer", "lowPrice": "85", "priceCurrency": "GBP"}
        stale = [
            "From only £85pm.",
            "Plans cost £45–£85.",
            '<input type="submit" value="Book for £85">',
            "<select><option>Storage, £85</select>",
            f'<script type="application/ld+json">{json.dumps(offers)}</script>',
        ]
        harmless = ["85 boats", "It is €85.", "A lift is £85 per hour.", "<select><option>£50 to £85</select>"]
        self.assert_raised(PRICE, {"value": 92}, stale, harmless)

    def test_a_phone_number_in_text_and_links(self):
        stale = ["Harbour · 01632 960123", '<a href="tel:01632960123">Ring</a>', '<a href="//wa.me/441632960123">Chat']
        self.assert_raised(PHONE, {"phone": "+44 1632 960777"}, stale, ["The pub is on 01632 960400."])

    def test_a_mail_address_in_a_link(self):
        fact, stale = (
            {"id": "mail", "text": "desk@quay.example"},
            ['<a href="mailto:desk@quay.example">Write</a>', "desk(at)quay.example"],
        )
        self.assert_raised(
            fact,
            {"text": "crew@wharf.example"},
            stale,
            ["crew@wharf.example", "help-desk@quay.example", "Desk: quay.example"],
        )

    def test_the_range_does_not_hide_it(self):
        self.assert_raised({**COUNT, "value": 40}, {"value": 300, "range": [200, 400]}, ["Our 40 berths"], [])

    def test_the_range_does_not_hide_a_sentence_that_matched(self):
        fact = {**COUNT, "range": [3000, 4000]}
        self.week(fact, pages=["We keep 3,160 berths."])
        self.assertEqual(self.week(fact, pages=["We keep 316 berths."]).found, [316])

    def test_what_another_fact_approves_is_right_or_doubtful(self):
        summer = {**PRICE, "id": "summer", "near": ["Summer"]}
        self.week(PRICE, summer, pages=["Welcome"])
        outcome = self.week({**PRICE, "value": 92}, summer, pages=["Summer is £85 a month.", "From only £85."])
        self.assertEqual((self.pages_in(outcome), self.pages_in(outcome, "doubtful")), ([], [1]))

    def test_one_that_is_announced_or_may_be_another_price_is_doubtful(self):
        pages = ["Winter is now £92 a month, and no longer £85.", "Each additional boat is £85."]
        outcome = self.week({**PRICE, "value": 92, "retired": [85]}, pages=pages)
        self.assertEqual((self.pages_in(outcome), self.pages_in(outcome, "doubtful")), ([], [0, 1]))

    def test_a_fact_that_lists_the_value_takes_it_from_a_nearer_term(self):
        rigs, boats = {"id": "rigs", "value": 60, "terms": ["types"], "retired": [40]}, {**COUNT, "terms": ["boat"]}
        rows = self.week(rigs, boats, pages=["We fit 40 boat types."]).result["rows"]
        self.assertEqual([(row["fact"], row["status"]) for row in rows], [("rigs", "OUTDATED")])

    def test_values_are_kept_until_they_are_approved_again(self):
        pages = ["From £85.", "From £92."]
        for value in (85, 92, 99, 99):
            outcome = self.week({**PRICE, "value": value}, pages=pages)
        self.assertEqual(self.pages_in(outcome), [0, 1])
        self.assertEqual(self.pages_in(self.week({**PRICE, "value": 85, "also_accept": [92]})), [])

    def test_another_unit_or_notation_leaves_no_former_value(self):
        self.week(PRICE, PHONE, pages=["From €85. Harbour · 01632 960123"])
        outcome = self.week({**PRICE, "value": 99, "unit": "EUR"}, {**PHONE, "phone": "01632 960123"})
        self.assertEqual(outcome.code, 0)

    def test_an_older_result_gives_the_value_that_it_was_checked_against(self):
        stored = self.week(PRICE, PHONE, pages=["From £85.", "Harbour · 01632 960123"]).result
        del stored["approvals"]
        self.write("result.json", stored)
        self.assertEqual(self.pages_in(self.week({**PRICE, "value": 92}, {**PHONE, "phone": "01632 960777"})), [0, 1])

    def test_the_report_and_the_mail_lead_with_the_job(self):
        changed = {**PHONE, "phone": "+44 1632 960777"}
        self.week(PHONE, pages=[f"{name} · 01632 960123" for name in ("Quay", "Yard", "Shop")])
        self.week(changed)
        mail = self.week(changed, pages=["Quay · 01632 960777"]).out
        job = "Desk: was +44 1632 960123, now +44 1632 960777. 2 places left, 1 fixed since last time."
        self.assertEqual(mail.splitlines()[1::2][:2], ["2 places to fix", job])
