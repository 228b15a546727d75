import io
import sys
import threading
import unittest
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CURRENT, STALE, CommandTest, config, reply


def review(source, **keys):
    listed = config(**keys)
    return fc.review_drafts([fc.judged_draft("draft.md", fc.read_markdown(source), listed)], listed)


class Floor(unittest.TestCase):
    def test_types(self):
        cases = {
            "We opened on 4 May 2024.": ["number"],
            "It needs Python 3.12 or later.": ["version"],
            "It costs USD 4.99 in shops.": ["number"],
            "The app now supports maps.": ["temporal"],
            "According to the harbour office, trade is up.": ["attribution"],
            "Might [the ferry](https://a.example) be late?": ["citation"],
            "Open Settings → Access to invite people.": ["navigation"],
            "The timeout is `30` seconds.": ["number"],
            "The yard is ISO 9001 certified.": ["number"],
            "Freight doubled.": ["number"],
            "`--quiet` hides the summary.": ["behaviour"],
            "The `serve` command opens a port.": ["behaviour"],
            "Our world-class yard repairs wooden hulls.": ["statement"],
        }
        for text, types in cases.items():
            with self.subTest(text):
                self.assertEqual([claim.types for claim in review(text).claims], [types])

    def test_what_is_skipped(self):
        skipped = [
            "Do we have 40 vans?",
            "We might have 40 vans.",
            "Pull `app:latest` or `v1.2.3`.",
            "```\n40 vans\n```",
        ]
        for text in [
            *skipped,
            "## Step 2",
            "Now open the file.",
            "We like boats.",
            "More details [here](https://a.example).",
        ]:
            self.assertEqual(review(text).claims, [], text)

    def test_flags(self):
        cases = {
            "Costs fell 37.4%.": ["unrounded", "uncited"],
            "It is 41x as quick.": ["unrounded", "uncited"],
            "We moved 2,347 crates.": ["unrounded", "uncited"],
            "Costs fell 40%.": ["uncited"],
            "According to the port, costs fell 37.4%.": [],
            "Costs fell [37.4%](https://a.example).": [],
            "Our world-class crew has 8 boats.": ["boilerplate"],
        }
        for text, flags in cases.items():
            with self.subTest(text):
                self.assertEqual(review(text).claims[0].flags, flags)

    def test_hearsay_and_stances(self):
        result = review(
            "I heard they lost 3 ships. My cousin said it sank. Rail is the fastest. Unlike rail, we float."
        )
        self.assertEqual([claim.judgement.verdict for claim in result.claims], [fc.UNVERIFIABLE] * 2)
        self.assertEqual([text for _, text in result.stances], ["Rail is the fastest.", "Unlike rail, we float."])

    def test_a_repeat_in_the_front_matter_is_one_claim(self):
        source = (
            "---\ntitle: We now run 40 ferries\nsocial:\n  x: We now run 45 ferries\n---\nHi.\n"
            "We now run 40 ferries daily."
        )
        places = [[(place.line, place.where) for place in claim.locations] for claim in review(source).claims]
        self.assertEqual(places, [[(4, "social.x")], [(7, "body"), (2, "title")]])

    def test_front_matter_that_says_something_else_is_a_claim_of_its_own(self):
        for summary in (
            "Fraud hit 17% of wholesalers.",
            "Fraud never hit 17% of shops.",
            "Fraud hit over 17% of shops.",
        ):
            self.assertEqual(len(review(f"---\nsummary: {summary}\n---\nFraud hit 17% of shops.").claims), 2, summary)

    def test_the_id_follows_the_sentence(self):
        one, moved, changed = (
            review(text).claims[0].id for text in ("We run 4 boats.", "Hi.\n\nWe *run* 4\nboats.", "We run 5 boats.")
        )
        self.assertEqual(one, moved)
        self.assertNotEqual(one, changed)

    def test_a_link_belongs_to_its_own_sentence(self):
        claims = review(
            "We run 4 boats. https://a.example [They](https://b.example) run 5. You run 6. "
            "(Source: https://c.example) I run 7."
        ).claims
        self.assertEqual(
            [claim.links for claim in claims], [["https://a.example"], ["https://b.example"], ["https://c.example"], []]
        )

    def test_against_the_list(self):
        cases = {
            "We serve 120 clients.": fc.VERIFIED,
            "We serve 95 clients.": fc.CONTRADICTED,
            "We serve 120 clients in 9 ports.": fc.INCONCLUSIVE,
            "In 2019 we had 95 clients.": fc.INCONCLUSIVE,
            "We lost 120 clients.": fc.INCONCLUSIVE,
            "Our rival has 95 clients.": fc.INCONCLUSIVE,
            "Our 95 clients may export their data.": fc.CONTRADICTED,
            "| Clients | 95 |": fc.CONTRADICTED,
            "Clients | Vans\n--- | ---\n95 | 9": fc.CONTRADICTED,
            "Before joining us, Jo served 95 clients.": fc.INCONCLUSIVE,
        }
        for text, verdict in cases.items():
            self.assertEqual(review(text, facts=[CLIENTS]).claims[0].judgement.verdict, verdict, text)
        self.assertTrue(review("Try OldApp.", retired_phrases=[{"text": "oldapp"}]).has_faults)

    def test_a_retired_value_is_contradicted_even_on_weak_evidence(self):
        claim = review("The hall was booked by 9 clients that night.", facts=[{**CLIENTS, "retired": [9]}]).claims[0]
        self.assertEqual(claim.judgement.verdict, fc.CONTRADICTED)

    def test_no_sentence_is_lost_in_markdown(self):
        wrappings = [
            "````\n```\n````\n\n{}", "```x``` is a span.\n\n{}", "```\nnever closed\n\n{}", "`<!--`\n\n{}\n\n`-->`",
            "<!-- a\n\nb --> {}", "> [!TIP]\n> {}", '!!! note "A"\n\n    {}', ":::tip\n{}\n:::", "Hi.[^a]\n\n[^a]: {}",
            "1. Go\n\n    {}", "<details>\n\n    {}", "[Note]: {}", "If a <b then\n{} > c", "- ```\n  x\n  ```\n- {}",
            '<Card title="{}" />', "<div>\n\n{}\n\n</div>",
        ]  # fmt: skip
        for wrapping in wrappings:
            with self.subTest(wrapping):
                self.assertTrue(review(wrapping.format("We serve 9&#53; clients."), facts=[CLIENTS]).has_faults)

    def test_what_is_not_published_claims_nothing(self):
        for wrapping in ("<!--\n\n{}\n\n-->", "Hi <!-- {} -->", "{{/* {} */}}", "    {}", "> ~~~\n> {}\n> ~~~~"):
            with self.subTest(wrapping):
                self.assertEqual(review(wrapping.format("We serve 95 clients."), facts=[CLIENTS]).claims, [])

    def test_routes(self):
        routes = [{"keywords": [word], "source": f"{word}/"} for word in ("ferry", "api", "run", "we", "rail")]
        claims = review("We run 4 ferry API hosts. They own 5 boats.", routes=routes).claims
        self.assertEqual([claim.look_in for claim in claims], [["ferry/", "api/", "run/"], ["web"]])

    def test_added_lines(self):
        diff = (
            "--- a/x\n+++ b/x.md\t2026\n@@ -1,2 +1,3 @@\n a\n-b\n+++ c\n+d\n--- /dev/null\n"
            '+++ "b/\\303\\274.md"\n@@ -0,0 +1 @@\n+e\n'
        )
        self.assertEqual(
            fc.read_diff(diff), [(["b/x.md", "x.md"], {2: "++ c", 3: "d"}), (["b/ü.md", "ü.md"], {1: "e"})]
        )


class SpotCheck(unittest.TestCase):
    SOURCE = """<title>Harbour report</title><p>The Eastport ferry carried 412,300 passengers in 2024.
        Freight volume fell 8% over the year. The harbour employs 64 pilots. No night service runs to 3 islands.
        We aim to run 20 electric tugs. The lighthouse was built in 1874.
        Ships wait up to 11 hours for a berth.</p><dl><dt>Berths<dd>14</dl>"""

    def test_verdicts(self):
        cases = {
            "The Eastport ferry carried 412,300 passengers in 2024.": fc.VERIFIED,
            "According to the report, the ferry carried over 400,000 passengers.": fc.INCONCLUSIVE,
            "The lighthouse was built in the 1870s.": fc.INCONCLUSIVE,
            "The harbour has 14 berths.": fc.INCONCLUSIVE,
            "The Eastport ferry carried 530,000 passengers in 2024.": fc.CONTRADICTED,
            "The lighthouse was built in 1881.": fc.CONTRADICTED,
            "The lighthouse was built in 1874 (source).": fc.VERIFIED,
            "Night service runs to 3 islands.": fc.INCONCLUSIVE,
            "The harbour employs 64 divers.": fc.INCONCLUSIVE,
            "The Westport ferry carried 412,300 passengers in 2024.": fc.INCONCLUSIVE,
            "Freight volume rose 8% over the year.": fc.INCONCLUSIVE,
            "A night service runs to 3 islands.": fc.INCONCLUSIVE,
            "We run 20 electric tugs.": fc.INCONCLUSIVE,
            "The harbour employs over 20 pilots.": fc.INCONCLUSIVE,
            "Ships wait 11 hours for a berth.": fc.INCONCLUSIVE,
            "The only lighthouse was built in 1874.": fc.INCONCLUSIVE,
        }
        source = fc.CitedPage(fc.read_html(self.SOURCE))
        for text, verdict in cases.items():
            with self.subTest(text):
                judgement = fc.spot_check(text, "address", source)
                self.assertEqual(judgement.verdict, verdict)
                self.assertIn(judgement.evidence[0].quote, source.text)


class WholeRuns(CommandTest):
    def claims(self, text, *args, name="draft.md"):
        return self.run_for_json("--claims", self.write(name, text), *args)

    def verdicts(self, outcome):
        return [claim["verdict"] if claim["checked"] else None for claim in outcome.result["claims"]]

    def test_each_claim_meets_its_own_link(self):
        site = self.serve({"/a": "<p>The harbour employs 64 pilots.", "/b": "<p>Our harbour employs 70 pilots today."})
        outcome = self.claims("\n\n".join(f"The harbour employs [64 pilots]({site.url}/{path})." for path in "abc"))
        self.assertEqual((outcome.code, self.verdicts(outcome)), (1, ["verified", "contradicted", "unverified"]))
        self.assertLess(outcome.out.index("## To fix"), outcome.out.index("## Low confidence"))

    def test_two_links_that_disagree_give_no_verdict(self):
        site = self.serve({"/a": "<p>The harbour employs 64 pilots.", "/b": "<p>The harbour employs 70 pilots."})
        outcome = self.claims(f"The [harbour]({site.url}/a) employs [64 pilots]({site.url}/b).")
        self.assertEqual((self.verdicts(outcome), len(outcome.result["claims"][0]["evidence"])), (["inconclusive"], 2))

    def test_no_claims(self):
        outcome = self.claims("Hello there.")
        self.assertEqual(outcome.code, 0)
        self.assertIn("No claims found", outcome.out)

    def test_html_and_stdin(self):
        site = self.serve({"/a": "<p>The harbour employs 64 pilots."})
        outcome = self.claims(
            f'<p>The harbour employs <a href="{site.url}/a">64 pilots</a>. We run 4 boats.', name="draft.html"
        )
        self.assertEqual(self.verdicts(outcome), ["verified", None])
        self.patch(
            mock.patch.object(
                sys,
                "stdin",
                io.TextIOWrapper(io.BytesIO(f"The harbour employs 64 pilots {site.url}/a\nWe run 4 boats".encode())),
            )
        )
        self.assertEqual(self.verdicts(self.run_for_json("--claims", "-")), ["verified", None])

    def test_the_list_needs_no_request(self):
        site = self.serve()
        self.write("facts.json", {"site": site.url, "facts": [CLIENTS]})
        outcome = self.run_for_json("facts.json", "--claims", self.write("draft.md", "We now serve 120 clients."))
        self.assertEqual((outcome.code, site.log), (0, []))
        self.assertIn("verified as of 2026-12-01", outcome.out)

    def test_a_diff_limits_it_to_added_lines(self):
        self.write(
            "change.diff", "--- a/docs/d.md\n+++ b/docs/d.md\n@@ -1 +1,3 @@\n We run 4 boats.\n+\n+We own 5 docks.\n"
        )
        outcome = self.claims("We run 4 boats.\n\nWe own 5 docks.\n", "--diff", "change.diff", name="docs/d.md")
        self.assertEqual([claim["line"] for claim in outcome.result["claims"]], [3])
        shifted = self.claims("\n\nWe run 4 boats\n\nWe own 5 docks.\n", "--diff", "change.diff", name="docs/d.md")
        self.assertIn(5, [claim["line"] for claim in shifted.result["claims"]])
        self.assertIn("adds no line", self.claims("We run 4 boats.", "--diff", "change.diff").out)
        self.assert_refused(self.claims("Hi", "--diff", self.write("no.diff", "words")), "no unified diff")

    def test_a_diff_names_a_file_by_its_whole_path(self):
        for prefixes, name, claims in (("i/ w/", "docs/d.md", 1), (" ", "docs/d.md", 1), ("a/ b/", "d.md", 0)):
            old, new = prefixes.split(" ")
            self.write("c.diff", f"--- {old}{name}\n+++ {new}{name}\n@@ -0,0 +1 @@\n+We own 5 docks.\n")
            outcome = self.claims("We own 5 docks.", "--diff", "c.diff", name="docs/d.md")
            self.assertEqual(len(outcome.result["claims"]), claims)

    def test_what_was_not_checked_is_refused(self):
        merge = "--- a/draft.md\n+++ b/draft.md\n@@@ -1 -1 +1 @@@\n++We own 5 docks.\n"
        self.assert_refused(self.claims("We own 5 docks.", "--diff", self.write("m.diff", merge)), "no plain hunk")
        self.assert_refused(self.claims(merge), "is a diff")
        self.assert_refused(self.claims(" \n"), "is empty")

    def test_the_furniture_of_an_html_draft_claims_nothing(self):
        source = (
            '<nav><a href="/a">Top 20 boats</a></nav><img alt="hull_2024.jpg"><p>We own 5 docks.</p>'
            '<p><a href="#a">Report 2024</a> | <a href="#b">Report 2025</a><footer>© 2026</footer>'
        )
        result = self.claims(source, name="draft.html").result
        self.assertEqual(([claim["text"] for claim in result["claims"]], result["remarks"]), (["We own 5 docks."], []))

    def test_each_line_of_a_plain_list_is_a_claim(self):
        self.assertEqual(self.verdicts(self.claims("Oak floats on water\nThe Ouse is tidal", name="a.txt")), [None] * 2)

    def test_the_list_contradicts_no_other_firm(self):
        self.write("facts.json", {"site": "https://skiff.example", "facts": [CLIENTS]})
        self.write("draft.md", "Skiff serves 95 clients. Ketch Marine serves 95 clients.")
        self.assertEqual(self.verdicts(self.run_for_json("facts.json", "--claims", "draft.md")), ["contradicted", None])

    def test_with_a_report_file_stdout_has_the_open_claims(self):
        self.write("repo/.git/HEAD", "")
        outcome = self.claims("`--quiet` hides the summary.", "--out", "r.md", name="repo/docs/a.md")
        self.assertRegex(outcome.out, r"\nc\w{8} repo/docs/a.md:1 \[not checked\] --quiet hides .* look in: repo\n")

    def test_links_for_folders_and_for_hugo(self):
        self.write("content/firm/prices.md", "")
        links = (
            '[a](../prices/) [b]({{< ref "prices" >}}) [c]({{< relref "/firm/prices.md#x" >}}) [d]({{< ref "no" >}})'
        )
        outcome = self.claims(links, name="content/firm/team.md")
        self.assertEqual((outcome.code, [each["text"].split()[2] for each in outcome.result["remarks"]]), (1, ["no"]))

    def test_relative_links(self):
        self.write("there.md", "")
        outcome = self.claims("[a](there.md#x) [b](there) [c](#top) [d](mailto:a@b.example) [e](gone.md)")
        self.assertEqual(
            (outcome.code, [each["text"] for each in outcome.result["remarks"]]),
            (1, ["The link gone.md leads to no file."]),
        )

    def test_parallel_guides(self):
        guide = "# {}\n## Before you start\n## Steps\nOpen Settings → {} and add it.\n"
        for name in "ab":
            self.write(f"{name}.md", guide.format(name, "Access") + "## Trouble\n")
        self.assertEqual(self.claims(guide.format("d", "Security")).result["siblings"], [])
        self.write("c.md", guide.format("c", "Access") + "## Trouble\n")
        outcome = self.claims(guide.format("d", "Security"))
        self.assertEqual(outcome.result["siblings"], ["a.md", "b.md", "c.md"])
        self.assertEqual(
            [(each["kind"], each["must_fix"]) for each in outcome.result["remarks"]],
            [("navigation", True), ("heading", False)],
        )
        self.assertEqual(self.claims(guide.format("d", "Access")).code, 0)
        self.assertEqual(self.claims(guide.format("d", "Security").replace("Steps", "How to")).code, 1)

    def test_max_claims_and_budget(self):
        release = threading.Event()
        self.addCleanup(release.set)
        site = self.serve({"/a": "<p>We run 4 boats.", "/slow": lambda handler: release.wait(30)})
        text = f"We run [4 boats]({site.url}/a). We own [5 docks]({site.url}/slow)."
        for limit in (("--max-claims", "1"), ("--budget", "1")):
            outcome = self.claims(text, *limit)
            self.assertIsNone(self.verdicts(outcome)[1])
            self.assertRegex(outcome.out, r"\d claims? not checked")

    def test_the_lists_own_sources(self):
        site = self.serve({"/ok": CURRENT, "/old": STALE, "/none": "<p>Hello", "/dead": reply(status=410)})
        codes = {
            "/ok": (0, "verified"),
            "/old": (1, "contradicted"),
            "/none": (1, "inconclusive"),
            "/dead": (2, "unverified"),
        }
        for path, wanted in codes.items():
            outcome = self.check(site, "--sources", facts=[{**CLIENTS, "source": site.url + path}])
            self.assertEqual((outcome.code, outcome.result["claims"][0]["verdict"]), wanted)
