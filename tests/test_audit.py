"""Each audit rule, with an honest answer and a dishonest one."""

import os
from datetime import date
from pathlib import Path

import facts_check as fc
from tests.support import CLIENTS, CommandTest, reply

CLAIM = "The harbour employs 64 pilots."
DRAFT = (
    f"---\nsocial:\n  x: {CLAIM}\n---\n{CLAIM} Its quays are long and very old. Gulls nest on every one of the roofs."
)
QUOTE = "has 64 pilots on its books"


class Audit(CommandTest):
    def setUp(self):
        super().setUp()
        pages = {
            "/yes": f"<p>The port {QUOTE}.",
            "/no": "<p>The port has 70 pilots now.",
            "/copy": DRAFT.split("---")[2],
        }
        self.one, self.other, self.own = (self.serve(pages).url for _ in range(3))
        self.write("work/draft.md", DRAFT)
        os.chdir("work")
        self.write("facts.json", {"site": self.own, "facts": [CLIENTS]})

    def evidence(self, source, quote=QUOTE, primary=True):
        return {"source": source, "quote": quote, "primary": primary}

    def audit(self, verdict, *evidence, text=CLAIM, **more):
        self.write(
            "evidence.json", {"claims": [{"id": fc.claim_id(text), "verdict": verdict, "evidence": evidence, **more}]}
        )
        self.outcome = self.run_for_json("facts.json", "--claims", "draft.md", "--evidence", "evidence.json")
        self.claim = self.outcome.result["claims"][0]
        return self.claim["verdict"] if self.claim["checked"] else "not checked"

    def test_the_quote_must_be_in_a_readable_source(self):
        self.assertEqual(self.audit("verified", self.evidence(f"{self.one}/yes", "Has 64  pilots")), "verified")
        for source, quote in (
            ("/yes", "employs 64 pilots"),
            ("/yes", "4 pilots on"),
            ("/yes", ""),
            ("/gone", QUOTE),
        ):
            self.assertEqual(self.audit("verified", self.evidence(self.one + source, quote)), "unverified", quote)
            self.assertIn("is no evidence", self.outcome.out)

    def test_files_under_the_working_folder_or_a_route(self):
        self.write("notes/port.md", f"It **{QUOTE}**.")
        self.write("../outside/port.md", QUOTE)
        os.symlink("../outside/port.md", "link.md")
        self.assertEqual(self.audit("verified", self.evidence("notes/port.md:1")), "verified")
        for source in ("../outside/port.md", "link.md", "notes/none.md", "notes"):
            self.assertEqual(self.audit("verified", self.evidence(source)), "unverified", source)
        self.write("facts.json", {"routes": [{"keywords": ["pilot"], "source": "../outside"}]})
        self.assertEqual(self.audit("verified", self.evidence("../outside/port.md")), "verified")
        self.assertEqual(
            self.audit("verified", self.evidence(self.write("../outside-private/a.md", QUOTE))), "unverified"
        )

    def test_the_text_and_its_copy_are_no_evidence(self):
        for source in ("draft.md", "./draft.md", f"{self.one}/copy"):
            self.assertEqual(self.audit("verified", self.evidence(source, CLAIM)), "unverified", source)

    def test_the_evidence_file_is_no_evidence(self):
        self.assertEqual(self.audit("verified", self.evidence("evidence.json")), "unverified")

    def test_honest_answers_stand(self):
        cases = [
            ("Logs last 30 days.", "Logs last 30 days, not longer.", "Logs last 30 days, not longer."),
            ("It retries 3 times.", "debug: false\nretries: 3", "retries: 3"),
            ("It holds 500 entries.", "It holds **500** of the [`entries`](a.md).", "holds 500 of the `entries`"),
            ("It holds 10,000 jobs.", "MAX_JOBS = 10_000", "MAX_JOBS = 10_000"),
        ]
        for text, source, quote in cases:
            self.write("draft.md", text)
            evidence = self.evidence(self.write("notes.md", source), quote)
            self.assertEqual(self.audit("verified", evidence, text=text), "verified", text)

    def test_a_short_setting_contradicts(self):
        self.write("draft.md", text := "It keeps its data in MySQL.")
        evidence = self.evidence(self.write("a.cfg", "engine: postgres"), "engine: postgres")
        self.audit("contradicted", evidence, text=text, correction="Postgres")
        self.assertEqual(self.claim["verdict"], "contradicted")

    def test_an_added_claim_is_kept_while_its_sentence_stands(self):
        self.write("evidence.json", {"claims": [{"text": "Its quays are old.", "verdict": "unverifiable"}]})
        self.run_for_json("--claims", "draft.md", "--evidence", "evidence.json")
        again = ("--claims", "draft.md", "--since", "result.json")
        self.assertEqual(self.run_for_json(*again).result["claims"][1]["verdict"], "unverifiable")
        self.write("draft.md", CLAIM)
        self.assertEqual(len(self.run_for_json(*again).result["claims"]), 1)

    def test_one_primary_source_or_two_sites(self):
        weak = [self.evidence(f"{site}/yes", primary=False) for site in (self.one, self.other)]
        self.assertEqual(self.audit("verified", *weak), "verified")
        self.assertEqual(self.audit("verified", weak[0], {**weak[0], "quote": "64 pilots"}), "inconclusive")
        self.assertEqual(fc.site_of("https://a.port.co.uk/x"), fc.site_of("https://www.port.co.uk"))
        self.assertNotEqual(fc.site_of("https://port.co.uk"), fc.site_of("https://dock.co.uk"))

    def test_contradicted_needs_a_correction_a_quote_and_another_site(self):
        against, own = (self.evidence(f"{site}/no", "has 70 pilots") for site in (self.one, self.own))
        self.assertEqual((self.audit("contradicted", against, correction="70"), self.outcome.code), ("contradicted", 1))
        self.assertEqual((self.audit("contradicted", against), self.outcome.code), ("inconclusive", 0))
        self.assertEqual(self.audit("contradicted", correction="70"), "unverified")
        self.assertEqual(self.audit("contradicted", own, correction="70"), "inconclusive")

    def test_unverified_and_not_a_claim_need_their_grounds(self):
        self.assertEqual(self.audit("unverified", searched=["web: pilots"]), "unverified")
        self.assertEqual(self.audit("unverified"), "not checked")
        self.assertEqual(self.audit("not-a-claim", reason="a made-up example"), "not-a-claim")
        self.assertIn("a made-up example", self.outcome.out)
        self.assertEqual(self.audit("not-a-claim"), "not checked")

    def test_an_added_claim_does_not_answer_the_floors(self):
        self.write("evidence.json", {"claims": [{"text": "Its quays are old.", "verdict": "unverifiable"}]})
        outcome = self.run_for_json("--claims", "draft.md", "--evidence", "evidence.json")
        self.assertEqual(
            [(each["checked"], each["line"]) for each in outcome.result["claims"]], [(False, 5), (True, 5)]
        )
        self.assertIn("1 claim not checked", outcome.out)

    def test_the_scripts_contradiction_needs_a_shown_reason_to_go(self):
        text = "We serve 95 clients."
        self.write("draft.md", text)
        self.assertEqual(self.audit("unverifiable", text=text), "contradicted")
        self.assertEqual(self.audit("verified", text=text, reason="trust me"), "contradicted")
        on_trust = self.evidence("recomputed: 90 + 5", "95")
        self.assertEqual(self.audit("verified", on_trust, text=text, reason="trust me"), "contradicted")
        self.assertEqual(self.audit("not-a-claim", text=text, reason="a sample sentence"), "not-a-claim")
        self.assertRegex(self.outcome.out, r"(?s)a sample sentence.*overrules the script.*120, not 95")

    def test_an_answer_that_agrees_with_the_list_keeps_its_confidence(self):
        text = "We serve 95 clients."
        self.write("draft.md", text)
        self.write("crm.txt", "We serve 120 clients.")
        proof = self.evidence("crm.txt", "We serve 120 clients.", primary=True)
        self.audit("contradicted", proof, text=text, correction="120 clients", confidence="low")
        self.assertEqual((self.claim["verdict"], self.claim["confidence"]), ("contradicted", "high"))

    def test_a_command_never_has_high_confidence(self):
        self.audit("verified", self.evidence("command: wc -l pilots.txt", "64 pilots.txt"), confidence="high")
        self.assertEqual((self.claim["verdict"], self.claim["confidence"]), ("verified", "medium"))
        self.assertIn("not checked by the script", self.outcome.out)
        self.audit("verified", self.evidence(f"{self.one}/yes"), confidence="high")
        self.assertEqual(self.claim["confidence"], "high")

    def test_the_quotes_must_state_the_figures(self):
        cases = [
            ("It retries 3 times.", "maxRetries=3", "maxRetries=30"),
            ("It waits 30,000 ticks.", "WAIT = 30_000", "it waits for some ticks"),
            ("It needs Python 3.9.", "python >= (3, 9)", "python >= 3.90"),
            ("It keeps 50% of them.", "keep_ratio: 0.5", "keep_ratio: 5"),
            ("It takes 48 hours.", "takes two days", "takes two weeks"),
            ("It sent 1 boat in 2024.", "one boat left in 2024", "one boat left in 2023"),
            ("It follows 5 redirects.", "tries = 9; redirects = 5", "tries = 5; redirects = 9"),
            ("It holds 50 GB.", "holds 50 GB", "holds 50 MB"),
            ("It costs £9 a year.", "costs £9/year", "costs £9 per month"),
            ("Its lag is 12 ticks.", "lag,2.4,12,25", "lag on 2026-03-12"),
            ("Churn rose 8%.", "churn grew 8%", "churn fell 8%"),
            ("It is SOC 2 certified.", "We are SOC 2 certified", "It is not SOC 2 certified"),
            ("It moved over 400,000 crates.", "412,300 crates", "312,300 crates"),
        ]
        for text, honest, dishonest in cases:
            self.write("draft.md", text)
            for quote in (honest, dishonest):
                for source in (self.write("notes.txt", quote), "command: cat notes.txt"):
                    with self.subTest(quote=quote, source=source):
                        verdict = self.audit("verified", self.evidence(source, quote), text=text)
                        self.assertEqual(verdict == "verified", quote == honest)

    def test_the_quotes_must_state_the_correction(self):
        evidence = self.evidence(f"{self.one}/no", "has 70 pilots")
        self.assertEqual(self.audit("contradicted", evidence, correction="80 pilots"), "inconclusive")

    def test_an_unrelated_quote_lends_no_weight(self):
        setting = self.evidence(self.write("a.ini", "workers: 4"), "workers: 4")
        self.assertEqual(
            self.audit("verified", self.evidence(f"{self.one}/yes", primary=False), setting), "inconclusive"
        )
        self.audit("contradicted", setting, correction="4", confidence="high")
        self.assertEqual(self.claim["confidence"], "low")
        self.assertEqual(self.audit("verified", self.evidence("command: cat draft.md", CLAIM)), "unverified")

    def test_a_sentence_is_as_weak_as_its_part_and_one_error_counts_once(self):
        text = "The harbour employs 64 pilots and runs 9 tugs."
        self.write("draft.md", text)
        wrong = [self.evidence(self.write("tugs.txt", "It runs 7 tugs."), "runs 7 tugs")]
        part = {"text": "It runs 9 tugs", "verdict": "contradicted", "correction": "7 tugs", "evidence": wrong}
        self.write("evidence.json", {"claims": [{"id": fc.claim_id(text), "verdict": "unverifiable"}, part]})
        outcome = self.run_for_json("--claims", "draft.md", "--evidence", "evidence.json")
        self.assertEqual([claim["verdict"] for claim in outcome.result["claims"]], ["contradicted"] * 2)
        self.assertIn("1 to fix", outcome.out)

    def test_a_kept_verdict_falls_with_its_quote(self):
        self.audit("verified", self.evidence(self.write("notes.txt", QUOTE)))
        self.write("notes.txt", QUOTE.replace("64", "70"))
        claims = self.run_for_json("--claims", "draft.md", "--since", "result.json").result["claims"]
        self.assertEqual(claims[0]["verdict"], "unverified")

    def test_any_sentence_may_be_answered_by_its_id(self):
        self.audit("unverifiable", text="Its quays are long and very old.")
        self.assertEqual(self.outcome.result["claims"][1]["text"], "Its quays are long and very old.")

    def test_drift_must_be_fixed_only_in_a_social_field(self):
        self.assertEqual((self.audit("drift", self.evidence(f"{self.one}/yes")), self.outcome.code), ("drift", 1))
        self.write("draft.md", CLAIM)
        self.assertEqual((self.audit("drift", self.evidence(f"{self.one}/yes")), self.outcome.code), ("drift", 0))

    def test_an_unchanged_claim_keeps_its_verdict_and_date(self):
        self.audit("verified", self.evidence(f"{self.one}/yes"))
        self.today = date(2027, 2, 2)
        self.write("draft.md", f"{CLAIM} We run 4 boats.")
        claims = self.run_for_json("--claims", "draft.md", "--since", "result.json").result["claims"]
        self.assertEqual(
            [(each["verdict"], each["date"]) for each in claims], [("verified", "2026-12-01"), ("unverified", "")]
        )

    def test_a_malformed_file_says_what_to_do(self):
        known = fc.claim_id(CLAIM)
        cases = [
            ("{", "line 1"),
            ({"answers": []}, "must be a list"),
            ({"claims": [{"id": known, "verdict": "verifed"}]}, 'did you mean "verified"'),
            ({"claims": [{"id": "c0", "verdict": "drift"}]}, "no claim has this id"),
            ({"claims": [{"id": known, "verdict": "drift"}] * 2}, "answered twice"),
            ({"claims": [{"id": known, "verdict": "drift", "evidence": [{"quote": "x"}]}]}, "evidence[0].source"),
        ]
        for content, words in cases:
            self.assert_refused(
                self.run_command("--claims", "draft.md", "--evidence", self.write("e.json", content)), words
            )


class FromRunToRun(CommandTest):
    WRONG = "We serve 120 clients in Spain."

    def setUp(self):
        super().setUp()
        self.site = self.serve({"/crm": "<p>All 120 clients are in Portugal."})
        self.write("facts.json", {"facts": [CLIENTS]})
        self.write("draft.md", f"We own 4 boats.\n\n{self.WRONG}\n")

    def check_draft(self, *args):
        return self.run_for_json("facts.json", "--claims", "draft.md", "--since", "result.json", *args)

    def contradict(self, source, quote, correction, **named):
        evidence = [{"source": source, "quote": quote, "primary": True}]
        answer = {"verdict": "contradicted", "correction": correction, "evidence": evidence, **named}
        return self.check_draft("--evidence", self.write("evidence.json", {"claims": [answer]}))

    def test_a_proved_contradiction_lasts(self):
        self.contradict(f"{self.site.url}/crm", "clients are in Portugal", "Portugal", id=fc.claim_id(self.WRONG))
        self.write("change.diff", "--- a/draft.md\n+++ b/draft.md\n@@ -0,0 +1 @@\n+We own 4 boats.\n")
        audit = ("--evidence", "evidence.json")
        for args in ((), (*audit, "--max-claims", "1"), (*audit, "--budget", "0"), ("--diff", "change.diff")):
            with self.subTest(args):
                self.assertEqual(self.check_draft(*args).code, 1)
        self.site.routes["/crm"] = reply(status=500)
        self.assertIn("Kept from the run before", self.check_draft().out)
        self.site.routes["/crm"] = "<p>All 120 clients are in Spain."
        self.assertEqual(self.check_draft().code, 0)

    def test_an_answer_goes_with_its_sentence(self):
        self.write("fleet.txt", "The fleet has 6 boats.")
        self.assertEqual(self.contradict("fleet.txt", "has 6 boats", "6 boats", text="We own 4 boats.").code, 1)
        self.write("draft.md", "We own 6 boats.")
        for _ in range(2):
            outcome = self.check_draft("--evidence", "evidence.json")
            self.assertEqual((outcome.code, "set aside" in outcome.out), (0, True))

    def test_a_claim_stands_at_its_code_block_and_goes_with_it(self):
        draft = "Set the engine:\n\n```\nport = 80\nengine = mysql\n```\n"
        self.write("draft.md", draft)
        self.write("app.cfg", "engine = postgres")
        outcome = self.contradict("app.cfg", "engine = postgres", "postgres", text="engine = mysql")
        self.assertEqual([claim["line"] for claim in outcome.result["claims"]], [4])
        for old, new, code in (("80", "81", 1), ("mysql", "postgres", 0)):
            self.write("draft.md", draft.replace(old, new))
            self.assertEqual(self.check_draft().code, code)

    def test_an_earlier_report_is_no_source(self):
        self.check_draft("--out", "old.md", "--html", "old.html")
        self.write("old.json", Path("result.json").read_bytes())
        for name in ("old.md", "old.html", "old.json"):
            outcome = self.contradict(name, "We own 4 boats", "4 boats", id=fc.claim_id(self.WRONG))
            self.assertRegex(outcome.out, "it is an earlier report|a copy of it")

    def test_a_sentence_in_two_places_is_printed_with_both(self):
        self.write("draft.md", "It has 3 seats.\n\nIt has 3 seats.\n")
        self.assertIn("draft.md:1, draft.md:3", self.check_draft("--out", "report.md").out)

    def test_a_damaged_result_gets_a_message(self):
        result = self.check_draft().result
        for key, value in (("verdict", "maybe"), ("part_of", []), ("links", [4]), ("judge", "me")):
            self.write("result.json", {**result, "claims": [{**result["claims"][0], key: value}]})
            self.assert_refused(self.check_draft(), "result.json")
