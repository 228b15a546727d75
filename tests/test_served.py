"""Former values are found in all that a site serves, and what could not be searched is told."""

import csv
import io
import json
import shutil
import subprocess
import unittest
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CommandTest, check_html, redirect, reply

PHONE = {"id": "phone", "phone": "+44 20 7946 0730", "retired": ["020 7946 0018"]}
MAIL = {"id": "mail", "text": "desk@quay.example", "retired": ["post@quay.example"]}
STREET = {"id": "street", "text": "4 Quay Road", "retired": ["9 Müller Street"]}
NAME = {"id": "name", "text": "Quay", "retired": ["Millbrook"]}
PRICE = {"id": "price", "value": 59, "unit": "USD", "near": ["Growth"], "retired": [38, 2]}
COUNT = {"id": "count", "value": 3100, "terms": ["client"], "retired": [95, 2740]}
FACTS = (PHONE, MAIL, STREET, NAME, PRICE, COUNT)
OLD_SCRIPT = reply("show('Call 020 7946 0018')", Content_Type="text/javascript")


def pdf(text):
    """pdftotext rebuilds the missing table of offsets."""
    content = f"BT /F1 9 Tf 50 700 Td ({text}) Tj ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(content)}>>stream\n{content}\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"
    ).encode()


class InAPage(unittest.TestCase):
    def assert_found(self, cases):
        for source, wanted in cases.items():
            with self.subTest(source):
                run = check_html(f"<p>Welcome aboard.</p>{source}", *FACTS)
                found = [row.subject for row in run.findings] + ["doubtful"] * len(run.doubtful)
                self.assertCountEqual(found, wanted.split())

    def test_attributes(self):
        self.assert_found({
            '<b title="Ring 020&nbsp;7946&nbsp;0018">': "phone",
            '<form action="https://forms.example/post%40quay.example">': "mail",
            '<iframe src="https://maps.example/?q=9+M%C3%BCller+St%2C+Otley">': "street",
            '<b data-tip="<b>Write</b> to <a href=mailto:post@quay.example>us</a>">': "mail",
            """<b data-settings='{"className":"Millbrook","label":"From $38"}'>""": "price",
            """<b onclick="open('//wa.me/442079460018') // was post@quay.example">""": "phone",
            '<meta name="keywords" content="boats, millbrook">': "name",
            '<img src="/img/millbrook-logo.png" alt="">': "doubtful",
            '<b class="Millbrook" id="Millbrook" data-target="#millbrook-menu" data-theme="millbrook">': "",
            '<img width="95" data-id="2740"><path d="M020 7946 0018"/><!-- <b title="020 7946 0018"> -->': "",
        })  # fmt: skip

    def test_scripts(self):
        self.assert_found({
            r"<script>a = /['`]/; b = 'post\x40quay.example' / 2 /* 020 7946 0018 */</script>": "mail",
            "<script>a = `it's ${b ? `Millbrook Ltd` : '}'} on\n9 Müller\nStreet`</script>": "name street",
            r'<script>a = "9 M\u00fcller Street", b = "<p class=\"Millbrook\">95 clients</p>"</script>': "street count",
            r'<script>self.__next_f.push([1,"[\"$38\",{\"children\":\"$$38\"}]"])</script>': "price",
            '<script>a.replace(/(b)/, "$2 $1"); Millbrook.start(95, "millbrook_id", ".millbrook-x a")</script>': "",
            '<script>a = "Growth is $2"</script>': "price",
            '<script type="text/template"><p>It\'s 020 7946 0018</p></script>': "phone",
            '<template><a href="tel:02079460018">post@quay.example</a></template>': "phone mail",
            "<style>a { background: url(//cdn.example/02079460018/a.png) } /* Millbrook */</style>": "phone",
        })  # fmt: skip

    def test_a_bare_price_under_a_key(self):
        self.assert_found({
            '<meta property="og:price:amount" content="38.00"><b data-price="38">': "price price",
            r'<script>a = {name: "Growth", monthlyPrice: 38}, b = "{\"price\":38}"</script>': "price price",
            '<script type="application/ld+json">{"name":"Growth","price":38,"priceCurrency":"USD"}</script>': "price",
            '<b data-monthly="38" data-a="{&quot;price&quot;:38}">': "price price",
            "<script>a = {growth: 38}</script>": "price",
            '<script>a = {"price":3800}</script>': "doubtful",
            '<script>a = {price: 380, width: 38} // price: 38\n</script><!-- <b data-price="38"> -->': "",
            r'<script>a = "$\u00a038"</script>': "price",
        })  # fmt: skip

    def test_a_match_in_a_class_hides_none_after_it(self):
        link = {"text": "social.example/quay", "retired": ["social.example/millbrook"]}
        run = check_html('<b class="social" data-url="https://social.example/millbrook">Follow</b>', link)
        self.assertEqual([row.where for row in run.findings], ["attribute data-url"])

    def test_odd_microdata(self):
        self.assert_found({'<div itemscope><meta itemprop="@type" content="Millbrook"></div>': "name"})

    def test_a_place_is_listed_once(self):
        answer = json.dumps({"@id": "/millbrook#a", "telephone": "020 7946 0018", "text": "<a href='tel:02079460018'>"})
        self.assert_found({
            '<img alt="Call 020 7946 0018"><meta name="description" content="Millbrook &amp; you">': "phone name",
            f'<script type="application/ld+json">{answer}</script>': "name phone phone",
            '<a href="tel:02079460018">a</a><a href="tel:02079460018">b</a>': "phone phone",
            "<s>020 7946 0018</s>": "",
        })  # fmt: skip

    def test_masked_mail_addresses(self):
        masked = bytes([7, *(byte ^ 7 for byte in b"post@quay.example")]).hex()
        self.assert_found({
            f'<span data-cfemail="{masked}">[email protected]</span>': "mail",
            f'<a href="/cdn-cgi/l/email-protection#{masked}">Write</a>': "mail",
            '<input value="p&#111;&#115;t&#64;quay.example">': "mail",
            "<script>a = 'post (at) quay (dot) example'</script>": "mail",
        })  # fmt: skip
        run = check_html("<joomla-hidden-mail>Hidden</joomla-hidden-mail>", MAIL)
        self.assertEqual([each.noun for each in run.coverage.unsearched], ["mail address"])

    def test_the_line_of_a_place(self):
        run = check_html("<p>Hi\n<script>\na = `\n\n<b\ntitle='020 7946 0018'>`</script>", PHONE)
        self.assertEqual([row.position.line for row in run.findings], [6])

    def test_a_builders_price_card(self):
        card = "<div><h3>Growth</h3><div>{}<div><i>{}</i> <i>per month</i></div>{}</div></div>".format
        fact = {"value": 59.9, "unit": "EUR", "near": ["Growth"]}
        for source, value in ((card("<b>€</b> <b>59</b>", 90, ""), 59.9), (card("<b>49</b>", "", "<b>€</b>"), 49)):
            self.assertEqual([float(row.value) for row in check_html(source, fact).rows], [value])

    def test_a_shell_among_what_every_page_has(self):
        around = "<script></script><nav>Home, prices and contact</nav>{}<footer>" + "Small print. " * 50
        cases = {'<div id="root"></div>': True, "<main> </main>": True, '<div id="app"></div><h1>Prices</h1>': False}
        for middle, is_shell in cases.items():
            self.assertEqual(bool(fc.read_html(around.format(middle)).gaps), is_shell, middle)


class InFiles(CommandTest):
    def places(self, outcome):
        return sorted(fc.target_of(row["url"]) for row in outcome.result["rows"] if row["status"] != "OK")

    def test_each_named_file_is_read_once(self):
        page = '<p>{}<script src="/js/a.js?v={}"></script><a href="/us.vcf">Card</a><!-- <script src="/off.js"> -->'
        site = self.publish({"/": page.format("Home", 1), "/b": page.format("More", 2)})
        site.routes.update({
            "/js/a.js?v=1": "import('./b.js'); fetch('data/c.json'); say('Built with Node.js', 'vue.js')",
            "/js/b.js": OLD_SCRIPT,
            "/data/c.json": r'{"mail": "post\u0040quay.example"}',
            "/us.vcf": "BEGIN:VCARD\r\nEMAIL:post@qu\r\n ay.ex\r\n ample\r\nEND:VCARD",
        })  # fmt: skip
        outcome = self.check(site, facts=[PHONE, MAIL])
        self.assertEqual((self.places(outcome), outcome.read), (["/data/c.json", "/js/b.js", "/us.vcf"], ["/", "/b"]))
        files = [path for path in site.paths() if path not in ("/", "/b", "/robots.txt", "/sitemap.xml", "/llms.txt")]
        self.assertCountEqual(files, ["/js/a.js?v=1", "/js/b.js", "/data/c.json", "/us.vcf"])

    def test_the_further_scripts_of_a_bundler(self):
        site = self.publish({"/": '<p>Home<script src="/app/assets/a.js"></script>'})
        site.routes["/app/assets/a.js"] = 'load(["assets/b.js"]); u = e => "chunks/" + {12: "ab"}[e] + ".js"'
        site.routes["/app/assets/b.js"] = OLD_SCRIPT
        outcome = self.check(site, facts=[PHONE])
        self.assertEqual(self.places(outcome), ["/app/assets/b.js"])
        self.assertIn("not searched, as a script builds their names", outcome.out)

    def test_no_file_is_read_without_a_former_value(self):
        site = self.publish({"/": '<p>120 clients<script src="/a.js"></script>'})
        self.check(site, facts=[CLIENTS])
        self.assertNotIn("/a.js", site.paths())

    def test_the_count_names_what_was_not_searched(self):
        other = self.serve({"/a.js": OLD_SCRIPT})
        names = ("away.js", "closed/a.js", "down.js", "absent.js", f"{other.url}/a.js")
        site = self.publish({"/": "<p>Hello." + "".join(f'<script src="{name}"></script>' for name in names)})
        site.routes.update({"/away.js": redirect(f"{other.url}/a.js"), "/down.js": reply(status=500)})
        site.routes["/robots.txt"] = "User-agent: *\nDisallow: /closed"
        outcome = self.check(site, facts=[PHONE])
        self.assertRegex(outcome.out, "0 places left; 1 file not .*another host; 1 file .*robots.*; 1 file .*HTTP 500")
        self.assertEqual((other.log, outcome.result["failed"]), ([], []))

    def test_the_limits(self):
        site = self.publish({"/": '<p>Hello.<script src="a.js"></script><script src="b.js"></script>'})
        site.routes["/a.js"] = "x" * 200
        with mock.patch.multiple(fc, MAX_FILES=1, MAX_FILE_BYTES=100):
            gaps = self.check(site, facts=[PHONE]).gaps
        self.assertRegex(gaps, r"(?s)b\.js: file not searched, as the limit.*a\.js: file not searched, as it is over")

    def test_a_file_beyond_the_limit_is_not_fixed(self):
        site = self.publish(
            {"/": "<p>020 7946 0730" + "".join(f'<script src="/{name}.js"></script>' for name in "abc")}
        )
        site.routes["/c.js"] = OLD_SCRIPT
        self.check(site, facts=[PHONE])
        with mock.patch.object(fc, "MAX_FILES", 1):
            result = self.check(site, "--since", "result.json", facts=[PHONE]).result
        self.assertEqual((len(result["fixed"]), len(result["carried"])), (0, 1))

    def test_an_unread_file_fixes_nothing_and_sends_no_mail(self):
        site = self.publish({"/": '<p>020 7946 0730<script src="/a.js"></script>'})
        weekly = ("--since", "result.json", "--fail-on", "new", "--quiet")
        site.routes["/a.js"] = OLD_SCRIPT
        self.check(site, *weekly, facts=[PHONE])
        site.routes["/a.js"] = reply(status=403)
        outcome = self.check(site, *weekly, facts=[PHONE])
        self.assertEqual((outcome[:3], outcome.result["fixed"], len(outcome.result["carried"])), ((0, "", ""), [], 1))
        site.routes["/"] = "<p>020 7946 0730"
        self.assertEqual(len(self.check(site, *weekly, facts=[PHONE]).result["fixed"]), 1)

    def test_a_cached_page_is_searched_too(self):
        page = reply('<p title="020 7946 0018">020 7946 0730', ETag='"1"')
        site = self.publish({"/": page})
        self.check(site, "--cache", "cache.db")
        site.routes["/"] = reply(status=304)
        self.assertEqual(self.places(self.check(site, "--cache", "cache.db", facts=[PHONE])), ["/"])

    def test_a_folder_serves_nothing_outside_itself(self):
        self.write("secret.js", "a = '020 7946 0018'")
        self.write("site/index.html", '<p>Hello.<script src="/%2e%2e%2fsecret.js"></script>')
        self.write("site/sitemap.xml", "<urlset>\n<url><loc>https://quay.example/millbrook</loc></url></urlset>")
        self.write("facts.json", {"facts": [PHONE, NAME]})
        rows = self.run_for_json("facts.json", "--root", "site").result["rows"]
        self.assertEqual([(row["file"], row["line"]) for row in rows], [("site/sitemap.xml", 2)])

    def test_rows_on_one_line_differ_in_their_context(self):
        links = (f'<p>{text} <a href="tel:02079460018">Ring</a></p>' for text in ("Sales", "Repairs"))
        site = self.publish({"/": "".join(links)})
        rows = csv.DictReader(io.StringIO(self.check(site, "--csv", "-", facts=[PHONE]).out))
        self.assertEqual(len({row["context"] for row in rows}), 2)

    def with_pdf(self):
        site = self.publish({"/": '<p>020 7946 0730 <a href="/Price list.pdf">Prices</a>'})
        site.routes["/Price%20list.pdf"] = reply(pdf("Orders: 020 7946 0018"), Content_Type="application/pdf")
        return site

    @unittest.skipUnless(shutil.which("pdftotext"), "needs pdftotext")
    def test_a_pdf(self):
        site = self.with_pdf()
        self.assertEqual(self.places(self.check(site, facts=[PHONE])), ["/Price%20list.pdf"])
        with mock.patch("subprocess.run", side_effect=subprocess.TimeoutExpired("pdftotext", 20)):
            self.assertIn("1 PDF not searched, as pdftotext took over 20 s", self.check(site, facts=[PHONE]).out)

    def test_without_pdftotext_a_pdf_is_told_and_not_fetched(self):
        site = self.with_pdf()
        with mock.patch("shutil.which", return_value=None):
            outcome = self.check(site, facts=[PHONE])
        self.assertIn("0 places left; 1 PDF not searched, as pdftotext is missing.", outcome.out)
        self.assertNotIn("/Price%20list.pdf", site.paths())


class Find(CommandTest):
    def test_each_kind_of_value(self):
        texts = [
            "tel +44 20 7946 0018",
            "38 dollars",
            "38 vans",
            "2.740 Kunden",
            "97 percent",
            "120 clients",
            "8am-4pm",
        ]
        self.write("site/index.html", "".join(f"<p>Now: {text}" for text in texts))
        cases = {
            "020 7946 0018": ["+44 20 7946 0018"],
            "$38": ["38 dollars"],
            "38 vans": ["38"],
            "2,740": ["2.740"],
            "97%": ["97 percent"],
            "08:00-16:00": ["8am-4pm"],
            "95 clients": [],
        }
        for value, wanted in cases.items():
            with self.subTest(value):
                outcome = self.run_for_json("--find", value, "--root", "site")
                self.assertEqual([row["found"] for row in outcome.result["rows"]], wanted)
                self.assertEqual((outcome.code, outcome.err), (len(wanted), ""))
                self.assertIn(f"{len(wanted)} place", outcome.out)

    def test_a_site_without_a_sitemap_is_crawled(self):
        site = self.serve({"/": '<p>Hello <a href="/b">there</a>', "/b": "<p>post@quay.example"})
        self.assertEqual(self.run_for_json("--find", "post@quay.example", "--site", site.url).code, 1)

    def test_a_value_that_the_shell_ate(self):
        self.assert_refused(self.run_command("--find", "", "--root", "."), "single quotes")
