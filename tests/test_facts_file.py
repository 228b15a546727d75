import json
import unittest

import facts_check as fc
from tests.support import CLIENTS, TODAY, config


def complaint(text):
    try:
        fc.read_config(text if isinstance(text, str) else json.dumps(text), "facts.json", TODAY)
    except fc.UsageError as error:
        return str(error)
    return "no complaint"


class FactsFile(unittest.TestCase):
    def test_as_people_save_it(self):
        text = json.dumps({"retired_phrases": [{"text": "Blühwerk"}]}, ensure_ascii=False, indent=1)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"):
            with self.subTest(encoding):
                read = fc.read_config(fc.decoded(text.replace("\n", "\r\n").encode(encoding)), "f", TODAY)
                self.assertEqual(read.phrases[0].text, "Blühwerk")

    def test_typing_mistakes_are_named_with_their_line(self):
        cases = {
            '{\n"site": "x",\n}': "line 2: a trailing comma",
            '{"pages": [\n"a",\n]}': "line 2: a trailing comma",
            "{\n“site”: 1}": "line 2: curly quotes",
            '{\n"site": "x”,\n"a": 1}': "line 2: curly quotes",
            "{\n// note\n}": "line 2: JSON has no comments",
            "{'site': 1}": "single quotes",
            "": "empty",
            '{"site": "a", "site": "b"}': "stands twice",
            "[" * 100_000: "facts.json",
            "[]": "must be an object",
        }
        for text, words in cases.items():
            with self.subTest(text[:30]):
                self.assertIn(words, complaint(text))

    def test_bad_fields_of_a_fact(self):
        cases = [
            ({"value": "120+"}, "value: must be a plain number"),
            ({"value": None}, "(clients).value: is missing"),
            ({"value": True}, "plain number"),
            ({"value": float("nan")}, "plain number"),
            ({"window": 13}, "from 1 to 12"),
            ({"terms": []}, "terms: is missing"),
            ({"terms": [5]}, "a list of texts"),
            ({"unit": "years"}, "currency code"),
            ({"also_acept": [1]}, 'did you mean "also_accept"'),
            ({"retired": [120]}, "holds an approved value"),
            ({"range": [500, 900]}, "[low, high]"),
            ({"since": 1999}, "keep one"),
            ({"rounding": "yes"}, "true or false"),
            ({"checked": "last spring"}, "a date like"),
            ({"pages": ["shop"]}, "start it with /"),
        ]
        for change, words in cases:
            with self.subTest(change):
                self.assertIn(words, complaint({"facts": [{**CLIENTS, **change}]}))

    def test_bad_keys_elsewhere(self):
        cases = [
            ({"site": "shop.example"}, "no web address"),
            ({"site": "https://me:secret@shop.example"}, "--headers"),
            ({"language": "xx"}, "language: must be one of"),
            ({"facts": [CLIENTS, CLIENTS]}, "used 2 times"),
            ({"retired_phrases": ["Old"]}, "must be an object"),
            ({"positioning": {"rules": [{"pages": "/", "term": "a", "h1": ["b"]}]}}, "either it or"),
            ({"positioning": {"rules": [{"pages": "/"}]}}, "term: is missing"),
            ({"positioning": {"rules": [{"pages": "/", "title": [[]]}]}}, "title: must be"),
            ({"facts": [CLIENTS], "ignore": [{"fact": "clients", "reason": " "}]}, "reason: is missing"),
            ({"facts": [CLIENTS], "ignore": [{"fact": "client", "reason": "r"}]}, 'did you mean "clients"'),
            ({"routes": [{"keywords": ["a"]}]}, "source: is missing"),
        ]
        for data, words in cases:
            with self.subTest(data):
                self.assertIn(words, complaint(data))

    def test_all_problems_come_together(self):
        self.assertIn("has 3 problems", complaint({"sight": 1, "facts": [{"id": "a", "value": "x"}]}))

    def test_comments_and_empty_values(self):
        read = config(_note=1, sitemap="", pages=[], positioning={}, facts=[{**CLIENTS, "$why": 1, "unit": ""}])
        self.assertEqual((read.sitemaps, read.pages, read.positioning, read.facts[0].label), ([], [], None, "clients"))

    def test_a_year_fact_needs_its_value_and_a_cue(self):
        cases = [({"before": ["founded in"]}, 2000, True), ({"terms": ["clients"]}, 2000, False)]
        for words, value, is_year in [*cases, ({"before": ["since"]}, 20, False)]:
            self.assertEqual(config(facts=[{"id": "a", "value": value, **words}]).facts[0].is_year, is_year)

    def test_paths(self):
        for spelling in ("/about/", "/about.html", "/about/index.html", "https://shop.example/about?x=1#y"):
            self.assertEqual(fc.page_path(spelling), "/about")
        covered = [
            path for path in ("/shop", "/shop/a", "/shop/a/b", "/shops") if fc.path_pattern("/shop/*").covers(path)
        ]
        self.assertEqual(covered, ["/shop/a", "/shop/a/b"])
