import html
import unittest
from html.parser import HTMLParser

import facts_check as fc
from tests.support import EXAMPLE_SITE, STALE, check_html, values

STAFF = {"value": 40, "terms": ["employee"]}


def texts(source, where=fc.PAGE_TEXT):
    return [passage.text for passage in fc.read_html(source).passages if passage.where == where]


class PlainEvents(HTMLParser):
    def __init__(self):
        super().__init__()
        self.events = []

    def handle_starttag(self, tag, attrs):
        self.events.append((tag, {name: value or "" for name, value in reversed(attrs)}))

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag):
        self.events.append(f"/{tag}")

    def handle_data(self, data):
        self.events += data.split()


class LexerEvents(fc.Lexer):
    def __init__(self):
        super().__init__()
        self.events = []

    def on_start(self, tag, attrs):
        self.events.append((tag, fc.attributes(attrs)))

    def on_end(self, tag):
        self.events.append(f"/{tag}")

    def on_raw_text(self, tag, attrs, text):
        self.events += [
            (tag, fc.attributes(attrs)),
            *(html.unescape(text) if tag == "title" else text).split(),
            f"/{tag}",
        ]

    def handle_data(self, data):
        self.events += data.split()


class Lexing(unittest.TestCase):
    def test_it_agrees_with_the_plain_parser_on_sound_html(self):
        sources = [path.read_text("utf-8") for path in EXAMPLE_SITE.rglob("*.html")]
        sources.append(
            """<?xml v?><!DOCTYPE x><P CLASS=a b = 'c>d' e="f&amp;g" h h=2>1 < 2 &lt; &#51;<br/><!-- <b> -->
            <script>if (a<b) "</p>"</script><a\nhref=/x/ >y</A ></p>"""
        )
        for source in sources:
            plain, ours = PlainEvents(), LexerEvents()
            for parser in (plain, ours):
                parser.feed(source)
                parser.close()
            self.assertEqual(ours.events, plain.events)

    def test_broken_markup_hides_nothing(self):
        breaks = [
            "<![odd]>",
            "<!-- never closed ><i>",
            '<a href="' * 3001 + ">",
            "</ x>",
            "<?",
            "<div>" * 5000,
            "</b>" * 99,
        ]
        breaks += [
            "<svg><g><path></svg>",
            "<title>open",
            f"<p>&#{'9' * 5000};",
            "<!-->",
            "<textarea>",
            "<script src=a />",
        ]
        for broken in breaks:
            with self.subTest(broken[:20]):
                self.assertIn("We serve 95 clients.", texts(broken + STALE)[-1])

    def test_a_page_that_stops_in_a_tag_keeps_its_text(self):
        for end in ("<a hr", '<a href="x', "<!-- x", "<", " &am", "</"):
            self.assertTrue(texts(STALE[:-4] + end)[0].startswith("We serve 95 clients."), end)

    def test_a_script_without_end_is_told(self):
        self.assertIn("never ends", fc.read_html("<p>Hi</p><script>" + STALE).gaps[0].message)


class Places(unittest.TestCase):
    def test_each_place_has_its_name(self):
        page = fc.read_html("""<title>T &amp; t</title><meta name=Description content=D>
            <meta property=og:description content=S><meta name=author content=A><img alt=I>
            <svg><title>icon</title></svg><style>p{}</style><script>s</script><p>P</p>
            <link rel=canonical href=/c><meta property=og:url content=/o><a href="/l?a&amp;b">L</a>""")
        places = [(passage.where, passage.text) for passage in page.passages]
        wanted = [("title", "T & t"), ("meta description", "D"), ("social description", "S"), ("share title", "A")]
        self.assertEqual(places, [*wanted, ("image alt text", "I"), ("page text", "P"), ("page text", "L")])
        self.assertEqual(list(page.links), ["/c", "/o", "/l?a&b"])

    def test_inline_tags(self):
        cases = {
            "<b>27</b>,000 cli<wbr>ents": ["27,000 clients"],
            "<strong>500</strong>Clients": ["500 Clients"],
            "500<sup>1</sup> clients": ["500¹ clients"],
            "<span>500</span><span>Clients</span>": ["500", "Clients"],
            "<a>Top 5</a> <a>Clients</a>": ["Top 5", "Clients"],
            "Over 500<br>clients": ["Over 500 clients"],
            "Clients: 5<br>Staff: 6": ["Clients: 5", "Staff: 6"],
            '9 <span class="material-icons">groups</span> clients': ["9 clients"],
        }
        for source, wanted in cases.items():
            with self.subTest(source):
                self.assertEqual(texts(f"<div>{source}</div>"), wanted)

    def test_a_template_splits_no_sentence(self):
        page = fc.read_html("<p>We serve <template><p>0</p></template>95 clients.</p>")
        self.assertEqual([passage.text for passage in page.passages], ["We serve 95 clients."])

    def test_a_figure_has_its_own_source_line(self):
        run = check_html('\n<p>\n  One,\n  <a\n href="/">two</a><!--\n-->, we serve\n  95 clients.</p>')
        self.assertEqual(run.rows[0].position.line, 7)

    def test_the_intro(self):
        cases = {"<p>a<article><p>b</article><main><p>c<p>d": "c", "<p>a<article><p></p><p>b": "b", "<p>a<p>b": "a"}
        for source, intro in {**cases, "<p>a</p><main>b</main>": ""}.items():
            self.assertEqual(fc.read_html(source).intro, intro)

    def test_what_is_no_page(self):
        cases = [
            (b"<title>Just a moment...</title><p>Checking your browser</p>", "", "bot challenge"),
            (b"<html><body> </body></html>", "", "empty"),
            (b"<div id=app></div><script src=a></script>", "", "JavaScript"),
            (b"%PDF-1.4", "text/html", "PDF"),
            (b"...", "image/png", "image/png"),
        ]
        for data, kind, words in cases:
            self.assertIn(words, fc.read_document("/a", data, kind).why)
        self.assertIsInstance(fc.read_document("/a", b"<p>Just a moment. " + b"We explain it all. " * 60, ""), fc.Page)


class Structure(unittest.TestCase):
    def assert_clients(self, cases):
        for source, wanted in cases.items():
            with self.subTest(source):
                self.assertEqual(values(check_html(source).rows), wanted)

    def test_cards(self):
        self.assert_clients({
            "<h3>500+</h3><p>Clients</p>": [500],
            "<div><b>7</b><p>Sites</p></div><div><h3>95</h3><p>Clients</p></div><div><h3>9</h3><p>Vans</p></div>": [95],
            "<div><p>Sites<h3>7</h3></div><div><p>Clients<h3>95</h3></div><div><p>Vans<h3>9</h3></div>": [95],
            "<dl><dt>Sites<dd>7<dt>Clients<dd>95<dt>Vans<dd>9</dl>": [95],
            "<div><h2>Us</h2><h3>7</h3><p>Sites</p><h3>95</h3><p>Clients</p><h3>9</h3><p>Vans</p></div>": [95],
            "<div><h2>Our clients</h2><h3>15</h3><p>Countries</p></div>": [],
            "<div><div>1.5</div><div>k+</div><div>🙂</div><div>Clients</div></div>": [1500],
            "<h3>12 500</h3><p>Clients</p>": [12500],
            "<ul><li>Plan 5</li><li>Clients</li></ul>": [],
        })  # fmt: skip

    def test_tables(self):
        self.assert_clients({
            "<table><tr><th>Sites<td>7<tr><th>Clients<td>95<tr><th>Vans<td>9</table>": [95],
            "<table><tr><td>7<td>Sites<tr><td>95<td>Clients</table>": [95],
            "<table><tr><th>Sites<th>Clients<th>Vans<tr><td>7<td>95<td>9</table>": [95],
            "<table><tr><td>7<td>95<td>9<tr><td>Sites<td>Clients<td>Vans</table>": [95],
            "<table><tr><td><th>2019<th>2026<tr><th>Clients<td>60<td>95<tr><th>Vans<td>8<td>9</table>": [95],
            "<table><tr><th>Area<th>Clients<tr><td>North<td>60<tr><td>South<td>35<tr><td>Total<td>95</table>": [95],
            "<table><tr><th colspan=2>Area<th>Clients<tr><td>North<td>7<td>95</table>": [95],
            "<table><tr><th rowspan=2>Us<th>Vans<th>Clients<tr><td>9<td>95</table>": [95],
        })  # fmt: skip

    def test_count_ups(self):
        self.assert_clients({
            '<div><span data-target="95" data-duration="2000">0</span>+<p>Clients</p></div>': [95],
            '<div><span data-purecounter-start="0" data-purecounter-end="95"></span><p>Clients</p></div>': [95],
            '<div data-to-value="95"><i></i><h4>0</h4><h5>Clients</h5></div>': [95],
            '<div><b data-count="1.5" data-suffix="k">0</b><p>Clients</p></div>': [1500],
            '<div class="number_counter" data-number-value="95"><p></p><h3>Clients</h3></div>': [95],
            '<div><span data-delay="300" data-offset="40">0</span><p>Clients</p></div>': [],
            '<ul><li data-count="12">Clients</li></ul>': [],
            '<div data-count="3"><p>We have served 95 clients so far</p></div>': [95],
        })  # fmt: skip

    def test_what_a_visitor_sees(self):
        wheel = "".join(f"<span>{digit}</span>" for digit in range(10))
        self.assert_clients({
            "<p>We serve <del>80</del> <s>85</s> <i style='text-decoration: line-through'>90</i> 95 clients": [95],
            "<p>We serve <a class='hover:line-through'>95</a> clients": [95],
            "<p>We serve <b>95+</b><b aria-hidden=true>95+</b> clients": [95],
            "<p>We serve <b aria-hidden=true>95</b> clients": [95],
            "<div aria-hidden=true><p>We serve 95 clients</p></div>": [95],
            f"<p>We serve <b aria-label=95><b ARIA-HIDDEN=true>{wheel * 2}</b></b> clients": [95],
            '<p>We serve <b aria-label="95 clients"><b aria-hidden=true>0</b></b> clients': [95],
            '<div><b DATA-TARGET=" 95 ">0</b><p>Clients</p></div>': [95],
            "<template><p>We serve 95 clients<img alt='90 clients'></template>": [],
            "<template shadowrootmode=open><p>We serve 95 clients</template>": [95],
            "<p><a href=a>Over 95</a><a href=b>9 clients</a>": [9],
            "<p>We serve 3 hundred thousand clients": [300000],
            "<p>We serve two and a half million clients": [2500000],
            "<p>" + "and so on " * 199 + "we serve 95 clients" + " and so on" * 50: [95],
            "<p>a" + "\u0301\u0316" * 50_000 + " We serve 95 clients": [95],
        })  # fmt: skip

    def test_raised_digits_are_cents_only_after_a_price(self):
        cases = {
            "$24<sup>90</sup>": "$24.90",
            "1.299<sup>,90</sup> €": "1.299,90 €",
            "24<sup>10</sup> vans": "24¹⁰ vans",
        }
        for source, text in cases.items():
            self.assertEqual(fc.read_html(source).passages[0].text, text)

    def test_structured_data_in_other_spellings(self):
        script = '<script type="application/ld+json">{}</script>'.format
        cases = {
            script('{"schema:numberOfEmployees": {"@value": 35}}'): [35],
            '<meta itemprop="numberOfEmployees" content="35">': [35],
            '<div itemprop=review><meta itemprop="numberOfEmployees" content="35"></div>': [],
            '<script type=application/json data-type=application/ld+json>{"numberOfEmployees": 35}</script>': [],
        }
        for source, wanted in cases.items():
            with self.subTest(source):
                self.assertEqual(values(check_html(source, STAFF).rows), wanted)
        rating = check_html(script('{"ratingValue": 4.125}'), {"value": 4.5, "terms": ["rating"]})
        self.assertEqual(values(rating.rows), [4.125])

    def test_an_article_about_challenges_is_a_page(self):
        self.assertIn("challenge", fc.why_unreadable(fc.read_html("<title>Just a moment...</title><p>Wait")))
        for title in ("Why sites ask “are you a robot”", "Access denied: what it means"):
            self.assertEqual(fc.why_unreadable(fc.read_html(f"<h1>{title}</h1><p>A short note.")), "")

    def test_sloppy_json_ld(self):
        sound = '{"url": "https://a.example/", "numberOfEmployees": {"value": 35}}'
        spellings = [sound, sound.replace("35", '"35"'), sound[:-1] + ",}", f"/* c */ {sound} // c", html.escape(sound)]
        spellings += [f"//<![CDATA[\n{sound}\n//]]>", f'{{"a": "it\\\'s\nso"}} {sound};', f'{{"@graph": [{sound}]}}']
        for text in spellings:
            with self.subTest(text):
                self.assertEqual(
                    values(check_html(f'<script type="application/ld+json">{text}</script>', STAFF).rows), [35]
                )

    def test_hopeless_json_ld_is_told(self):
        for text in ("{{ schema }}", "[" * 50_000):
            self.assertIn(
                "not JSON", fc.read_html(f'<script type="application/ld+json">{text}</script>').gaps[0].message
            )


class Encodings(unittest.TestCase):
    def test_as_browsers_find_them(self):
        cases = [
            ("", "", "utf-8"),
            ("", "", "cp1252"),
            ("", "text/html; charset=latin1", "cp1252"),
            ("", "text/html; charset=nonsense", "utf-8"),
            ("", "text/html; charset=utf-7", "utf-8"),
            ("", "text/html; charset=cp1252", "utf-8-sig"),
            ("", "", "utf-16"),
            ("<meta charset=iso-8859-15>", "", "iso-8859-15"),
            ("<meta charset=iso-8859-15>", "text/html; charset=utf-8", "utf-8"),
            ('<meta http-equiv=content-type content="x; charset=iso-8859-15">', "", "iso-8859-15"),
            ("<!-- <meta charset=koi8-r> -->", "", "cp1252"),
            ("<meta charset=utf-16>", "", "utf-8"),
        ]
        for start, header, encoding in cases:
            with self.subTest(start=start, header=header, encoding=encoding):
                self.assertIn("œuf 5 €", fc.decoded_page(f"{start}œuf 5 €.".encode(encoding), header))

    def test_labels_that_python_does_not_know(self):
        names = list(map(fc.web_encoding, ("csISOLatin9", "csEUCKR", "x-mac-ukrainian", "csGB2312", "koi8")))
        self.assertEqual(names, ["iso8859-15", "cp949", "mac-cyrillic", "gb18030", "koi8-r"])


class Markdown(unittest.TestCase):
    def read(self, source, **options):
        return [
            (each.line, each.where, each.text)
            for each in fc.read_markdown(source, **options).passages
            if each.role not in ("code", "cell")
        ]

    def test_blocks_and_inline_marks(self):
        source = (
            "# Head\n\nOne **bold**\nand `code` \\* a_b.\n\n- item\n\n    more\n\n```\nfenced\n```\n"
            "<!-- x\n-->\n| a | b |\n|--|--|\n"
        )
        wanted = [(1, "Head"), (3, "One bold and code * a_b."), (6, "item"), (8, "more"), (15, "a: b")]
        self.assertEqual([(line, text) for line, _, text in self.read(source)], wanted)

    def test_front_matter(self):
        yaml = (
            '---\ntitle: "A: b"\ndate: 2026-01-01\nsummary: >\n  one\n  two\nsocial:\n  x: |\n'
            "    three\n  y: four\n---\nBody"
        )
        wanted = [(2, "title", "A: b"), (5, "summary", "one two"), (9, "social.x", "three"), (10, "social.y", "four")]
        self.assertEqual(self.read(yaml), [*wanted, (12, "page text", "Body")])
        self.assertEqual(
            self.read('+++\ntitle = "A"\n[social]\nx = "B"\n+++\n'), [(2, "title", "A"), (4, "social.x", "B")]
        )

    def test_a_raised_footnote_link_is_no_digit(self):
        page = fc.read_markdown('We serve 120<sup id="r1"><a href="https://a.example/1">1</a></sup> clients.')
        self.assertEqual((page.passages[0].text, list(page.links)), ("We serve 120¹ clients.", ["https://a.example/1"]))

    def test_every_kind_of_link(self):
        source = (
            '[a](/a_(1) "t") [b][r] c[^n] <https://d.example> https://e.example/?x&region=1. '
            '<a href="/f">f</a> ![g](/g)'
        )
        page = fc.read_markdown(f"{source}\n\n[r]: /b\n[^n]: See https://c.example.")
        wanted = {"/a_(1)", "/b", "https://c.example", "https://d.example", "https://e.example/?x&region=1", "/f"}
        self.assertEqual(set(page.links), wanted)

    def test_plain_text_is_a_claim_a_line_or_wrapped_prose(self):
        self.assertEqual(len(self.read("We have 5 vans\nWe have 6 sites", flavour="plain")), 2)
        self.assertEqual(len(self.read("We have 5 vans in\nLeeds and we have\nsix sites", flavour="plain")), 1)
