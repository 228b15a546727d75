"""Listed texts are read as what they are, and one finder serves every kind."""

import json
import unittest
from pathlib import Path

import facts_check as fc
from tests.support import SITE, CommandTest, check_html, check_pages, config


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


class Cases(unittest.TestCase):
    def assert_told(self, fact, **sources):
        """Each keyword is what is told of its pages: OK, MISMATCH, OUTDATED, doubtful or nothing."""
        for wanted, pages in sources.items():
            for source in pages:
                with self.subTest(source):
                    run = check_html(source, fact)
                    told = {row.status for row in run.rows} | {row.judgement.standing for row in run.doubtful}
                    self.assertEqual(told, set(wanted.split("_")) - {"nothing"})


class Recognition(unittest.TestCase):
    def test_how_a_text_is_understood(self):
        cases = {
            "Mon-Fri 9am-5:30pm, Sat 10-2": "opening hours: Mon-Fri 09:00-17:30, Sat 10:00-14:00",
            "Di–Fr 9–12 und 14–18 Uhr": "opening hours: Tue-Fri 09:00-12:00 and 14:00-18:00",
            "9-5 Mon-Fri, 10-2 Sat, closed Sundays": "opening hours: Mon-Fri 09:00-17:00, Sat 10:00-14:00, Sun closed",
            "Ven-Sab 18 – 01": "opening hours: Fri-Sat 18:00-01:00",
            "Tuesday evenings 6.45-7.45pm": "opening hours: Tue 18:45-19:45",
            "daily from noon until midnight": "opening hours: Mon-Sun 12:00-24:00",
            "24/7": "opening hours: Mon-Sun 00:00-24:00",
            "24/7 Plumbing": "text",
            "Studio 9-5": "text",
            "M-F 9-5, Sat 10-2": "opening hours: Mon-Fri 09:00-17:00, Sat 10:00-14:00",
            "2ª a 6ª feira das 9h às 18h": "opening hours: Mon-Fri 09:00-18:00",
            "Montag Ruhetag, Di–So 10–18 Uhr": "opening hours: Mon closed, Tue-Sun 10:00-18:00",
            "daily except Monday, 10am-6pm": "opening hours: Tue-Sun 10:00-18:00",
            "tous les jours de 10h à 18h sauf le lundi": "opening hours: Tue-Sun 10:00-18:00",
            "daily 9-17 except Sunday 10-14": "opening hours: Mon-Sat 09:00-17:00, Sun 10:00-14:00",
            "Mon-Fir 9:00-18:00, Sat 9-2": "text",
            "Mon-Fri 9:00-18:0, Sat 9-2": "text",
            "Mon-Fri 9:00-18:70, Sat 9-2": "text",
            "Modnay 9-18, Sat 9-2": "text",
            "book.example/w?gclid=1&rid=222": "link book.example/w?rid=222",
            "desk@quay.example": "mail address",
            "https://www.quay.example/": "domain",
            "social.example/Quay?utm_source=x": "link social.example/quay",
            "Saturday, 1 March 2031": "date: day 1, month 3, year 2031",
            "13/04/2031": "date: day 13, month 4, year 2031",
            "June 12-14, 2031": "date: day 12, month 6, year 2031 to day 14, month 6, year 2031",
            "Mon-Fri 9-18 (lunch 12:30-14:00)": "opening hours: Mon-Fri 09:00-12:30 and 14:00-18:00",
            "mardi 12h/14h30 et 18h/22h": "opening hours: Tue 12:00-14:30 and 18:00-22:00",
            "M-F 9a-5p": "opening hours: Mon-Fri 09:00-17:00",
            "30 Aprile": "date: day 30, month 4, any year",
            "03/04/2031": "text",
            "HRB 40712": "registration number",
            "GB 123 4567 89": "registration number",
            "+44 20 7946 0018": "phone number",
            "14 Park Row": "street address",
            "Quay Works": "text",
        }
        for text, wanted in cases.items():
            with self.subTest(text):
                self.assertEqual(fc.understood_as(config(facts=[{"id": "a", "text": text}]).facts[0]), wanted)


HOURS = {"text": "Mon-Fri 9:00-17:00, Sat 10:00-13:00", "retired": ["Mon-Sat 9:00-17:00"], "terms": ["reception"]}


class OpeningHours(Cases):
    def test_every_language(self):
        wordings = (
            "Weekdays {}am to {}pm",
            "We work {}am-{}pm monday to friday.",
            "Mo.–Fr. {0}–{2} Uhr",
            "montags bis freitags zwischen {0} und {2} Uhr",
            "du lundi au vendredi de {0}h à {2}h00",
            "de lunes a viernes de {0}:00 a {2}:00 h",
            "dal lunedì al venerdì dalle {0} alle {2}",
            "ma t/m vr van {0}.00 tot {2}.00 uur",
            "de segunda a sexta-feira, das 0{0}h às {2}h",
        )
        self.assert_told(
            {"text": "Mon-Fri 9-5", "retired": ["Mon-Fri 8-4"]},
            OK=[each.format(9, 5, 17) for each in wordings],
            OUTDATED=[each.format(8, 4, 16) for each in wordings],
        )

    def test_day_by_day(self):
        self.assert_told(
            HOURS,
            OK=["Tue/Thu: 9am - 5pm", "Sat 10–1", "We answer from 9am to 5pm."],
            OUTDATED=["Mon–Sat 9–5", "On Saturdays the shop is open 9am-5pm"],
            OK_OUTDATED=["Mon-Fri 9-17, Sat 9-17"],
            nothing=["Sunday 9am-5pm", "pages 9-17", "Mon-Fri £9.00-17.00"],
        )

    def test_a_day_that_is_dropped_or_added(self):
        self.assert_told({"text": "Thu-Sun 19-23", "retired": ["Wed-Sun 19-23"]}, OUTDATED=["Mer – Dom 19 – 23"])
        opened = {"text": "Mon-Sat 9-5", "retired": ["Mon-Fri 9-5, Sat closed"]}
        self.assert_told(opened, OUTDATED=["Saturday: closed", "Closed on Saturdays"], nothing=["Entries closed."])

    def test_branches_that_share_their_hours(self):
        leeds = {"id": "leeds", "text": "Mon-Fri 9-5", "near": ["Leeds"]}
        york = {"id": "york", "text": "Mon-Fri 9-6", "near": ["York"], "retired": ["Mon-Fri 9-5"]}
        run = check_html("<h3>Leeds</h3><p>Mon-Fri 9-5<h3>York</h3><p>Mon-Fri 9-5", leeds, york)
        self.assertCountEqual([(row.subject, row.status) for row in run.rows], [("leeds", "OK"), ("york", "OUTDATED")])

    def test_days_in_other_elements(self):
        self.assert_told(
            HOURS,
            OK_OUTDATED=[
                "<table><tr><td>Friday<td>9:00-17:00<tr><td>Saturday<td>9:00-17:00</table>",
                "<table><tr><th>Fri<th>Sat<tr><td>9-17<td>9-17</table>",
                "<div><p>9:00-17:00<p>Weekdays</div><div><p>9:00-17:00<p>Saturday</div>",
                "<p><span>Friday</span><span>9-17</span><br><span>Saturday</span><span>9-17</span>",
            ],
        )

    def test_hours_that_were_never_listed(self):
        rows = "".join(f"<dt>{day}<dd>9am-5pm" for day in ("Monday", "Tuesday", "Wednesday", "Thursday"))
        self.assert_told(
            HOURS,
            MISMATCH=["Our office is open Mon-Fri 8am-4pm.", "Reception: Fri 9-15", "Opening hours: Saturday closed"],
            OK_MISMATCH=[f"<p>Opening hours</p><dl>{rows}<dt>Friday<dd>9am-3pm</dl>"],
            doubtful=["<h2>Wine tasting</h2><p>Hours: 16:00-19:00", "<h2>Hours</h2><p>Sat 10am-11am: story time"],
            nothing=[
                "Yoga: Monday 10:00-11:30",
                "<h2>Opening hours</h2><p>Kitchen: Mon-Fri 12-14",
                "Opening hours: Friday 19:00-23:00",
                "Our open evening is on Thursday, 16:00-21:00",
            ],
        )

    def test_a_column_of_days_beside_a_column_of_times(self):
        columns = "<h2>Opening hours</h2><div>Mon - Fri<br>Saturday<br>Sunday</div><div>9am – 5pm<br>{}<br>Closed</div>"
        self.assert_told(HOURS, OK=[columns.format("10am – 1pm")], OK_OUTDATED=[columns.format("9am – 5pm")])

    def test_feasts_and_dates_are_no_ordinary_days(self):
        usual = "<h2>Opening hours</h2><p>Mon-Fri 9am-5pm<p>"
        feasts = ("Closed Good Friday", "Easter Monday: closed", "Lundi de Pâques fermé")
        self.assert_told(HOURS, OK=[usual + each for each in feasts])
        self.assert_told(
            {"text": "Mon-Fri 9-18", "retired": ["Mon-Fri 9-17"]}, doubtful=["Tuesday 4 March, 9:00-17:00"]
        )

    def test_hours_that_further_words_qualify(self):
        label = "<h2>Opening hours</h2><p>{}".format
        breaks = ("Mon-Fri 9am-6pm (closed for lunch 12:30-2pm)", "Mo-Fr 9-18 Uhr<br>Mittagspause 12:30-14 Uhr")
        self.assert_told(
            {"text": "Mon-Fri 9:00-12:30, 14:00-18:00"}, OK=map(label, breaks), MISMATCH=[label("Mon 9-18")]
        )
        daily = ("Open daily 10am-6pm. Closed Mondays.", "Todos los días de 10 a 18 h.<p>Lunes descanso")
        self.assert_told({"text": "Tue-Sun 10-18, Mon closed"}, OK=map(label, daily), MISMATCH=[label("Daily 10-18")])
        parts = ("Sat 10am-1pm<br>Closed Saturday afternoons", "Sa 10-13 Uhr<p>Samstag nachmittags geschlossen")
        table = "<table><tr><td>Mon-Fri<br>Sat<td>9:00-17:00<br>10:00-13:00</table>"
        self.assert_told(HOURS, OK=map(label, (*parts, table)))

    def test_a_former_time_that_stands_alone(self):
        self.assert_told(
            {"text": "Mon-Fri 9:00-18:00, Sat 9-2", "retired": ["Mon-Fri 9:00-17:30, Sat 9-1"]},
            OUTDATED=[
                "Come any weekday before we close at 5.30pm.",
                "On Saturdays we are open until 1pm.",
                "<table><tr><th>Day<th>Open<th>Close<tr><td>Monday<td>09:00<td>17:30</table>",
            ],
            doubtful=[
                "Bikes must be back by 17:30.",
                "Entries close at 5:30.",
                '<script>a = {close: "17:30"}</script>',
            ],
            nothing=["We open at 9am.", "On Mondays we close for lunch at 1pm.", "Sent 2030-01-02T17:30:00, at $17.30"],
        )

    def test_right_weekdays_hide_no_wrong_saturday_of_another_fact(self):
        facts = {"id": "week", "text": "Mon-Fri 9:00-17:00"}, {"id": "saturday", "text": "Sat 10:00-13:00"}
        run = check_html("Opening hours: Mon-Sat 9:00-17:00", *facts)
        self.assertEqual([row.subject for row in run.findings], ["saturday"])

    def test_hours_that_were_only_added_to(self):
        self.assert_told(
            {"text": "Mon-Sat 9:00-17:00", "retired": ["Mon-Fri 9:00-17:00"]},
            OUTDATED=["Opening hours: Mon-Fri 9:00-17:00", "Mon-Fri 9-5<br>Sunday closed"],
            OK=["Mon-Fri 9:00-17:00<br>Saturday 9:00-17:00", "Come on Monday, 9am-5pm."],
        )

    def test_structured_data(self):
        late = {"dayOfWeek": ["https://schema.org/Monday"], "opens": "09:00:00", "closes": "19:00:00"}
        microdata = (
            "<p itemscope><span itemprop=openingHoursSpecification itemscope><link itemprop=dayOfWeek href=/Saturday>"
            "<time itemprop=opens datetime=09:00>nine</time> <time itemprop=closes datetime=17:00>five</time>"
        )
        self.assert_told(
            HOURS,
            OK=[json_ld({"openingHours": ["Mo-Fr 09:00-17:00", "Sa 10:00-13:00"]})],
            MISMATCH=[json_ld({"openingHoursSpecification": late})],
            OUTDATED=[microdata],
            doubtful=[
                json_ld({"contactPoint": {"hoursAvailable": late}}),
                json_ld({"openingHoursSpecification": {**late, "validFrom": "2030-12-24"}}),
            ],
            nothing=[json_ld({"@type": "Event", "location": {"openingHoursSpecification": late}})],
        )


class OtherKinds(Cases):
    def test_mail_addresses(self):
        self.assert_told(
            {"text": "sales@quay.co", "retired": ["post@quay.co"]},
            OK=["Sales@Quay.co.", "sales [at] quay (dot) co", "<b>sa</b><b>les@qu</b><b>ay.co</b>"],
            MISMATCH=["slaes@quay.co", "sales@qauy.co", "sales@quay.co.uk"],
            OK_MISMATCH=['<a href="mailto:jobs@quay.co">sales@quay.co</a>'],
            OUTDATED=[
                '<a href="mailto:post@quay.co?subject=Hi">Write</a>',
                "<span>Email</span><span>post@quay.co</span><span>Phone</span>",
                '<a href="/c">post@quay.co</a>or ring',
                "post@<span hidden>decoy</span>quay.co",
            ],
            nothing=["jobs@quay.co", "sales2@quay.co", "outpost@quay.co", "post@quay.co.uk", "sales@mill.example"],
        )

    def test_links(self):
        self.assert_told(
            {"text": "quay.example/new", "retired": ["https://www.social.example/quay", "mill.example"]},
            OK=['<a href="http://www.quay.example/new/?a=1">x</a>'],
            OUTDATED=[
                '<a href="//m.social.example/Quay/photos">x</a>',
                '<a href="/out?to=https%3A%2F%2Fsocial.example%2Fquay">x</a>',
                '<a href="https://social.example/intent/follow?screen_name=quay">x</a>',
                "See shop.mill.example.",
                "Write to jo@mill.example",
            ],
            nothing=["social.example/quay-rovers", "social.example/quay.fc", "windmill.example", "mill.example.org"],
        )

    def test_the_longer_of_two_links_counts(self):
        self.assert_told({"text": "blog.quay.example", "retired": ["quay.example"]}, OK=["blog.quay.example"])
        self.assert_told({"text": "quay.example", "retired": ["old.quay.example"]}, OUTDATED=["old.quay.example"])

    def test_dates(self):
        self.assert_told(
            {"text": "2 June 2031", "retired": ["4 March 2031"], "terms": ["launch"]},
            OK=["June 2nd", "2. Juni 2031", "2 de junho de 2031", "2031-06-02", "02/06/31"],
            OUTDATED=["the 4th of March, 2031", "4 mars 2031", "03/04/2031", "4.3.2031", "Mar. 4, 2031"],
            MISMATCH=["The launch is on 9 June 2031", "<dl><dt>Launch<dd>June 9</dl>"],
            nothing=["9 June 2031", "4 March 2019", "14 March 2031", "3.4.2031"],
        )

    def test_registration_numbers(self):
        self.assert_told(
            {"text": "DE 812 345 679", "retired": ["HRB 40712"], "terms": ["VAT"]},
            OK=["DE812345679", "VAT: 812.345.679", "de-81-23-45-679, 12 staff"],
            MISMATCH=["DE 812 345 697", "DE81234567"],
            OUTDATED=["HRB40712"],
            nothing=["VAT DE 999 111 222", "Room 40712", "HRB 40713"],
        )

    def test_house_numbers(self):
        self.assert_told({"text": "1-12 Park Row"}, OK=["1–12 Park Row"], MISMATCH=["112 Park Row", "1-14 Park Row"])
        self.assert_told({"text": "112 Park Row"}, MISMATCH=["1-12 Park Row"])

    def test_phone_numbers(self):
        self.assert_told(
            {"phone": "+39 051 4412876", "retired": ["347 5523987"], "terms": ["chiama"]},
            OK=["chiama alle 15:00 051 4412876", '15:00<a href="/">051 4412876</a>', "alle 9.00 051 4412876"],
            OUTDATED=["alle 15:00 347 5523987"],
            MISMATCH=["051 4418276", "+39 51 4412876", "chiama 02-23-45-67-88", "chiama 051 9990001 051 9990002"],
            nothing=["Fax 051 4418276", "051 4412877"],
        )

    def test_neighbouring_elements(self):
        self.assert_told(
            {"value": 49, "unit": "GBP", "near": ["Growth"]},
            OK=[
                "<h3>Growth<b>Popular</b></h3><p>£49",
                '<h3>Growth<i class="x badge">new</i></h3><p>£49',
                "<h3>Growth</h3><p><b>£49</b><i>12 users</i>",
                "<h3><b>Gro</b><b>wth</b></h3><p><b>£4</b><b>9 a month</b>",
            ],
        )


class FormerValuesInOtherNotations(Cases):
    def assert_former(self, approved, former, *sources, **others):
        self.assert_told({"text": approved, "retired": [former]}, OUTDATED=sources, **others)

    def test_dates(self):
        calendar = '<a href="https://cal.example/?dates=20310601T090000Z">Save</a>'
        ranges = (
            "1–3 June 2031",
            "From 1st to 3rd June",
            "vom 1. bis 3. Juni 2031",
            "Sun 1st - Tue 3rd June",
            "1, 2 & 3 June",
        )
        picture = '<img src="/uploads/2031/06/01/a.jpg">'
        self.assert_former("9 July 2031", "1 June 2031", calendar, *ranges, doubtful=[picture], nothing=["2-3 June"])

    def test_a_range_of_dates(self):
        ranges = (
            "June 12-14, 2031",
            "from 12 to 14 June",
            "12 June - 14 June 2031",
            json_ld({"endDate": "2031-06-14"}),
        )
        self.assert_former("19-21 June 2031", "12-14 June 2031", *ranges, OK=["June 19–21"], nothing=["13 June"])
        self.assert_former("12-15 June 2031", "12-14 June 2031", OK_OUTDATED=["June 12-14"])

    def test_a_shortened_street_with_its_number_and_postcode(self):
        former = "12 boulevard Saint-Michel, 75005 Paris"
        self.assert_former("4 Quay Road", former, "12 bd St-Michel, 75005 Paris", nothing=["3 bd St-Michel, 75005"])
        self.assert_former(
            "4 Quay Road", "Via Giuseppe Garibaldi 7, 20121 Milano", "Via G. Garibaldi 7<br>20121 Milano"
        )

    def test_a_price_in_a_cell_without_its_currency(self):
        row = "<table><tr><th>Service<th>Price<tr><td>{}<td>{}</table>".format
        fact = {"value": 32.5, "unit": "EUR", "near": ["Haircut"], "retired": [29.5, 25]}
        self.assert_told(
            fact, OUTDATED=[row("Haircut", "29.50")], doubtful=[row("Haircut", 25)], nothing=[row("Dye", 25)]
        )

    def test_streets_and_postcodes(self):
        self.assert_former(
            "4 Quay Road", "14 Park Row", '<iframe src="//maps.example/?pb=!1m18!2s14%20Park%20Row!5e0">'
        )
        self.assert_former("4 Quay Road", "14 North Main Street", "14 N. Main St.", '<b title="14 N Main St">')
        self.assert_former("4 Quay Road", "Müllerstraße 12", "Muellerstrasse 12")
        self.assert_former("4 Quay Road", "Calle Alcalá 12", "Calle de Alcalá, 12", "Calle Alcala 12")
        self.assert_former("4 Quay Road", "Calle de Alcalá 12", "C/ Alcalá, 12")
        self.assert_former("YO1 7PR", "LS1 5HD", "LS15HD")

    def test_links_that_differ_only_in_their_query(self):
        link = '<a href="https://book.example/w?lang=en&rid={}">Book</a>'.format
        self.assert_former(
            "book.example/w?rid=222", "book.example/w?rid=111", link(111), OK=[link(222)], nothing=[link(3)]
        )

    def test_any_parameter_tells_a_former_link_from_the_approved_one(self):
        link = '<a href="https://book.example/w?venue={}">Book</a>'.format
        self.assert_former("book.example/w?venue=22", "book.example/w?venue=11", link(11), OK=[link(22)])

    def test_a_phone_number_that_is_listed_without_its_area_code(self):
        self.assert_told({"phone": "020 7946 0730", "retired": ["7946 0018"]}, OUTDATED=['<a href="tel:02079460018">'])

    def test_an_accented_letter_does_not_end_a_word(self):
        self.assert_former("Quay", "Vi", "Vi Ltd", nothing=["Việt Nam"])

    def test_thousands_are_not_decimals(self):
        fact = {"value": 59, "unit": "USD", "near": ["Growth"], "retired": [49, 2.5]}
        self.assert_told(fact, nothing=["The van costs $49,000.", "We gave $2,500."], OUTDATED=["It is $2.50."])


class OneFinder(unittest.TestCase):
    VALUES = (
        ("phone", "020 7946 0730", "020 7946 0018"),
        ("text", "Quay Works", "Mill Works"),
        ("text", "4 Quay Road", "9 Dock Street"),
        ("text", "Mon-Fri 9-5", "Mon-Fri 8-4"),
        ("text", "desk@quay.example", "post@quay.example"),
        ("text", "quay.example", "mill.example"),
        ("text", "2 June 2031", "4 March 2031"),
        ("text", "HRB 40712", "HRB 99881"),
    )

    def test_every_kind_obeys_pages_and_not_near(self):
        for column, new, old in self.VALUES:
            with self.subTest(old):
                pages = {"/a/1": f"<p>{old}", "/a/2": f"<p>The depot: {old}", "/a/3": f"<p>{old}", "/b": f"<p>{old}"}
                scope = {"pages": ["/a/*"], "not_pages": ["/a/3"], "not_near": ["depot"]}
                run = check_pages(pages, facts=[{"id": "a", column: new, "retired": [old], **scope}])
                self.assertEqual([row.url for row in run.judged], [f"{SITE}/a/1"])

    def test_a_retired_phrase_is_sought_like_a_former_text(self):
        for _, _, old in self.VALUES:
            with self.subTest(old):
                run = check_pages({"/": f"<p>See {old} there"}, retired_phrases=[{"text": old}])
                self.assertEqual([(row.status, row.snippet.match) for row in run.judged], [("RETIRED", old)])

    def test_signs_and_spacing_of_a_phrase(self):
        cases = {
            ("C++ Club", "the C Club"): 0,
            ("C++ Club", "the C++ club"): 1,
            ("JoinIn", "Please join in."): 0,
            ("JoinIn", "Our Join In app"): 1,
            ("free trial", "Entry is free. Trial lessons cost more."): 0,
            ("Quay & Mill", "Quay and Mill"): 1,
            ("Harbour Cloud", "We left the harbour. Cloud rolled in."): 0,
        }
        for (phrase, text), wanted in cases.items():
            with self.subTest(phrase=phrase, text=text):
                self.assertEqual(len(check_pages({"/": text}, retired_phrases=[{"text": phrase}]).findings), wanted)

    def test_what_another_fact_approves_holds_no_former_name(self):
        name, mail = {"text": "Quay", "retired": ["Millbrook"]}, {"text": "hi@millbrook.example"}
        self.assertEqual(check_html("hi@millbrook.example", name, mail).findings, [])


class Commands(CommandTest):
    def test_a_decision_on_a_whole_wording_of_hours_still_holds(self):
        old = "Mon-Fri 8am-4pm, Sat 9am-1pm"
        snippet = fc.Snippet("The depot is open ", old, ".")
        line = fc.finding_id(fc.Finding("fact", "OUTDATED", "hours", "", "", snippet))
        self.write("d.csv", f'id,decision,found\n{line},ignore,"{old}"\n')
        self.write("facts.json", {"facts": [{"id": "hours", "text": "Mon-Sat 10am-6pm", "retired": [old]}]})
        self.write("site/index.html", f"<p>{snippet.text}")
        outcome = self.run_for_json("facts.json", "--root", "site", "--decisions", "d.csv")
        self.assertEqual((outcome.code, {row["id"] for row in outcome.result["ignored"]}), (0, {line}))

    def test_the_report_and_explain_say_how_a_value_was_read(self):
        self.write("facts.json", {"facts": [{"id": "hours", "text": "weekdays 9-5"}]})
        self.write("site/index.html", "<p>Mon-Fri 9am-5pm")
        for args in (("--root", "site"), ("--explain", "site/index.html")):
            self.assertIn("opening hours: Mon-Fri 09:00-17:00", self.run_command("facts.json", *args).out)

    def test_discovery_drafts_mail_and_hours_in_the_language_of_the_site(self):
        hours = "<h2>Öffnungszeiten</h2><dl><dt>Mo–Fr<dd>9–18 Uhr<dt>Samstag<dd>9–13 Uhr</dl>"
        self.write("site/index.html", f'<html lang="de">{hours}<p>Telefon 0228 5550192<p>post@kai.example')
        self.run_command("--discover", "--root", "site", "--draft", "draft.json")
        drafted = {fact["id"]: fact for fact in json.loads(Path("draft.json").read_bytes())["facts"]}
        self.assertEqual(drafted["hours"]["_seen"][0]["value"], "Mon-Fri 09:00-18:00, Sat 09:00-13:00")
        self.assertEqual(drafted["mail"]["_seen"][0]["value"], "post@kai.example")
        self.assertEqual((drafted["hours"]["terms"], drafted["phone"]["terms"][0]), (["öffnungszeiten"], "telefon"))

    def test_discovery_takes_no_citation_for_a_street_and_no_karats_for_a_count(self):
        self.write("site/index.html", "<p>Seen in 2011, via Harbour News.<p>We sell 14K gold rings.")
        outcome = self.run_for_json("--discover", "--root", "site", "--draft", "draft.json")
        self.assertNotIn("Harbour", Path("draft.json").read_text())
        self.assertNotIn(14000, [each["value"] for topic in outcome.result["figures"] for each in topic["values"]])
