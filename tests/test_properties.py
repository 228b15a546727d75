"""Seeded random cases, so that a failure can be repeated."""

import csv
import html
import io
import json
import random
import re
import unittest
from decimal import Decimal
from html.parser import HTMLParser

import facts_check as fc
from tests.support import CLIENTS, EXAMPLE_LIST, EXAMPLE_SITE, ROOT, TODAY, check_html

NOTATIONS = [  # language, group mark, decimal mark
    *(("en", group, ".") for group in ("", ",", "\u202f")),
    *((lang, group, ",") for lang in ("de", "fr", "es", "it", "nl", "pt") for group in ("", ".", "\xa0")),
    *((lang, " ", ",") for lang in ("fr", "es", "pt")),
    ("de-CH", "'", "."),
]
AWKWARD = [
    *"*_`[]()<>|\\&#~$!=+-@\"';,\x1b\u202e\t",
    "<b>",
    "</p>",
    "&lt;",
    "](/x)",
    "https://a.example/*x*",
    "ü",
    " ",
    "a",
]


class Tags(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


def plainly_allowed(rules, path):
    def matches(pattern):
        return re.match(re.escape(pattern.rstrip("$")).replace(r"\*", ".*") + "$" * pattern.endswith("$"), path)

    return max([(len(pattern), allows) for pattern, allows in rules if matches(pattern)], default=(0, True))[1]


def mutated(rng, data):
    for _ in range(rng.randint(1, 8)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        insert = rng.choice(
            [b"", data[other : other + 30], rng.choice(AWKWARD).encode(), rng.randbytes(2), b"0", b"\n"]
        )
        data = data[:at] + insert + data[at + rng.choice([0, 1, 12]) :]
    return data


class Properties(unittest.TestCase):
    def setUp(self):
        self.rng = random.Random(self.id())

    def test_any_number_in_any_notation_reads_back(self):
        for _ in range(1500):
            lang, group, decimal = self.rng.choice(NOTATIONS)
            value = Decimal(self.rng.randrange(1, 10 ** self.rng.randint(1, 10))).scaleb(-self.rng.choice([0, 0, 1, 2]))
            words = [each for each in fc.language_named(lang).magnitudes.items() if len(each[0]) > 1]
            word, scale = self.rng.choice([("", 1), self.rng.choice(words)])
            text = f"{value:,f}".translate({ord(","): group, ord("."): decimal}) + f" {word} Widgets"
            found = fc.figures_in(fc.Passage(fc.tidy(text), fc.PAGE_TEXT, 1, lang), fc.DEFAULT_LANGUAGE)
            self.assertEqual([figure.value for figure in found], [value * scale], (lang, text))

    def test_inline_tags_and_white_space_change_no_finding(self):
        def findings(source):
            run = check_html(f"<p>{source}</p>", retired_phrases=[{"text": "Old Name"}])
            return [(row.status, row.snippet, row.judgement.why) for row in run.rows + run.doubtful]

        sentences = [
            "Old Name serves over 1,250 happy clients today.",
            "In 2019 we had 60 clients.",
            "Our client base is 95.",
        ]
        for _ in range(300):
            sentence, words = self.rng.choice(sentences), []
            for word in sentence.split():
                cut, tag = self.rng.randrange(len(word)), self.rng.choice(["b", "em", "span", "mark"])
                forms = [
                    word,
                    f"<{tag}>{word}</{tag}>",
                    f"{word[:cut]}<{tag}\n>{word[cut:]}</{tag}>",
                    f"{word[:cut]}<!-- -->{word[cut:]}",
                ]
                words.append(self.rng.choice(forms) + self.rng.choice([" ", "\n  ", "\t", " &nbsp;"]))
            self.assertEqual(findings("".join(words)), findings(sentence), words)

    def test_the_robots_matcher_agrees_with_a_plain_one(self):
        def path(letters):
            return "/" + "".join(self.rng.choices(letters, k=self.rng.randint(0, 5)))

        for _ in range(1500):
            rules = [(path("ab/*") + self.rng.choice(["", "$"]), self.rng.random() < 0.5) for _ in range(4)]
            text = "User-agent: *\n" + "\n".join(
                f"{'Allow' if allows else 'Disallow'}: {pattern}" for pattern, allows in rules
            )
            asked = path("ab/")
            self.assertEqual(
                fc.parse_robots(text.encode()).allows(f"http://a.example{asked}"),
                plainly_allowed(rules, asked),
                (text, asked),
            )

    def test_any_text_stays_text_in_every_format(self):
        def report(text):
            run = check_html("", {**CLIENTS, "label": f"{text}x", "owner": f"{text}x"})
            row = fc.Finding("fact", fc.MISMATCH, "clients", "http://a.example/", "", fc.Snippet(f"{text} ", "95"))
            run.judged = [row._replace(value=Decimal(95), judgement=fc.Judgement("likely"))]
            run.near_misses = {}
            return run, "".join(fc.as_html(fc.outline(run))), "".join(fc.as_markdown(fc.outline(run)))

        def markup(markdown):
            return re.findall(r"[*<>\[\]|`]", re.sub(r"\\.|(`+)(?!`).+?(?<!`)\1(?!`)", "", markdown))

        _, plain_html, plain_markdown = report("plain")
        for _ in range(300):
            text = "".join(self.rng.choices(AWKWARD, k=6))
            run, page, markdown = report(text)
            self.assertEqual(Tags(page).tags, Tags(plain_html).tags, text)
            self.assertIn(html.escape(fc.printable(text)), page)
            self.assertEqual(markup(markdown), markup(plain_markdown), text)
            self.assertTrue(markdown.replace("\n", "").isprintable(), text)
            cells = list(csv.reader(io.StringIO("".join(fc.as_csv(run, strict=False)))))[1]
            self.assertEqual([cell for cell in cells if re.match(r"\s*[=+@-]", cell)], [])
            self.assertEqual(json.loads("".join(fc.as_json(fc.run_json(run))))["rows"][0]["snippet"], f"{text} 95")

    def test_damaged_input_gives_a_result_or_advice(self):
        listed = fc.read_config(EXAMPLE_LIST.read_text("utf-8"), "f", TODAY)
        pages = [path.read_bytes() for path in sorted(EXAMPLE_SITE.rglob("*.html"))]
        for _ in range(150):
            page = fc.read_html(fc.decoded_page(mutated(self.rng, self.rng.choice(pages))))._replace(
                url=f"{listed.site}/"
            )
            self.assertIn("</html>", "".join(fc.as_html(fc.outline(fc.judge(listed, [page], fc.Coverage())))))
            draft = fc.read_markdown(fc.decoded(mutated(self.rng, (ROOT / "tests/draft.md").read_bytes())))
            review = fc.review_drafts([fc.judged_draft("d", draft, listed)], listed)
            self.assertIn("claims", json.loads("".join(fc.as_json(fc.review_json(review)))))
            try:
                fc.read_config(fc.decoded(mutated(self.rng, EXAMPLE_LIST.read_bytes())), "facts.json", TODAY)
            except fc.UsageError as error:
                self.assertIn("facts.json", str(error))
