import unittest
from decimal import Decimal
from pathlib import Path

import facts_check as fc
from tests.support import STALE, TODAY, CommandTest


def read(text):
    return fc.read_facts_sheet(text.encode(), "facts.csv", TODAY)


def fact(delimiter=",", **cells):
    cells = {"ID": "a", "Terms": "client, Kunde", "value": "120", **cells}
    return read(fc.csv_line(cells, delimiter) + fc.csv_line(cells.values(), delimiter)).facts[0]


class Cells(unittest.TestCase):
    def test_numbers_as_spreadsheets_show_them(self):
        cases = [
            (",", "27,000", "27000", ""),
            (",", "1,250", "1250", ""),
            (";", "27.000", "27000", ""),
            (";", "27 000", "27000", ""),
            (";", "18,50 €", "18.5", "EUR"),
            (",", "£1,299.90", "1299.9", "GBP"),
            (",", "97%", "97", "%"),
            (",", "4.8E+03", "4800", ""),
            (",", "-5", "-5", ""),
        ]
        for delimiter, cell, value, unit in cases:
            with self.subTest(cell):
                read = fact(delimiter, value=cell)
                self.assertEqual((read.value, read.unit), (Decimal(value), unit))

    def test_lists(self):
        cases = {"950, 1,100": {950, 1100}, "950,900": {950, 900}, "1,100": {1100}, "950;9": {950, 9}}
        for cell, retired in cases.items():
            self.assertEqual(fact(value="1200", retired=cell).retired, retired)
        self.assertEqual([term.words for term in fact().terms], [("client",), ("kunde",)])

    def test_flags_and_dates(self):
        read = fact(";", rounding="WAHR", checked="02.11.2026")
        self.assertEqual((read.rounding, fc.date_in(read.checked)), (True, fc.date(2026, 11, 2)))

    def test_a_currency_must_be_that_of_the_unit(self):
        self.assertRaisesRegex(fc.UsageError, "not in the unit EUR", fact, value="£19", unit="EUR")
        self.assertEqual([fact(value="$19", unit=unit).unit for unit in ("CAD", "$")], ["CAD", "USD"])

    def test_an_unclear_date_costs_a_note(self):
        config = read("id,value,terms,checked\na,1,b,11/30/25\nc,1,d,3/4/2025\ne,1,f,last May")
        self.assertEqual([fc.date_in(each.checked) for each in config.facts], [fc.date(2025, 11, 30), None, None])
        self.assertEqual([note[:16] for note in config.notes], ["facts.csv, row 3", "facts.csv, row 4"])

    def test_lines_and_semicolons_part_the_items_of_a_cell(self):
        (one,) = read('id,value,terms,retired,near\na,1200,"b\nc, d","950\n900","Hull, East; York"').facts
        told = [[term.words for term in terms] for terms in (one.terms, one.near)]
        self.assertEqual((told, one.retired), ([[("b",), ("c",), ("d",)], [("hull", "east"), ("york",)]], {950, 900}))
        self.assertRaisesRegex(fc.UsageError, "column value", read, 'id,value,terms\na,"950\n900",b')

    def test_what_guards_a_leading_zero_is_no_part_of_the_number(self):
        for cell in ("'01632960123", '"=""01632960123"""', '="01632960123"'):
            self.assertEqual(read(f"id,phone\na,{cell}").facts[0].shown_value, "01632960123")

    def test_a_phone_number_that_lost_its_zero_is_no_count(self):
        self.assertRaisesRegex(fc.UsageError, "phone number", fact, value="1632960123", Terms="call")
        self.assertEqual(fact(value="1632960123", Terms="downloads").value, 1632960123)

    def test_rows_above_the_header_count(self):
        config = read("Our facts,2026\nboats,9,boat\nid,value,terms\nstaff,4,employee")
        self.assertEqual([each.id for each in config.facts], ["boats", "staff"])
        decisions = fc.DECISIONS.read(b"Notes,ours\nf0123456789,ignore\nid,decision\n", "d.csv")
        self.assertIn("f0123456789", fc.read_decisions(decisions, "d.csv"))

    def test_an_open_quote_is_refused_with_its_line(self):
        for rest in ("c,2,d,", 'c,2,d,"CRM"'):
            self.assertRaisesRegex(
                fc.UsageError, "line 2: a quotation", read, f'id,value,terms,source\na,1,b,"HR\n{rest}'
            )

    def test_what_is_ambiguous_or_wrong_is_refused_with_its_row_and_column(self):
        cases = [
            ("value", "1.250"),
            ("value", "500+"),
            ("retired", "99,95"),
            ("value", "01632 960123"),
            ("window", "99"),
        ]
        for column, cell in cases:
            with self.subTest(cell), self.assertRaisesRegex(fc.UsageError, f"row 2, column {column}"):
                fact(**{column: cell})

    def test_a_comma_outside_quotes_shifts_no_cell_unnoticed(self):
        self.assertRaisesRegex(fc.UsageError, "row 2: more cells", read, "id,value,terms\na,2,400,clients")
        self.assertEqual(read("id,value,terms\na,2,clients,,").facts[0].value, 2)

    def test_columns(self):
        self.assertRaisesRegex(fc.UsageError, 'did you mean "retired"', fact, retierd="9")
        self.assertIn("remarks", read("id,value,terms,Remarks\na,1,b,ask").notes[0])
        self.assertRaisesRegex(fc.UsageError, "no header row", read, "name,amount\na,1")

    def test_a_title_empty_rows_phrases_and_wordings(self):
        config = read(
            "Our facts\n\nId;Phone;Retired;Phrase;Note\ntel;'+44 20 7946 0018;020 7946 0555\n;;;;\n;;;Old;new"
        )
        self.assertEqual(config.facts[0].wording, ("phone", ["+44 20 7946 0018"], ["020 7946 0555"]))
        self.assertEqual(config.phrases[0][:2], ("Old", "new"))


class Files(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("site/index.html", STALE + "<p>Old Product Name")

    def test_the_starter_works_on_a_folder_with_no_site(self):
        self.assertIn("--site URL", self.run_command("--init", "facts.csv").out)
        self.assertCountEqual(self.run_for_json("facts.csv", "--root", "site").found, [95, "Old Product Name"])
        self.assert_refused(self.run_command("facts.csv"), "--site URL")

    def test_a_tsv_file_has_tabs(self):
        self.run_command("--init", "facts.tsv")
        self.assertIn("id\tlabel", Path("facts.tsv").read_text("utf-8"))

    def test_no_report_replaces_a_list_however_sparse_or_faulty(self):
        lists = {"a.json": '{"retired_phrases": [{"text": "x"},]}', "b.csv": "phrase\nOld", "c.csv": "id,phone\na,"}
        for name, content in lists.items():
            outcome = self.run_command("--discover", "--root", "site", "--out", self.write(name, content))
            self.assert_refused(outcome, "would overwrite a facts list")

    def test_a_list_with_columns_of_its_own_is_no_work_list(self):
        own = self.write("own.csv", "id,value,terms,status,sentence\nclients,120,client,agreed,We serve 120 clients.")
        self.write("facts.csv", "id,value,terms\nclients,120,client")
        check = ("facts.csv", "--root", "site", "--csv")
        self.assert_refused(self.run_command(*check, own), "would overwrite a facts list")
        self.assertEqual([self.run_command(*check, "todo.csv").code for _ in range(2)], [1, 1])

    def test_a_draft_needs_only_its_values(self):
        self.run_command("--discover", "--root", "site", "--draft", "facts.csv")
        self.assert_refused(self.run_command("facts.csv", "--root", "site"), "row 2, column value")
        self.write("facts.csv", Path("facts.csv").read_text("utf-8").replace("Clients,", "Clients,120"))
        self.assertEqual(self.run_for_json("facts.csv", "--root", "site").found, [95])
