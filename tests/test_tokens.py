import unittest
from decimal import Decimal

import facts_check as fc


def figures(text, lang="en"):
    return list(fc.figures_in(fc.Passage(fc.tidy(text), fc.PAGE_TEXT, 1, lang), fc.DEFAULT_LANGUAGE))


class Notation(unittest.TestCase):
    def assert_values(self, lang, cases):
        for text, wanted in cases.items():
            with self.subTest(lang=lang, text=text):
                wanted = wanted if isinstance(wanted, list) else [wanted]
                self.assertEqual([each.value for each in figures(text, lang)], [Decimal(str(n)) for n in wanted])

    def test_english_and_german_notation_on_any_page(self):
        cases = {"31,000": 31000, "31.000": 31000, "31k+": 31000, "4,5 Mio.": 4500000, "1.5 million": 1500000}
        for lang in ("en", "de", "fr"):
            self.assert_values(lang, {**cases, "31\xa0000": 31000, "31\u2009000": 31000, "12'000": 12000})

    def test_three_digits_after_a_mark(self):
        self.assert_values("en", {"99.999%": 99.999, "1.125 million": 1125000, "0.125": 0.125, "1.234": 1234})
        self.assert_values("de", {"99,999 %": 99.999, "1.200 %": 1200, "0.125": 0.125, "1.234,5": 1234.5})
        self.assert_values("en-IN", {"3,50,000": 350000, "2 lakh": 200000, "4Cr": 40000000})

    def test_plain_spaces(self):
        self.assert_values("en", {"our 5 120 clients": [5, 120], "about 12 000 clients": 12000})
        self.assert_values("de", {"unsere 5 120 Kunden": [5, 120]})
        self.assert_values("fr", {"nos 5 120 clients": 5120, "en 2019 500 clients": [2019, 500]})

    def test_the_language_settles_a_billion(self):
        for lang, value in {"en": 2e9, "de": 2e12, "fr": 2e12}.items():
            self.assert_values(lang, {"2 billion": value})
        self.assert_values("es", {"3 mil millones": 3e9})
        self.assert_values("pt", {"3 bi": 3e9})
        self.assert_values("pt-PT", {"3 bi": 3e12})

    def test_letters_as_magnitudes_or_measures(self):
        self.assert_values("en", {"5m users": 5e6, "$5m": 5e6, "4K+": 4000, "a 5m cable": 5, "in 4K": 4, "5m long": 5})
        self.assert_values("de", {"5 m Kabel": 5, "5 M€": 5e6})

    def test_number_words(self):
        self.assert_values("en", {"forty-two": 42, "three hundred and six": 306, "a million": 1e6, "one of us": []})
        self.assert_values("en", {"two three": [2, 3]})
        self.assert_values("de", {"dreiundvierzig": 43, "zwölftausend": 12000, "eine Firma": []})
        self.assert_values("fr", {"quatre-vingt-douze": 92, "soixante et onze": 71})
        self.assert_values("es", {"cuarenta y seis": 46, "doscientos": 200})
        self.assert_values("it", {"ventotto": 28, "trent'anni": 30, "duemila": 2000})
        self.assert_values("nl", {"drieëndertig": 33})
        self.assert_values("pt", {"sessenta e quatro": 64})

    def test_signs(self):
        self.assert_values("en", {"NPS of -5": -5, "NPS of −5": -5, "5-10": [5, 10], "COVID-19": 19, "+/-3%": 3})

    def test_units(self):
        cases = {"5 percent": "%", "€5": "EUR", "5 euros": "EUR", "USD 5": "USD", "US$5": "USD", "$5": "$", "5": ""}
        for text, unit in {**cases, "3 millions d'euros": "EUR", "5 pour cent": "%"}.items():
            with self.subTest(text):
                self.assertEqual([each.unit for each in figures(text, "fr")], [unit])

    def test_kinds(self):
        cases = {
            "since 2019": ["year"],
            "© 2026": ["year"],
            "May 4th, 2026": ["day", "year"],
            "4. Sept. 2026": ["day", "year"],
            "2024-10-09": ["year", "date", "date"],
            "at 9:30": ["time", "time"],
            "between 5 and 10": ["range", "range"],
            "grew from 50 to 120": ["", ""],
            "4.8 out of 5": ["score", "scale"],
            "the 3rd": ["ordinal"],
            "10x": ["multiplier"],
            "the 1990s": ["decade"],
            "3D": ["identifier"],
            "+44 20 7946 0000": ["identifier"] * 4,
            "over 2000": [""],
            "4 may leave": [""],
        }
        for text, kinds in cases.items():
            with self.subTest(text):
                self.assertEqual([each.kind for each in figures(text)], kinds)

    def test_oddities_that_look_like_numbers(self):
        self.assertEqual(figures("ʼ5 and 999999999999999999999 trillion"), [])

    def test_endless_digits_are_no_figure(self):
        self.assertEqual(figures("7" * 5000 + " clients"), [])


class Text(unittest.TestCase):
    def test_tidy_drops_what_a_reader_cannot_see(self):
        self.assertEqual(fc.tidy(" Tide\xadwell\u200b \xa0Gru\u0308n\x1b\n"), "Tidewell Grün")

    def test_sentences(self):
        cases = {
            "Dr. Lee has 5. She left.": 2,
            "Wir haben 2 Mio. Kunden am 4. Mai gezählt.": 1,
            "Es waren 2 Mio. Das ist viel.": 2,
            "J. K. Smith wrote it! Really?": 2,
            "word " * 1000: 3,
        }
        for text, count in cases.items():
            with self.subTest(text[:30]):
                self.assertEqual(len(list(fc.sentence_spans(text.strip(), fc.LANGUAGES["de"]))), count)

    def test_where_the_language_comes_from(self):
        german = fc.read_html("<p>Wir sind eine Firma, die für Sie da ist und mit Ihnen wächst.</p>")
        self.assertIs(fc.page_language(german), fc.LANGUAGES["de"])
        self.assertIs(fc.page_language(german, listed="fr"), fc.LANGUAGES["fr"])
        self.assertIs(fc.page_language(german._replace(lang="nl-BE"), listed="fr"), fc.LANGUAGES["nl"])

    def test_a_sentence_in_another_language_than_declared_keeps_its_own_words(self):
        figure = figures("Wir betreuen die 95 Kunden", "en")[0]
        self.assertIs(figure.language, fc.LANGUAGES["de"])
        self.assertIs(figure.sentence.notation, fc.LANGUAGES["en"])
