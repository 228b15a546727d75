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
            '<a href="tel:+442079460019">Ring</a> <a href="tel:01134960777">Ring</a>': "doubtful",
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


class PricesAsSitesWriteThem(Cases):
    def test_one_price_in_several_elements(self):
        card = "<div><h3>Home</h3><h4>For one desk</h4><p>{} a month</p></div>".format
        self.assert_told([HOME], {
            card("<i>£</i><b>18</b><i>50</i>"): "home OK",
            card("\n<i>£</i>\n<b>17</b>\n<sup>50</sup>\n"): "home MISMATCH",
            card("£18.<sup>50</sup>"): "home OK",
            card("only 17<sup>50</sup> £"): "home MISMATCH",
            card("£<b>18.50</b><b hidden>15</b>"): "home OK",
            card('<s>£25</s><i class="sr-only">Was £25.</i> £18.50'): "home OK",
            card("<b>£18.50</b> <b hidden>£15</b>"): "home OK, doubtful",
        })  # fmt: skip

    def test_notations(self):
        fact = {"id": "hull", "value": 2390.5, "unit": "EUR", "near": ["Hull 2"]}
        self.assert_told([fact], {
            "Hull 2: 2 390,50 €": "hull OK",
            "Hull 2: 2390€50": "hull OK",
            "<p><b>Hull 2</b><b>2390,50 €</b>": "hull OK",
            "Hull 20: €2,100": "",
        })  # fmt: skip

    def test_the_period(self):
        self.assert_told([HOME], {
            "Home is £17 per user, per month.": "home MISMATCH",
            "Home is £17 excl. VAT a month.": "home MISMATCH",
            "Home is £185 a year, paid by the month.": "",
            "Monthly rates: Home £17, Office £29": "home MISMATCH",
        })  # fmt: skip

    def test_a_price_belongs_to_one_name(self):
        plus = {**HOME, "id": "plus", "value": 25, "near": ["Home Plus"]}
        self.assert_told([HOME, plus, OFFICE], {
            "<h3>Home Plus</h3><p>£25 a month": "plus OK",
            "<div><p>£18.50/mo<h3>Home</h3></div><div><p>£31pm<h3>Office</h3></div>": "home OK, office MISMATCH",
            "Home and Office cost £18.50 and £29 a month.": "home OK, office OK",
            "Homework help is £12 a month. Offices cost £29 a month.": "office OK",
            "From £18.50 a month (Home) to £29 a month (Office)": "home OK, office OK",
            "Home is £18.50 a month against Rivalo's £22 a month": "home OK, doubtful",
            "<div><h3>Home</h3><p>£18.50/mo</div><div><h3>Home + mail</h3><p>£22/mo</div>": "home OK, doubtful",
        })  # fmt: skip

    def test_a_card_has_one_price(self):
        fact = {"value": 49, "unit": "EUR", "near": ["Komfort"]}
        for price, line, status in (
            ("49 €", "zzgl. 4,90 € Versand", "OK"),
            ("49 €", "Niedrigster Preis der letzten 30 Tage: 44,00 €", "OK"),
            ("47 €", "zzgl. 4,90 € Versand", "MISMATCH"),
            ("47 €", "Sie sparen 20,00 €", "MISMATCH"),
        ):
            with self.subTest(price=price, line=line):
                run = check_html(f"<div><h3>Komfort</h3><p>{price}</p><p>{line}</p></div>", fact, lang="de")
                self.assertEqual([(row.snippet.match, row.status) for row in run.rows], [(price, status)])

    def test_a_name_starts_a_german_compound(self):
        fact = {"value": 90, "unit": "EUR", "near": ["Wartung"]}
        self.assertEqual(len(check_html("Der Wartungsvertrag kostet 80 €.", fact, lang="de").findings), 1)


class StructuredData(Cases):
    def test_offers(self):
        def office(**offer):
            return json_ld({"name": "Office", "offers": {"priceCurrency": "GBP", **offer}})

        by_reference = json_ld({"name": "Office", "offers": {"@id": "#o"}})
        microdata = (
            '<div itemscope><b itemprop=name>Office</b><p itemprop=offers itemscope><i itemprop=price content="31">'
        )
        self.assert_told([OFFICE], {
            office(priceSpecification={"price": 31, "unitCode": "MON"}): "office MISMATCH",
            office(priceSpecification={"price": 290, "referenceQuantity": {"unitCode": "ANN"}}): "",
            office(priceSpecification={"price": 35, "priceType": "https://schema.org/ListPrice"}): "",
            office(priceSpecification={"price": 25, "@type": "PaymentChargeSpecification"}): "",
            json_ld({"itemOffered": {"name": "Office"}, "price": 31, "priceCurrency": "GBP"}): "office MISMATCH",
            by_reference + json_ld({"@id": "#o", "price": 31, "priceCurrency": "GBP"}): "office MISMATCH",
            microdata + "<meta itemprop=priceCurrency content=GBP>": "office MISMATCH",
        })  # fmt: skip

    def test_whose_telephone(self):
        other = {"telephone": "0113 496 0777"}
        venue = json_ld({"@type": "MusicEvent", "location": {"@id": "#a"}}) + json_ld({"@id": "#a", **other})
        self.assert_told([PHONE], {
            json_ld({"@type": ["Place", "Dentist"], **other}): "phone MISMATCH",
            "<p itemscope><b itemprop=telephone>0113 496 0777</b>": "phone MISMATCH",
            json_ld({"contactPoint": other}): "doubtful",
            json_ld({"department": other}): "doubtful",
            json_ld([{"telephone": "020 7946 0018"}, other]): "phone OK, doubtful",
            json_ld({"@type": "https://schema.org/Place", **other}): "",
            venue: "",
            venue + json_ld({"publisher": {"@id": "#a"}}): "phone MISMATCH",
        })  # fmt: skip

    def test_whose_address(self):
        self.assert_told([STREET], {
            json_ld({"address": {"streetAddress": "Marktplatz 3"}}): "street MISMATCH",
            json_ld({"address": "48, Quellenweg, Bonn"}): "street OK",
            json_ld({"legalAddress": {"streetAddress": "Marktplatz 3"}}): "doubtful",
            json_ld({"jobLocation": {"address": "Marktplatz 3"}}): "",
        })  # fmt: skip


class Contacts(Cases):
    def test_a_number_is_judged_once_against_all(self):
        leeds = {"id": "leeds", "phone": "0113 496 0101", "terms": ["call"], "near": ["Leeds"]}
        york = {**leeds, "id": "york", "phone": "01904 496202", "near": ["York"]}
        self.assert_told([PHONE, leeds, york], {
            "Call 020 7946 0081": "phone MISMATCH",
            "<h3>Leeds</h3><p>0113 496 0999": "leeds MISMATCH",
            "Leeds: 01904 496202": "leeds MISMATCH",
            "0113 496 0999 (Leeds) or 01904 496202 (York)": "leeds MISMATCH, york OK",
            "01904 496202 (Leeds)": "leeds MISMATCH",
            "<h3>Leeds</h3><p>Tel: 0113 496 0999": "leeds MISMATCH",
            "<h3>Leeds</h3><p>0113 496 0101<p>0113 496 0102": "leeds OK, doubtful",
            json_ld({"name": "Leeds", "faxNumber": "0113 496 0102"}): "",
            "<h3>Leeds</h3><p>Head office: 020 7946 0018<p>Fax 0113 496 0102": "phone OK",
            "0113 496 0101 for Leeds or 01904 496202 for York": "leeds OK, york OK",
        })  # fmt: skip

    def test_whole_numbers_are_compared(self):
        self.assert_told([PHONE], {
            "Call 02 7946 0018": "phone MISMATCH",
            "Call +33 20 7946 0018": "phone MISMATCH",
            "Call 7946 0018": "phone OK",
            "Account 79460018": "",
            "Open 24/7 020 7946 0018 9.00-17.00": "phone OK",
            "Call 9.00-17.00 or 10.30 - 12.00": "",
        })  # fmt: skip

    def test_a_link_is_held_against_its_text(self):
        self.assert_told([PHONE], {
            '<a href="tel:01134960777">020 7946 0018</a>': "phone OK, phone MISMATCH",
            '<a href="tel:+442079460018">0113 496 0777</a>': "phone OK, phone MISMATCH",
            '<a href="tel:+44442079460018">Ring</a>': "phone MISMATCH",
            '<a href="tel:+442079460018;ext=12">Ring</a>': "phone OK",
        })  # fmt: skip

    def test_a_page_of_numbers_is_a_series(self):
        self.assert_told(
            [PHONE], {"".join(f"<p>Phone 0113 496 077{n}" for n in range(3)): "doubtful, doubtful, doubtful"}
        )

    def test_an_address_is_a_row_of_parts(self):
        fact = {"id": "yard", "text": "5 Quay Road, Otley LS21 2QT", "retired": ["9 Dock Street, Otley"]}
        self.assert_told([fact], {
            "<p>5 Quay Rd<p>LS21 2QT Otley": "yard OK",
            "5 Quay Road | Otley LS21 2QT": "yard OK",
            "<p>5 Quay Road<p>Otley<p>LS21 9ZZ": "yard MISMATCH",
            "7 Quay Road | Otley": "yard MISMATCH",
            "5 Quay Lane": "yard MISMATCH",
            "7 Quay Road, Hull HU1 1AA": "doubtful",
            "5 Quay Road, Hull HU1 1AA": "doubtful",
            "5 Quay Road, PO Box 4, Otley LS21 9ZZ": "yard OK",
            "9 Dock St.": "yard OUTDATED",
            json_ld({"address": {"postalCode": "LS1 1AA", "streetAddress": "5 Quay Road", "addressLocality": "Otley"}}):
                "yard MISMATCH",
        })  # fmt: skip

    def test_streets_as_they_are_abbreviated(self):
        facts = [{"id": "de", "text": "Lindenstraße 4"}, {"id": "es", "text": "Calle Mayor 12"}]
        self.assert_told(facts, {
            "Lindenstr. 4 and C/ Mayor, 12": "de OK, es OK",
            "Lindenstr. 6 and Calle Mayor nº 14": "de MISMATCH, es MISMATCH",
        })  # fmt: skip

    def test_a_house_number_has_its_suffix(self):
        facts = [
            {"id": "nl", "text": "Kerkstraat 12"},
            {"id": "fr", "text": "4 bis rue Cler, 75007 Paris"},
            {"id": "de", "text": "Lindenweg 7a"},
        ]
        self.assert_told(facts, {
            "Kerkstraat 12-A": "nl MISMATCH",
            "4bis rue Cler": "fr OK",
            "4 rue Cler": "fr MISMATCH",
            "Kerkstraat 12 bis Ende März": "nl OK",
            "Lindenweg 7-A and Lindenweg 7 a": "de OK, de OK",
        })  # fmt: skip

    def test_a_new_spelling_is_told_from_the_old_by_its_spacing(self):
        fact = {"id": "name", "text": "Quayworks", "retired": ["Quay Works"]}
        self.assert_told([fact], {"Quayworks": "name OK", "Quay Works": "name OUTDATED"})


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
