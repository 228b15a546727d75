"""One list and one sentence get one judgement, whichever task asks."""

from tests.support import CLIENTS, CURRENT, SITE, STALE, CommandTest

BRANCH = {"id": "hull", "value": 30, "terms": ["client"], "pages": ["/hull/*"]}
ENTRY = {"fact": "clients", "value": 95, "reason": "one branch"}


class EveryTask(CommandTest):
    def verdicts(self, draft, **keys):
        self.write("facts.json", {"site": SITE, "facts": [CLIENTS], **keys})
        outcome = self.run_for_json("facts.json", "--claims", self.write("draft.md", draft))
        return outcome.code, [claim["verdict"] for claim in outcome.result["claims"]]

    def test_a_fact_for_certain_pages_does_not_hold_in_a_draft(self):
        told = self.verdicts("We serve 120 clients. We serve 30 clients.", facts=[CLIENTS, BRANCH])
        self.assertEqual(told, (1, ["verified", "contradicted"]))

    def test_ignore_entries_hold_in_a_draft(self):
        keys = {"retired_phrases": [{"text": "Ketch"}], "ignore": [ENTRY, {"phrase": "Ketch", "reason": "history"}]}
        self.assertEqual(self.verdicts("As Ketch we serve 95 clients.", **keys), (0, ["inconclusive"]))

    def test_a_figure_is_held_against_its_own_sentence_and_not_in_code(self):
        told = self.verdicts("We serve 120 clients and 120 ports. Type `95 clients` in 3 fields.")
        self.assertEqual(told, (0, ["inconclusive", "unverified"]))

    def test_explain_judges_a_page_as_the_check_judges_a_site_of_that_page(self):
        self.write("facts.json", {"site": SITE, "facts": [{**CLIENTS, "value": 1200}]})
        for source in ("<h3>95+</h3><p>Clients</p>", "<p>In 2019 there were 95 clients."):
            self.write("site/index.html", source)
            is_doubtful = bool(self.run_for_json("facts.json", "--root", "site").result["doubtful"])
            self.assertEqual(
                "doubtful" in self.run_command("facts.json", "--explain", "site/index.html").out, is_doubtful
            )

    def test_a_markdown_table_reads_alike_in_llms_txt_and_in_a_draft(self):
        table = "| Vans | Clients |\n|---|---|\n| 9 | 95 |\n"
        self.assertEqual(self.verdicts(table), (1, ["contradicted"]))
        self.write("site/index.html", CURRENT)
        self.write("site/llms.txt", table)
        self.assertEqual(self.run_for_json("facts.json", "--root", "site").found, [95])


class Precedence(CommandTest):
    def week(self, *entries):
        return self.check(self.site, "--since", "result.json", ignore=entries).found

    def test_an_entry_hides_no_sentence_that_went_wrong_after_it_was_written(self):
        self.site = self.publish({"/": CURRENT, "/hull": STALE})
        self.assertEqual(self.week(ENTRY), [])
        self.site.routes["/"] = STALE
        self.assertEqual([self.week(ENTRY) for _ in range(2)], [[95], [95]])
        self.assertEqual(self.week(ENTRY, {**ENTRY, "pages": ["/"]}), [])

    def test_an_entry_written_in_the_week_of_the_change_holds(self):
        self.site = self.publish({"/": CURRENT})
        self.week()
        self.site.routes["/"] = STALE
        self.assertEqual(self.week(ENTRY), [])
