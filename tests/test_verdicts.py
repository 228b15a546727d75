"""Nothing is verified on a guess, and no contradiction is lost."""

import json
from pathlib import Path

import facts_check as fc
from tests.support import CLIENTS, SITE, CommandTest, reply


class Drafts(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("facts.json", {"site": SITE, "facts": [CLIENTS]})

    def check_draft(self, text, *answers):
        audit = ("--evidence", self.write("evidence.json", {"claims": answers})) if answers else ()
        return self.run_for_json("facts.json", "--claims", self.write("draft.md", text), "--out", "report.md", *audit)

    def audited(self, text, source, quote, **answer):
        evidence = [{"source": source, "quote": quote, "primary": True}]
        return self.check_draft(text, {"text": text, "verdict": "verified", "evidence": evidence, **answer})

    def test_the_list_verifies_only_what_says_nothing_more(self):
        cases = {
            "We now serve 120 clients.": "verified",
            "The company has 120 clients.": "verified",
            "We serve 120 clients, more than any rival.": "inconclusive",
            "We sued 120 clients.": "inconclusive",
            "We serve 120 clients in Wales.": "inconclusive",
        }
        for text, verdict in cases.items():
            with self.subTest(text):
                outcome = self.check_draft(text)
                self.assertEqual(outcome.result["claims"][0]["verdict"], verdict)
                self.assertEqual("figures agree" in outcome.out, verdict != "verified")

    def test_a_sentence_and_its_part_are_both_to_fix(self):
        evidence = [{"source": self.write("notes.txt", "The yard is in Hull."), "quote": "The yard is in Hull."}]
        part = {"text": "We serve clients from Leeds.", "verdict": "contradicted", "correction": "It is Hull."}
        outcome = self.check_draft("We serve 95 clients from Leeds.", {**part, "evidence": evidence})
        to_fix = Path("report.md").read_text("utf-8").partition("## To fix")[2].partition("##")[0]
        for text in (to_fix, outcome.out):
            self.assertRegex(text, "(?s)120, not 95.*It is Hull")

    def test_a_run_without_the_list_cannot_replace_its_contradiction(self):
        before = self.check_draft("We serve 95 clients.").result
        outcome = self.run_for_json("--claims", "draft.md")
        self.assert_refused(outcome, "name that list")
        self.assertEqual(outcome.result, before)

    def test_a_list_is_no_draft(self):
        self.write("facts.csv", "id,value,terms\nclients,120,client")
        self.assert_refused(self.run_command("--claims", self.write("a.md", "95 clients"), "facts.csv"), "goes before")

    def test_a_sure_drift_is_printed_and_must_be_fixed(self):
        quote = "Some tugs run on batteries."
        drift = {"verdict": "drift", "framing": "Some is not all.", "confidence": "high"}
        outcome = self.audited("All tugs run on batteries.", self.write("notes.txt", quote), quote, **drift)
        self.assertEqual((outcome.code, "Some is not all." in outcome.out), (1, True))

    def test_the_audit_gives_its_real_reason(self):
        self.write("app.py", "def open_gate(quay):\nTLS = on\nsize = 120")
        cases = {"TLS = on": "", "def open_gate(": "too short", "e = 12": "inside a word", "TLS = off": "is not in it"}
        for quote, reason in cases.items():
            with self.subTest(quote):
                claim = self.audited("All traffic is encrypted.", "app.py", quote).result["claims"][0]
                self.assertEqual(claim["verdict"] == "verified", not reason)
                self.assertIn(reason, " ".join(claim["audit"]))

    def test_a_quote_of_markdown_on_the_web(self):
        quote = "A [berth](berths.md) takes **two** boats."
        site = self.serve({"/a.md": reply(f"# Berths\n\n{quote}", Content_Type="text/markdown")})
        outcome = self.audited("A berth takes 2 boats.", f"{site.url}/a.md", quote)
        self.assertEqual(outcome.result["claims"][0]["verdict"], "verified")

    def test_a_difference_beside_its_two_figures(self):
        quote = "Berths: 80 last year, and 100 now."
        self.write("notes.txt", quote)
        for rise, verdict in (("20", "verified"), ("25%", "verified"), ("30", "inconclusive")):
            outcome = self.audited(f"Berths rose by {rise}, from 80 to 100.", "notes.txt", quote)
            self.assertEqual(outcome.result["claims"][0]["verdict"], verdict, rise)

    def test_keep_gives_each_draft_its_own_files(self):
        for name in ("a/news.md", "b/news.md", "./a/news.md"):
            self.run_command("facts.json", "--claims", self.write(name, "We serve 95 clients."), "--keep", "kept")
        results = [json.loads(path.read_bytes()) for path in Path("kept").glob("news-*.claims.json")]
        self.assertEqual((len(results), len(list(Path("kept").iterdir()))), (2, 4))

    def test_restructured_text(self):
        text = (
            "=====\nGuide\n=====\n\nIt holds 40 `boats <https://quay.example/a>`_::\n\n   size = 41\n\n"
            ".. code-block:: sh\n\n   run --size 42\n\n.. note:: It has 43 berths.\n\n.. 44 was old\n"
        )
        page = fc.read_draft(text, "guide.rst")
        passages = [(each.line, each.role, each.text) for each in page.passages]
        wanted = [(2, "heading", "Guide"), (5, "", "It holds 40 boats::"), (13, "", "It has 43 berths.")]
        self.assertEqual(passages, wanted)
