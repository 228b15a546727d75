import unittest

import facts_check as fc
from tests.support import SITE, urlset


def allowed(robots, *paths):
    rules = fc.parse_robots(robots.encode() if isinstance(robots, str) else robots)
    return [path for path in paths if rules.allows(fc.web_address(SITE + path))]


class Robots(unittest.TestCase):
    """Section numbers are those of RFC 9309."""

    def test_2_2_1_our_groups_are_merged_and_replace_the_general_one(self):
        robots = (
            "User-agent: *\nDisallow: /a\nUser-agent: x\nUSER-AGENT: Facts-Check/2\n\nDisallow: /b\n"
            "User-agent: facts-check\nDisallow: /c"
        )
        self.assertEqual(allowed(robots, "/a", "/b", "/c"), ["/a"])
        self.assertEqual(allowed("User-agent: *\nDisallow: /\nUser-agent: facts-check\nDisallow:", "/a"), ["/a"])
        self.assertEqual(allowed("Disallow: /\nUser-agent: facts-check-news\nDisallow: /", "/a"), ["/a"])

    def test_2_2_2_the_longest_rule_wins_and_allow_wins_a_draw(self):
        robots = "User-agent: *\nDisallow: /\nAllow: /a\nDisallow: /a/b\nDisallow: /c\nAllow: /c"
        self.assertEqual(allowed(robots, "/x", "/a", "/A", "/a/b", "/c", "/robots.txt"), ["/a", "/c", "/robots.txt"])

    def test_2_2_2_escapes(self):
        robots = "User-agent: *\nDisallow: /ü\nDisallow: /%61b\nDisallow: /c%2fd\nDisallow: /e%2A"
        self.assertEqual(allowed(robots, "/%c3%bc", "/ab", "/c/d", "/c%2Fd", "/e*", "/ef"), ["/c/d", "/ef"])

    def test_2_2_3_wildcards_and_comments(self):
        robots = "User-agent: * # all\nDisallow: /*.pdf$\nDisallow: /*?sort= # lists"
        self.assertEqual(allowed(robots, "/a.pdf", "/a.pdf?x", "/b?sort=1", "/b"), ["/a.pdf?x", "/b"])

    def test_a_pattern_full_of_stars(self):
        self.assertEqual(len(allowed("User-agent: *\nDisallow: /" + "*a" * 500 + "b", "/" + "a" * 5000)), 1)

    def test_2_2_4_other_records(self):
        robots = fc.parse_robots(
            b"\xef\xbb\xbfUser-agent: *\rCrawl-delay: 2.5\r\nSitemap: /s.xml\nDisallow: /a\n"
            b"User-agent: x\nCrawl-delay: 9"
        )
        self.assertEqual((robots.delay, robots.sitemaps, len(robots.rules)), (2.5, ["/s.xml"], 1))


class Sitemaps(unittest.TestCase):
    def test_every_complete_entry_survives(self):
        cases = [
            "<!-- open" + urlset("<!-- c -->/a", "/b?x&y&region=1<!-- c -->"),
            "PHP warning<br>" + urlset("/a", "/b?x&amp;y&region=1"),
            urlset("/a", "/b?x&y&region=1").replace("</urlset>", "<url><loc>/cut"),
            "<s:url><s:loc> <![CDATA[/a]]> </s:loc><image:loc>/i</image:loc></s:url><!-- <url>"
            "<loc>/c</loc> --><url><loc>/b?x&#38;y&region=1</loc>",
            "<rss><channel><link>/home</link><item><link>/a</link></item><item>"
            "<link>/b?x&amp;y&amp;region=1</link></item>",
            '<feed><entry><link rel="edit" href="/e"/><link href="/a"/></entry><entry>'
            '<link href="/b?x&amp;y&amp;region=1"/></entry>',
        ]
        for text in cases:
            with self.subTest(text):
                self.assertEqual(list(fc.sitemap_entries(text)), [(False, "/a"), (False, "/b?x&y&region=1")])

    def test_indexes_text_and_pages_that_are_none(self):
        self.assertEqual(list(fc.sitemap_entries("<sitemap><loc>/s</loc></sitemap>")), [(True, "/s")])
        self.assertEqual(list(fc.sitemap_entries(f"{SITE}/a\n\n")), [(False, f"{SITE}/a")])
        for text in ("Not found", '<html><link href="/a.css"><p>Sorry'):
            self.assertEqual(list(fc.sitemap_entries(text)), [])

    def test_entities_are_never_expanded(self):
        self.assertEqual(
            list(fc.sitemap_entries('<!DOCTYPE x [<!ENTITY e "boom">]>' + urlset("/&e;"))), [(False, "/&e;")]
        )


class Addresses(unittest.TestCase):
    def test_as_a_browser_sends_them(self):
        cases = {
            "HTTPS://Bücher.example:443/ü b?q=é#top": "https://xn--bcher-kva.example/%C3%BC%20b?q=%C3%A9",
            f"{SITE}/a/../b/./.c": f"{SITE}/b/.c",
            "../caf%C3%A9": f"{SITE}/caf%C3%A9",
            "/a\r\nX: y": f"{SITE}/aX:%20y",
            "http://[::1]:8": "http://[::1]:8/",
            **dict.fromkeys(
                ("file:///a", "ftp://a.example/", "javascript:1", "http://[x", "http://a:x/", "/" + "a" * 8000), ""
            ),
        }
        for text, wanted in cases.items():
            self.assertEqual(fc.web_address(text, f"{SITE}/x/y"), wanted, text[:40])

    def test_a_crawl_asks_as_linked_and_sees_through_trackers(self):
        linked = fc.crawlable("/a?utm_source=x&b=2&a=1&gclid=3#x", SITE)
        self.assertEqual(linked, f"{SITE}/a?utm_source=x&b=2&a=1&gclid=3")
        self.assertEqual(fc.page_identity(linked), fc.page_identity(f"{SITE}/a/?a=1&b=2"))
        self.assertNotEqual(fc.page_identity(f"{SITE}/a?sid=1"), fc.page_identity(f"{SITE}/a"))
        self.assertEqual(fc.crawlable("/logo.PNG", SITE), "")

    def test_as_browsers_join_them(self):
        cases = {
            "a\\b?c\\d": f"{SITE}/x/a/b?c%5Cd",
            "a//b/../c": f"{SITE}/x/a//c",
            "\\\\other.example/a": "https://other.example/a",
            "https://Maß.example": "https://xn--ma-hia.example/",
        }
        for link, address in cases.items():
            with self.subTest(link):
                self.assertEqual(fc.web_address(link, f"{SITE}/x/y"), address)
