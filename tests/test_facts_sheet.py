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

    def test_what_is_ambiguous_or_wrong_is_refused_with_its_row_and_column(self):
        cases = [
            ("value", "1.250"),
            ("value", "500+"),
            ("retired", "99,95"),
            ("checked", "02/11/2026"),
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

    def test_a_draft_needs_only_its_values(self):
        self.run_command("--discover", "--root", "site", "--draft", "facts.csv")
        self.assert_refused(self.run_command("facts.csv", "--root", "site"), "row 2, column value")
        self.write("facts.csv", Path("facts.csv").read_text("utf-8").replace("Clients,", "Clients,120"))
        self.assertEqual(self.run_for_json("facts.csv", "--root", "site").found, [95])
