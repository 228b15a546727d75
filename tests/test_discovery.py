import unittest

import facts_check as fc
from tests.support import CLIENTS, SITE, check_html, config


def discovered(*sources, **keys):
    pages = [fc.read_html(source)._replace(url=f"{SITE}/{at}") for at, source in enumerate(sources)]
    return fc.discover(config(**keys), pages, fc.Coverage())


def topics(*sources, **keys):
    return [
        (each.term, each.unit, [float(value.value) for value in each.values])
        for each in discovered(*sources, **keys).topics
    ]


class Discovery(unittest.TestCase):
    def test_conflicts_come_first_with_their_pages(self):
        found = discovered(
            "<h3>200+</h3><p>Projects</p><p>We have 9 offices.", "<p>200+ projects", "<p>We finished 500+ projects."
        ).topics
        self.assertEqual([(each.term, each.conflict) for each in found], [("projects", True), ("offices", False)])
        self.assertEqual({each.value: len(each.urls) for each in found[0].values}, {200: 2, 500: 1})

    def test_kinds_of_figure(self):
        cases = {
            "<p>We were founded in 2009.": ("founded", "", [2009]),
            "<p>Over 20 years of experience": ("years of experience", "", [20]),
            "<h3>98%</h3><p>Client satisfaction</p>": ("client satisfaction", "%", [98]),
            "<p>We made €4m in revenue.": ("revenue", "EUR", [4000000]),
            "<dl><dt>Employees<dd>40</dl>": ("employees", "", [40]),
            '<html lang="de"><h3>500</h3><p>Zufriedene Kunden</p>': ("kunden", "", [500]),
            "<p>We have 98% on-time delivery.": ("on-time delivery", "%", [98]),
            "<p>We have 3 offices.<p>We have 4 offices.": ("offices", "", [3, 4]),
            "<p>We have 30 members.": ("members", "", [30]),
            "<p>We are rated 4.9 on Google.": ("rated", "", [4.9]),
            "<p>Guests give us 4.5 out of 5 stars.": ("stars", "", [4.5]),
            '<html lang="de"><p>Wir schaffen 900 DNA-Analysen.': ("analysen", "", [900]),
            "<p>Founded in 1970<p>© 2024 Foundation for Boats": ("founded", "", [1970]),
        }
        for source, topic in cases.items():
            with self.subTest(source):
                self.assertEqual(topics(source), [topic])

    def test_singular_and_plural_are_one(self):
        self.assertEqual(len(topics("<h3>12</h3><p>Countries</p>", "<h3>14</h3><p>Country</p>")), 1)

    def test_prices_dates_and_addresses_stay_out(self):
        self.assertEqual(
            topics("<p>Only $49 monthly.<p>On 4 May 2024 winners met.<p>50667 Cologne<p>The 2024 summit"), []
        )

    def test_a_postcode_and_the_number_in_a_firms_name_count_nothing(self):
        self.assertEqual(topics("<h1>247 Fixers</h1><p>247 Fixers Ltd, Ring 19, 1090 Wien"), [])

    def test_a_series_is_no_conflict(self):
        cards = (f"<div><h3>{number}+</h3><p>Clients</p></div>" for number in (900, 300, 400, 500))
        self.assertEqual([each.conflict for each in discovered(*cards).topics], [False])

    def test_a_kind_that_is_counted_apart_is_a_topic_of_its_own(self):
        page = "<div><h3>3,000+</h3><p>Service partners</p></div><div><h3>40+</h3><p>OEM partners</p></div>"
        self.assertEqual(topics(page), [("partners", "", [3000]), ("oem partners", "", [40])])

    def test_kinds_that_one_page_counts_apart_do_not_disagree(self):
        page = "<div><h3>500+</h3><p>Service partners</p></div><div><h3>400+</h3><p>OEM partners</p></div>"
        found = discovered(page, "<div><h3>450+</h3><p>OEM partners</p></div>").topics
        told = [(each.term, each.conflict, sorted(value.value for value in each.values)) for each in found]
        self.assertCountEqual(told, [("partners", False, [500]), ("oem partners", True, [400, 450])])

    def test_firm_values_that_do_not_disagree_are_still_told(self):
        (topic,) = discovered("<h2>Over 20 years of lasers</h2>", "<h2>Over 90 years of lenses</h2>").topics
        self.assertEqual((topic.conflict, {each.value for each in topic.values}), (False, {90, 20}))

    def test_a_repeated_price_and_one_plan_at_two_prices(self):
        page = "<p>Home support is £{}/month.<div><h3>Office</h3><p>£29 a month</p></div><p>Parking costs £{}."
        found = discovered(page.format(18, 3).replace("Parking", "Tea"), page.format(19, 4))
        facts = fc.drafted_list(found, SITE, crawled=False)["facts"]
        told = [(fact["near"], fact["terms"], [each["value"] for each in fact["_seen"]]) for fact in facts]
        self.assertCountEqual(told, [(["Home support"], ["month"], [18, 19]), (["Office"], ["month"], [29])])

    def test_a_plan_is_known_by_its_name_in_any_wording(self):
        table = "<table><tr><th>Plan<th>Price per month<tr><td>Starter<td>£19<tr><td>Growth<td>£49</table>"
        topic, _ = discovered(table, "<p>Growth is £49 a month.", "<p>The Growth plan costs £45 per month.").topics
        self.assertEqual((topic.term, topic.conflict), ("Growth", True))

    def test_translations_state_the_same_figures(self):
        def conflicts(*german):
            head = f'<link rel=alternate hreflang=en href="{SITE}/0"><link rel=alternate hreflang=de href="/1">'
            english = (
                "<p>Sixty-odd vats hold 12 tonnes.<p>We test 64,500 samples.<p>It is 30 miles.<p>There are 7 labs."
            )
            found = discovered(head + english, f"<html lang=de>{head}<p>{'<p>'.join(german)}")
            return [[each.value for each in topic.values] for topic in found.topics if topic.conflict]

        start, end = "Sechzig Bottiche fassen 12 Tonnen.", ("Es sind 48 km.", "Es gibt 7 Labore.")
        self.assertEqual(conflicts(start, "Wir prüfen 46.500 Proben.", *end), [[64500, 46500]])
        self.assertEqual(conflicts(start, "Wir prüfen Proben.", *end), [])

    def test_with_a_list_only_what_it_does_not_cover(self):
        self.assertEqual(topics("<p>We have 95 clients and 9 offices.", facts=[CLIENTS]), [("offices", "", [9])])

    def test_the_draft_leaves_every_value_to_people(self):
        fact = fc.drafted_list(discovered("<p>We have 95 clients."), SITE, crawled=False)["facts"][0]
        self.assertEqual((fact["value"], fact["terms"], fact["_seen"][0]["value"]), (None, ["clients"], 95))


class Drafts(unittest.TestCase):
    def drafted(self, *sources, **keys):
        return {fact["id"]: fact for fact in fc.drafted_list(discovered(*sources, **keys), SITE, False)["facts"]}

    def test_the_main_phone_and_address_are_drafted_and_are_no_figures(self):
        footer = '<p>12 Mill Lane, Otley<p>Fax 01632 960999<p><a href="tel:01632960123">+44 1632 960 123</a>'
        pages = (footer, footer + "<p>The pub, 3 Quay Row, is on 01632 960400.")
        facts = self.drafted(*pages)
        seen = {name: [each["value"] for each in fact["_seen"]] for name, fact in facts.items()}
        self.assertEqual(
            seen, {"phone": ["+44 1632 960 123", "01632 960400"], "address": ["12 Mill Lane", "3 Quay Row"]}
        )
        self.assertEqual((facts["phone"]["phone"], facts["address"]["text"], topics(*pages)), (None, None, []))
        self.assertEqual(list(self.drafted(*pages, facts=[{"id": "desk", "phone": "01632 960123"}])), ["address"])

    def test_streets_in_each_language(self):
        streets = ("27b Upper Quay Rd", "Lindenstraße 4", "Kerkstraat 12", "8 rue de la Paix", "Via Roma, 15")
        for street in streets:
            with self.subTest(street):
                self.assertEqual(self.drafted(f"<p>Quay Ltd | {street} | Town")["address"]["_seen"][0]["value"], street)

    def test_a_price_list_on_one_page_matches_itself(self):
        page = (
            "<div><h3>Lift + wash</h3><p>For any hull</p><p>£35</p></div><ul><li>Winter storage: £85/mo<li>From £5</ul>"
        )
        facts = [{**fact, "value": fact["_seen"][0]["value"]} for fact in self.drafted(page).values()]
        self.assertCountEqual([fact["near"] for fact in facts], [["Lift + wash"], ["Winter storage"]])
        self.assertEqual([row.status for row in check_html(page, *facts).rows], ["OK", "OK"])

    def test_the_length_of_a_translation_is_no_disagreement(self):
        head = f'<link rel=alternate hreflang=en href="{SITE}/0"><link rel=alternate hreflang=de href="/1">'
        english, german = "<p>4 min read<p>12 boats<p>7 docks", "<p>Lesezeit: 5 Min.<p>12 Boote<p>7 Stege"
        found = discovered(head + english, f"<html lang=de>{head}{german}").topics
        self.assertEqual([topic.term for topic in found if topic.conflict], [])
