import io
import sys
import threading
import unittest
from unittest import mock

import facts_check as fc
from tests.support import CLIENTS, CURRENT, STALE, CommandTest, config, reply


def review(source, **keys):
    page = fc.read_markdown(source)
    return fc.review_drafts([fc.Draft("draft.md", page, fc.statements_in(page))], config(**keys))


class Floor(unittest.TestCase):
    def test_types(self):
        cases = {
            "We opened on 4 May 2024.": ["number"],
            "It needs Python 3.12 or later.": ["version"],
            "It costs USD 4.99 in shops.": ["number"],
            "The app now supports maps.": ["temporal"],
            "According to the harbour office, trade is up.": ["attribution"],
            "Might [this](https://a.example) be so?": ["citation"],
            "Open Settings → Access to invite people.": ["navigation"],
            "The timeout is `30` seconds.": ["number"],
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
        for text in [*skipped, "## Step 2", "Now open the file.", "We like boats."]:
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
        result = review("I heard they lost 3 ships. Rail is the fastest path.")
        self.assertEqual([claim.judgement.verdict for claim in result.claims], [fc.UNVERIFIABLE])
        self.assertEqual([text for _, text in result.stances], ["Rail is the fastest path."])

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
        }
        for text, verdict in cases.items():
            self.assertEqual(review(text, facts=[CLIENTS]).claims[0].judgement.verdict, verdict, text)
        self.assertTrue(review("Try OldApp.", retired_phrases=[{"text": "oldapp"}]).has_faults)

    def test_a_retired_value_is_contradicted_even_on_weak_evidence(self):
        claim = review("The hall was booked by 9 clients that night.", facts=[{**CLIENTS, "retired": [9]}]).claims[0]
        self.assertEqual(claim.judgement.verdict, fc.CONTRADICTED)

    def test_routes(self):
        routes = [{"keywords": [word], "source": f"{word}/"} for word in ("ferry", "api", "run", "we", "rail")]
        claims = review("We run 4 ferry API hosts. They own 5 boats.", routes=routes).claims
        self.assertEqual([claim.look_in for claim in claims], [["ferry/", "api/", "run/"], ["web"]])

    def test_added_lines(self):
        diff = (
            "--- a/x\n+++ b/x.md\t2026\n@@ -1,2 +1,3 @@\n a\n-b\n+++ c\n+d\n--- /dev/null\n"
            '+++ "b/\\303\\274.md"\n@@ -0,0 +1 @@\n+e\n'
        )
        self.assertEqual(fc.added_lines(diff), {"b/x.md": {2: "++ c", 3: "d"}, "b/ü.md": {1: "e"}})


class SpotCheck(unittest.TestCase):
    SOURCE = """<title>Harbour report</title><p>The Eastport ferry carried 412,300 passengers in 2024.
        Freight volume fell 8% over the year. The harbour employs 64 pilots. No night service runs to 3 islands.
        We aim to run 20 electric tugs. The lighthouse was built in 1874.
        Ships wait up to 11 hours for a berth.</p><dl><dt>Berths<dd>14</dl>"""

    def test_verdicts(self):
        cases = {
            "The Eastport ferry carried 412,300 passengers in 2024.": fc.VERIFIED,
            "According to the report, the ferry carried over 400,000 passengers.": fc.VERIFIED,
            "The lighthouse was built in the 1870s.": fc.VERIFIED,
            "The harbour has 14 berths.": fc.VERIFIED,
            "The Eastport ferry carried 530,000 passengers in 2024.": fc.CONTRADICTED,
            "The lighthouse was built in 1881.": fc.CONTRADICTED,
            "The harbour employs 64 divers.": fc.INCONCLUSIVE,
            "The Westport ferry carried 412,300 passengers in 2024.": fc.INCONCLUSIVE,
            "Freight volume rose 8% over the year.": fc.INCONCLUSIVE,
            "A night service runs to 3 islands.": fc.INCONCLUSIVE,
            "We run 20 electric tugs.": fc.INCONCLUSIVE,
            "The harbour employs over 20 pilots.": fc.INCONCLUSIVE,
            "Ships wait 11 hours for a berth.": fc.INCONCLUSIVE,
            "The only lighthouse was built in 1874.": fc.INCONCLUSIVE,
        }
        source = fc.Source(fc.read_html(self.SOURCE))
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
