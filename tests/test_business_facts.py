"""Prices per plan, durations, phone numbers and texts."""

import json
import unittest

from tests.support import SITE, CommandTest, check_html

HOME = {"id": "home", "value": 18.5, "unit": "GBP", "terms": ["month"], "near": ["Home"]}
OFFICE = {"id": "office", "value": 29, "unit": "GBP", "terms": ["month"], "near": ["Office"]}
PHONE = {"id": "phone", "phone": "+44 20 7946 0018", "terms": ["call", "phone"], "retired": ["020 7946 0555"]}
NAME = {"id": "name", "text": "Marrowby Freight", "retired": ["Marrowby Haulage"], "also_accept": ["Marrowby Fracht"]}
STREET = {"id": "street", "text": "Quellenweg 48"}


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


class Cases(unittest.TestCase):
    def assert_told(self, facts, cases):
        for source, wanted in cases.items():
            with self.subTest(source):
                run = check_html(source, *facts)
                told = [f"{row.subject} {row.status}" for row in run.rows] + ["doubtful"] * len(run.doubtful)
                self.assertCountEqual(told, wanted.split(", ") if wanted else [])


class WhoseFigure(Cases):
    def test_the_nearest_name_takes_it(self):
        card = "<div><b>Popular</b><div>{}</div><div><p>from</p><p>£{}/month</p></div><p>Backups</p></div>".format
        self.assert_told([HOME, OFFICE], {
            "Home is yours for no more than £18.50 a month, Office for £27 a month": "home OK, office MISMATCH",
            "Office is £290 a month if you work at home": "office MISMATCH",
            "<table><tr><th>Home<th>Office<tr><td>£18.50 a month, billed yearly<td>£29 a month, billed yearly</table>":
                "home OK, office OK",
            "£29 a month for Home and £29 a month for Office": "home MISMATCH, office OK",
            f"<div>{card('Home', 18.5)}{card('Office', 31)}{card('Works', 40)}</div>": "home OK, office MISMATCH",
            "<table><tr><th><th>Home<th>Office<tr><th>A month<td>£18.50<td>£31</table>": "home OK, office MISMATCH",
            "<table><tr><th><th>A month<tr><td>Home<td>£19<tr><td>Office<td>£29</table>": "home MISMATCH, office OK",
        })  # fmt: skip

    def test_price_cards_as_sites_build_them(self):
        pro = {**OFFICE, "id": "pro", "near": ["Pro"]}
        card = "<div><h3>Home</h3><p>From £18.50 a month</p></div><div><h3>Pro</h3>{}</div>".format
        self.assert_told([HOME, pro], {
            card("<p>From £18.50 a month</p>"): "home OK, pro MISMATCH",
            card("<p>Everything in Home, plus reports</p><p>£29/month</p>"): "home OK, pro OK",
            card("<div>£31</div><div>per user / month</div>"): "home OK, pro MISMATCH",
            card("<p>£31/mo</p>"): "home OK, pro MISMATCH",
            card("<p>£31 (plus tax) per month</p>"): "home OK, pro MISMATCH",
            card("<p>£29/month<p>£24/month, billed yearly<p>Save £5 a month"): "home OK, pro OK, doubtful, doubtful",
            "<p>Pro is £29 a month.<p>Pro costs £31 a month.": "pro OK, pro MISMATCH",
        })  # fmt: skip

    def test_an_offer_in_structured_data(self):
        def offer(name, price, currency="GBP"):
            return json_ld({"name": name, "offers": {"@type": "Offer", "price": price, "priceCurrency": currency}})

        self.assert_told([HOME, OFFICE], {
            offer("Home", "18.50") + offer("Office plan", 31): "home OK, office MISMATCH",
            "<p>Office is £29 a month" + offer("Office", 31): "office OK, office MISMATCH",
            offer("Works", 40) + offer("Office", 35, "EUR"): "",
        })  # fmt: skip

    def test_a_narrow_fact_comes_first(self):
        everyone = {"id": "all", "value": 120, "terms": ["client"]}
        for narrowing in ({"near": ["Leeds"]}, {"pages": ["/"]}):
            leeds = {"id": "leeds", "value": 40, "terms": ["client"], **narrowing}
            self.assert_told([everyone, leeds], {"In Leeds we serve 40 clients.": "leeds OK"})

    def test_a_telling_retired_value_needs_no_term(self):
        depots = {"id": "depots", "value": 12, "terms": ["depot"], "retired": [9, 2019, 27450]}
        self.assert_told([{**HOME, "retired": [18.25]}, depots], {
            "Start from just £18.25.": "home OUTDATED",
            "All 27,450 of them": "depots OUTDATED",
            "€18.25, 9 tips, the class of 2019": "",
        })  # fmt: skip

    def test_durations(self):
        self.assert_told([{"id": "time", "value": 72, "unit": "hours", "terms": ["approval"]}], {
            "Approval usually takes 3 days.": "time OK",
            "We promise a 72-hour approval.": "time OK",
            "Approval within 5 days": "time MISMATCH",
            "Approval in 3 working days, approval in 1 month, 72 approvals": "",
        })  # fmt: skip


class Wordings(Cases):
    def test_phone_numbers(self):
        self.assert_told([PHONE], {
            "(020) 7946-0018, 0044 20 7946 0018 or +44 (0)20 7946 0018 - 24 hours": "phone OK, phone OK, phone OK",
            '<a href="tel:+442079460555">020 7946 0018</a>': "phone OK, phone OUTDATED",
            "Call us on 021 7946 0018. Fax 020 7946 0019": "phone MISMATCH",
            "<dl><dt>Phone<dd>020 7946 0081</dl>": "phone MISMATCH",
            "Call the council on 0113 496 0777": "doubtful",
            "The council is on 0113 496 0777. Call 12.03.2026": "",
            "Call our big and busy sales desk on 020 7946 0081": "phone MISMATCH",
            "Call +44 20 7946\u20110018": "phone OK",
            '<a href="tel:+442079460081">Ring</a> <a href="tel:01134960777">Ring</a>': "doubtful",
            json_ld({"@type": "Organization", "telephone": "+44-20-7946-0900"}): "phone MISMATCH",
            json_ld({"@graph": [{"@type": "Person", "telephone": "+44-20-7946-0900"}]}): "",
        })  # fmt: skip

    def test_a_fax_is_no_phone(self):
        self.assert_told(
            [{**PHONE, "terms": ["Tel"]}], {"Telefon: 020 7946 0018<br>Telefax: 020 7946 0099": "phone OK"}
        )

    def test_a_near_miss_of_another_accepted_spelling(self):
        self.assert_told([{**STREET, "also_accept": ["Quellenw. 48"]}], {"Quellenw. 84": "street MISMATCH"})

    def test_a_number_that_another_fact_lists_is_no_mismatch(self):
        self.assert_told([PHONE, {"id": "shop", "phone": "0113 496 0777"}], {"Call 0113 496 0777": "shop OK"})

    def test_texts(self):
        self.assert_told([NAME, STREET], {
            "MARROWBY<br>freight, MarrowbyFreight and Marrowby Fracht": "name OK, name OK, name OK",
            "Marrowby Frieght at Quellenweg 84": "name MISMATCH, street MISMATCH",
            "Marowby Freight at Quellenweg 48a": "name MISMATCH, street MISMATCH",
            "Marrowbys Freight": "name MISMATCH",
            "It was Marrowby Haulage.": "name OUTDATED",
            "Marrowby Freights, Marrowby Freigh…, Marrowby weight, Marktplatz 48, Quellenweg. 3 stops": "",
        })  # fmt: skip


class OtherTasks(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("facts.json", {"site": SITE, "facts": [PHONE, NAME]})
        self.write("site/index.html", "<p>Marrowby Frieght: call 020 7946 0555</p>")

    def test_since_and_explain(self):
        weekly = ("facts.json", "--root", "site", "--since", "result.json", "--fail-on", "new")
        self.assertEqual([self.run_for_json(*weekly).code for _ in range(2)], [1, 0])
        self.assertIn("phone: OUTDATED", self.run_command("facts.json", "--explain", "site/index.html").out)

    def test_drafts(self):
        self.write("draft.md", "Call 020 7946 0018.\n\nMarrowby Frieght moves pianos.\n\nMarrowby Freight is kind.")
        claims = self.run_for_json("facts.json", "--claims", "draft.md").result["claims"]
        self.assertEqual([claim["verdict"] for claim in claims], ["verified", "contradicted"])

    def test_mistakes_in_the_list(self):
        cases = {"no phone number": {"phone": "4.42079E+11"}, "cannot stand beside": {"text": "Old", "value": 3}}
        for words, fields in cases.items():
            self.write("facts.json", {"facts": [{"id": "a", **fields}]})
            self.assert_refused(self.run_command("facts.json", "--root", "site"), words)
