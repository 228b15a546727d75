import gzip
import os
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CURRENT, SITE, STALE, CommandTest, redirect, reply, urlset


def index(*addresses):
    return f"<sitemapindex>{''.join(f'<sitemap><loc>{each}</loc></sitemap>' for each in addresses)}</sitemapindex>"


def links(*addresses):
    return "".join(f'<p><a href="{address}">Link {address}</a>' for address in addresses)


class Sitemaps(CommandTest):
    def test_where_they_are_sought(self):
        listing = gzip.compress(urlset("/a").encode())
        cases = [
            ({"/own.xml": listing}, {"sitemap": "/own.xml"}),
            ({"/robots.txt": "Sitemap: /named.xml", "/named.xml": listing}, {}),
            *(({"/sitemap.xml": "<html><p>Sorry", path: listing}, {}) for path in fc.USUAL_SITEMAPS),
        ]
        for routes, keys in cases:
            outcome = self.check(self.serve({**routes, "/a": STALE}), **keys)
            self.assertEqual((outcome.read, outcome.gaps), (["/a"], ""), routes)

    def test_a_dead_one_is_told_and_the_others_are_read(self):
        routes = {"/robots.txt": "Sitemap: /dead.xml", "/sitemap.xml": index("/sitemap.xml", "/gone.xml", "/cut.xml")}
        outcome = self.check(
            self.serve({**routes, "/cut.xml": urlset("/a", "/a#x", "ftp://a.example/")[:-5], "/a": STALE})
        )
        self.assertEqual(outcome.read, ["/a"])
        for words in ("/dead.xml", "/gone.xml", "/cut.xml breaks off", "8,000 bytes: 1"):
            self.assertIn(words, outcome.gaps)

    def test_an_index_of_dead_sitemaps_is_no_reason_to_stop_or_to_prune_the_list(self):
        routes = {
            "/robots.txt": "Sitemap: /i.xml",
            "/i.xml": index("/gone.xml"),
            "/sitemap.xml": urlset("/a"),
            "/a": CURRENT,
        }
        outcome = self.check(self.serve(routes), ignore=[{"fact": "clients", "reason": "elsewhere"}])
        self.assertEqual((outcome.read, "matched nothing" in outcome.gaps), (["/a"], False))

    def test_the_number_of_files_is_limited(self):
        self.patch(mock.patch.object(fc, "MAX_SITEMAPS", 2))
        parts = {f"/{n}.xml": urlset(f"/{n}") for n in range(4)}
        outcome = self.check(self.serve({"/sitemap.xml": index(*parts), **parts, "/0": STALE}))
        self.assertIn("limit of 2: 3", outcome.gaps)

    def test_no_sitemap_names_the_flag(self):
        self.assert_refused(self.check(self.serve({"/": STALE})), "--crawl")

    def test_a_site_that_moved_is_still_the_owners(self):
        real = self.publish({"/a": STALE})
        outcome = self.check(self.serve({"/sitemap.xml": redirect(f"{real.url}/sitemap.xml")}))
        self.assertEqual(outcome.result["rows"][0]["origin"], "own")

    def test_only_and_exclude_come_before_the_limit(self):
        site = self.publish(dict.fromkeys(("/a", "/en/old", "/en/b", "/en/c", "/%C3%BC"), CURRENT))
        outcome = self.check(site, "--only", "/en/", "--only", "ü", "--exclude", "old", "--max-pages", "2")
        self.assertEqual((outcome.read, outcome.result["pages_listed"]), (["/en/b", "/en/c"], 3))
        self.assertIn("--max-pages", outcome.gaps)

    def test_fixed_pages_and_other_peoples(self):
        own, other = self.serve({"/a": CURRENT}), self.serve({"/us": STALE})
        outcome = self.check(own, pages=["/a", "mailto:a@b.example"], extra_urls=[f"{other.url}/us"])
        self.assertEqual((outcome.result["rows"][0]["origin"], own.paths()), ("elsewhere", ["/robots.txt", "/a"]))
        self.assertIn("not your site", outcome.out)
        self.assertIn("mailto:", outcome.gaps)
        self.assertEqual(self.check(own, pages=["/gone"], extra_urls=[f"{other.url}/us"]).code, 2)

    def test_llms_txt(self):
        site = self.publish({"/a": CURRENT})
        site.routes["/llms.txt"] = reply(
            "<!-- built -->\n> We serve **95** clients.", Content_Type="binary/octet-stream"
        )
        outcome = self.check(site)
        self.assertEqual(
            (outcome.result["rows"][0]["where"], outcome.result["also_read"]), ("llms.txt", [f"{site.url}/llms.txt"])
        )
        self.assertEqual(self.check(site, "--only", "/a").code, 0)
        site.routes["/llms.txt"] = f"<!doctype html>{STALE}"
        self.assertEqual(self.check(site).code, 0)
        site.routes["/llms.txt"] = reply(status=500)
        self.assertIn("llms.txt", self.check(site).gaps)

    def test_a_javascript_shell_is_pointed_out(self):
        shell = "<title>95 clients</title><div></div><script src=a></script>"
        outcome = self.check(self.publish({"/a": shell, "/b": CURRENT}))
        self.assertEqual((outcome.found, "JavaScript" in outcome.gaps), ([95], True))


class Crawling(CommandTest):
    def test_links_besides_the_sitemap_without_duplicates(self):
        other = self.serve()
        site = self.publish({"/listed": CURRENT})
        home = links("/index.html", "/a#top", "a?utm_source=x", "/a?print=1", "/a.png", "/inner", other.url)
        site.routes.update({"/": home, "/a": '<base href="/sub/">' + links("b"), "/sub/b": STALE})
        site.routes.update({"/a?print=1": site.routes["/a"], "/robots.txt": "User-agent: *\nDisallow: /inner"})
        for outcome in (self.check(site, "--crawl"), self.check(site, crawl=True)):
            self.assertEqual((outcome.read, outcome.found, other.log), (["/listed", "/", "/a", "/sub/b"], [95], []))
        self.assertNotIn("/inner", site.paths())

    def test_a_redirect_hides_no_page_from_its_positioning_rule(self):
        rules = {"positioning": {"rules": [{"pages": "/new", "body": "boats"}]}}
        routes = {"/old": redirect("/new"), "/new": STALE}
        for site in (
            self.publish(routes),
            self.serve({**routes, "/": links("/old")}),
            self.serve({**routes, "/": links("/old", "/new")}),
        ):
            outcome = self.check(site, "--crawl", **rules)
            self.assertEqual((outcome.result["totals"]["positioning_lost"], outcome.read.count("/new")), (1, 1))

    def test_a_sitemap_that_fails_is_told_but_a_missing_one_is_not(self):
        self.assertEqual(self.check(self.serve({"/": STALE}), "--crawl").gaps, "")
        self.assertIn(
            "HTTP 500", self.check(self.serve({"/": STALE, "/sitemap.xml": reply(status=500)}), "--crawl").gaps
        )

    def test_a_calendar_does_not_drown_it(self):
        site = self.serve({f"/events/2026/{n:02}/": links(f"/events/2026/{n + 1:02}/") for n in range(1, 13)})
        site.routes["/"] = links("/events/2026/01/")
        outcome = self.check(site, "--crawl")
        self.assertEqual(len(outcome.read), 1 + fc.MAX_CALENDAR_PAGES)
        self.assertIn("calendars", outcome.gaps)

    def test_with_only_the_home_page_still_leads_the_way(self):
        site = self.serve({"/": STALE + links("/en/a", "/de/a"), "/en/a": CURRENT})
        self.assertEqual(self.check(site, "--crawl", "--only", "/en/").read, ["/en/a"])


class Folders(CommandTest):
    def root(self, *args, **keys):
        self.write("facts.json", {"site": SITE, "facts": [CLIENTS], **keys})
        return self.run_for_json("facts.json", "--root", "public", *args)

    def test_files_stand_for_addresses(self):
        for name in ("index.html", "ü b.html", "docs/index.html", "llms.txt", "notes.txt", "node_modules/x.html"):
            self.write(f"public/{name}", f"\n{STALE}")
        os.symlink("..", "public/docs/up")
        rows = self.root().result["rows"]
        self.assertEqual([fc.target_of(row["url"]) for row in rows], ["/", "/%C3%BC%20b.html", "/docs/", "/llms.txt"])
        self.assertEqual((rows[2]["file"], rows[2]["line"]), (os.path.join("public", "docs", "index.html"), 2))

    def test_what_it_cannot_read_is_told(self):
        self.write("public/a.html", CURRENT)
        outcome = self.root(pages=["/a/", "/gone"], extra_urls=["https://other.example/"])
        self.assertEqual((outcome.code, len(outcome.result["failed"]), len(outcome.result["skipped"])), (0, 1, 1))

    def test_a_listed_page_is_its_own_file(self):
        self.write("public/a.html", STALE)
        self.write("public/a/index.html", CURRENT)
        outcome = self.root(pages=["/a.html", "https://other.example/a"])
        self.assertEqual((outcome.found, len(outcome.result["failed"])), ([95], 1))

    def test_an_empty_folder_is_no_clean_site(self):
        os.mkdir("public")
        self.assert_refused(self.root(), "no .html file")

    def test_annotations(self):
        self.write("public/a,b.html", "\n<p>We serve 95 clients, 100% sure")
        self.write("facts.json", {"site": SITE, "facts": [CLIENTS]})
        command = ("facts.json", "--root", "public", "--annotate")
        self.assertRegex(
            self.run_command(*command).out, r"\Apublic.a,b.html:2: MISMATCH clients \(approved: 120\).*\n\Z"
        )
        os.environ["GITHUB_ACTIONS"] = "true"
        self.assertRegex(self.run_command(*command).out, r"\A::error file=public.a%2Cb.html,line=2::.*100%25 sure\n\Z")
