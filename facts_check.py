#!/usr/bin/env python3
"""Check a website, or a draft, against one list of approved facts.

A site's pages are listed and fetched, and each is read into passages. Figures are tied to the facts
that they state, and phone numbers and texts are found by their kind. What differs from the list is
judged, one outline words the report, and the writers spell it. Nothing is edited, and nothing here
decides what is true.

The code uses these terms throughout:

    passage       A stretch of text that a reader sees as one: a paragraph, a table cell, a title.
    card          A short figure and its label in boxes of their own, as in "500+ / Happy clients".
    figure        A number in its sentence, with its unit and the words on either side.
    term          A word that the list gives a fact, such as "client", by which its figures are known.
    cue           A word or phrase of a language that a rule looks for, such as "since" or "more than".
    tie           The claim that a figure states a certain fact, with the rule that says so.
    mention       Any place that states a fact or a retired phrase, rightly or not.
    finding       A mention that differs from the list. The record Finding holds the matches too.
    match         A mention that agrees with the list.
    standing      How sure a mention is: a match, certain, likely, doubtful or ignored.
    raised        Reported as something to fix, as opposed to doubtful or ignored.
    former value  One that the list once approved for a fact, or that stands under `retired`.
    ruling        What a person decided on a finding, in the decisions file or the list's `ignore`.
    memory        The JSON result of the last run.

Each section has one job and uses only the sections above it. Only those from Fetcher on touch
the network, the disk, the clock, the environment or the terminal.

 1. Model: shared records and limits
 2. Languages: what is known about each language, as data
 3. Tokens: text to words and figures
 4. Sheets: CSV as spreadsheets save it
 5. Facts file: JSON to a Config
 6. Facts sheet: CSV to a Config
 7. Structured data: JSON-LD and microdata to passages
 8. HTML: markup to blocks of text
 9. Cards and tables: blocks to passages, with their labels
10. Pages: a document to a Page
11. Encodings: a page's bytes to text
12. Markdown: Markdown or plain text to a Page
13. Tying: which fact a figure states
14. Weighing: the evidence that a differing figure is about its fact
15. Kinds: phone numbers, hours, dates, names and the other values that are no quantities
16. Finder: where a page states such a value, and for which fact
17. Served places: the attributes, scripts and files in which a former value may be left
18. Mentions: facts, retired phrases and positioning, page by page
19. Coverage: what the gaps of a run mean
20. Memory: ids, and the earlier row that each of today's continues
21. Rulings: what people decided
22. Judge: the one judgement that every task asks for
23. Questions: the lines that await a decision
24. Explanations: why each figure was judged as it was
25. Discovery: figures that disagree, without a list
26. Claims: what a draft asserts, and what the list says to it
27. Citations: whether a cited page bears a claim out
28. Audit: whether an assistant's answers hold
29. Outline: what a report says
30. Writers: how each format spells it
31. Robots and sitemaps: addresses, RFC 9309 and lists of pages
32. Fetcher: connections, pacing, redirects and the cache
33. Sources: a site or a folder as a stream of pages
34. Files: reading, writing and locking
35. Flags: the command line
36. Terminal review: deciding by key
37. Tasks: each command, from its options to its exit code
"""

from __future__ import annotations

import argparse
import base64
import codecs
import contextlib
import csv
import difflib
import gc
import hashlib
import html
import html.entities
import io
import ipaddress
import json
import math
import os
import queue
import re
import shutil
import signal
import socket
import sqlite3
import sys
import threading
import time
import unicodedata
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cache, cached_property, lru_cache, partial
from html.parser import HTMLParser
from http import HTTPStatus
from itertools import (
    accumulate,
    chain,
    combinations,
    cycle,
    dropwhile,
    groupby,
    islice,
    product,
    takewhile,
    zip_longest,
)
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any, BinaryIO, Final, Literal, NamedTuple, TypeVar, Union, get_args
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit

if TYPE_CHECKING:
    import ssl
    from email.message import Message

__all__ = ["main"]
__version__ = "1.3.0"

# ==================================================================================================
# 1. Model
# ==================================================================================================
# This section holds the records that pass between the other sections, and the limits on all input.

NAME = "facts-check"
RESULT_FORMAT = 1  # The JSON result carries this version number of its format.

MB = 2**20
MAX_PAGE_BYTES = 5 * MB
MAX_INPUT_BYTES = 5 * MB  # This limits a facts file, a draft, a diff, an evidence file or a header file.
MAX_SHEET_BYTES = 50 * MB  # This limits a CSV file that runs append to, such as the decisions file.
MAX_RESULT_BYTES = 500 * MB  # This limits the earlier result that --since names.
MAX_SITEMAP_BYTES = 50 * MB
MAX_SITEMAPS = 200
MAX_FILES, MAX_FILE_BYTES = 500, 20 * MB  # These limit the scripts, PDFs and other files that a site's pages name.
PDF_SECONDS = 20  # Extracting the text of one PDF may take this long.
MAX_ROBOTS_BYTES = 500 * 1024
MAX_ADDRESS_BYTES = 8000
MAX_HEADER_BYTES = 256 * 1024
MAX_REDIRECTS = 10
MAX_TRIES = 3
MAX_WAIT_SECONDS = 120  # A Retry-After or a Crawl-delay may ask for a wait of at most this long.
MAX_DIGITS = 24  # A number may have this many digits, both as written and as multiplied out.
MAX_SENTENCE = 2000  # A sentence of more characters than this is read in parts.
MAX_MENTIONS = 5000  # This limit applies to each page.
SHORT_LINE_LENGTH = 40  # A line of up to this many characters is taken in at a glance.
QUOTED_WORD_LENGTH = 40  # This many characters of a name or a cell are quoted in a message.
NEARBY_TEXT = 40  # The words right beside something are sought in this many characters.
CARD_WORDS = 3  # A line of up to this many words is taken for a label and not for a sentence.
PRICE_SIGN = re.compile(r"[$€£¥₹]|EUR|USD|GBP|CHF|\bkr\b")

QUOTED_TEXT_LENGTH = 80  # This many characters of a value, a title or a sentence are quoted in a message.
MAX_NAMED_PAGES = 10  # The alerts of one run name at most this many pages.
SHOWN_TEXT_LENGTH = 200  # A message shows at most this many characters of text that comes from outside.
FILE_START_LENGTH = 2000  # The kind of a file is recognised from this many characters at its start.
CACHED_WORDS = 20_000  # Each cache of a function on single words keeps this many results.

# A page belongs either to the site that is checked or to another site.
Origin = Literal["own", "elsewhere"]
OWN: Final = "own"
ELSEWHERE: Final = "elsewhere"

Status = Literal["OK", "MISMATCH", "OUTDATED", "RETIRED", "LOST"]
OK: Final = "OK"
MISMATCH: Final = "MISMATCH"
OUTDATED: Final = "OUTDATED"
RETIRED: Final = "RETIRED"
LOST: Final = "LOST"

FindingKind = Literal["fact", "phrase", "positioning"]
Standing = Literal["certain", "likely", "match", "doubtful", "ignored"]  # The judge gives each mention one of these.
Change = Literal["", "new", "known"]  # The change is empty if there is no run to compare with.
Signals = Sequence[tuple[float, str]]  # A signal is the points that a clue adds to a mention's weight, and the reason.

# A role says what kind of text a passage is. Ordinary text has the empty role.
Role = Literal[
    "",
    "heading",
    "quote",
    "biography",
    "case",  # The text is part of a case study.
    "code",
    "option",  # The text is an option or a label in a form.
    "step",  # The text is the number of a step in a sequence.
    "property",  # The text is a value in structured data, and its label is the name of the property.
    "contact",  # The text is a phone number, a street or hours in structured data. Its digits are no figures.
    "temporary",  # The text gives opening hours in structured data that hold only between two dates.
    "address",  # The text is the address of a link.
    "served",  # The text comes from an attribute, a script or a file. Only former values are sought in it.
    "unseen",  # The text is struck through, stands in a template, or names an icon.
    "decoration",  # The text is hidden from screen readers.
    "spoken",  # The text is meant for screen readers alone.
    "hidden",  # The text is hidden until a switch shows it.
    "furniture",  # The text stands in a menu or the footer of a draft.
    "links",  # The text is a line of a draft that holds nothing but links.
    "listed",  # The text is a line of a plain list.
    "shared",  # The text is shown without its page, as on a social network.
    "row",  # The text is a whole row of a Markdown table. Claims and phrases are sought in rows.
    "cell",  # The text is one cell of such a row. Facts are sought in cells.
]
Owner = Literal["firm", "branch", ""]  # A branch may also be a contact point or a registered office.
# These name the parts of a page in which a passage can stand. They are the values of `Passage.where`.
PAGE_TEXT, TITLE, DESCRIPTION = "page text", "title", "meta description"
SOCIAL, SHARE_TITLE, ALT_TEXT = "social description", "share title", "image alt text"
STRUCTURED, LINKS, LLMS, BUTTON = "structured data", "link addresses", "llms.txt", "button"

T = TypeVar("T")
R = TypeVar("R")
Words = tuple[str, ...]
Json = dict[str, Any]


class UsageError(Exception):
    """Bad input. The message names the cause and the cure."""


class Doubt(Enum):
    """A reason that by itself makes a mention doubtful. Its value is the wording that reports use."""

    SOMEONE_ELSES = "it may be someone else's"
    OF_A_BRANCH = "it may be a branch's or a contact's"
    ONE_CHARACTER_OFF = "it is one character off, and may be another line or mailbox"
    IN_ANOTHER_TOWN = "it may be in another town"
    FOR_A_PERIOD = "it holds only for a period"
    WITHOUT_DAYS = "it names no day, so it may be the time of an event"
    OF_AN_EVENT = "a title follows it, so it may be the time of an event"
    LONE_TIME = "it is one time of day, which may be that of something else"
    IN_CENTS = "it is the former price only if it counts cents"
    WITHOUT_CURRENCY = "it has no currency"
    ONE_OF_SEVERAL = "it is one of several"
    BESIDE_THE_RIGHT_ONE = "its page has the approved one too, so it may be someone else's"
    INSIDE_A_WORD = "inside a longer word"
    IN_A_FILE_NAME = "in the name of a picture or another file"
    APPROVED_ELSEWHERE = "another fact approves this value"
    ADD_ON = "it may be an add-on"
    END_OF_A_RANGE = "it is the round end of a range"
    IN_AN_OLD_POST = "in the body of an old post"
    BESIDE_THE_NEW_VALUE = "beside the new value"


class Snippet(NamedTuple):
    """A quotation from a page: the matched text, with the text before and after it."""

    before: str
    match: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return "".join(self)


class Passage(NamedTuple):
    """A stretch of text that a reader sees as one: a paragraph, a cell, a title."""

    text: str
    where: str  # This names the part of the page, such as PAGE_TEXT or TITLE.
    line: int
    lang: str = ""
    role: Role = ""
    heading: str = ""  # The passage stands under this heading.
    depth: int = 0  # This is the depth of the innermost element that holds both this passage and the one before.
    line_ends: Sequence[int] = ()  # At these offsets in the text, the source goes on to its next line.
    marks: Sequence[tuple[int, str]] = ()  # In a draft, these mark where code starts and ends and where links end.
    is_body: bool = False  # The passage belongs to the body of an article, and not to what surrounds it.
    caption: str = ""  # This label follows the figure in its card.
    labels: Sequence[str] = ()  # These labels precede the passage: a card title, a table header or a property name.
    shared_labels: Sequence[str] = ()  # The passage shares these table headers with other figures.
    preceded_by: str = ""  # For a figure that stands alone, this is the last word of the block before it.
    titles: Sequence[str] = ()  # These are the titles of the passage's card or section. See `with_titles`.
    continuation: str = ""  # In structured data, a page would show these words after the value, such as "month".
    schema_property: str = ""  # In structured data, the value stands under this name.
    owner: Owner = ""  # In structured data, this says whom the value describes.
    struck: str = ""  # This price stands struck through in the passage or beside it.
    start: int = 0  # In a draft, the passage starts at this offset of the whole text.

    @property
    def all_labels(self) -> Words:
        return (*self.labels, *self.shared_labels)

    @property
    def is_labelled(self) -> bool:
        return bool(self.caption or self.labels or self.shared_labels)

    def links_in(self, start: int, end: int) -> list[tuple[int, str]]:
        """Return the end offset and the address of each link that ends between `start` and `end`."""
        marks = self.marks[bisect_left(self.marks, (start + 1, "")) : bisect_left(self.marks, (end + 1, ""))]
        return [(at, mark) for at, mark in marks if len(mark) > 1]

    def line_at(self, offset: int) -> int:
        return self.line + bisect_right(self.line_ends, offset)

    def labelled(self, snippet: Snippet) -> Snippet:
        """Return the snippet with the passage's labels put in front of it."""
        labels = ", ".join(self.all_labels).rstrip(":")
        return snippet._replace(before=f"{labels}: {snippet.before}") if labels else snippet


GapKind = Literal[
    "no content",  # The page is a JavaScript shell, a frameset or a stub, so it lacks what a visitor sees.
    "part",  # A part of the page was not read.
    "notice",  # An error notice or a page that bars access seems to stand in the page's place.
    "structured data",
    "unlisted",  # A sitemap or a folder failed, so pages may exist of which the run knows nothing.
    "aside",  # The problem hides no page. Examples are a sitemap that is gone and links that were passed over.
]


class Gap(NamedTuple):
    """Something that was not read. `judge_coverage` decides what that means."""

    kind: GapKind
    message: str
    url: str = ""  # This is the address of the page, if the gap concerns one.


# The format "lines" is for files like a contact card, in which each line stands alone. "text" has paragraphs.
Format = Literal["html", "markdown", "llms.txt", "script", "data", "lines", "text", "pdf"]


class Page(NamedTuple):
    """A document that has been read into passages, with its links and what it says about itself."""

    passages: Sequence[Passage]
    links: Mapping[str, int]  # This maps each address, as written, to its line in the source.
    lang: str = ""
    title: str = ""
    h1: str = ""
    intro: str = ""  # This is the opening paragraph.
    base: str = ""  # This is the address in the <base> element.
    refresh: str = ""  # A meta refresh leads to this address, either at once or from a nearly empty page.
    frames: Sequence[str] = ()  # These are the addresses of the page's frames, as written.
    translations: Sequence[str] = ()  # These are the addresses of the page's translations, as written.
    published: str = ""  # This is the date of the page, if it has one.
    is_article: bool = False  # The markup dates the page as an article.
    shown: Mapping[str, str] = {}  # This maps each contact link, such as a tel: link, to its visible text.
    gaps: Sequence[Gap] = ()  # These say what could not be read of the page.
    url: str = ""
    final_url: str = ""  # This is set only after a redirect.
    origin: Origin = OWN
    file: str = ""
    format: Format = "html"
    source: str = ""  # The source is searched as a whole for what the passages leave out.

    @property
    def has_served_places(self) -> bool:
        """Say whether the source holds more text than the passages and links do, as in attributes and scripts."""
        return bool(self.source) and self.format not in ("markdown", "llms.txt")

    @property
    def is_web_page(self) -> bool:
        """Say whether this is a page proper, as opposed to llms.txt or a file that a page names."""
        return self.format in ("html", "markdown")

    def text_of(self, where: str) -> str:
        return " ".join(passage.text for passage in self.passages if passage.where == where and passage.role != "cell")


# A cause says why an address was not read: the attempt failed, the page is gone, or it is no page to check.
Cause = Literal["failed", "gone", "no page"]


class Unread(NamedTuple):
    """An address that was not read, with the reason."""

    url: str
    why: str
    origin: Origin = OWN
    skipped: bool = False  # The address was left alone on purpose, as opposed to tried in vain.
    cause: Cause = "failed"


class Unsearched(NamedTuple):
    """A file that the site serves but that was not searched, so a former value may be left in it."""

    url: str
    noun: str  # This names the kind of file in a message, such as "PDF".
    why: str


class Visit(NamedTuple):
    """What is remembered of a page that was read."""

    url: str
    origin: Origin = OWN
    content: int = 0  # This is a hash of the page's text.
    final_url: str = ""


class Fingerprint(NamedTuple):
    """A summary of a page, by which the next run can recognise that an error notice has replaced it."""

    length: int  # This counts the characters in the page's body.
    name: str  # This is a checksum of the title and the main heading.
    passages: str  # These are the checksums of the longest passages.
    body: str = ""  # This is a checksum of all page text but the title and the main heading.


class Unmet(NamedTuple):
    """A surface of a page, such as its title, that lacks the words that its positioning rule requires."""

    surface: str
    wanted: str
    now: str  # The surface has this text at present.


def weight_of(signals: Signals) -> float:
    return sum(points for points, _ in signals)


class Position(NamedTuple):
    """Where on its page a finding stands, and what helps a person to recognise the place."""

    origin: Origin = OWN
    final_url: str = ""
    file: str = ""
    line: int = 0
    offset: int = 0  # In a draft, this counts from the start of the whole text.
    page_title: str = ""
    published: str = ""  # This is the date of the page.
    heading: str = ""  # This is the nearest heading above. In structured data it is the name of the item.
    anchor: Snippet | None = None  # A browser finds the place by this text, where the snippet joins several blocks.
    context: str = ""  # For a value in an attribute, a script or a file, this is the source around it.


class Evidence(NamedTuple):
    """What the page and the rest of the site say for or against a finding. No earlier run and no person adds to it."""

    rule: str = ""  # This rule tied the value to its fact.
    is_rounding: bool = False  # The figure is an honest rounding of the approved value.
    is_plain: bool = False  # The figure cannot be about anything but its fact.
    is_own_claim: bool = False  # The firm states the figure about itself, in the present tense.
    is_qualified: bool = False  # The sentence may not mean the whole fact as it is today.
    is_discount: bool = False  # The approved price still stands beside the figure, struck through.
    is_untied: bool = False  # The figure equals a former value, but no name or term of the fact leads to it.
    signals: Signals = ()

    @property
    def weight(self) -> float:
        return weight_of(self.signals)


class History(NamedTuple):
    """What earlier runs know of a finding's place."""

    matched_before: bool = False  # The finding's sentence once stated an approved value.
    # These rulings ignored the same words before they became wrong here, so they no longer apply.
    voided_rulings: Sequence[str] = ()
    change: Change = ""
    first_seen: str = ""


class Judgement(NamedTuple):
    """The judge's verdict on a finding."""

    standing: Standing = "match"
    why: str = ""  # This is for people to read. No code decides by it.
    is_decided: bool = False  # A person made the decision.


class Finding(NamedTuple):
    """One mention of a fact or phrase (a matching one too), or a page that lost its positioning.

    The search fills in all but the last three fields. Only the judge sets those three.
    """

    kind: FindingKind
    status: Status
    subject: str  # This is the fact's id, the retired phrase, or the audience.
    url: str
    where: str
    snippet: Snippet
    value: Decimal | None = None
    unmet: Sequence[Unmet] = ()
    position: Position = Position()
    evidence: Evidence = Evidence()
    id: str = ""  # The id names one thing to fix, on however many pages it stands. A match has no id.
    history: History = History()
    judgement: Judgement = Judgement()

    def with_signals(self, signals: Signals, is_plain: bool = False) -> Finding:
        return self._replace(evidence=self.evidence._replace(signals=signals, is_plain=is_plain))

    @property
    def is_raised(self) -> bool:
        """Say whether the finding is reported as something to fix."""
        return self.judgement.standing in ("certain", "likely")

    @property
    def is_by_value_alone(self) -> bool:
        """Say whether only the amount marks this as a former value, so that it may be another thing's price."""
        return self.evidence.is_untied and not self.history.matched_before

    @property
    def is_card(self) -> bool:
        """Say whether the words say so little that only the page shows their subject. Finding ids depend on this."""
        if self.kind == "phrase":
            return False
        return self.kind == "positioning" or bool(self.position.anchor) or self.snippet.text.count(" ") < CARD_WORDS


class Placement(NamedTuple):
    """A page and the positioning rule that covers it."""

    url: str
    path: str
    audience: str
    rule: str


@dataclass
class Coverage:
    """What a run read of a site, and everything that it did not read."""

    source: str = ""
    listed: int = 0  # This many pages were listed.
    over_limit: int = 0  # This many listed pages were left out because of the page limit.
    read: list[Visit] = field(default_factory=list)
    # These are no web pages: llms.txt and the files that pages name.
    also_read: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # These remarks concern the list and the run, and are no gaps.
    unsearched: list[Unsearched] = field(default_factory=list)
    named_files: set[str] | None = None  # The pages name these files. None means that no files were sought.
    has_too_many_files: bool = False  # Pages may name further files, which were not even listed.
    gone: list[str] = field(default_factory=list)  # These pages of an earlier run no longer exist.
    with_facts: set[str] = field(default_factory=set)  # A mention or a figure was found on these pages.
    was_crawled: bool = False
    selection: str = ""  # This says how the run chose a part of the site. It is empty for the whole site.
    fingerprints: dict[str, Fingerprint] = field(default_factory=dict)  # The keys come from `page_key`.
    failure: str = ""  # This says why no page could be listed.
    root: str = ""  # This is the folder that was read in place of the live site, as seen from the result.

    @property
    def not_read(self) -> int:
        return len(self.unread) + self.over_limit

    @property
    def urls_read(self) -> list[str]:
        return [*(visit.url for visit in self.read), *self.also_read]

    @property
    def knows_all_pages(self) -> bool:
        is_unlisted = any(gap.kind == "unlisted" for gap in self.gaps)
        return not (is_unlisted or self.selection or self.over_limit or self.failure)

    @property
    def has_read_every_page(self) -> bool:
        return self.knows_all_pages and not any(page.cause == "failed" and page.origin == OWN for page in self.unread)

    @property
    def remarks(self) -> list[str]:
        gaps = (f"{gap.url}: {gap.message}." if gap.url else gap.message for gap in self.gaps)
        unsearched = (f"{url}: {noun} not searched, as {why}." for url, noun, why in self.unsearched)
        return [*gaps, *unsearched, *self.notes]


AlertKind = Literal[
    "many unread",
    "page unread",
    "home page unread",
    "over the limit",
    "sitemap",
    "redirects",
    "fewer statements",
    "fewer positioned pages",
    "fact unnamed",
    "memory lost",
    "worded",  # Version 1.2 stored only an alert's message. The subject is that message without its numbers.
]


class Alert(NamedTuple):
    """A reason why a run without findings cannot be trusted. It stands until it is cured or accepted."""

    kind: AlertKind
    subject: str  # The alert is about this page, fact or cause.
    size: int = 1  # An accepted alert is reported again once its size has grown by much.
    message: str = ""


class Baseline(NamedTuple):
    """The last counts that were good or accepted. Later runs are compared with them."""

    placed: int = 0  # This many pages were checked for their positioning.
    statements: Mapping[str, int] = {}  # This counts the mentions, right or wrong, of each fact that some page states.
    listed: Collection[str] = ()  # This holds the `signature` of each fact in the list.
    told: Sequence[Alert] = ()  # The last run reported these alerts.
    accepted: Sequence[Alert] = ()


class Reliability(NamedTuple):
    """How far a run can be trusted, given what it could and could not read."""

    failure: str = ""  # This says why nothing was checked.
    is_too_little: bool = False  # Fewer pages were checked than --min-read demands.
    alerts: Sequence[Alert] = ()  # Any alert gives exit code 1.
    remarks: Sequence[str] = ()  # Even a quiet run prints these, but they leave the exit code alone.
    gaps_by_page: Mapping[str, Collection[GapKind]] = {}

    @property
    def holds(self) -> bool:
        """Say whether enough of the site was checked for the result to count."""
        return not self.failure and not self.is_too_little

    @property
    def messages(self) -> list[str]:
        """Return the alerts and remarks as text. Only the first unread pages are named, as there may be hundreds."""
        pages = [alert.message for alert in self.alerts if alert.kind == "page unread"]
        others = [alert.message for alert in self.alerts if alert.kind != "page unread"]
        rest = len(pages[MAX_NAMED_PAGES:])
        more = [f"The same goes for {counted(rest, 'more page')}."] if rest else []
        return [*others, *pages[:MAX_NAMED_PAGES], *more, *self.remarks]


# --- General helpers ---


def grouped(items: Iterable[T], key: Callable[[T], R]) -> dict[R, list[T]]:
    """Group the items by key, in the order in which the keys first appear."""
    groups: dict[R, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def indexed(items: Iterable[T], keys: Callable[[T], Iterable[R]]) -> dict[R, list[T]]:
    """Return a table that lists each item under every one of its keys."""
    index: dict[R, list[T]] = {}
    for item in items:
        for key in keys(item):
            index.setdefault(key, []).append(item)
    return index


def when(condition: object, text: str) -> str:
    return text if condition else ""


def first_that_holds(conditions: Mapping[T, object]) -> T | None:
    """Return the first key whose value is true, or None."""
    return next((key for key, holds in conditions.items() if holds), None)


def noun_for(count: int, noun: str, plural: str = "") -> str:
    if count == 1:
        return noun
    return plural or noun + ("es" if noun.endswith("s") else "s")


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 page" or "1,200 pages"."""
    return f"{count:,} {noun_for(count, noun, plural)}"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def plain_number(value: Decimal) -> float:
    """Return the number for use in JSON: an int if it is whole, and otherwise a float."""
    return int(value) if value == value.to_integral_value() else float(value)


def unit_code(unit: str) -> str:
    """Return a unit as a facts file names it. There a bare "$" means US dollars, and "kr" Swedish crowns."""
    return {"$": "USD", "kr": "SEK"}.get(unit, unit)


def shown_number(value: Decimal, unit: str = "", is_year: bool = False) -> str:
    digits = format(value.normalize(), "f" if is_year else ",f")
    if unit in ("", "%"):
        return digits + unit
    return f"{digits} {unit_code(unit)}"


# ==================================================================================================
# 2. Languages
# ==================================================================================================
# Every word that a rule knows stands here. To add a language, write one call of `language_of` and name it in
# LANGUAGES. In a cue list, spaces separate the cues, and _ joins the words of a phrase.

Cues = frozenset[str]


def cues(text: str) -> Cues:
    """Parse a cue list. Spaces separate the cues, and an underscore joins the words of a phrase."""
    return frozenset(entry.replace("_", " ") for entry in text.casefold().split())


def endings(text: str) -> Words:
    return tuple(text.split())


def numbered(text: str) -> dict[str, int]:
    """Parse a text like "two=2 k,thousand=1e3" into a table from each word to its number."""
    entries = (entry.split("=") for entry in text.casefold().split())
    return {word: int(float(value)) for words, value in entries for word in words.split(",")}


def synonyms(text: str) -> dict[str, str]:
    """Parse a text like "road,rd lane,ln" into a table from each word to the first word of its group."""
    return {word: group.split(",")[0] for group in text.split() for word in group.split(",")}


MINUTES_IN = {"minutes": 1, "hours": 60, "days": 24 * 60, "weeks": 7 * 24 * 60}
MONTHS_IN = {"months": 1, "years": 12}  # These units have no exact number of days.
DURATION_UNITS = (*MINUTES_IN, "months")


def durations(text: str) -> dict[str, str]:
    """Map words to units of time. Commas separate the words for minutes, hours, days, weeks, months and years."""
    units = zip((*MINUTES_IN, *MONTHS_IN), text.split(","))
    return {word: unit for unit, words in units for word in words.split()}


def month_numbers(text: str) -> dict[str, int]:
    """Map the names of the months to 1 to 12. Commas separate the months."""
    return {word: number for number, words in enumerate(text.split(","), 1) for word in words.split()}


Days = frozenset[int]  # Monday is 0.
EVERY_DAY: Days = frozenset(range(7))


def day_names(text: str) -> dict[str, Days]:
    """Map words to the days that they mean.

    Commas separate the words for Monday to Sunday, for working days, for the weekend and for every day.
    """
    meanings = [*(frozenset([day]) for day in range(7)), frozenset(range(5)), frozenset((5, 6)), EVERY_DAY]
    return {word: days for days, words in zip(meanings, text.split(",")) for word in cues(words)}


@dataclass(frozen=True, eq=False, repr=False)
class Language:
    """All that the rules know about one language.

    Cues are in lower case and have no full stops. In an example, the words in parentheses only show the context.
    """

    # Notation
    decimal_mark: str  # This sign starts the decimals: "." in English and "," in German.
    groups_with_space: bool  # This is true if a plain space groups digits, as in the French "12 500".
    magnitudes: dict[str, int]  # These words multiply a number, each by its factor: "k", "million".
    numbers: dict[str, int]  # These words spell a number, each with its value: "two", "hundred".
    percent: Cues  # These words mean %: "percent", "per cent".
    currencies: dict[str, str]  # These words name a currency, each with its sign or code: "pounds" is GBP.
    months: Cues  # These words name a month, in full or in short: "january", "jan".
    month_numbers: dict[str, int]  # These are the same words, each with its number: "jan" is 1.
    abbreviations: Cues  # A full stop after these short forms ends no sentence: "dr", "approx".
    # Grammar
    # This says which word of a noun phrase is its noun: the last in "happy clients", the first in
    # "clients satisfaits", or the one with a capital in "zufriedene Kunden".
    head: Literal["last", "first", "capital"]
    plural: Words  # These endings and irregular words mark a plural: "s", "people".
    small: Cues  # These articles, prepositions, pronouns and auxiliaries end a noun phrase: "the", "of", "we", "is".
    a: Cues  # These are the indefinite articles: "a", "an".
    the: Cues  # These are the definite articles: "the", or the German "der".
    per: Cues  # These words lead to the unit of a rate: "per (user)", "a (month)".
    of: Cues  # These words join a part to its whole, or a noun to its number: "(4) out of (5)", "(team) of (50)".
    joins: Cues  # These conjunctions join two words or numbers: "and", "or".
    to: Cues  # These words stand between the ends of a range: "(5) to (10)".
    between: Cues  # These words open a range whose ends a conjunction joins: "between (5 and 10)".
    # Words around a number
    over: Cues  # These words make a number a lower bound: "over", "at least".
    about: Cues  # These words make a number an estimate: "about", "roughly".
    nearly: Cues  # These words say that the true value is a little lower: "nearly", "almost".
    under: Cues  # These words make a number a limit, mostly an upper one: "up to", "less than".
    vague: Cues  # These words make a spelled number too vague to check: "several (hundred)".
    numbering: Cues  # After these words, a number is a name or a position: "step (3)", "ISO (9001)".
    measures: Cues  # These are units, and nouns that count the parts of a text: "(5) km", "(7) tips".
    durations: dict[str, str]  # These words name a unit of time, each with its unit: "hrs" is "hours".
    rates: dict[str, str]  # These words say how often, each with its unit of time: "monthly" is "months".
    years: Cues  # These words mean a year or years: "year", "yrs".
    heads: Cues  # These nouns add nothing to a term: "(client) companies", "number (of clients)".
    total: Cues  # These words say that a figure covers the whole: "total", "overall".
    copulas: Cues  # These verbs stand between a term and its number: "(our team) is (50)", "(has) grown (to 50)".
    links: Cues  # These other words may stand between a term and its number: "to", "at", "already".
    # Time
    in_year: Cues  # These words may stand right before a year: "in (2019)", "summer (2019)".
    before_year: Cues  # A fact is a year if one of its `before` phrases ends in one of these words: "(founded) in".
    since: Cues  # These words lead to the year or date from which something holds: "since", "as of".
    founding: Cues  # These words speak of the start of a firm: "founded", "established".
    tenure: Cues  # These words say what a firm has years of: "(20 years of) experience", "(20 years in) business".
    span: Cues  # These words show that years measure something else: "within (2 years)", "(5-year) warranty".
    later: Cues  # These words show that a year dates a step after the founding: "certified (since 2015)".
    past: Cues  # These words place a statement in the past: "back then", "used to".
    now: Cues  # These words place a statement in the present: "today", "currently".
    # Opening hours and contact details
    days: dict[str, Days]  # These words name days of the week, each with the days it means: "mon", "weekend".
    until: Cues  # These words stand between two days or two times of day: "(Monday) to (Friday)", "(9) till (5)".
    clock: Cues  # These words follow a time of day: "(9) o'clock", or the German "(9) Uhr".
    closed: Cues  # These words say that a firm is not open: "(Sunday) closed".
    opening: Words  # These words announce opening hours: "hours", "open". A drafted list gets the first as its term.
    beside_opening: Cues  # These words may share a label with an `opening` word: "(our) usual office (hours)".
    calling: Words  # These words announce a phone number: "call", "tel". A drafted list uses them as its terms.
    # Who speaks, and of what
    we: Cues  # A firm speaks of itself with these words: "we", "our".
    having: Cues  # These words lead to a figure that a firm states about itself: "serves", "trusted by".
    stating: Cues  # These further words add nothing to a sentence that only states a figure: "company", "costs".
    person: Cues  # These words show that a sentence is about one person: "she", "dr".
    other_firms: Cues  # These words name another firm or body: "competitor", "supplier".
    advice: Cues  # These words mark advice, a condition, an example or a goal: "should", "if", "for example", "aim".
    others: Cues  # These words lead to a figure about other people: "(for) companies with (50 staff)", "your".
    part: Cues  # These words lead to a figure that is only a part of the whole: "of which", "surveyed".
    extra: Cues  # These words follow a figure that is a change and not a total: "(20) new (clients)".
    sums: Cues  # A fact with one of these words is an amount of money: "revenue", "price".
    offers: Cues  # These words stand beside the name of what a price is for: "(Growth) plan", or the German "kostet".
    starting: Cues  # These words lead to the lowest of several prices: "from", "starting at".
    packs: Cues  # These words name several of a thing that are sold as one: "pack", "bundle".
    fees: Cues  # These words name what is paid on top of a price: "setup", "deposit".
    # Words for what schema.org properties mean
    staff: Cues  # These words name a firm's employees, as numberOfEmployees counts them: "staff", "team".
    rating: Cues  # These words name a score, as ratingValue gives it: "rated", "stars".
    reviews: Cues  # These words name what reviewCount and ratingCount count: "reviews", "testimonials".
    # Claims in a draft
    negation: Cues  # These words deny a statement: "not", "never", and the "t" of "isn't".
    absolutes: Cues  # These words make a claim stronger or stricter: "only", "first", "always".
    fillers: Cues  # These words add nothing to a claim: "again", "very".
    rising: Cues  # These words say that a value went up: "grew", "higher".
    falling: Cues  # These words say that a value went down: "fell", "lower".
    timely: Cues  # These words make a claim depend on when it is read: "recently", "latest".
    hedges: Cues  # These words make a statement a guess: "might", "probably".
    attribution: Cues  # These words credit a statement to a source: "according to", "study".
    hearsay: Cues  # These words mark a rumour: "reportedly", "people say".
    stances: Cues  # These words rank something above its rivals: "best", "the only".
    boilerplate: Cues  # These words are stock marketing praise: "world class", "seamless".
    reading: Cues  # These words stand beside the length of a text: "(5 min) read", "(800) words".
    # Fields that only some languages need
    past_verbs: Cues = frozenset()  # These verbs are in the past tense but lack its ending: "was", "built".
    past_endings: Words = ()  # These endings mark the past tense: "ed".
    we_endings: Words = ()  # These verb endings mean "we" without a pronoun: the Spanish "amos".
    compounds: bool = False  # This is true if a name may start a longer word, as in the German "Premiumtarif".
    adjective: Words = ()  # These endings mark an adjective in a language whose nouns have capitals: the German "ige".
    participle: Words = ()  # These endings mark a participle in a language whose noun comes last: "ed", "ing".
    and_a_half: Cues = frozenset()  # These words add a half to a number: "(two) and a half (million)".
    working: Cues = frozenset()  # These words say which days are counted: "(3) working (days)".
    imperial: Cues = frozenset()  # A translation may convert these units: "miles", "lbs".
    not_plural: Words = ()  # These endings only look like a plural: the "ss" of "business".
    verb_endings: Words = ()  # These endings are cut off to find the root of a word: "ed", "ing", "ly".
    dimensions: Cues = frozenset()  # These words show that a letter is a unit and no magnitude: "(5m) long".
    fold: Cues = frozenset()  # These endings make a number a multiplier: "(5)-fold".
    amounts: Cues = frozenset()  # These words state an amount without a number: "doubled", "half of".
    acquaintances: Cues = frozenset()  # What these people say is hearsay: "friend", "colleague".
    controls: Cues = frozenset()  # These words name a way to control software: "flag", "setting", "endpoint".
    pointing: Cues = frozenset()  # These verbs send the reader elsewhere: "see", "read".
    pointed_at: Cues = frozenset()  # These words name what the reader is sent to: "(see) more details".
    ranking: Cues = frozenset()  # After these words, a number is the size of a ranking: "top (10)".

    @cached_property
    def linking(self) -> Cues:
        """Return all the words and signs that may stand between a term and its number."""
        return self.copulas | self.links | self.of | self.heads | self.now | {":", "–", "—", "-"}


def language_of(**given: Any) -> Language:
    """Build a Language from texts. Each text is a cue list, unless its field has a parser of its own."""
    readers: dict[str, Callable[[Any], object]] = {
        **dict.fromkeys(("decimal_mark", "groups_with_space", "head", "compounds"), lambda same: same),
        **dict.fromkeys(("plural", "not_plural", "adjective", "participle", "verb_endings"), endings),
        **dict.fromkeys(("we_endings", "past_endings"), endings),
        **{"magnitudes": numbered, "numbers": numbered, "currencies": synonyms},
        **{"durations": durations, "rates": durations, "days": day_names, "opening": endings, "calling": endings},
        "months": lambda text: frozenset(month_numbers(text)),
    }
    fields: Json = {name: readers.get(name, cues)(text) for name, text in given.items()}
    return Language(month_numbers=month_numbers(given["months"]), **fields)


ENGLISH = language_of(
    decimal_mark=".",
    groups_with_space=False,
    magnitudes="""k,thousand=1e3 lakh,lakhs,lac=1e5 m,mn,mln,mill,million,millions=1e6 cr,crore,crores=1e7
        b,bn,bln,billion,billions=1e9 t,tn,tln,trillion=1e12""",
    numbers="""one=1 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11 twelve=12 thirteen=13
        fourteen=14 fifteen=15 sixteen=16 seventeen=17 eighteen=18 nineteen=19 twenty=20 thirty=30 forty=40 fifty=50
        sixty=60 seventy=70 eighty=80 ninety=90 hundred=100 thousand=1e3""",
    percent="percent per_cent pct",
    currencies="$,dollar,dollars GBP,pounds INR,rupees CHF,francs",
    months="""january jan, february feb, march mar, april apr, may, june jun, july jul, august aug, september sep sept,
        october oct, november nov, december dec""",
    abbreviations="""mr mrs ms dr prof st jr sr vs no nos approx est inc ltd co corp fig vol pp gen lt col sgt capt
        rev gov sen rep mt ft avg incl tel rs bros""",
    head="last",
    plural="s people staff men children alumni personnel",
    small="""a an the this that these those of in on at to for from by with without within per across around over
        under into through throughout during since after before between among about as than and or but nor so if
        when while where which who whom whose what how why is are was were be been being has have had do does did
        will would can could should may might must not we us our you your they their them it its he she his her i my
        me each every all both any there here also now s ve re ll worldwide globally today via like""",
    a="a an",
    the="the",
    per="per a each",
    of="of in out_of",
    joins="and or &",
    to="to or through",
    between="between",
    over="over more_than above at_least upwards_of well_over just_over in_excess_of",
    about="about around approximately approx roughly some circa an_estimated",
    nearly="nearly almost close_to just_under",
    under="limited_to up_to under less_than fewer_than below at_most max maximum maximum_of",
    vague="several few many half couple tens_of hundreds_of",
    numbering="""step stage phase level tier part chapter section article page figure fig table no rank version v
        day week module lesson episode season option example tip rule room unit junction suite floor box route q iso
        din en soc rfc fortune forbes ftse inc windows microsoft dynamics industry web grade class type series tel
        phone fax call zip ext""",
    measures="""second seconds sec minute minutes min mins hour hours hr hrs h day days week weeks month months year
        years yr yrs decade decades times mm cm m km kg g t l mg ml kw kwh mw mwh gw kb mb gb tb ms px mph meter
        meters metre metres mile miles feet foot ft inch inches sq sqm square acres hectares ton tons tonnes litres
        liters degrees cents points dozen star stars steps ways reasons tips things questions mistakes signs
        lessons""",
    durations="""minute minutes min mins, hour hours hr hrs h, day days, week weeks wk, month months mo mth, year
        years yr yrs""",
    rates=", hourly, daily, weekly, monthly pcm pm, yearly annually annum pa",
    years="year years yrs",
    heads="""number count total base size rate score rating average avg companies firms businesses organisations
        organizations members locations accounts sites brands person strong plus as states""",
    total="total all overall group worldwide",
    copulas="""is are was grown grew risen rose increased climbed reached reaches stands stand sits numbers totals
        counts exceeds exceeded""",
    links="has have to at already a an the just",
    in_year="in by until of for year during from early late mid summer winter spring fall",
    before_year="in year ©",
    since="since as_of",
    founding="""founded founding established establishment est estd launched started incorporated formed opened
        inception foundation""",
    tenure="""track_record legacy heritage experience expertise business history excellence service industry market
        trust innovation operation operations tradition serving celebrating anniversary combined""",
    span="""within after every next first in_just warranty guarantee contract term lease later ago earlier lifespan
        lifetime valid validity retention minimum lasts last_for plan""",
    later="with_us also certified accredited member client customer",
    past="""back_then at_the_time originally initially started_with began_with used_to ago last_year had previously
        formerly before_joining prior_to_joining last_job previous_job previous_employer""",
    now="today now currently present to_date so_far has have",
    days="""monday mon mo, tuesday tue tues tu, wednesday wed we, thursday thu thur thurs th, friday fri fr,
        saturday sat sa, sunday sun su, weekday working_days business_days, weekend,
        daily every_day everyday seven_days_a_week 7_days_a_week""",
    until="to through thru till til until",
    clock="h hrs o'clock",
    closed="closed",
    opening="hours open opening",
    beside_opening="business office shop store working normal regular usual standard times operation contact",
    calling="call phone tel",
    we="we our us ours i my",
    having="""have has serve serves serving served employ employs employing trusted_by used_by chosen_by loved_by
        join operates operate operating_in present_in counts supports manages home_to team_of network_of
        community_of delivered completed helped rated backed_by look_after looks_after work_with support manage""",
    stating="company firm business team run runs own owns cost costs price number",
    person="dr he she his her",
    other_firms="rival competitor supplier vendor ombudsman regulator",
    advice="""if should would could might imagine suppose for_example for_instance e_g say let_s instead_of whether
        unless must need needs require requires required recommend aim aims goal target plan_to plans_to strive hope
        want wants expect expects try ask pick choose you_have""",
    others="""companies_with businesses_with firms_with teams_with teams_of organisations_with organizations_with
        employers_with fleets_with fleets_of groups_of those_with your their""",
    part="""of_which of_whom of_them including among_them alone first last next remaining surveyed interviewed
        survey_of sample_of selected another additional added gained lost hired grew_by""",
    extra="new more additional further extra fewer less are_added were_added increase",
    sums="""revenue revenues turnover sales funding raised invested investment saved savings price prices cost costs
        fee fees budget assets aum valuation profit capital value worth volume arr donated paid salary""",
    offers="plan package tier edition",
    starting="from starting_at starts_at start_at as_low_as",
    packs="pack packs bundle bundles bulk multipack",
    fees="setup set_up fee fees deposit installation onboarding joining shipping",
    staff="workforce employees staff people team colleagues workers specialists experts professionals",
    rating="rating rated stars score",
    reviews="reviews ratings testimonials",
    negation="not no never none neither nor without cannot t",
    absolutes="only first last every all always most least before after",
    fillers="""again already later then still ultimately eventually previously prior because too very off up out
        just such one other another according said says told came come went go made make took take got get became
        become called named known""",
    rising="rose rise risen rises grew grown grows increase increased increases climbed higher faster gained more",
    falling="""fell fall fallen falls dropped drop decrease decreased declined decline cut cuts reduced reduces
        shrank lower slower fewer less""",
    timely="""recently now latest newest currently new_in no_longer as_of this_year last_year this_month last_month
        last_week just_released just_launched newly soon upcoming deprecated""",
    hedges="might maybe perhaps possibly probably could may i_think we_think i_believe we_believe i_guess seems",
    attribution="""say_that said_that according_to said says stated reported reports_that announced wrote found_that
        estimates estimated_that study survey research_by report_by told cited source""",
    hearsay="""word_on_the_street i_heard we_heard ve_heard have_heard rumor rumour rumors rumours rumored rumoured
        reportedly allegedly supposedly apparently people_say some_say they_say many_say told_me word_is is_said""",
    stances="""best fastest easiest simplest cheapest safest smartest greatest unlike the_only right_way better_than
        most_powerful most_popular most_reliable most_secure most_advanced""",
    boilerplate="""world_class blazing_fast blazingly_fast lightning_fast best_in_class cutting_edge
        state_of_the_art industry_leading market_leading next_generation game_changing game_changer revolutionary
        groundbreaking unparalleled unmatched seamless seamlessly enterprise_grade battle_tested""",
    reading="words read reading",
    participle="ed ing",
    past_verbs="""was were did ran won built held met sold took made got gave saw began grew taught brought sent spoke
        lost found""",
    past_endings="ed",
    and_a_half="and_a_half",
    working="working business calendar",
    imperial="mile miles mph feet foot ft inch inches lb lbs pounds sq square acres gallons",
    not_plural="ss ous ics",
    verb_endings="ed ing ly",
    dimensions="long high wide tall deep away resolution video uhd",
    fold="-fold",
    amounts="doubled tripled halved twice dozen half_of third_of quarter_of",
    acquaintances="friend friends colleague coworker neighbour neighbor someone somebody guy cousin buddy",
    controls="flag flags option options setting settings command commands endpoint variable parameter default",
    pointing="see read learn click visit check",
    pointed_at="more details information info full further docs documentation available found find guide page",
    ranking="top most",
)

GERMAN = language_of(
    decimal_mark=",",
    groups_with_space=False,
    magnitudes="""t,tsd,tausend=1e3 mio,million,millionen=1e6 bio,billion,billionen=1e12
        mrd,mia,milliarde,milliarden=1e9""",
    numbers="""ein,eine,eins,einer=1 zwei=2 drei=3 vier=4 fünf=5 sechs,sech=6 sieben,sieb=7 acht=8 neun=9 zehn=10
        elf=11 zwölf=12 zwanzig=20 dreißig=30 vierzig=40 fünfzig=50 sechzig=60 siebzig=70 achtzig=80 neunzig=90
        hundert=100 tausend=1e3""",
    percent="prozent",
    currencies="CHF,franken GBP,pfund",
    months="""januar jänner, februar, märz mär mrz, april, mai, juni, juli, august, september, oktober okt, november,
        dezember dez""",
    abbreviations="nr ca bzw inkl zzgl ggf vgl std abs str gegr mind rd evtl mio mrd tsd bio",
    head="capital",
    plural="en e ern s",
    small="""der die das den dem des ein eine einer einen einem eines in im an am auf aus bei beim mit nach seit von
        vom zu zum zur für gegen ohne um über unter vor durch pro je bis und oder aber sowie als wie wenn dass weil
        ist sind war waren wird werden wurde wurden hat haben hatte kann können nicht wir uns unser unsere unseren
        unserer unserem sie ihr ihre ihren es er ich sich auch jede jeder alle diese dieser weltweit bundesweit
        heute bereits schon""",
    a="ein eine einen einem einer",
    the="der die das dem den",
    per="pro je",
    of="von an der",
    joins="und oder sowie &",
    to="bis oder",
    between="zwischen",
    over="über mehr_als mindestens weit_über gut",
    about="rund etwa ca circa zirka ungefähr rd ø",
    nearly="fast knapp nahezu beinahe annähernd",
    under="begrenzt_auf bis_zu bis unter weniger_als höchstens maximal max ab",
    vague="mehrere mehreren einige einigen viele paar halbe",
    numbering="""schritt stufe teil kapitel abschnitt artikel art abs seite abbildung tabelle nr nummer platz modul
        tipp raum halle postfach plz telefon hrb vdi vde industrie klasse typ office""",
    measures="""sekunde sekunden minute minuten stunde stunden std tag tage tagen werktage werktagen woche wochen
        monat monate monaten jahr jahre jahren jährige jähriger jährigen jahrzehnte jahrzehnten mal uhr metern
        kilometer qm quadratmeter tonnen grad cent punkte sterne sternen schritte schritten gründe tipps wege fragen
        fehler dinge""",
    durations="""minute minuten min, stunde stunden std h, tag tage tagen werktag werktage werktagen tägige tägigen
        tägiges tägiger, woche wochen wöchige wöchigen, monat monate monaten mtl monatige monatigen, jahr jahre
        jahren jährige jährigen jähriger jähriges""",
    rates=", stündlich, täglich, wöchentlich, monatlich, jährlich",
    years="jahr jahre jahren jährige jähriger jährigen",
    heads="anzahl zahl gesamt insgesamt summe quote köpfiges köpfige köpfigen köpfigem als",
    total="gesamt insgesamt summe alle",
    copulas="ist sind liegt beträgt wuchs stieg gewachsen gestiegen zählt umfasst besteht",
    links="aus auf bei bereits schon",
    in_year="im jahr jahre bis ab von anfang ende mitte sommer winter frühjahr herbst",
    before_year="jahr",
    since="seit stand",
    founding="gegründet gründung gründungsjahr gründete gründeten gegr eröffnet gestartet",
    tenure="""erfahrung berufserfahrung branchenerfahrung expertise kompetenz markt tradition geschichte seit
        bestehen jubiläum""",
    span="""innerhalb nach alle nächsten ersten vor garantie gewährleistung laufzeit später lebensdauer gültig
        aufbewahrt spätestens""",
    later="dabei im_unternehmen im_team bei_uns auch zudem zertifiziert mitglied kunde",
    past="damals ursprünglich anfangs zunächst früher vorjahr letztes_jahr hatte hatten",
    now="heute jetzt aktuell inzwischen mittlerweile derzeit",
    days="""montag mo, dienstag di, mittwoch mi, donnerstag do, freitag fr, samstag sonnabend sa, sonntag so,
        wochentag werktag, wochenende, täglich jeden_tag""",
    until="bis",
    clock="uhr",
    closed="geschlossen ruhetag",
    opening="öffnungszeiten geöffnet bürozeiten geschäftszeiten sprechzeiten sprechstunden servicezeiten",
    beside_opening="büro laden geschäft praxis regulären üblichen kontakt",
    calling="telefon tel rufen",
    we="wir uns unser unsere unseren unserer unserem unseres ich",
    having="haben hat betreut betreuen beschäftigt beschäftigen zählt bereits schon",
    stating="unternehmen firma team betreiben betreibt preis anzahl",
    person="sie_war dr er ihm",
    other_firms="konkurrent wettbewerber lieferant hoster gehostet aufsichtsbehörde",
    advice="""wer pflicht suchen wenn falls sollte sollten würde würden könnte angenommen beispiel beispielsweise
        z_b statt anstatt muss müssen ziel wollen möchten planen soll sollen""",
    others="unternehmen_mit betriebe_mit firmen_mit teams_mit arbeitgeber_mit ihre ihren",
    part="davon darunter allein ersten letzten nächsten befragt befragten umfrage weitere",
    extra="neue neuen weitere zusätzliche mehr weniger",
    sums="""umsatz jahresumsatz eingespart ersparnis einsparung preis kosten kapital investiert volumen wert gewinn
        budget""",
    offers="tarif paket kostet",
    starting="ab schon_ab bereits_ab",
    packs="pack bundle set karte zehnerkarte",
    fees="einrichtung einrichtungsgebühr gebühr aufnahmegebühr kaution anzahlung versand",
    staff="belegschaft menschen personen mitarbeiter mitarbeitende mitarbeitern beschäftigte angestellte kollegen",
    rating="bewertung bewertet sterne sternen note",
    reviews="bewertungen rezensionen kundenbewertungen",
    negation="nicht kein keine keinen nie niemals ohne",
    absolutes="nur einzige erste letzte alle jeder immer vor nach",
    fillers="wieder dann noch sehr laut zufolge",
    rising="stieg stiegen gestiegen wuchs gewachsen höher mehr",
    falling="sank sanken gesunken fiel schrumpfte zurück niedriger weniger",
    timely="kürzlich jetzt neueste neuesten derzeit aktuell seit_kurzem ab_sofort bald",
    hedges="vielleicht möglicherweise vermutlich wahrscheinlich könnte könnten",
    attribution="studien laut zufolge sagte sagt erklärte studie umfrage quelle",
    hearsay="angeblich gerücht gerüchten man_sagt",
    stances="beste besten schnellste einfachste günstigste sicherste",
    boilerplate="weltklasse blitzschnell revolutionär bahnbrechend marktführend nahtlos",
    reading="wörter worte lesezeit lesedauer",
    compounds=True,
    adjective="ene erte ive ige iche sche te ende",
    dimensions="lang hoch breit tief",
    fold="-fach",
    amounts="verdoppelt verdreifacht halbiert dutzend hälfte drittel",
    acquaintances="freund freundin kollege kollegin nachbar jemand",
    controls="option einstellung befehl schalter endpunkt variable parameter",
    pointing="siehe lesen klicken",
    pointed_at="mehr weitere details informationen infos hier dazu finden erfahren",
)

FRENCH = language_of(
    decimal_mark=",",
    groups_with_space=True,
    magnitudes="mille=1e3 md,mds,milliard,milliards=1e9 bn,billion,billions=1e12",
    numbers="""un,une=1 deux=2 trois=3 quatre=4 cinq=5 six=6 sept=7 huit=8 neuf=9 dix=10 onze=11 douze=12 treize=13
        quatorze=14 quinze=15 seize=16 vingt,vingts=20 trente=30 quarante=40 cinquante=50 soixante=60 septante=70
        quatrevingt,quatrevingts,huitante=80 nonante=90 cent,cents=100 mille=1e3""",
    percent="pourcent pourcents pour_cent",
    currencies="GBP,livres",
    months="""janvier janv, février févr, mars, avril avr, mai, juin, juillet juil, août, septembre, octobre, novembre,
        décembre déc""",
    abbreviations="env mme tél av cf",
    head="first",
    plural="s x",
    small="""le la les l un une des du de d à au aux en dans sur sous par pour avec sans chez depuis entre vers et
        ou mais que qu qui dont où si est sont était ont a avons sommes ne pas nous notre nos vous votre vos il elle
        ils leur leurs son sa ses ce cette ces se chaque tous déjà""",
    a="un une",
    the="le la l les",
    per="par",
    of="du des de d sur",
    joins="et ou &",
    to="à ou",
    between="entre",
    over="plus_de plus_d au_moins",
    about="environ env quelque autour_de",
    nearly="près_de presque",
    under="jusqu_à moins_de au_plus à_partir_de dès",
    vague="plusieurs quelques demi",
    numbering="étape niveau partie chapitre n nº numéro tél cedex cac",
    measures="""seconde secondes heure heures jour jours semaine semaines mois an ans année années fois mètres
        kilomètres étoiles étapes raisons conseils astuces erreurs façons""",
    durations="minute minutes min, heure heures h, jour jours, semaine semaines, mois, an ans",
    rates=", , , , mensuel mensuels, annuel annuels année",
    years="an ans année années",
    heads="nombre total taux comme",
    total="total tous",
    copulas="est sont atteint compte élève passé",
    links="à s a hui",
    in_year="en année fin début dès pour",
    before_year="en",
    since="depuis",
    founding="fondé fondée fondation créé créée création lancé lancée",
    tenure="expérience expertise existence savoir métier histoire depuis ancienneté",
    span="après tous_les prochaines premières garantie garanti durée contrat il_y_a tard",
    later="aussi également certifié certifiée membre client",
    past="à_l_époque initialement auparavant avait avions comptait comptions",
    now="aujourd désormais actuellement maintenant",
    days="""lundi lun, mardi mar, mercredi mer, jeudi jeu, vendredi ven, samedi sam, dimanche dim,
        en_semaine jours_ouvrés, week-end, tous_les_jours 7j/7""",
    until="à au jusqu'à",
    clock="h heures",
    closed="fermé fermée fermés",
    opening="horaires horaire ouvert ouverte ouverts ouverture",
    beside_opening="heures bureau bureaux magasin boutique habituels contact",
    calling="téléphone tél appel",
    we="nous notre nos je",
    having="compte comptons avons emploie accompagne réseau_de équipe_de parc_de déjà",
    stating="entreprise société équipe exploite prix nombre",
    person="dr a_rejoint sa_carrière",
    other_firms="concurrent fournisseur hébergeur hébergé médiateur",
    advice="obligatoire dès_que recherchons si devrait pourrait imaginez exemple au_lieu_de doit doivent objectif faut",
    others="entreprises_de entreprises_avec sociétés_de équipes_de vos leurs",
    part="dont parmi premiers derniers interrogés sondage",
    extra="nouveaux nouvelles supplémentaires de_plus",
    sums="chiffre affaires ca prix coût levés investis économisés montant",
    offers="formule offre forfait pack coûte",
    starting="partir_de dès",
    packs="lot carnet",
    fees="frais installation acompte caution livraison",
    staff="employés salariés collaborateurs effectif personnes équipe",
    rating="note noté étoiles",
    reviews="avis évaluations",
    negation="pas jamais aucun aucune sans",
    absolutes="seul seule premier dernier tous toujours avant après",
    fillers="encore très selon",
    rising="augmenté hausse progressé",
    falling="baissé baisse diminué",
    timely="récemment désormais actuellement dernière_version bientôt",
    hedges="peut_être probablement pourrait",
    attribution="selon d_après déclaré une_étude sondage",
    hearsay="paraît rumeur on_dit",
    stances="meilleur meilleure plus_rapide plus_simple",
    boilerplate="révolutionnaire de_pointe inégalé",
    reading="mots lecture",
)

SPANISH = language_of(
    decimal_mark=",",
    groups_with_space=True,
    magnitudes="mil=1e3 millón,millon,millones=1e6 millardos=1e9 b,billón,billones=1e12",
    numbers="""un,uno,una,ún=1 dos,dós=2 tres,trés=3 cuatro=4 cinco=5 seis,séis=6 siete=7 sete=7 ocho=8 nueve,nove=9
        diez,dieci=10 once=11 doce=12 trece=13 catorce=14 quince=15 veinte,veinti=20 treinta=30 cuarenta=40
        cincuenta=50 sesenta=60 setenta=70 ochenta=80 noventa=90 cien,ciento,cientos,cientas=100
        quinientos,quinientas=500 mil=1e3""",
    percent="por_ciento por_cien porciento",
    currencies="$,dólar,dólares,pesos GBP,libras",
    months="""enero ene, febrero, marzo, abril abr, mayo, junio, julio, agosto, septiembre, octubre, noviembre,
        diciembre dic""",
    abbreviations="dra aprox núm sra pág avda",
    head="first",
    plural="s",
    small="""el la los las lo un una unos de del a al en con sin por para desde hasta entre sobre y e o pero que
        quien donde si como es son era está están ha han hemos somos no nos nosotros nuestro nuestra nuestros
        nuestras su sus tu tus se este esta estos cada todo todos ya""",
    a="un una",
    the="el la los las",
    per="por",
    of="del de en sobre",
    joins="y e o &",
    to="a o hasta",
    between="entre",
    over="más_de al_menos",
    about="unos unas aproximadamente aprox alrededor_de en_torno_a",
    nearly="casi cerca_de",
    under="hasta menos_de máximo",
    vague="varios varias medio",
    numbering="paso fase nivel parte capítulo artículo página n nº núm número teléfono",
    measures="""segundos minuto minutos hora horas día días semana semanas mes meses año años veces metros
        kilómetros toneladas estrellas pasos razones consejos errores formas""",
    durations="minuto minutos min, hora horas h, día días, semana semanas, mes meses, año años",
    rates=", , , , mensual mensuales, anual anuales",
    years="año años",
    heads="número total tasa índice como",
    total="total todos",
    copulas="es son crecido alcanza asciende llega supera",
    links="a ha ya los las",
    in_year="en año de hasta para",
    before_year="en",
    since="desde",
    founding="fundada fundado fundación fundó creada creado constituida nació",
    tenure="experiencia trayectoria historia mercado sector llevamos",
    span="después cada próximos primeros garantía plazo contrato dentro_de",
    later="también certificada miembro cliente",
    past="entonces inicialmente teníamos tenía contaba",
    now="hoy ahora actualmente",
    days="""lunes lun, martes mar, miércoles miercoles mié mie, jueves jue, viernes vie, sábado sabado sáb sab,
        domingo dom, entre_semana días_laborables, fin_de_semana fines_de_semana, todos_los_días""",
    until="a al a_las hasta hasta_las",
    clock="h hs horas",
    closed="cerrado cerrados cerramos",
    opening="horario horarios abierto abiertos abrimos",
    beside_opening="atención apertura oficina tienda comercial habitual cliente público contacto",
    calling="teléfono tel llám llam",
    we="nosotros nos nuestro nuestra nuestros nuestras somos tenemos contamos hemos llevamos",
    we_endings="amos emos imos",
    having="tiene cuenta_con atiende atendemos emplea equipo_de red_de ya",
    stating="empresa equipo opera precio número",
    person="dr dra él ella",
    other_firms="competidor proveedor",
    advice="obligatorio buscamos si debería podría imagina ejemplo en_lugar_de debe deben objetivo",
    others="empresas_con empresas_de equipos_de tus",
    part="los_cuales de_ellos incluidos primeros últimos encuestados encuesta",
    extra="nuevos nuevas adicionales más menos",
    sums="facturación ingresos ventas precio coste inversión ahorro ahorrados",
    offers="plan paquete tarifa cuesta",
    starting="desde partir_de",
    packs="pack bono lote",
    fees="matrícula alta instalación depósito fianza envío",
    staff="empleados trabajadores profesionales plantilla personas equipo",
    rating="valoración puntuación calificación estrellas",
    reviews="reseñas opiniones valoraciones",
    negation="no nunca ningún ninguna sin",
    absolutes="solo único primero último todos siempre antes después",
    fillers="también muy según",
    rising="aumentó aumento creció subió",
    falling="bajó cayó disminuyó",
    timely="recientemente ahora actualmente última_versión pronto",
    hedges="quizá quizás tal_vez probablemente podría",
    attribution="según dijo afirmó un_estudio encuesta",
    hearsay="se_dice rumor supuestamente",
    stances="el_mejor la_mejor más_rápido más_fácil",
    boilerplate="revolucionario de_vanguardia inigualable",
    reading="palabras lectura",
)

ITALIAN = language_of(
    decimal_mark=",",
    groups_with_space=False,
    magnitudes="mila=1e3 milione,milioni=1e6 mld,miliardo,miliardi=1e9 bln,bilione,bilioni=1e12",
    numbers="""un,uno,una=1 due=2 tre,tré=3 quattro=4 cinque=5 sei=6 sette=7 otto=8 nove=9 dieci=10 undici=11
        dodici=12 tredici=13 quattordici=14 quindici=15 sedici=16 diciassette=17 diciotto=18 diciannove=19
        venti,vent=20 trenta,trent=30 quaranta,quarant=40 cinquanta,cinquant=50 sessanta,sessant=60
        settanta,settant=70 ottanta,ottant=80 novanta,novant=90 cento,cent=100 mille,mila=1e3""",
    percent="percento per_cento",
    currencies="$,dollari GBP,sterline CHF,franchi",
    months="""gennaio, febbraio, marzo, aprile, maggio, giugno, luglio, agosto, settembre, ottobre, novembre,
        dicembre""",
    abbreviations="sig dott ing pag mln mld",
    head="first",
    plural="i e",
    small="""il lo la i gli le l un uno una di d del della dei degli delle dell a al alla ai da dal dalla in nel
        nella nei negli con su sul per tra fra e ed o ma che chi dove se come è sono era ha hanno abbiamo siamo non
        noi ci nostro nostra nostri nostre suo sua loro si questo questa ogni tutto tutti già""",
    a="un uno una",
    the="il la l i gli le",
    per="per",
    of="del dei di d su",
    joins="e ed o &",
    to="a o",
    between="tra fra",
    over="oltre più_di almeno",
    about="circa intorno_a",
    nearly="quasi",
    under="fino_a meno_di massimo",
    vague="diversi alcuni qualche mezzo",
    numbering="passo fase livello parte capitolo articolo pagina n numero telefono cap",
    measures="""secondi minuto minuti ora ore giorno giorni settimana settimane mese mesi anno anni volte metri
        chilometri tonnellate stelle passi motivi consigli errori modi""",
    durations="minuto minuti min, ora ore h, giorno giorni, settimana settimane, mese mesi, anno anni",
    rates=", , , , mensile mensili, annuale annui",
    years="anno anni",
    heads="numero totale tasso come",
    total="totale tutti",
    copulas="è sono raggiunto salito cresciuto conta pari",
    links="a del al ha",
    in_year="nel del anno al entro",
    before_year="nel",
    since="dal",
    founding="fondata fondato fondazione nata nato nasce costituita",
    tenure="esperienza attività storia mercato settore da",
    span="dopo ogni prossimi primi garanzia durata contratto entro fa",
    later="anche certificata membro cliente",
    past="allora inizialmente avevamo aveva contava",
    now="oggi attualmente adesso",
    days="""lunedì lunedi lun, martedì martedi mar, mercoledì mercoledi mer, giovedì giovedi gio, venerdì venerdi ven,
        sabato sab, domenica dom, giorni_feriali, fine_settimana, tutti_i_giorni ogni_giorno""",
    until="a al alla alle alle_ore fino_alle",
    clock="h",
    closed="chiuso chiusi chiusa",
    opening="orari orario aperto aperti aperta apertura",
    beside_opening="ufficio negozio dalle ore contatti",
    calling="telefono tel chiama",
    we="noi nostro nostra nostri nostre abbiamo siamo",
    we_endings="iamo",
    having="ha conta serve serviamo impiega team_di rete_di già",
    stating="azienda società team gestisce prezzo numero",
    person="dott dottor dottoressa lui",
    other_firms="concorrente fornitore",
    advice="obbligatorio cerchiamo se dovrebbe potrebbe immagina esempio invece_di deve devono obiettivo",
    others="aziende_con imprese_con tuoi vostri",
    part="di_cui tra_cui primi ultimi intervistati sondaggio",
    extra="nuovi nuove aggiuntivi in_più",
    sums="fatturato ricavi prezzo costo investiti risparmio risparmiati",
    offers="piano pacchetto costa",
    starting="da partire_da",
    packs="carnet lotto",
    fees="attivazione iscrizione cauzione acconto spedizione",
    staff="dipendenti collaboratori professionisti persone addetti",
    rating="valutazione voto punteggio stelle",
    reviews="recensioni valutazioni",
    negation="non mai nessun nessuna senza",
    absolutes="solo unico primo ultimo tutti sempre prima dopo",
    fillers="ancora molto secondo",
    rising="aumentato aumento cresciuto",
    falling="diminuito calo sceso",
    timely="recentemente di_recente attualmente ultima_versione presto",
    hedges="forse probabilmente potrebbe",
    attribution="secondo dichiarato uno_studio sondaggio",
    hearsay="si_dice pare_che",
    stances="migliore miglior più_veloce più_semplice",
    boilerplate="rivoluzionario all_avanguardia impareggiabile",
    reading="parole lettura",
)

DUTCH = language_of(
    decimal_mark=",",
    groups_with_space=False,
    magnitudes="duizend=1e3 miljoen=1e6 mld,miljard=1e9 bln,biljoen=1e12",
    numbers="""een,één=1 twee=2 drie=3 vier=4 vijf=5 zes=6 zeven=7 acht=8 negen=9 tien=10 elf=11 twaalf=12
        dertien=13 veertien=14 twintig=20 dertig=30 veertig=40 vijftig=50 zestig=60 zeventig=70 tachtig=80
        negentig=90 honderd=100 duizend=1e3""",
    percent="procent",
    currencies="GBP,pond",
    months="januari, februari, maart mrt, april, mei, juni, juli, augustus, september, oktober, november, december",
    abbreviations="nr ca bijv ong dhr mevr mln mld bln",
    head="last",
    plural="en s",
    small="""de het een van in op aan bij met naar sinds uit voor door over onder per tot om zonder en of maar als
        dat die wie waar is zijn was waren wordt worden werd heeft hebben kan kunnen niet wij we ons onze u uw je
        jouw zij ze hun hij ik deze dit elke alle ook al er wereldwijd""",
    a="een",
    the="de het",
    per="per",
    of="van aan van_de op",
    joins="en ën of &",
    to="tot à of",
    between="tussen",
    over="meer_dan ruim minstens minimaal over",
    about="ongeveer circa ca rond zo_n",
    nearly="bijna",
    under="tot minder_dan maximaal vanaf",
    vague="enkele paar meerdere half",
    numbering="stap fase niveau deel hoofdstuk artikel pagina nr nummer postbus kvk nen",
    measures="""seconden minuut minuten uur uren dag dagen werkdagen weken maand maanden jaar jaren keer kilometer
        sterren stappen redenen manieren fouten""",
    durations="""minuut minuten min, uur uren, dag dagen werkdag werkdagen daagse, week weken, maand maanden mnd,
        jaar jaren""",
    rates=", , , , maandelijks, jaarlijks",
    years="jaar jaren",
    heads="aantal totaal als koppig",
    total="totaal alle",
    copulas="is zijn gegroeid gestegen bedraagt telt ligt",
    links="tot naar",
    in_year="in jaar tot vanaf eind begin",
    before_year="in",
    since="sinds",
    founding="opgericht oprichting gestart begonnen",
    tenure="ervaring expertise bestaan markt geschiedenis al",
    span="binnen na elke komende eerste garantie looptijd later geleden",
    later="ook gecertificeerd lid klant",
    past="destijds toen aanvankelijk vroeger hadden vorig_jaar",
    now="vandaag nu inmiddels momenteel",
    days="""maandag ma, dinsdag di, woensdag wo, donderdag do, vrijdag vr vrij, zaterdag za zat, zondag zo,
        werkdagen doordeweeks, weekend, dagelijks elke_dag""",
    until="tot t/m tot_en_met",
    clock="uur u",
    closed="gesloten",
    opening="openingstijden openingsuren geopend kantooruren kantoortijden",
    beside_opening="kantoor winkel normale contact",
    calling="telefoon tel bel",
    we="wij we ons onze ik",
    having="heeft hebben telt bedient team_van al inmiddels",
    stating="bedrijf team prijs aantal",
    person="dr hij",
    other_firms="concurrent leverancier",
    advice="verplicht zoeken als_je als_u indien zou stel bijvoorbeeld in_plaats_van moet moeten doel",
    others="bedrijven_met organisaties_met teams_van uw jouw",
    part="waarvan waaronder alleen_al eerste laatste ondervraagde",
    extra="nieuwe extra meer erbij",
    sums="omzet prijs kosten bespaard besparing geïnvesteerd",
    offers="pakket abonnement kost",
    starting="vanaf",
    packs="bundel strippenkaart",
    fees="inschrijfgeld opstartkosten installatie borg aanbetaling verzendkosten",
    staff="medewerkers werknemers collega mensen",
    rating="beoordeling waardering cijfer sterren",
    reviews="beoordelingen recensies",
    negation="niet geen nooit zonder",
    absolutes="enige eerste laatste alle altijd voor na",
    fillers="weer nog zeer volgens",
    rising="steeg gestegen groeide meer",
    falling="daalde gedaald minder",
    timely="onlangs recent nu momenteel nieuwste binnenkort",
    hedges="misschien mogelijk waarschijnlijk",
    attribution="volgens zei aldus onderzoek",
    hearsay="naar_verluidt gerucht",
    stances="beste snelste makkelijkste goedkoopste",
    boilerplate="wereldklasse razendsnel revolutionair baanbrekend naadloos",
    reading="woorden leestijd lezen",
    compounds=True,
)

PORTUGUESE = language_of(
    decimal_mark=",",
    groups_with_space=True,
    magnitudes="mil=1e3 mi,milhão,milhões=1e6 bi,bilhão,bilhões=1e9 tri,trilhão,trilhões,bilião,biliões=1e12",
    numbers="""um,uma=1 dois,duas=2 três=3 quatro=4 cinco=5 seis=6 sete=7 oito=8 nove=9 dez=10 onze=11 doze=12
        treze=13 catorze,quatorze=14 quinze=15 dezesseis,dezasseis=16 dezessete,dezassete=17 dezoito=18
        dezenove,dezanove=19 vinte=20 trinta=30 quarenta=40 cinquenta=50 sessenta=60 setenta=70 oitenta=80
        noventa=90 cem,cento,centos,centas=100 duzentos,duzentas=200 trezentos,trezentas=300
        quinhentos,quinhentas=500 mil=1e3""",
    percent="por_cento porcento",
    currencies="$,dólar,dólares BRL,reais GBP,libras",
    months="janeiro, fevereiro fev, março, abril, maio, junho, julho, agosto, setembro, outubro, novembro, dezembro",
    abbreviations="dra aprox sra pág av",
    head="first",
    plural="s",
    small="""o a os as um uma de do da dos das em no na nos nas ao à com sem por pelo pela para desde até entre
        sobre e ou mas que quem onde se como é são era está estão tem têm temos somos não nós nosso nossa nossos
        nossas seu sua seus suas este esta cada todo todos já""",
    a="um uma",
    the="o a os as",
    per="por",
    of="do da dos de em",
    joins="e ou &",
    to="a ou até",
    between="entre",
    over="mais_de pelo_menos acima_de",
    about="cerca_de aproximadamente aprox em_torno_de",
    nearly="quase perto_de",
    under="até menos_de no_máximo",
    vague="vários várias alguns meio",
    numbering="passo etapa fase nível parte capítulo artigo página n nº número telefone cep",
    measures="""segundos minuto minutos hora horas dia dias semana semanas mês meses ano anos vezes metros
        quilômetros toneladas estrelas passos razões motivos dicas erros formas""",
    durations="minuto minutos min, hora horas h, dia dias, semana semanas, mês meses, ano anos",
    rates=", , , , mensal mensais, anual anuais",
    years="ano anos",
    heads="número total taxa índice como",
    total="total todos",
    copulas="é são cresceu chegou chega atinge",
    links="a para já",
    in_year="em ano de até",
    before_year="em",
    since="desde",
    founding="fundada fundado fundação criada criado nasceu",
    tenure="experiência história mercado atuação tradição há",
    span="após depois cada próximos primeiros garantia prazo contrato atrás",
    later="também certificada membro cliente",
    past="na_época inicialmente tínhamos tinha contava",
    now="hoje agora atualmente",
    days="""segunda segunda-feira seg, terça terça-feira ter, quarta quarta-feira qua, quinta quinta-feira qui,
        sexta sexta-feira sex, sábado sáb, domingo dom, dias_úteis, fim_de_semana fins_de_semana, todos_os_dias""",
    until="a à às as até até_às",
    clock="h hs horas",
    closed="fechado fechados encerrado",
    opening="horário horários aberto abertos funcionamento",
    beside_opening="atendimento escritório loja comercial contato contacto",
    calling="telefone tel ligue",
    we="nós nosso nossa nossos nossas somos temos contamos",
    we_endings="amos emos imos",
    having="tem conta_com atende atendemos emprega equipe_de equipa_de rede_de já",
    stating="empresa equipe opera preço número",
    person="dr dra ele ela",
    other_firms="concorrente fornecedor",
    advice="obrigatório procuramos se_você deveria poderia imagine exemplo em_vez_de deve devem objetivo meta",
    others="empresas_com equipes_de",
    part="dos_quais incluindo primeiros últimos entrevistados",
    extra="novos novas adicionais a_mais",
    sums="faturamento faturação receita vendas preço custo investidos economia",
    offers="plano pacote custa",
    starting="desde partir_de partem_de",
    packs="combo kit lote",
    fees="taxa adesão matrícula instalação caução frete",
    staff="funcionários colaboradores empregados profissionais pessoas equipe equipa",
    rating="avaliação nota classificação estrelas",
    reviews="avaliações opiniões",
    negation="não nunca nenhum nenhuma sem",
    absolutes="apenas único primeiro último todos sempre antes depois",
    fillers="também muito segundo",
    rising="aumentou aumento cresceu subiu",
    falling="caiu queda diminuiu",
    timely="recentemente agora atualmente última_versão em_breve",
    hedges="talvez provavelmente poderia",
    attribution="segundo de_acordo_com disse afirmou estudo pesquisa",
    hearsay="dizem boato supostamente",
    stances="o_melhor a_melhor mais_rápido mais_fácil",
    boilerplate="revolucionário de_ponta inigualável",
    reading="palavras leitura",
)


def anywhere(own: Language, **changes: Any) -> Language:
    """Return a language with the English and German notation added, which pages in any language borrow."""
    lenders = (GERMAN, ENGLISH, own)
    borrowed = "percent months abbreviations numbering ranking measures since dimensions fold"
    shared: Json = {name: frozenset().union(*(getattr(each, name) for each in lenders)) for name in borrowed.split()}
    shared["numbering"] -= own.small  # The English abbreviation "no." is a preposition in Portuguese.
    shared["measures"] -= own.small
    shared["abbreviations"] -= own.small - own.abbreviations
    shared["magnitudes"] = {
        **GERMAN.magnitudes,
        **ENGLISH.magnitudes,
        **own.magnitudes,
        **changes.pop("magnitudes", {}),
    }
    shared["currencies"] = {**ENGLISH.currencies, **own.currencies}
    return replace(own, **shared, **changes)


LANGUAGES = {
    "en": anywhere(ENGLISH),
    "de": anywhere(GERMAN),
    "fr": anywhere(FRENCH),
    "es": anywhere(SPANISH),
    "it": anywhere(ITALIAN),
    "nl": anywhere(DUTCH),
    "pt": anywhere(PORTUGUESE),
    "en-in": anywhere(ENGLISH, magnitudes=numbered("l=1e5 kcr=1e10 lcr=1e12")),
    "de-ch": anywhere(GERMAN, decimal_mark="."),
    "es-mx": anywhere(SPANISH, decimal_mark="."),
    "pt-pt": anywhere(PORTUGUESE, magnitudes=numbered("mm=1e9 bi=1e12")),
}
BASE_LANGUAGES = [language for code, language in LANGUAGES.items() if "-" not in code]
DEFAULT_LANGUAGE = LANGUAGES["en"]

CURRENCY_CODES = cues("""eur usd gbp chf jpy cny inr brl cad aud nzd sgd hkd mxn ars clp cop sek nok dkk pln czk
    huf ron zar aed sar ils krw ngn kes""")
CURRENCY_SIGNS = {
    **{code: code.upper() for code in CURRENCY_CODES},
    **{"€": "EUR", "euro": "EUR", "euros": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "rs": "INR"},
    **{"$": "$", "us$": "USD", "a$": "AUD", "au$": "AUD", "c$": "CAD", "ca$": "CAD", "r$": "BRL"},
    **{"nz$": "NZD", "s$": "SGD", "hk$": "HKD", "mx$": "MXN", "kr": "kr", "zł": "PLN", "kč": "CZK", "yen": "JPY"},
}
# Each of these signs may stand for any of several currencies.
SHARED_SIGNS = {"$": endings("usd cad aud nzd sgd hkd mxn ars clp cop"), "kr": endings("sek nok dkk")}
LEGAL_FORMS = cues("gmbh ag kg ug ltd llc inc plc pvt sarl sas srl spa bv nv lda")
# These words for people need not mean a firm's staff.
ANY_PEOPLE = cues("people menschen personen personnes personas persone mensen pessoas experts professionals")
PLUS = cues("plus")
COPYRIGHT = cues("© copyright")
FAX = cues("fax telefax")
PHONE_WORDS = ("call", "phone", "tel", "tél")
HOUR_NAMES = numbered("noon,midday,midi,mezzogiorno=12 midnight,mitternacht,minuit,medianoche,mezzanotte,meia-noite=24")
# These words near a mention show that the firm is speaking of itself.
FIRMS_OWN_WORDS = cues("""we us our wir uns unser unsere unserer unserem unseren nous notre nos nosotros nuestro nuestra
    llámanos llamanos llámenos contáctanos contáctenos escríbenos noi nostro nostra chiamaci chiamateci contattaci
    contattateci wij ons onze nosso nossa conosco connosco""")
UNIT_SYMBOLS = cues("mi kms sqft lb lbs oz w kj kcal cal v mah hz rpm cc ccm ha hp ps nm psi bar gal yd yards °")
# Before one of these words, the K of "14K" means karats and not a thousand.
GOLD_WORDS = cues("gold oro goud gouden ouro gelbgold weissgold")
# These words near a price suggest that it is the price of an add-on.
ADD_ON = cues("""additional surcharge zusätzliche zusätzlicher zusätzlichem weitere weiterer aufpreis supplémentaire
    supplément adicional suplemento aggiuntivo supplemento toeslag""")
SURE_BEFORE_YEAR = cues("in")  # After these words, even a round number like 2000 is a year.
BEFORE_MONTH = cues(". of de")  # These may stand between a day and its month, as in "4. Mai" or "4th of May".
ORDINAL_ENDINGS = cues("st nd rd th er re e ème eme ere ère º ª o a ste de te ter ten")
# This pattern rules out the full stop of a tax note like "excl. VAT", which does not separate a price from its period.
NOT_AFTER_TAX_NOTE = r"(?<!excl|incl|inkl|zzgl|exkl)(?<!\bex)(?<!\binc)"

# These words make a feast of the day that they stand beside, take days out of a week, and say that a firm closes.
FEAST_BEFORE_DAY = cues("good easter holiday whit black maundy goede")
FEAST_AFTER_DAY = cues("saint santo santa de_pâques de_pentecôte de_pascua de_páscoa di_pasqua")
EXCEPTING = cues("except excluding außer ausser sauf excepto salvo menos tranne escluso eccetto behalve m.u.v. exceto")
CLOSING = cues("""close closes closing schließen schließt fermons ferme fermeture cerramos cierra cierre chiudiamo
    chiude chiusura sluiten sluit fechamos fecha encerra""")
# These words name a break in the day, and a part of the day.
BREAKS = cues("lunch break pause mittagspause pauze lunchpauze pausa descanso almoço déjeuner pranzo")
DAY_PARTS = cues("""morning mornings afternoon afternoons evening evenings vormittag vormittags nachmittag nachmittags
    abends mittags matin après-midi midi soir mañana mañanas tarde tardes mattina pomeriggio sera ochtend middag
    manhã""")

# These words for a street stand after its name, before it, or at its end. Commas join the spellings of one word.
STREET_WORDS_AFTER_NAME = """road,rd strasse,street,st,str avenue,ave,av,avenida,avda lane,ln drive,dr way square,sq
    place,pl row close court,ct boulevard,blvd,bd terrace crescent highway,hwy parkway,pkwy wharf quay gardens marg"""
STREET_WORDS_BEFORE_NAME = """rue avenue,ave,av,avenida,avda boulevard,blvd,bd place,pl chemin allée impasse quai calle
    plaza paseo carrer via viale corso piazza rua praça travessa"""
COMPASS_POINTS = synonyms("north,n east,e south,s west,w northeast,ne southeast,se southwest,sw northwest,nw")
STREET_PARTICLES = cues("de del da do")  # A street is written with and without these: "Calle (de) Alcalá".
STREET_ENDINGS = "stra(?:ss|ß)e|straat|str|weg|platz|gasse|allee|damm|ufer|laan|plein|gracht|kade|singel|dijk"
STREETS = synonyms(f"{STREET_WORDS_AFTER_NAME} {STREET_WORDS_BEFORE_NAME} calle,c rue,r")
POST_BOX = re.compile(r"(?i)\b(?:p\.? ?o\.? box|postfach|postbus|b\.?p\.? |apartado|casella|caixa).*")
NOT_A_NAME_PART = r"(?!n?º|at[\])])"  # The "nº" of "Mayor nº 12" and the "at" of "info(at)shop" are no words.
# These patterns match the "(at)" and "[dot]" that disguise an email address.
MASKED_AT = r" ?[\[({](?:at|ät|arroba)[\])}] ?"
MASKED_DOT = r" ?[\[({](?:dot|punkt|point|punto|punt|ponto)[\])}] ?"

# The patterns below match turns of phrase in drafts that a list of words cannot recognise.
# In "Now run it", "according to your needs" and "open source", a cue marks neither a time nor a source.
MISLEADING_CUES = re.compile(r"^Now (?!\w+s |available|we |you can)|(?i:according to your|(?:open|data|the).source)")
# A citation such as "(Smith 2020)" or "Source: ..." may follow the full stop of its sentence.
CITATION = re.compile(r"(?i)[(\[][^()\[\]]{0,40}[)\]]\.?(?= |$)|(?:sources?|quelle|ref|link)(?::.{0,60}|\W*)$")
CITING = cues("source sources link here quelle ref reference")
CITED_AT_END = re.compile(rf"(?i) ?[(\[](?:{'|'.join(sorted(CITING))}|\d+)[)\]]\.?$")
MONTH_OF_MAY = re.compile(r"(?<=\w )May\b|\bMay(?= \d)")  # The month of May must not be read as the hedge "may".
NO_STANCE = re.compile(r"(?i)best.(?:practice|regards|in.class)")  # In these phrases, "best" takes no stance.


@cache
def in_any_language(*names: str) -> Cues:
    """Return the words of the named Language fields in all languages, because a facts list may be in any."""
    return frozenset().union(*(getattr(each, name) for each in BASE_LANGUAGES for name in names))


# ==================================================================================================
# 3. Tokens
# ==================================================================================================
# This section cuts a passage into sentences and tokens (words, numbers and signs), and finds its figures. Each
# figure has a magnitude ("million"), a unit, a qualifier ("over"), a kind, and the words on either side.

GROUP_SPACE = "\u202f"  # In tidied text, this character stands for every space that groups digits.
INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
GROUPING_SPACE = re.compile(r"[\xa0\u202f\u2009\u2007](?<=\d.)(?=\d{3}(?!\d))")
LOOK_ALIKES = dict(zip("‘’‚‛ʼ“”„‟«»‐‑\u202f", "'''''" + '""""""' + "-- "))
# This matches a run of more than 30 combining marks or symbols, and captures the first 30.
LONG_RUN_OF_MARKS = re.compile(r"([^\w\s\0-\u02ff]{30})[^\w\s\0-\u02ff]+")
COUNTING_PROPERTY = re.compile(r"(?i)^number|count$")  # A schema.org property with such a name holds a count.
BARE_YEAR = re.compile(r"(?:19|20)\d\d")
CUT_MARGIN = 80  # An overlong sentence is best cut where no number stands within this many characters.
DIGIT = re.compile(r"\d")
LETTER = r"[^\W\d_²³¹⁰-⁹]"
TOKEN_PARTS = (
    rf"\d{{1,3}}(?:['’{GROUP_SPACE}]\d{{3}})+(?!\d)(?:[.,]\d+)?",  # 12'500 or 12 500
    r"\d+(?:[.,]\d+)*|(?<![\w.])\.\d+",  # 1,200.50 or .5
    r"(?:US|AU?|CA?|NZ|HK|MX|[SR])\$|(?:EUR|USD|GBP|CHF|INR|Rs)(?=\d)",  # US$, or the EUR of EUR50
    # This matches a word. The second half of a compound keeps its hyphen.
    rf"(?:(?<=\w)[-‐‑])?{LETTER}+(?:\d[^\W_]*)?",
    rf"-(?<!{LETTER}-)|-(?! )",  # This matches a hyphen, except that of "Privat- und Geschäftskunden".
    r"[−–—.,;:!?…()\[\]|·•/+%&<>~≈©#§°×$€£¥₹★⭐→]",  # This matches one of the signs that a rule knows.
)
TOKEN = re.compile("|".join(TOKEN_PARTS))
STOPS = cues("- − – — . , ; : ! ? … ( ) [ ] | · • / → ©")  # These tokens are punctuation.
SENTENCE_END = re.compile(r"""[.!?…]["'”’»“)\]]{0,3} (?=\S)""")
LAST_WORD = re.compile(r"\w*$")
SPACED_GROUPS = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?!\d)")
# Even in a language that seldom groups digits with spaces, "12 000" and a sum like "2 390 €" are one number.
SURE_GROUPS = re.compile(
    r"(?<![\d.,])[1-9]\d{0,2}(?:(?: \d{3}){0,4} 0\d\d(?: \d{3})*(?!\d)|(?: \d{3}){1,4}(?=(?:,\d\d|,-)? ?(?:€|Kč|zł)))"
)
# This matches digits in Western (1_234_567) or Indian (12_34_567) groups, with _ for the separator.
REGULAR_GROUPS = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
DATE_SHAPE = r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?|\d\d?[-./]\d\d?[-./](?:\d\d){1,2}"  # 2031-04-25 or 25.04.2031
MONTH_SHAPE = r"\d\d?/\d{4}|(?:19|20)\d\d-0[1-9]|20[2-9]\d-1[0-2]"  # 04/2031 or 2031-04
TIME_SHAPE = r"\d\d?:\d\d(?::\d\d)?|24 ?[/x×] ?7(?:/365)?"  # 9:30 or 24/7
PHONE_SHAPE = r"(?:\+\d{1,3}[ (-]|\(?0[1-9]\d{0,4}[ )/-])[ ()/-]{0,3}(?:\d[ ()/.\u202f-]{0,2}){5,13}\d"
AMERICAN_PHONE_SHAPE = r"\(?\d{3}\)?[-. ]\d{3}[-.]\d{4}"
# In a date, a time or a phone number, several numbers form one thing, so none of them is a quantity.
DATE_TIME_OR_PHONE = re.compile(
    rf"(?<![\d.,])(?:(?P<date>{DATE_SHAPE}|{MONTH_SHAPE})|(?P<time>{TIME_SHAPE})"
    rf"|(?P<identifier>{PHONE_SHAPE}|{AMERICAN_PHONE_SHAPE}))(?!\d)"
)
NO_CENTS = re.compile(r"[.,][-–—]{1,2}(?![-\d])")  # This matches the ",–" of "39,– €". Each of its signs is a token.
CLAUSE_ENDS = cues(", ; – — |")
SEPARATORS = cues("/ : – — - | · •")
LARGE_SUM = 10_000  # An amount of money below this counts as a price.
LONGEST_CUE = 4  # A cue has at most this many words.
LONGEST_NAME = 5  # A name has at most this many words.
REACH = 24  # A figure keeps this many tokens on either side.
NEXT_TO, CLOSE_BY, IN_REACH = 3, 5, 8  # Rules look for cues within these numbers of words from a figure.
LONGEST_WORD = 60  # A word of this many characters or more is not read as a spelled number.
LONGEST_ABBREVIATION = 12  # An abbreviation or the name of a month has at most this many characters.
# A page's language is guessed from this many passages, and this many characters of each.
SAMPLE_PASSAGES, SAMPLE_LENGTH = 60, 300
# A finding's id is made from its snippet, and users' decisions name that id. Change neither of the next two values.
SNIPPET_SIDE = 160  # A snippet keeps this many characters on either side of a match.
SNIPPET_SLACK = 20  # A start that is too long is cut by this much more, so that cutting always saves a few words.
YEAR_RANGE = range(1000, 2100)
OLDEST_LIKELY_YEAR, MILLENNIUM = 1800, 2000
LONGEST_MONTH = 31
SCALES = (5, 10, 100)  # A score may be out of one of these, as in "4.8 out of 5".
SCREEN_RESOLUTIONS = (2, 4, 5, 8)  # Before a K, these numbers may be a screen resolution, as in "4K".
KARATS = (9, 10, 14, 18, 22, 24)

# The kind says what a number is. A plain quantity has the empty kind.
NumberKind = Literal[
    "", "year", "decade", "day", "date", "time", "range", "ordinal", "multiplier", "score", "scale", "identifier"
]
Qualifier = Literal["", "over", "about", "nearly", "under"]
QUALIFYING_SIGNS: dict[str, Qualifier] = {">": "over", "+": "over", "~": "about", "≈": "about", "<": "under"}
SHAPE_KINDS: dict[object, NumberKind] = {"date": "date", "time": "time", "identifier": "identifier"}


# --- Words and cues ---


def tidy(text: str) -> str:
    """Return text as a reader sees it: in Unicode form NFC, with single spaces and nothing invisible."""
    # Most text is like this, and needs no splitting.
    if len(text) <= MAX_SENTENCE and text.isprintable() and "  " not in text:
        return unicodedata.normalize("NFC", text.strip())
    plain = " ".join(text.split())
    if plain.isprintable():
        if text.isascii():
            return plain
        if len(plain) <= MAX_SENTENCE and not GROUPING_SPACE.search(text):
            return unicodedata.normalize("NFC", plain)
    visible = LONG_RUN_OF_MARKS.sub(
        r"\1", INVISIBLE.sub("", text)
    )  # Normalising a long run of marks takes quadratic time.
    parts = GROUPING_SPACE.split(unicodedata.normalize("NFC", visible))
    return GROUP_SPACE.join(" ".join(part.split()) for part in parts)


def fold(text: str) -> str:
    """Return tidied text without its case and with plain quotes and hyphens, for comparing."""
    if text.isascii():
        return text.lower()
    for look_alike, plain in LOOK_ALIKES.items():  # This loop is many times faster than str.translate.
        text = text.replace(look_alike, plain)
    return text.casefold()


def lower_case(text: str) -> str:
    """Return the text in lower case and, unlike `fold`, keep every offset. Only the Turkish İ would grow longer."""
    return text.replace("İ", "i").lower()


def words_of(text: str) -> Words:
    """Return the folded words and numbers of a text, without punctuation."""
    words = fold("\n".join(TOKEN.findall(text))).split("\n")
    return tuple([word.lstrip("-") for word in words if word and word not in STOPS])


@lru_cache(maxsize=CACHED_WORDS)
def stem(word: str) -> str:
    """Return roughly the part of a word that its singular and plural share, in any of the known languages."""
    return re.sub(r"(?<=\w{3})(?:ies|[eoay]s|en|(?<=er)n|(?<!s)s|[eyiao])$", "", word.lstrip("-"))


def is_word(token: str) -> bool:
    return token[-1].isalpha() or token[0].isalpha()


def is_number(token: str) -> bool:
    return token[-1].isdecimal() and (token[0].isdecimal() or token[0] == ".")


def is_plural(word: str, language: Language) -> bool:
    return word.endswith(language.plural) and not word.endswith(language.not_plural)


def cue_at_start(words: Sequence[str], among: Cues) -> int:
    """Return the length in words of the longest cue that the words start with, or 0."""
    for size in range(min(LONGEST_CUE, len(words)), 0, -1):
        if " ".join(words[:size]) in among:
            return size
    return 0


@cache
def last_words(among: Cues) -> Cues:
    return frozenset(cue.rpartition(" ")[2] for cue in among)


def cue_at_end(words: Sequence[str], among: Cues) -> int:
    """Return the length in words of the longest cue that the words end with, or 0."""
    if words and words[-1] in last_words(among):
        for size in range(min(LONGEST_CUE, len(words)), 0, -1):
            if " ".join(words[-size:]) in among:
                return size
    return 0


@cache
def phrases_among(among: Cues) -> Words:
    """Return the cues of several words, each with a space on either side."""
    return tuple(f" {cue} " for cue in among if " " in cue)


def has_cue(words: Sequence[str], among: Cues) -> bool:
    if last_words(among).isdisjoint(words):
        return False
    return not among.isdisjoint(words) or any(map(f" {' '.join(words)} ".__contains__, phrases_among(among)))


def word_choice(words: Iterable[str]) -> str:
    """Return a pattern for any of these words. It branches by first letter, so 200 cost about as much as 20."""
    branches = []
    for letter, same in grouped(sorted(set(words)), lambda word: word[0]).items():
        rests = "|".join(re.escape(word[1:]) for word in same)
        branches.append(f"{re.escape(letter)}(?:{rests})")
    return f"(?:{'|'.join(branches) or '(?!)'})"


@cache
def number_words() -> re.Pattern[str]:
    """Return a pattern for a number word, or for a compound that starts with one and goes on with another."""
    words = chain.from_iterable((*language.numbers, *language.magnitudes) for language in BASE_LANGUAGES)
    numbers = {word for word in words if len(word) > 2}
    following = word_choice({*numbers, *in_any_language("joins"), "un"})
    return re.compile(f"[^a-z]{word_choice(numbers)}(?:(?![a-z])|{following}[a-z]{{0,60}}(?![a-z]))")


def may_hold_number(text: str) -> bool:
    return bool(DIGIT.search(text) or number_words().search(" " + fold(text)))


# --- The language of a text ---


def language_named(tag: str) -> Language | None:
    tag = tag.strip().lower().replace("_", "-")
    return LANGUAGES.get(tag) or LANGUAGES.get(tag.partition("-")[0])


@cache
def foreign_words(language: Language) -> Cues:
    """Return the `small` words of the other languages that this language lacks."""
    return in_any_language("small") - language.small


def likeliest_language(words: Sequence[str], expected: Language) -> Language:
    """Return the language whose common words these are. That is `expected`, unless another clearly has more."""
    foreign = foreign_words(expected).intersection(words)
    if not foreign:
        return expected
    best = max(BASE_LANGUAGES, key=lambda language: len(foreign & language.small))
    ours = len(expected.small.intersection(words))
    theirs = len(best.small.intersection(words))
    if best.we & foreign:  # A word for "we", such as "wir", is better evidence than a word like "die".
        theirs += 1
    is_clearly_more = theirs > ours + max(ours / 2, 1)
    return best if is_clearly_more else expected


def page_language(page: Page, listed: str = "") -> Language:
    """Return the language that the page declares, or else the `listed` one, or else a guess from its text."""
    if known := language_named(page.lang) or language_named(listed):
        return known
    texts = (passage.text for passage in page.passages if len(passage.text) > LONGEST_ABBREVIATION)
    sample = " ".join(text[:SAMPLE_LENGTH] for text in islice(texts, SAMPLE_PASSAGES))
    return likeliest_language(fold(sample).split(), DEFAULT_LANGUAGE)


# --- Sentences ---


def word_before(text: str, end: int) -> str:
    return str(LAST_WORD.findall(text[max(0, end - LONGEST_ABBREVIATION) : end])[0]).lower()


def ends_sentence(text: str, end: re.Match[str], language: Language) -> bool:
    """Say whether this punctuation ends a sentence. It does not after "Dr." or an initial, nor inside "4. Mai"."""
    if text[end.end()].islower():
        return False
    if end[0] != ". ":
        return True
    word = word_before(text, end.start())
    following = words_of(text[end.end() : end.end() + LONGEST_ABBREVIATION])[:1]
    if word.isdecimal():
        return not (len(word) <= 2 and language.months.intersection(following))
    if word in language.months:
        return not text[end.end()].isdecimal()
    # The sentence goes on in "2 Mio. Kunden", but ends in "2 Mio. Das ist viel".
    if word in language.magnitudes and len(word) > 1:
        return word not in language.abbreviations or not language.small.isdisjoint(following)
    return not (len(word) == 1 or word in language.abbreviations)


def long_sentence_cut(text: str, start: int) -> int:
    """Return where to cut an overlong sentence: at a space with no number near it, if there is one."""
    limit = start + MAX_SENTENCE
    for end in range(limit, start + MAX_SENTENCE // 2, -CUT_MARGIN // 4):
        cut = text.rfind(" ", end - CUT_MARGIN, end)
        if cut > 0 and not may_hold_number(text[cut - CUT_MARGIN : cut + CUT_MARGIN]):
            return cut
    for gap in (", ", " "):
        if (cut := text.rfind(gap, start + 1, limit)) > 0:
            return cut + len(gap) - 1
    return limit


def sentence_spans(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence.

    The ids of findings and claims are made from these sentences, so other cuts would void users' decisions.
    """
    stops = SENTENCE_END.finditer(text)
    ends = (stop.end() - 1 for stop in stops if ends_sentence(text, stop, language))
    start = 0
    for end in chain(ends, [len(text)]):
        while end - start > MAX_SENTENCE:
            cut = long_sentence_cut(text, start)
            yield start, cut
            start = cut + 1 if text[cut] == " " else cut
        yield start, end
        start = end + 1


class Sentence(NamedTuple):
    """One sentence of a passage, cut into tokens."""

    text: str  # The text includes the caption of a card.
    words: Words  # These are the tokens, folded.
    spans: Sequence[tuple[int, int]]  # Each token has its start and end in `text` here.
    notation: Language  # This is the declared language, which settles how numbers are written.
    language: Language  # The words are in this language. Templates often declare a wrong one.
    passage: Passage
    offset: int  # The sentence starts at this offset in its passage.

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def written(self, at: int) -> str:
        return self.text[slice(*self.spans[at])] if 0 <= at < len(self.words) else ""

    def past_plus(self, at: int) -> int:
        """Return the index after the token at `at` if that is a plus sign, and otherwise `at`."""
        return at + 1 if self.word(at) == "+" else at

    def words_before(self, at: int, count: int) -> Words:
        return self.words[max(0, at - count) : at]

    def touches(self, at: int) -> bool:
        """Say whether this token follows the one before it without a space."""
        return 0 < at < len(self.words) and self.spans[at - 1][1] == self.spans[at][0]


def read_sentence(passage: Passage, start: int, end: int, notation: Language) -> Sentence:
    text = passage.text[start:end]
    if re.search(r"\d \d", text):
        groups = SPACED_GROUPS if notation.groups_with_space else SURE_GROUPS
        text = groups.sub(lambda number: number[0].replace(" ", GROUP_SPACE), text)
    if passage.caption:
        text += " " + passage.caption
    tokens = list(TOKEN.finditer(text))
    if "." in text.rstrip("."):
        tokens = [token for token in tokens if not ends_abbreviation(token, notation)]
    words = tuple(fold("\n".join([token[0] for token in tokens])).splitlines())
    spans = [token.span() for token in tokens]
    return Sentence(text, words, spans, notation, likeliest_language(words, notation), passage, start)


def ends_abbreviation(token: re.Match[str], language: Language) -> bool:
    """Say whether the token is the full stop of an abbreviation, as in "approx. 40" or "govt. schools"."""
    if token[0] != ".":
        return False
    word = word_before(token.string, token.start())
    if not word.isalpha():
        return False
    if re.match(" [a-z]", token.string[token.end() : token.end() + 2]):
        return True
    return len(word) == 1 or word in language.abbreviations or word in language.months


# --- Amounts: a number with its magnitude and unit ---


class Amount(NamedTuple):
    """A number with its magnitude and unit. It fills the tokens from `first` up to `end`."""

    first: int
    end: int
    value: Decimal
    step: Decimal = Decimal(1)  # The last digit is worth this much: 0.1 in "4.8", and a million in "5 million".
    other: Decimal | None = None  # This is the second reading of an ambiguous number like "1.234".
    unit: str = ""
    kind: NumberKind = ""


def digits_at(sentence: Sentence, at: int) -> Amount | None:
    """Read the token at `at` as a number in digits. Irregular groups, as in "1.2.3", make it an identifier."""
    written = sentence.words[at]
    if len(written) > MAX_DIGITS:
        return None
    if written.isdecimal():
        return Amount(at, at + 1, Decimal(written))
    marked = re.sub("[' ]", "_", written)
    whole, mark, fraction = marked.rpartition("." if marked.rfind(".") > marked.rfind(",") else ",")
    if not mark or mark in whole:
        whole, fraction = marked, ""
    whole = re.sub("[.,]", "_", whole)
    if "_" in whole and not REGULAR_GROUPS.fullmatch(whole):
        return Amount(at, at + 1, Decimal(whole.partition("_")[0] or 0), kind="identifier")
    decimal = Decimal(f"{whole.replace('_', '') or 0}.{fraction}")
    if len(fraction) == 3 and REGULAR_GROUPS.fullmatch(f"{whole}_{fraction}") and "_" not in whole:
        return Amount(at, at + 1, Decimal(whole + fraction), other=decimal)
    return Amount(at, at + 1, decimal, Decimal(1).scaleb(-len(fraction)))


@cache
def number_parts(language: Language) -> re.Pattern[str]:
    parts = sorted({*language.numbers, *language.joins}, key=len, reverse=True)
    return re.compile("|".join(parts))


@lru_cache(maxsize=CACHED_WORDS)
def spelled_value(word: str, language: Language) -> int:
    """Return the value of a number word or of a compound like "einundzwanzig", or 0 if the word is no number."""
    parts = number_parts(language).findall(word) if len(word) < LONGEST_WORD else []
    if not parts or "".join(parts) != word or not {parts[0], parts[-1]} <= language.numbers.keys():
        return 0
    total = 0
    for value in filter(None, map(language.numbers.get, parts)):
        total = added_up(total, value)
    return total


@lru_cache(maxsize=CACHED_WORDS)
def starts_number(word: str, language: Language) -> bool:
    return is_number(word) or word in language.a or spelled_value(word, language) > 0


def added_up(total: int, value: int) -> int:
    """Return the total with one more number word. A hundred or a thousand multiplies, and any other adds."""
    if value not in (100, 1000):
        return total + value
    multiplied = total % 1000
    return total - multiplied + (multiplied or 1) * value


def continues_number(total: int, value: int) -> bool:
    """Say whether a number word continues the total, as in "twenty five" or "soixante-douze" but not "two three"."""
    score = 20  # French counts in twenties, and English says "nineteen hundred".
    if value == 1000:
        return True
    if value == 100:
        return total % 1000 < score
    room = next((size for size in (1000, 100, score, 10) if total % size == 0), 0)
    return 0 < value < room


def spelled_at(sentence: Sentence, first: int) -> Amount | None:
    """Read the number that is spelled out in words from the token `first` on."""
    language = sentence.language
    word, following = sentence.words[first], sentence.word(first + 1)
    total = spelled_value(word, language)
    if word in language.a and len(following) > 3 and following in sentence.notation.magnitudes:
        total = 1  # The article of "a million" counts as one.
    if not total:
        return None
    end = first + 1
    while True:
        is_joined = total >= 20 and sentence.word(end).lstrip("-") in language.joins
        at = end + 1 if is_joined else end
        part = sentence.word(at).lstrip("-")
        fused = part and language.numbers.get(sentence.words[at - 1].lstrip("-") + part)
        if fused:  # Two words form one number word, as in "quatre-vingt".
            total += fused - total % 10
        elif continues_number(total, spelled_value(part, language)):
            total = added_up(total, spelled_value(part, language))
        else:
            return Amount(first, end, Decimal(total))
        end = at + 1


def currency_of(word: str, language: Language) -> str:
    return CURRENCY_SIGNS.get(word) or language.currencies.get(word, "")


def letter_is_magnitude(sentence: Sentence, amount: Amount, at: int) -> bool:
    """Say whether a letter is a magnitude, as in "$5m", "27k+" and "5m users" but not "a 5m cable" or "in 4K"."""
    language, letter = sentence.language, sentence.written(at)
    before, after = sentence.word(amount.first - 1), sentence.word(at + 1)
    if after == "+" or currency_of(before, language) or currency_of(after, language):
        return True
    is_unit = letter in ("t", "l") or (letter in ("m", "b") and language.decimal_mark == ",")  # "5 m" is metres.
    if is_unit or before in language.a or after in language.dimensions or after.startswith("-"):
        return False
    if amount.value in KARATS and not GOLD_WORDS.isdisjoint(sentence.words[at + 1 : at + 3]):
        return False
    # The number may be a length or a screen resolution.
    if letter == "m" or (letter == "K" and amount.value in SCREEN_RESOLUTIONS):
        nouns = noun_phrase(sentence.words[at + 1 : at + CLOSE_BY], language)
        return sentence.passage.is_labelled or any(is_plural(noun, language) for noun in nouns)
    return letter in "kKMB" or sentence.touches(at)


def with_half(sentence: Sentence, amount: Amount) -> Amount:
    """Extend the amount by the "and a half" of "two and a half million"."""
    size = cue_at_start(sentence.words[amount.end : amount.end + LONGEST_CUE], sentence.language.and_a_half)
    if not size:
        return amount
    half = Decimal("0.5")
    return amount._replace(end=amount.end + size, value=amount.value + half, step=half)


def with_magnitude(sentence: Sentence, amount: Amount) -> Amount:
    """Extend the amount by a word like "million" and any greater one after it: "mil millones", "3 hundred thousand"."""
    at = sentence.past_plus(amount.end)
    scale = last = 1
    if sentence.language.numbers.get(sentence.word(at)) == 100 and amount.value < 100:
        scale, at = 100, at + 1
    while (magnitude := sentence.notation.magnitudes.get(sentence.word(at), 0)) > last:
        if len(sentence.words[at]) == 1 and not letter_is_magnitude(sentence, amount, at):
            break
        scale *= magnitude
        last = magnitude
        at += 1
    if scale == 1:
        return amount
    amount = as_decimal(sentence, amount)
    other = amount.other and amount.other * scale
    return Amount(amount.first, at, amount.value * scale, amount.step * scale, other)


def as_decimal(sentence: Sentence, amount: Amount) -> Amount:
    """Read an ambiguous number as a decimal if it has the language's decimal mark, as is right for "99.999%"."""
    if amount.other is None or sentence.notation.decimal_mark not in sentence.words[amount.first]:
        return amount
    return amount._replace(value=amount.other, other=amount.value, step=Decimal("0.001"))


def with_percent(sentence: Sentence, amount: Amount) -> Amount | None:
    at = amount.end
    size = 1 if sentence.word(at) == "%" else cue_at_start(sentence.words[at : at + 2], sentence.language.percent)
    if not size:
        return None
    return as_decimal(sentence, amount)._replace(unit="%", end=at + size)


def with_currency_before(sentence: Sentence, amount: Amount) -> Amount | None:
    at = amount.first - 1
    if sentence.word(at) not in CURRENCY_SIGNS or is_suffix(sentence, at):
        return None
    amount = amount._replace(first=at, unit=CURRENCY_SIGNS[sentence.words[at]])
    if sentence.word(amount.end) in CURRENCY_CODES:  # In "$5 CAD" the code says which dollar it is.
        return amount._replace(end=amount.end + 1, unit=sentence.word(amount.end).upper())
    if sentence.word(at - 1) in SHARED_SIGNS.get(amount.unit, ()):  # The code does the same in "CAD $5".
        return amount._replace(unit=sentence.word(at - 1).upper())
    return amount


def with_currency_after(sentence: Sentence, amount: Amount) -> Amount | None:
    at = amount.end
    has_magnitude = at > amount.first + 1
    # A word may come between, as in "3 millions d'euros".
    if has_magnitude and sentence.word(at) in sentence.language.of | {"us"}:
        at += 1
    unit = currency_of(sentence.word(at), sentence.language)
    # The cents follow the sign in "29€90".
    if unit == "EUR" and sentence.touches(at + 1) and re.fullmatch(r"\d\d", sentence.word(at + 1)):
        at += 1
        amount = amount._replace(value=amount.value + Decimal(sentence.word(at)) / 100, step=Decimal("0.01"))
    return amount._replace(unit=unit, end=at + 1) if unit else None


def with_no_cents(sentence: Sentence, amount: Amount) -> Amount:
    """Extend the amount by the dash of "39,– €"."""
    dash = NO_CENTS.match(sentence.text, sentence.spans[amount.end - 1][1])
    return amount._replace(end=amount.end + len(dash[0])) if dash else amount


def with_unit(sentence: Sentence, amount: Amount) -> Amount:
    """Extend the amount by its percent sign or currency. A plus may stand before the unit or after it."""
    amount = amount._replace(end=sentence.past_plus(amount.end))
    for take in (with_percent, with_currency_before, with_currency_after):
        if taken := take(sentence, amount):
            return taken._replace(end=sentence.past_plus(taken.end))
    return amount


def is_suffix(sentence: Sentence, at: int) -> bool:
    """Say whether the currency at `at` belongs to the number before it, as in "20 € 5 clients"."""
    return at > 0 and is_number(sentence.words[at - 1]) and not sentence.touches(at + 1)


def with_sign(sentence: Sentence, amount: Amount) -> Amount:
    """Extend the amount by the minus of "of -5", but not by the hyphen of "5-10", "COVID-19" or "+/-3%"."""
    at = amount.first - 1
    if sentence.word(at) not in ("-", "−", "–") or not sentence.touches(amount.first):
        return amount
    if sentence.touches(at) and sentence.word(at - 1) not in "(:":
        return amount
    if at > 0 and is_number(sentence.words[at - 1]):
        return amount
    other = amount.other and -amount.other
    return amount._replace(first=at, value=-amount.value, other=other)


def amount_at(sentence: Sentence, at: int) -> Amount | None:
    is_spelled = sentence.words[at].isalpha()
    amount = spelled_at(sentence, at) if is_spelled else digits_at(sentence, at)
    if not amount or amount.kind:
        return amount
    if sentence.passage.role == "property" and not COUNTING_PROPERTY.search(sentence.passage.labels[0]):
        amount = as_decimal(sentence, amount)  # Structured data does not group thousands.
    for take in (with_half, with_magnitude, with_no_cents, with_unit, with_sign):
        amount = take(sentence, amount)
    if is_spelled and amount.value == 1:  # The word "one" is more often a pronoun than a number.
        return None
    return amount if amount.value.adjusted() < MAX_DIGITS else None


def amounts_in(sentence: Sentence) -> list[Amount]:
    amounts: list[Amount] = []
    language = sentence.language
    for at, word in enumerate(sentence.words):
        if not starts_number(word, language) or (amounts and at < amounts[-1].end):
            continue
        if amount := amount_at(sentence, at):
            amounts.append(amount)
    return amounts


# --- Kinds of number ---


def could_be_year(sentence: Sentence, amount: Amount) -> bool:
    bare = amount.end == amount.first + 1 and sentence.words[amount.first].isdecimal()
    return bare and int(amount.value) in YEAR_RANGE


def follows_year_cue(sentence: Sentence, amount: Amount) -> bool:
    """Say whether the words before the number announce a year, as "since", "©" and "May 4th," do."""
    language, before = sentence.language, sentence.words_before(amount.first, LONGEST_CUE)
    last = sentence.word(amount.first - 1).lstrip("-")
    if last in in_any_language("founding") | COPYRIGHT | SURE_BEFORE_YEAR or cue_at_end(before, language.since):
        return True
    if last in language.in_year:  # Words like "of" and "by" lead to round counts too.
        return amount.value > OLDEST_LIKELY_YEAR and amount.value % 100 != 0
    if last == ",":
        return not language.months.isdisjoint(before)
    return last in language.months


def is_day_of_month(sentence: Sentence, amount: Amount) -> bool:
    language, after = sentence.language, amount.end
    if amount.unit or not 1 <= amount.value <= LONGEST_MONTH or not is_number(sentence.word(amount.first)):
        return False
    if sentence.word(after) in ORDINAL_ENDINGS | BEFORE_MONTH:
        after += 1
    for at in (amount.first - 1, after):
        word = sentence.word(at)
        # "May" needs its capital.
        if word in language.months and (word not in language.small or sentence.written(at).istitle()):
            return True
    return False


def date_kind(sentence: Sentence, amount: Amount) -> NumberKind:
    if not could_be_year(sentence, amount):
        return "day" if is_day_of_month(sentence, amount) else ""
    is_decade = sentence.word(amount.end) == "s"
    return "year" if not is_decade and follows_year_cue(sentence, amount) else ""


def ending_kind(sentence: Sentence, amount: Amount) -> NumberKind:
    """Return the kind that the letters right after a number give it, as in "3rd", "5x", "1990s" and "5G"."""
    language, ending = sentence.language, sentence.word(amount.end)
    if ending in language.fold:
        return "multiplier"
    has_apostrophe = sentence.text.startswith(("'", "’"), sentence.spans[amount.end - 1][1])
    if not (sentence.touches(amount.end) or has_apostrophe) or not is_number(sentence.word(amount.end - 1)):
        return ""
    if ending in ("x", "×"):
        return "multiplier"
    if ending == "s":
        return "decade" if amount.value % 10 == 0 else ""
    if ending in ORDINAL_ENDINGS:
        return "ordinal"
    is_short_code = ending.isalpha() and len(ending) <= 3 and ending not in language.measures and not amount.unit
    return "identifier" if is_short_code else ""


def is_identifier(sentence: Sentence, amount: Amount) -> bool:
    """Say whether the number only names something, as in "COVID-19", "#3", "01" or the "2." that opens a list item."""
    word, first = sentence.word, amount.first
    is_appended = word(first - 1) in ("-", "/") and sentence.touches(first) and sentence.touches(first - 1)
    if (is_appended and is_word(word(first - 2))) or word(first - 1) in ("#", "§"):
        return True
    if first == 0 and word(1) in (".", ")") and amount.value < 100 and not sentence.passage.labels:
        return True
    if sentence.passage.is_labelled and re.fullmatch("0[2-9]", word(first)):  # A card may pad its figure with a zero.
        return False
    return word(first).isdecimal() and word(first)[0] == "0" and amount.value > 0


def is_range(sentence: Sentence, left: Amount, right: Amount, gap: str) -> bool:
    language, before = sentence.language, sentence.words_before(left.first, LONGEST_CUE)
    if gap in ("-", "–", "−", "/") and sentence.touches(left.end):
        return True
    if gap in language.joins and cue_at_end(before, language.between):
        return True
    if gap not in language.to | {"-", "–"} or left.value >= right.value:
        return False
    # A sentence like "grew from 50 to 120" states the 120, and no range.
    has_grown = has_cue(before[:-1], language.rising)
    return not has_grown and could_be_year(sentence, left) == could_be_year(sentence, right)


def pair_kinds(sentence: Sentence, left: Amount, right: Amount) -> tuple[NumberKind, NumberKind] | None:
    """Return the kinds of two numbers that form one thing, such as the range "5 to 10" or the score "4.8 out of 5"."""
    gap = " ".join(sentence.words[left.end : right.first])
    is_scale = right.value in SCALES and left.value <= right.value and not left.unit and not right.unit
    if is_scale and (gap == "/" or gap in sentence.language.of):
        return "score", "scale"
    if not is_range(sentence, left, right, gap):
        return None
    if could_be_year(sentence, left) and could_be_year(sentence, right):
        return "year", "year"
    return "range", "range"


def kind_alone(sentence: Sentence, amount: Amount) -> NumberKind:
    if kind := amount.kind or date_kind(sentence, amount) or ending_kind(sentence, amount):
        return kind
    return "identifier" if is_identifier(sentence, amount) else ""


def kinds_of(sentence: Sentence, amounts: Sequence[Amount]) -> list[NumberKind]:
    """Return each number's kind. It is judged alone, then in a pair, then as part of a date, time or phone number."""
    kinds = [kind_alone(sentence, amount) for amount in amounts]
    if len(amounts) == 1:
        return kinds
    for at, (left, right) in enumerate(zip(amounts, amounts[1:])):
        is_neighbour = right.first - left.end <= 2 and kinds[at] in ("", "year")
        if is_neighbour and (pair := pair_kinds(sentence, left, right)):
            kinds[at], kinds[at + 1] = pair
    starts = [sentence.spans[amount.first][0] for amount in amounts]
    for shape in DATE_TIME_OR_PHONE.finditer(sentence.text):
        kind = SHAPE_KINDS[shape.lastgroup]
        for at in range(bisect_left(starts, shape.start()), bisect_left(starts, shape.end())):
            is_year = kind == "date" and could_be_year(sentence, amounts[at])
            kinds[at] = "year" if is_year else kind
    return kinds


# --- Figures and their snippets ---


class Figure(NamedTuple):
    """A number in its sentence. Tying, discovery and claims all start from it."""

    value: Decimal
    other: Decimal | None  # This is the second reading of an ambiguous number like "1.234".
    step: Decimal  # The last digit is worth this much.
    unit: str  # The unit is "", "%", a currency code, "$" for any dollar, or "kr" for any crown.
    kind: NumberKind
    qualifier: Qualifier
    before: Words  # These are the tokens before the number, including its qualifier.
    lead: Words  # These are the same tokens without the qualifier.
    after: Words
    sentence: Sentence
    amount: Amount
    amounts: Sequence[Amount]  # These are all the amounts in the sentence.

    @property
    def language(self) -> Language:
        return self.sentence.language

    @property
    def passage(self) -> Passage:
        return self.sentence.passage

    @property
    def span(self) -> tuple[int, int]:
        spans = self.sentence.spans
        return spans[self.amount.first][0], spans[self.amount.end - 1][1]

    @property
    def written(self) -> str:
        return self.sentence.text[slice(*self.span)]

    @property
    def could_be_year(self) -> bool:
        return could_be_year(self.sentence, self.amount)

    @property
    def reads_as_year(self) -> bool:
        """Say whether the figure is a year, by the words before it or as a bare 19xx or 20xx that is not round."""
        if not self.could_be_year or self.qualifier:
            return self.kind == "year"
        return bool(self.kind) or (bool(BARE_YEAR.fullmatch(self.written)) and self.value % 100 != 0)

    @property
    def label_words(self) -> Words:
        labels = self.passage.all_labels
        return words_of(" ".join(labels)) if labels else ()

    @property
    def nouns(self) -> Words:
        """Return the noun phrase after the figure. Where nouns have capitals, lower-case words alone do not count."""
        phrase, text = noun_phrase(self.after, self.language), self.sentence.text
        is_lower = self.language.head == "capital" and all(f" {word}" in text for word in phrase)
        return () if is_lower else phrase

    @property
    def is_spelled(self) -> bool:
        return not DIGIT.search(self.written)

    @property
    def is_money(self) -> bool:
        return self.unit not in ("", "%")

    @property
    def is_quantity(self) -> bool:
        return self.kind in ("", "year", "score")

    @property
    def is_count(self) -> bool:
        return not self.unit and not self.kind and self.step >= 1

    @property
    def is_price(self) -> bool:
        return self.is_money and self.value < LARGE_SUM

    @property
    def is_price_tag(self) -> bool:
        """Say whether the figure is a price on a short line, so that the heading above names what it is for."""
        return self.is_price and len(self.passage.text) <= SHORT_LINE_LENGTH

    @property
    def duration(self) -> str:
        """Return the figure's unit of time, or "" if it has none."""
        words = [word.lstrip("-") for word in self.after[:2] if word not in self.language.working]
        return self.language.durations.get(words[0], "") if words and not self.unit else ""

    @property
    def line(self) -> int:
        return self.passage.line_at(self.sentence.offset + self.span[0])

    @property
    def at(self) -> int:
        """Return the figure's offset in its passage or, in a draft, in the whole text."""
        return self.passage.start + self.sentence.offset + self.span[0]

    @property
    def snippet(self) -> Snippet:
        return self.passage.labelled(snippet_of(self.sentence.text, *self.span))

    @property
    def anchor(self) -> Snippet | None:
        """Return text by which a browser finds a labelled figure: its passage and a word of the adjacent block."""
        passage = self.passage
        if passage.caption:
            return Snippet("", passage.text, passage.caption.partition(" ")[0])
        return Snippet(passage.preceded_by, passage.text) if passage.all_labels else None


def snippet_of(text: str, start: int, end: int) -> Snippet:
    """Return the text from `start` to `end` as a snippet, with either side shortened to SNIPPET_SIDE."""
    before = text[:start]
    if start > SNIPPET_SIDE:
        _, _, whole_words = before[SNIPPET_SLACK - SNIPPET_SIDE :].partition(" ")
        before = "…" + (whole_words or before[SNIPPET_SLACK - SNIPPET_SIDE :])
    return Snippet(before, text[start:end], shortened(text[end : end + 2 * SNIPPET_SIDE], SNIPPET_SIDE))


def sentence_snippet(text: str, start: int, end: int) -> Snippet:
    """Return a snippet that reaches no further than the sentences in which the match stands."""
    margin = 3 * SNIPPET_SIDE
    offset = max(0, start - margin)
    near = text[offset : end + margin]
    start, end = start - offset, end - offset
    spans = [span for span in sentence_spans(near, DEFAULT_LANGUAGE) if span[1] > start and span[0] < end]
    first, last = min(spans[0][0], start), max(spans[-1][1], end)
    return snippet_of(near[first:last], start - first, end - first)


def marked_in(sentence: str, found: str) -> Snippet:
    """Return a stored sentence as a snippet, with its figure or phrase marked again."""
    place = re.search(rf"(?<![\d.,]){re.escape(found)}(?![.,]?\d)", sentence)
    if not found or not place:
        return Snippet(sentence)
    return Snippet(sentence[: place.start()], found, sentence[place.end() :])


def qualifier_of(sentence: Sentence, amount: Amount, before: Words) -> tuple[Qualifier, int]:
    """Return the number's qualifier, such as "over", and how many tokens before the number express it."""
    if before and before[-1] in QUALIFYING_SIGNS:
        return QUALIFYING_SIGNS[before[-1]], 1
    named: list[Qualifier] = ["over", "nearly", "about", "under"]
    size, name = max((cue_at_end(before, getattr(sentence.language, name)), name) for name in named)
    if size:
        return name, size
    has_plus = "+" in sentence.words[amount.first : amount.end] or sentence.word(amount.end) == "-plus"
    return ("over", 0) if has_plus else ("", 0)


def figures_of(sentence: Sentence) -> Iterator[Figure]:
    amounts = amounts_in(sentence)
    if not amounts:
        return
    own_length = len(sentence.text) - len(sentence.passage.caption)
    for at, (amount, kind) in enumerate(zip(amounts, kinds_of(sentence, amounts))):
        if sentence.spans[amount.first][0] >= own_length:
            return  # The caption is a passage too, and its numbers are read there.
        before = sentence.words_before(amount.first, REACH)
        end = amounts[at + 1].end if kind == "score" else amount.end
        qualifier, size = qualifier_of(sentence, amount, before)
        yield Figure(
            value=amount.value,
            other=amount.other,
            step=amount.step,
            unit=amount.unit,
            kind=kind,
            qualifier=qualifier,
            before=before,
            lead=before[: len(before) - size],
            after=sentence.words[end : end + REACH],
            sentence=sentence,
            amount=amount,
            amounts=amounts,
        )


def figures_in(passage: Passage, language: Language, wanted: Callable[[str], object] = bool) -> Iterator[Figure]:
    """Yield the figures of the sentences that `wanted` accepts. Most sentences then need not be tokenised at all."""
    if passage.role in ("address", "row", "contact") or not may_hold_number(passage.text):
        return
    notation = language_named(passage.lang) or language
    for start, end in sentence_spans(passage.text, notation):
        text = passage.text[start:end]
        if wanted(text) and may_hold_number(text):
            yield from figures_of(read_sentence(passage, start, end, notation))


# --- Phrases, bare figures, price periods and word roots ---


def clause_of(words: Sequence[str]) -> Words:
    """Return the words up to the first punctuation or number."""
    return tuple(takewhile(lambda word: word not in STOPS and not is_number(word), words))


def starts_compound(words: Sequence[str], at: int) -> bool:
    return at + 1 < len(words) and words[at + 1].startswith("-") and is_word(words[at + 1])


def noun_phrase(words: Sequence[str], language: Language) -> Words:
    """Return the words up to the first `small` word that does not start a compound, as "on" does in "on-time"."""
    clause = list(filter(is_word, clause_of(words)))
    for at, word in enumerate(clause):
        if word in language.small and not starts_compound(clause, at):
            return tuple(clause[:at])
    return tuple(clause)


LONGEST_BARE_FIGURE = 30  # A bare figure (see `is_bare_figure`) has at most this many characters.


# A score like "4.9/5" and a spaced number like "12 500" are one figure, though they have several numbers.
SCORE_OR_SPACED = re.compile(r"\D*(?:\d(?:[.,]\d+)?\D+(?:5|10)|[\d ]+(?:/ ?100)?)\D*")


@cache
def words_beside_bare_figure() -> Cues:
    """Return the words that may stand beside the number in a bare figure, such as "over", "million" and "years"."""
    qualifiers = in_any_language("over", "about", "nearly", "since", "percent", "measures", "of")
    magnitudes = chain.from_iterable(language.magnitudes for language in LANGUAGES.values())
    return frozenset(chain(*map(str.split, qualifiers), magnitudes, CURRENCY_SIGNS, ("x", "plus")))


def is_bare_figure(text: str) -> bool:
    """Say whether the text is a figure that needs a label from its surroundings: "500+", "über 40 Jahre", "4.9/5"."""
    if len(text) > LONGEST_BARE_FIGURE or not DIGIT.search(text) or "(" in text[1:]:
        return False
    words = words_of(text)
    if len(list(filter(is_number, words))) != 1 and not SCORE_OR_SPACED.fullmatch(text):
        return False
    return all(word in words_beside_bare_figure() for word in words if is_word(word))


PERIOD_WITHIN = 80  # A price's period is sought in this many characters after it.
# The search for a price's period ends at the next currency, the end of the sentence or a semicolon.
PRICE_END = re.compile(rf"{PRICE_SIGN.pattern}|{NOT_AFTER_TAX_NOTE}[.!?] (?=[A-Z])|;")


def period_of(sentence: Sentence, amount: Amount) -> str:
    """Return the unit of time that a price is charged for, or "" if it has none.

    The unit is "months" in "£9 a month", "£9/mo", "£9 per user, per month" and "£9 excl. VAT monthly".
    """
    passage, language = sentence.passage, sentence.language
    end = sentence.offset + sentence.spans[amount.end - 1][1]
    rest = " ".join((passage.text[end : end + PERIOD_WITHIN], passage.caption, passage.continuation))
    words = words_of(PRICE_END.split(rest)[0])[:IN_REACH]
    uncounted = (word for lead, word in zip(("/", *words), words) if not is_number(lead))
    return next(filter(None, (language.durations.get(word) or language.rates.get(word) for word in uncounted)), "")


ROOT_LETTERS = 5


@lru_cache(maxsize=CACHED_WORDS)
def root_of(word: str, language: Language) -> str:
    """Return the start that related words share, such as "announced" and "announcement".

    The root is empty for `small` words, fillers, number words and punctuation.
    """
    word = word.lstrip("-")
    if len(word) < 2 or not word[0].isalpha() or word in CITING | ORDINAL_ENDINGS:
        return ""
    empty = ("small", "over", "about", "nearly", "percent", "magnitudes", "fillers", "attribution")
    if any(word in getattr(language, name) for name in empty) or spelled_value(word, language):
        return ""
    verbal = "|".join(in_any_language("verb_endings"))
    return stem(re.sub(rf"(?<=\w{{3}})(?:{verbal})$", "", word))[:ROOT_LETTERS]


def roots_of(words: Iterable[str], language: Language) -> frozenset[str]:
    return frozenset(root_of(word, language) for word in words) - {""}


# ==================================================================================================
# 4. Sheets
# ==================================================================================================
# This section reads the rows of a CSV file, as a spreadsheet or an editor last saved it. It also writes
# changed and new rows in the file's own separator, line ends and encoding.

HEADER_WITHIN = 20  # The header is sought in this many rows, because a spreadsheet may have a title above it.
BYTE_ORDER_MARK = "\ufeff"  # Without this byte order mark, Excel reads UTF-8 as ANSI.
FORMULA_STARTS = ("=", "+", "-", "@")
Cells = Mapping[str, object]  # The keys are the names of the columns.


def file_encoding(data: bytes) -> str:
    """Return the encoding in which an editor, PowerShell or a spreadsheet saved a text file."""
    if data.startswith((codecs.BOM_UTF16_LE, b"{\0")):
        return "utf-16-le"
    if data.startswith((codecs.BOM_UTF16_BE, b"\0{")):
        return "utf-16-be"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data)  # The data may be cut off in the middle of a character.
    except UnicodeDecodeError:
        return "utf-8" if data.startswith(codecs.BOM_UTF8) else "cp1252"
    return "utf-8"


def decoded(data: bytes, encoding: str = "") -> str:
    text = data.decode(encoding or file_encoding(data), "replace").lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def printable(text: str) -> str:
    return text if text.isprintable() else re.sub(f"[^\\S{GROUP_SPACE}]", " ", INVISIBLE.sub("", text))


def formula_safe_cell(cell: object) -> str:
    """Return a cell's text, with an apostrophe in front if a spreadsheet would otherwise run it as a formula."""
    # A spreadsheet may split the cell at a comma or a semicolon, so no formula may start right after one.
    text = re.sub("([;,])(?=[=+@-])", r"\1 ", printable(str(cell)))
    return "'" + text if text.lstrip().startswith(FORMULA_STARTS) else text


def csv_line(cells: Iterable[object], delimiter: str = ",", spell: Callable[[object], str] = formula_safe_cell) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(map(spell, cells))
    return line.getvalue()


class Row(NamedTuple):
    number: int  # The row has this number in a spreadsheet, which counts from 1.
    lines: slice  # The row fills these lines of the file.
    cells: Mapping[str, str]  # The cells are keyed by column, and keep their line breaks.
    has_surplus: bool = False  # The row has filled cells beyond the last column of the header.

    def cell(self, column: str, line_break: str = " ") -> str:
        return self.cells.get(column, "").replace("\n", line_break)


class Sheet(NamedTuple):
    """A CSV file as read. Its bytes are kept, so that an edit can leave all other lines as they are."""

    data: bytes
    delimiter: str
    columns: Sequence[str]  # The names are in lower case, with _ for a space or a hyphen.
    header: Row
    rows: Sequence[Row]  # Empty rows are left out. Sorting may have moved some rows above the header.

    def record(self, old: Sequence[str], changes: Cells, encoding: str) -> str:
        """Return one row as CSV text, made from its `old` lines with some cells changed, and without a line end."""
        cells = next(csv.reader(old, delimiter=self.delimiter, skipinitialspace=True), [])
        cells += [""] * (len(self.columns) - len(cells))
        for name in changes.keys() & self.columns:
            cells[self.columns.index(name)] = (
                formula_safe_cell(changes[name]).encode(encoding, "replace").decode(encoding)
            )
        return csv_line(cells, self.delimiter, str).removesuffix("\r\n")

    def edited(self, changes: Iterable[tuple[Row, Cells | None]] = (), added: Iterable[Cells] = ()) -> bytes:
        """Return the file with some rows changed, dropped or added, and every other line as it was."""
        encoding = file_encoding(self.data)
        lines = io.StringIO(self.data.decode(encoding, "surrogateescape"), newline="").readlines()
        end = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
        lines[-1] += when(not lines[-1].endswith(("\n", "\r")), end)
        for row, cells in sorted(changes, key=lambda change: -change[0].number):
            lines[row.lines] = [] if cells is None else [self.record(lines[row.lines], cells, encoding) + end]
        lines += (self.record((), cells, encoding) + end for cells in added)
        return "".join(lines).encode(encoding, "surrogateescape")


def column_name(cell: str) -> str:
    return re.sub("[ -]", "_", tidy(cell).lower())


def cell_value(cell: str) -> str:
    """Return a cell's text without the apostrophe or ="…" that stops it being read as a number or a formula."""
    text = "\n".join(filter(None, map(tidy, cell.split("\n"))))
    return re.sub(r"""^'(?=[\d(=+@-])|^="(.*)"$""", r"\1", text)


def records_of(lines: Sequence[str], delimiter: str) -> Iterator[tuple[int, slice, list[str]]]:
    """Yield the number, the lines and the cells of each row."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    for number, cells in enumerate(reader, 1):
        yield number, slice(start, reader.line_num), cells
        start = reader.line_num


def rows_of(lines: Sequence[str], delimiter: str, columns: Sequence[str], name: str) -> Iterator[Row]:
    """Yield the rows. An unclosed quotation mark is an error, as it would take the rows below into its cell."""
    start = 0
    try:
        for number, span, cells in records_of(lines, delimiter):
            if span.stop - start > 1:
                next(csv.reader(lines[span], delimiter=delimiter, skipinitialspace=True, strict=True))
            values = list(map(cell_value, cells))
            yield Row(number, span, dict(zip(columns, values)), any(values[len(columns) :]))
            start = span.stop
    except csv.Error:
        raise UsageError(
            f"{name}, line {start + 1}: a quotation mark is never closed; close it, or remove it"
        ) from None


def header_of(text: str, needed: Collection[str]) -> tuple[str, int, list[str]] | None:
    """Return the separator, the row number and the columns of the first row that has the `needed` columns."""
    for delimiter in ",;\t|":
        with contextlib.suppress(csv.Error):
            for number, _, cells in islice(records_of(text.split("\n"), delimiter), HEADER_WITHIN):
                if set(needed).issubset(columns := list(map(column_name, cells))):
                    return delimiter, number, columns
    return None


def read_sheet(data: bytes, needed: Collection[str], name: str) -> Sheet | None:
    """Return the sheet, or None if it has no header with the `needed` columns."""
    text = decoded(data)
    found = header_of(text, needed)
    if not found:
        return None
    delimiter, number, columns = found
    rows = list(rows_of(io.StringIO(text).readlines(), delimiter, columns, name))
    header = rows.pop(number - 1)
    return Sheet(data, delimiter, columns, header, [row for row in rows if any(row.cells.values())])


class SheetLayout(NamedTuple):
    """A kind of sheet that runs append to."""

    name: str
    columns: Sequence[str]
    needed: Sequence[str]  # A file must have at least these columns.
    start: str = ""  # A new file starts with this text, such as a byte order mark.

    def read(self, data: bytes, path: str) -> Sheet:
        if not decoded(data).strip():
            data = f"{self.start}{','.join(self.columns)}\n".encode()
        sheet = read_sheet(data, self.needed, path)
        if not sheet:
            header = ",".join(self.needed)
            raise UsageError(
                f"{path} is no {self.name}: it lacks the header {header}. Put that on top, or name a new file."
            )
        return sheet


# ==================================================================================================
# 5. Facts file
# ==================================================================================================
# This section turns the JSON list into a Config, or raises one error that names every problem in the list.

PLACEHOLDER_SITE = "https://www.your-site.example"
NAMELESS_SITE = "http://localhost"  # A folder that is read without a list gets this address.
DEFAULT_WINDOW, LONGEST_WINDOW = 4, 12  # A window is how many words after a number are searched for a term.
LONGEST_ENDING = 2  # A plural or a grammatical case adds at most this many letters to a word.
WRITTEN_PHONE = re.compile(r"\(?\+?(?:[ ()./\u202f‐‑–-]{0,3}\d){6,16}")
WORDING_COLUMNS = ("phone", "text")  # These keys hold the value of a fact that is no quantity.
SURFACES = ("title", "desc", "h1", "body")  # A surface is a part of a page in which positioning rules want words.
# --init writes this example list.
STARTER = {
    "_help": "Replace the examples with your own. Keys that start with _ are comments.",
    "site": PLACEHOLDER_SITE,
    "facts": [
        {
            "_help": "terms are words that follow the number: '120 clients', '120 happy customers'",
            "id": "clients",
            "label": "Clients",
            "value": 120,
            "terms": ["client", "customer"],
            "retired": [],
            "source": "",
            "owner": "",
        },
        {
            "_help": "before holds phrases that stand before the number: 'founded in 2009'",
            "id": "founded",
            "label": "Founding year",
            "value": 2009,
            "before": ["founded in", "established in"],
        },
    ],
    "retired_phrases": [{"text": "Old Product Name", "note": "say New Product Name"}],
}


class Term(NamedTuple):
    """One or more words to look for. Each matches the start of a word, unless `whole` is set."""

    words: Words
    whole: bool = False
    is_ending: bool = False  # The list writes it with a star, as in "*kunden", so it matches the end of a compound.
    is_name: bool = False  # The list writes it with a capital.

    def matches_at(self, words: Sequence[str], at: int) -> bool:
        if at >= len(words) or self.words[0] not in words[at]:
            return False
        found = words[at : at + len(self.words)]
        return len(found) == len(self.words) and all(map(self.fits, self.words, found))

    def fits(self, wanted: str, word: str) -> bool:
        word = word.lstrip("-")
        if self.is_ending and wanted == self.words[0]:
            return word.endswith(wanted) if self.whole else wanted in word[-len(wanted) - LONGEST_ENDING :]
        return word == wanted if self.whole else word.startswith(wanted)

    def resembles_at(self, words: Sequence[str], at: int) -> bool:
        """Return whether the term stands at `at`, in singular or plural: "client base" resembles "clients"."""
        if stem(self.words[0]) not in words[at]:
            return False
        stems = tuple(map(stem, words[at : at + len(self.words)]))
        return self.matches_at(words, at) or (not self.whole and stems == tuple(map(stem, self.words)))


def other_spellings(term: Term) -> Iterator[Term]:
    """Yield the other spellings of a term that is a unit of time: "mo" for "month", and "jährige" for "Jahre"."""
    first, *rest = term.words
    for language in BASE_LANGUAGES:
        same = (word for word, unit in language.durations.items() if unit == language.durations.get(first))
        others = (
            word for word in same if len(word) > 1 and stem(first) not in word and word not in in_any_language("small")
        )
        yield from (Term((word, *rest), whole=True) for word in others)


class PathPattern(NamedTuple):
    written: str
    parts: Words  # These are the pieces between the stars.

    def covers(self, path: str) -> bool:
        return fits_wildcards(self.parts, path)


def fits_wildcards(parts: Sequence[str], text: str) -> bool:
    """Return whether `parts`, with anything between them, make up `text`. The search never backtracks."""
    if len(parts) == 1 or not text.startswith(parts[0]):
        return text == parts[0]
    at = len(parts[0])
    for part in parts[1:-1]:
        at = text.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return text.endswith(parts[-1], at)


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def target_of(url: str) -> str:
    """Return what follows the host in an address, or "/" if nothing does."""
    return url[len(origin_of(url)) :] or "/"


def host_of(url: str) -> str:
    """Return the host and port without "www.". Two addresses are on the same site if these are equal."""
    return origin_of(url).partition("//")[2].removeprefix("www.")


@lru_cache(maxsize=CACHED_WORDS)
def page_path(address: str) -> str:
    """Return the path of a page in one spelling, so that /about/, /about.html and /about/index.html are equal."""
    path = unquote(re.sub(r"^\w+://[^/]*|[?#].*", "", address))
    return "/" + re.sub(r"(?:(?:^|/)index)?\.html?$", "", path).strip("/")


@lru_cache(maxsize=CACHED_WORDS)
def page_key(url: str, site: str) -> str:
    """Return a key for a page that stays the same if its address gains a slash or the site moves to https.

    The keys of the site's own pages start with "/", and all others with their host.
    """
    host = when(host_of(url) != host_of(site), host_of(url))
    _, mark, query = url.partition("?")
    return host + page_path(url) + mark + query


def path_pattern(written: str) -> PathPattern:
    return PathPattern(written, tuple(page_path(written).split("*")))


class Scope(NamedTuple):
    """The pages to which an entry of the list applies. An empty `pages` means all of them."""

    pages: Sequence[PathPattern] = ()
    not_pages: Sequence[PathPattern] = ()

    def covers(self, path: str) -> bool:
        inside = not self.pages or any(pattern.covers(path) for pattern in self.pages)
        return inside and not any(pattern.covers(path) for pattern in self.not_pages)


EVERYWHERE = Scope()


class Wording(NamedTuple):
    """The values of a fact that is no quantity: a phone number or a text."""

    column: Literal["phone", "text"]
    accepted: Sequence[str]  # The approved value comes first.
    retired: Sequence[str]


@dataclass(frozen=True, eq=False)
class Fact:
    """One approved fact of the list, with the words by which pages are searched for it."""

    id: str
    label: str
    value: Decimal
    today: date  # The value is approved for this day.
    unit: str = ""
    terms: Sequence[Term] = ()
    before: Sequence[Words] = ()  # These phrases stand before the number, as "founded in" does.
    window: int | None = None  # None means the default window, which a long noun phrase may exceed.
    accepted: Collection[Decimal] = ()
    retired: Collection[Decimal] = ()
    rounding: bool = False  # An honest rounding of the value counts as a match.
    bounds: Sequence[Decimal] = ()  # These are the low and the high end of the list's `range`.
    near: Sequence[Term] = ()
    not_near: Sequence[Term] = ()
    scope: Scope = EVERYWHERE
    source: str = ""
    owner: str = ""
    checked: str = ""
    definition: str = ""  # This is a checksum of the fields that decide which figures are tied to the fact.
    wording: Wording | None = None  # A phone number or a text has this in place of a number.
    approved_before: Sequence[str] = ()  # The list approved these values in earlier runs.
    # These values are in `retired` only because the memory holds them, so they may be right roundings.
    remembered: Collection[Decimal] = ()

    @cached_property
    def spelled_terms(self) -> list[Term]:
        others = chain.from_iterable(other_spellings(term) for term in self.terms if not term.whole)
        return [*self.terms, *dict.fromkeys(others)]

    @cached_property
    def all_terms(self) -> list[Term]:
        """The terms, and the meaningful words of each `before` phrase, such as "founded" of "founded in"."""
        empty = in_any_language("small", "since", "over", "about", "in_year")
        telling = (tuple(word for word in phrase if word not in empty) for phrase in self.before)
        return [*self.spelled_terms, *(Term(words, whole=True) for words in dict.fromkeys(telling) if words)]

    @cached_property
    def words(self) -> Words:
        """The words of the terms and the `before` phrases. The label and the id are only names, and tie nothing."""
        return tuple(chain(*(term.words for term in self.terms), *self.before))

    @cached_property
    def is_year(self) -> bool:
        if self.unit or self.value % 1 or int(self.value) not in YEAR_RANGE:
            return False
        if has_cue(self.words, in_any_language("founding", "since")):
            return True
        return any(phrase[-1] in in_any_language("before_year") for phrase in self.before)

    @cached_property
    def periods(self) -> set[str]:
        """The periods of time that the fact's words name, such as "months" for a monthly price."""
        tables = [table for each in BASE_LANGUAGES for table in (each.durations, each.rates)]
        return {table[word] for table in tables for word in self.words if word in table}

    @cached_property
    def is_money(self) -> bool:
        return self.unit.lower() in CURRENCY_CODES

    @property
    def is_named_price(self) -> bool:
        """Whether the fact is a price whose `near` names what it is for, such as a plan."""
        return self.is_money and bool(self.near)

    @property
    def sort(self) -> str:
        """The unit of the value, or "phone" or "text". A value can only succeed a former one of the same sort."""
        return self.wording.column if self.wording else self.unit

    @property
    def signature(self) -> str:
        """A text that changes with anything that decides whether a page mentions the fact."""
        return f"{self.id} {self.definition} {when(self.wording, self.shown_value)}"

    @property
    def is_narrow(self) -> bool:
        """Whether `near` or `pages` limits where the fact applies."""
        return bool(self.near or self.scope.pages)

    @property
    def approved_now(self) -> Sequence[str]:
        """The values that are true today, as the JSON result stores them."""
        return self.wording.accepted if self.wording else list(map(str, sorted(self.accepted)))

    @property
    def is_sought(self) -> bool:
        """Whether the fact only stands for a value that --find names, and so approves no value."""
        return not self.approved_now

    @property
    def shown_value(self) -> str:
        if self.is_sought:
            return ""
        if self.wording:
            return self.wording.accepted[0]
        return shown_number(self.value, self.unit, self.is_year)

    def lists(self, value: Decimal | None) -> bool:
        """Return whether the value is an accepted or a retired one."""
        return value in self.accepted or value in self.retired


class Phrase(NamedTuple):
    """A retired phrase, which the site should no longer use."""

    text: str
    note: str
    scope: Scope


Requirements = Sequence[Sequence[str]]  # A page must meet every requirement, each by one of its alternatives.


class PositioningRule(NamedTuple):
    """The words that certain pages must have in their title, description, heading or text."""

    pages: Sequence[PathPattern]
    audience: str
    wants: Mapping[str, Requirements]  # The keys are among SURFACES.


class Positioning(NamedTuple):
    rules: Sequence[PositioningRule]
    exempt: Sequence[PathPattern]

    def exempts(self, path: str) -> bool:
        return any(pattern.covers(path) for pattern in self.exempt)

    def rule_for(self, path: str) -> tuple[PositioningRule, PathPattern] | None:
        covering = ((rule, pattern) for rule in self.rules for pattern in rule.pages if pattern.covers(path))
        return None if self.exempts(path) else next(covering, None)


class Ignore(NamedTuple):
    """An entry of the list's `ignore`, which says that certain findings are no fault."""

    kind: FindingKind
    subject: str
    value: Decimal | None
    scope: Scope
    text: str  # The text has been through `fold`.
    is_whole: bool  # If this is set, `text` is the whole sentence.
    reason: str
    until: date | None
    name: str  # A checksum of the entry serves as its name.


class Route(NamedTuple):
    """The source in which to verify a draft's claims that hold one of the keywords."""

    keywords: Sequence[Term]
    source: str


@dataclass(frozen=True)
class Config:
    today: date
    site: str = ""
    sitemaps: Sequence[str] = ()
    pages: Sequence[str] = ()
    extra_urls: Sequence[str] = ()
    crawl: bool = False
    language: str = ""
    facts: Sequence[Fact] = ()
    phrases: Sequence[Phrase] = ()
    positioning: Positioning | None = None
    ignore: Sequence[Ignore] = ()
    routes: Sequence[Route] = ()
    notes: Sequence[str] = ()  # These remarks are about the list itself.

    @cached_property
    def fact_by_id(self) -> dict[str, Fact]:
        return {fact.id: fact for fact in self.facts}

    @cached_property
    def has_former_values(self) -> bool:
        """Whether the list has a former value or a retired phrase.

        Attributes, scripts and files are searched only if it has.
        """
        return bool(self.phrases) or any(fact.wording.retired if fact.wording else fact.retired for fact in self.facts)

    def fact_of(self, finding: Finding) -> Fact | None:
        return self.fact_by_id.get(finding.subject) if finding.kind == "fact" else None


# --- Reading and checking JSON ---


def json_mistake(text: str, error: json.JSONDecodeError) -> tuple[int, str]:
    """Return the offset of the mistake in JSON that a person typed, and advice on how to correct it."""
    before, rest = text[: error.pos].rstrip(), text[error.pos :]
    if re.match(r",\s*[\]}]", rest) or (before.endswith(",") and rest.startswith(("]", "}"))):
        comma = error.pos if rest.startswith(",") else len(before) - 1
        return comma, "a trailing comma; remove the comma before the closing bracket"
    line = text[text.rfind("\n", 0, error.pos) + 1 :].partition("\n")[0]
    if re.search("[“”„‘’]", line) and not rest.startswith('"'):
        return error.pos, 'curly quotes; JSON needs straight ones (")'
    if rest.startswith(("//", "/*", "#")):
        return error.pos, 'JSON has no comments; use a key that starts with _, like "_note": "..."'
    if rest.startswith("'"):
        return error.pos, 'single quotes; JSON needs double ones (")'
    if rest.startswith("```"):
        return error.pos, "a Markdown code fence; keep only what is between the fences"
    if not text.strip():
        return 0, "the file is empty; it needs a JSON object, { ... }"
    return error.pos, f"not valid JSON ({error.msg}); check the commas, quotes and brackets there"


def dict_without_repeated_keys(pairs: Sequence[tuple[str, Any]]) -> Json:
    """Return the pairs as a dict, and raise ValueError if a key other than a comment occurs twice."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1 and not key.startswith(("_", "$")):
            raise ValueError(f'the key "{key}" stands twice in one object; keep one')
    return dict(pairs)


def parse_json(text: str, name: str) -> Any:
    try:
        return json.loads(text, parse_float=Decimal, object_pairs_hook=dict_without_repeated_keys)
    except json.JSONDecodeError as error:
        at, advice = json_mistake(text, error)
        line = text.count("\n", 0, at) + 1
        raise UsageError(f"{name}, line {line}: {advice}") from None
    except (RecursionError, ArithmeticError):
        raise UsageError(f"{name}: nested too deeply, or a number is too large") from None
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from None


def as_number(value: object) -> Decimal | None:
    if isinstance(value, bool) or not isinstance(value, (int, Decimal)):
        return None
    return Decimal(value) if abs(Decimal(value).adjusted()) < MAX_DIGITS else None


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


class SheetEntry(dict[str, Any]):
    """A JSON object that was made from a row of a sheet. Error messages name that row."""

    def __init__(self, row: Row) -> None:
        super().__init__()
        self.place = f"row {row.number}"


class Fields:
    """Reads one JSON object key by key. It collects the problems, so that all are reported together."""

    def __init__(self, data: object, place: str, keys: str, problems: list[str]) -> None:
        self.place, self.joint = (data.place, ", column ") if isinstance(data, SheetEntry) else (place, ".")
        self.problems = self.all_problems = problems
        self.data: Json = data if isinstance(data, dict) else {}
        if not isinstance(data, dict):
            self.complain("", f"must be an object, {{ ... }}, with keys among: {', '.join(keys.split())}")
            self.problems = []  # What is no object lacks every key, so its further problems are discarded.
        for key in self.data:
            if key not in keys.split() and not key.startswith(("_", "$")):
                self.complain(key, "unknown key; " + suggestion(key, keys.split()))

    def raise_if_problems(self, name: str) -> None:
        """Raise one UsageError that lists the collected problems, if there are any."""
        if self.all_problems:
            shown, rest = self.all_problems[:100], len(self.all_problems[100:])
            heading = f"{name} has {counted(len(self.all_problems), 'problem')}:"
            raise UsageError("\n".join([heading, *shown, *([f"and {rest:,} more"] if rest else [])]))

    def complain(self, key: str, advice: str) -> None:
        """Record a problem with a key."""
        place = self.joint.join(filter(None, (self.place, key))) or "the top level"
        self.problems.append(tidy(f"{place}: {advice}"))

    def refuse(self, key: str, wanted: str) -> None:
        """Record that the value of a key is not what `wanted` describes."""
        found = json.dumps(self.data.get(key), default=float, ensure_ascii=False)
        self.complain(key, f"must be {wanted}, not {shortened(found, QUOTED_TEXT_LENGTH)}")

    def has(self, key: str) -> bool:
        return self.data.get(key) not in (None, "", [], {})

    def require(self, key: str, advice: str) -> None:
        if not self.has(key) or not tidy(str(self.data[key])):
            self.complain(key, f"is missing; {advice}")

    def text(self, key: str) -> str:
        if self.has(key) and not isinstance(self.data[key], str):
            self.refuse(key, "text in double quotes")
            return ""
        return tidy(self.data.get(key) or "")

    def choice(self, key: str, among: Sequence[str]) -> str:
        chosen = self.text(key)
        if chosen and chosen not in among:
            self.complain(key, f'"{chosen}" is not known; {suggestion(chosen, among)}')
        return chosen

    def items(self, key: str) -> list[Any]:
        """Return the value of a key as a list. A single entry counts as a list of one."""
        value = self.data[key] if self.has(key) else []
        return value if isinstance(value, list) else [value]

    def texts(self, key: str) -> list[str]:
        if not all(isinstance(item, str) for item in self.items(key)):
            self.refuse(key, 'a list of texts, like ["one", "two"]')
            return []
        return list(filter(None, map(tidy, self.items(key))))

    def flag(self, key: str) -> bool:
        if self.has(key) and not isinstance(self.data[key], bool):
            self.refuse(key, "true or false, without quotes")
        return self.data.get(key) is True

    def number(self, key: str) -> Decimal | None:
        number = as_number(self.data.get(key))
        if self.has(key) and number is None:
            self.refuse(key, "a plain number like 27000 or 4.8, without quotes, units or +")
        return number

    def whole_number(self, key: str, low: int, high: int) -> int | None:
        number = as_number(self.data.get(key))
        if self.has(key) and (number is None or number % 1 or not low <= number <= high):
            self.refuse(key, f"a whole number from {low} to {high}")
            return None
        return None if number is None else int(number)

    def numbers(self, key: str) -> list[Decimal]:
        numbers = [number for number in map(as_number, self.items(key)) if number is not None]
        if len(numbers) < len(self.items(key)):
            self.refuse(key, "a list of plain numbers, like [95, 100]")
        return numbers

    def day(self, key: str) -> date | None:
        day = date_in(self.text(key))
        if self.has(key) and not day:
            self.refuse(key, 'a date like "2026-03-31"')
        return day

    def terms(self, key: str, whole: bool = False) -> list[Term]:
        terms = [Term(words_of(text), whole, text.startswith("*"), text[0].isupper()) for text in self.texts(key)]
        return [term for term in terms if term.words]

    def patterns(self, key: str) -> list[PathPattern]:
        for text in self.texts(key):
            if not text.startswith(("/", "*")) and not is_web_address(text):
                self.complain(key, f'"{text}" is no path; start it with /, like "/shop/*"')
        return list(map(path_pattern, self.texts(key)))

    def scope(self) -> Scope:
        return Scope(self.patterns("pages"), self.patterns("not_pages"))

    def objects(self, key: str, keys: str) -> Iterator[Fields]:
        for at, item in enumerate(self.items(key)):
            name = item.get("id") if isinstance(item, dict) else None
            place = f"{self.place}.{key}[{at}]".lstrip(".") + (f" ({name})" if name else "")
            yield Fields(item, place, keys, self.problems)


def suggestion(wrong: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(wrong.lower()[:LONGEST_WORD], known, 1)
    return f'did you mean "{close[0]}"?' if close else f"use one of: {', '.join(known)}"


def date_in(text: str) -> date | None:
    """Return the date that an ISO text states, or None. A bare year or month stands for its first day."""
    parts = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[T ].*)?)?)?", text)
    try:
        return date(*(int(part or 1) for part in parts.groups())) if parts else None
    except ValueError:
        return None


def checksum(data: object) -> str:
    return f"{zlib.crc32(ascii(data).encode()):08x}"


# --- Reading each kind of entry ---


def read_unit(fields: Fields) -> str:
    unit = fields.text("unit")
    code = unit_code(CURRENCY_SIGNS.get(unit.lower(), unit))
    if unit.lower() in DURATION_UNITS:
        return unit.lower()
    if code not in ("", "%") and code.lower() not in CURRENCY_CODES:
        known = f'"%", a currency code like "EUR", or {", ".join(DURATION_UNITS)}'
        fields.refuse("unit", f'{known} (other units go in "terms")')
    return code


def read_values(fields: Fields, today: date) -> list[Decimal]:
    """Return the approved value, followed by the other true values."""
    value, since = fields.number("value"), fields.whole_number("since", 1000, today.year)
    if value is None and WRITTEN_PHONE.fullmatch(str(fields.data.get("value"))):
        fields.complain("value", 'if it is a phone number, write "phone" in place of "value"')
    if fields.has("value") and fields.has("since"):
        fields.complain("since", 'stands in place of "value"; keep one of the two')
    if not fields.has("since"):
        fields.require(
            "value", f"ask whoever owns “{fields.data.get('id')}”, and write the approved value, phone or text"
        )
    if since is None:
        return [value or Decimal(0), *fields.numbers("also_accept")]
    years = Decimal(today.year - since)  # The true count is one less until the anniversary, so both are accepted.
    return [years, years - 1, *fields.numbers("also_accept")]


def read_bounds(fields: Fields, value: Decimal) -> list[Decimal]:
    bounds = fields.numbers("range")
    if bounds and (len(bounds) != 2 or not bounds[0] <= value <= bounds[1]):
        fields.refuse("range", "[low, high], with the approved value between them")
    return bounds


LIST_KEYS = "site sitemap pages extra_urls crawl language facts retired_phrases positioning ignore routes"
# These keys decide which figures are tied to a fact. `Fact.definition` is a checksum of their values.
TYING_KEYS = "unit terms whole_words before window range near not_near pages not_pages"
FACT_KEYS = f"id label value since phone text also_accept retired rounding source owner checked {TYING_KEYS}"


def read_wording(fields: Fields) -> Wording | None:
    """Return the values of a phone or text fact, or None for any other fact."""
    given = [key for key in ("phone", "text", "value", "since") if fields.has(key)]
    if not given or given[0] not in WORDING_COLUMNS:
        return None
    for key in (*given[1:], *filter(fields.has, ("unit", "range", "rounding"))):
        fields.complain(key, f'cannot stand beside "{given[0]}"; remove one of the two')
    accepted, retired = [fields.text(given[0]), *fields.texts("also_accept")], fields.texts("retired")
    if set(map(fold, accepted)).intersection(map(fold, retired)):
        fields.complain("retired", "holds an approved value; remove it from one of the two")
    is_phone = given[0] == "phone"
    for text in filter(None, (*accepted, *retired)):
        if is_phone and not WRITTEN_PHONE.fullmatch(text):
            fields.complain("phone", f'"{text}" is no phone number; write it like "+44 20 7946 0018", as text')
        elif not re.search(r"[^\W_]", text):
            fields.complain("text", f'"{text}" has no letter or digit; write the name or address')
    return Wording("phone" if is_phone else "text", accepted, retired)


def with_numbers(fact: Fact, fields: Fields) -> Fact:
    """Return the fact with the fields that only a quantity has: its unit, values, rounding and range."""
    values, retired = read_values(fields, fact.today), set(fields.numbers("retired"))
    fact = replace(fact, unit=read_unit(fields))
    if not (fact.terms or fact.before or fact.is_named_price) and (fields.has("value") or fields.has("since")):
        fields.complain("terms", 'is missing; list words that follow the number, or use "before"')
    if retired.intersection(values) and not fields.has("since"):
        fields.complain("retired", "holds an approved value; remove it from one of the two")
    return replace(
        fact,
        value=values[0],
        accepted=set(values),
        retired=retired,
        rounding=fields.flag("rounding"),
        bounds=read_bounds(fields, values[0]),
    )


def read_fact(fields: Fields, today: date) -> Fact:
    fields.require("id", 'give the fact a short name, like "clients"')
    name, whole = fields.text("id"), fields.flag("whole_words")
    fact = Fact(
        id=name,
        label=fields.text("label") or name,
        value=Decimal(0),
        today=today,
        terms=fields.terms("terms", whole),
        before=[words_of(text) or (text,) for text in fields.texts("before")],
        window=fields.whole_number("window", 1, LONGEST_WINDOW),
        near=fields.terms("near", whole),
        not_near=fields.terms("not_near", whole),
        scope=fields.scope(),
        source=fields.text("source"),
        owner=fields.text("owner"),
        checked=fields.text("checked") if fields.day("checked") else "",
        definition=checksum([fields.items(key) for key in TYING_KEYS.split()]),
        wording=read_wording(fields),
    )
    return fact if fact.wording else with_numbers(fact, fields)


def read_facts(top: Fields, today: date) -> list[Fact]:
    facts = [read_fact(fields, today) for fields in top.objects("facts", FACT_KEYS)]
    for name, count in Counter(fact.id for fact in facts if fact.id).items():
        if count > 1:
            top.complain("facts", f'the id "{name}" is used {count} times; give each fact its own')
    return facts


def read_phrase(fields: Fields) -> Phrase:
    fields.require("text", "write the retired wording")
    return Phrase(fields.text("text"), fields.text("note"), fields.scope())


def read_requirements(fields: Fields, key: str) -> Requirements:
    wanted = [item if isinstance(item, list) else [item] for item in fields.items(key)]
    if not all(isinstance(text, str) and tidy(text) for each in wanted for text in each or [None]):
        fields.refuse(key, 'words that are needed, like ["vans", ["lease", "hire"]]')
        return []
    return [list(map(tidy, alternatives)) for alternatives in wanted]


def read_rule(fields: Fields) -> PositioningRule:
    fields.require("pages", 'name the paths that the rule covers, like "/shop/*"')
    wants = {key: read_requirements(fields, key) for key in SURFACES if fields.has(key)}
    if fields.has("term") and wants.keys() - {"body"}:
        fields.complain("term", "covers title, desc and h1; use either it or those three")
    if fields.has("term"):
        wants = {**dict.fromkeys(SURFACES[:3], read_requirements(fields, "term")), **wants}
    if not wants:
        fields.complain("term", "is missing; give a term, or clauses for title, desc, h1 or body")
    return PositioningRule(fields.patterns("pages"), fields.text("audience"), wants)


def read_positioning(top: Fields) -> Positioning | None:
    if not top.has("positioning"):
        return None
    fields = Fields(top.data["positioning"], "positioning", "rules exempt", top.problems)
    rules = list(map(read_rule, fields.objects("rules", "pages audience term title desc h1 body")))
    exempt = fields.patterns("exempt")
    return Positioning(rules, exempt) if rules else None


def read_ignore(fields: Fields, facts: Sequence[Fact], phrases: Sequence[Phrase]) -> Ignore:
    fields.require("reason", "say why this finding is no fault")
    if fields.has("fact") == fields.has("phrase"):
        fields.complain("", 'needs either "fact" (an id) or "phrase" (a retired phrase)')
    fact = fields.choice("fact", [fact.id for fact in facts])
    phrase = fields.choice("phrase", [phrase.text for phrase in phrases])
    return Ignore(
        kind="fact" if fact else "phrase",
        subject=fact or phrase,
        value=fields.number("value"),
        scope=fields.scope(),
        text=fold(fields.text("text")),
        is_whole=fields.flag("whole_text"),
        reason=fields.text("reason"),
        until=fields.day("until"),
        name=checksum(sorted(fields.data.items())),
    )


def read_route(fields: Fields) -> Route:
    fields.require("keywords", "list the words that mark a claim for this source")
    fields.require("source", "name a folder, a repository, a command or an address")
    return Route(fields.terms("keywords"), fields.text("source"))


def site_problem(site: str) -> str:
    if not is_web_address(site) or " " in site:
        return f'"{site}" is no web address; write it like "https://www.example.com"'
    if urlsplit(site).username:
        return "holds a password, which reports would show; pass it with --headers instead"
    return ""


def config_of(data: object, name: str, today: date, problems: Sequence[str] = ()) -> Config:
    """Return the Config for a parsed list, or raise a UsageError that names every problem in it."""
    top = Fields(data, "", LIST_KEYS, list(problems))
    site, language = top.text("site"), top.text("language")
    if site and site_problem(site):
        top.complain("site", site_problem(site))
    if language and not language_named(language):
        top.refuse("language", f"one of {', '.join(LANGUAGES)}")
    facts = read_facts(top, today)
    phrases = list(map(read_phrase, top.objects("retired_phrases", "text note pages not_pages")))
    ignore = top.objects("ignore", "fact phrase value pages text whole_text reason until")
    config = Config(
        today=today,
        site=site,
        sitemaps=top.texts("sitemap"),
        pages=top.texts("pages"),
        extra_urls=top.texts("extra_urls"),
        crawl=top.flag("crawl"),
        language=language,
        facts=facts,
        phrases=list({phrase.text: phrase for phrase in phrases}.values()),
        positioning=read_positioning(top),
        ignore=[read_ignore(fields, facts, phrases) for fields in ignore],
        routes=list(map(read_route, top.objects("routes", "keywords source"))),
    )
    top.raise_if_problems(name)
    return config


def read_config(text: str, name: str, today: date) -> Config:
    return config_of(parse_json(text, name), name, today)


# ==================================================================================================
# 6. Facts sheet
# ==================================================================================================
# This section reads the list as a spreadsheet saves it. The rows are turned into what the JSON list would hold, so that
# both forms pass the same checks. A cell that could mean two things is refused.

SHEET_COLUMNS = (*FACT_KEYS.split(), "phrase", "note")
KEY_COLUMNS = ("id", "phrase")  # The header row is recognised by one of these columns.
TEXT_LISTS = ("terms", "before", "near", "not_near", "pages", "not_pages")
NUMBER_LISTS = ("retired", "also_accept", "range")
FLAG_WORDS = {
    **dict.fromkeys(cues("true yes y x 1 wahr ja vrai oui verdadero sí vero waar verdadeiro sim"), True),
    **dict.fromkeys(cues("false no n 0 falsch nein faux non falso onwaar nee não"), False),
}
SHEET_NOTATION = replace(DEFAULT_LANGUAGE, groups_with_space=True)
PLAUSIBLE_FACTOR = (
    10  # A reading of an ambiguous number is plausible if it is within this factor of the approved value.
)
# This matches a phone number in the column "value". In the group `bare`, a spreadsheet has dropped the leading 0.
PHONE_AS_VALUE = re.compile(r"[+(0][\d(][\d ()/-]{6,}|(?P<bare>[\d -]{7,}(?!00)\d\d)")


class BadCell(Exception):
    """A cell cannot be read. The message says how to correct it."""


def cell_number(cell: str, delimiter: str) -> Amount:
    """Return the one number in a cell, or raise BadCell.

    A comma is ambiguous in a file with semicolons, since such files come from countries with either decimal mark.
    """
    if re.fullmatch(r"-?\d(?:[.,]\d{1,15})?[eE][+-]?\d\d?", cell):
        return Amount(0, 0, Decimal(cell.replace(",", ".")))
    sentence = read_sentence(Passage(cell, "", 0), 0, len(cell), SHEET_NOTATION)
    amounts = amounts_in(sentence)
    is_whole_cell = len(amounts) == 1 and (amounts[0].first, amounts[0].end) == (0, len(sentence.words))
    if not is_whole_cell or amounts[0].kind or "+" in cell:
        raise BadCell(f'"{cell}" is no plain number; write it like 27000, 4.8, 97% or £18.50')
    amount = amounts[0]
    if amount.other is None:
        return amount
    whole, decimal = max(amount.value, amount.other, key=abs), min(amount.value, amount.other, key=abs)
    if decimal % 1 == 0 or ("," in cell and delimiter != ";"):
        return amount._replace(value=whole)
    raise BadCell(f'"{cell}" may be {whole} or a number with decimals; write {whole}, or {decimal}0')


def cell_numbers(cell: str, delimiter: str, approved: Decimal) -> list[Decimal]:
    """Return the numbers that a cell lists, or raise BadCell.

    A comma with no space after it may separate two numbers or stand inside one, as in "950,900". The reading that is
    close to the approved value is chosen.
    """

    def is_plausible(value: Decimal) -> bool:
        return abs(approved) / PLAUSIBLE_FACTOR <= abs(value) <= abs(approved) * PLAUSIBLE_FACTOR

    numbers: list[Decimal] = []
    for part in filter(None, re.split(r", |; ?|,$", cell)):
        readings = []
        if "," in part and not re.search(r",0\d", part):
            readings.append([cell_number(piece, delimiter).value for piece in part.split(",")])
        try:
            readings.append([cell_number(part, delimiter).value])
        except BadCell:
            if not readings:
                raise
        plausible = [reading for reading in readings if all(map(is_plausible, reading))]
        if approved % 1 and delimiter == ";":  # The approved value has decimals, so a decimal comma is preferred.
            plausible = plausible[-1:]
        if len(readings) > 1 and len(plausible) != 1:
            raise BadCell(f'"{part}" may be one number or several; put a space after each comma of a list')
        numbers += (plausible or readings)[0]
    return numbers


def cell_date(cell: str) -> str:
    """Return a cell's date with the year first, or "" if it is no date or its day and month could be swapped."""
    parts = re.fullmatch(r"(\d\d?)([./-])(\d\d?)\2(?:20)?(\d\d)(?: .*)?", cell)
    written = cell.replace("/", "-")
    if parts:
        first, mark, second, year = parts.groups()
        is_day_first = mark == "." or int(first) > 12 or first == second
        written = f"20{year}-{second}-{first}" if is_day_first else when(int(second) > 12, f"20{year}-{first}-{second}")
    return when(date_in(written), written)


def cell_items(column: str, row: Row) -> list[str]:
    """Split a cell into the items of a list: at semicolons and line breaks, or at commas if it has neither.

    A term never holds a comma, so terms are always split there. The values of a text fact keep their commas if its
    approved text has one, as a street address may.
    """
    cell = row.cell(column, ";")
    keeps_commas = ";" in cell or (column in NUMBER_LISTS and "," in row.cell("text"))
    return re.split(";" if keeps_commas and column != "terms" else "[,;]", cell)


def cell_content(column: str, row: Row, entry: Json, delimiter: str) -> object:
    """Return what the JSON list would hold for a cell. A unit in the cell, as in "£18", is added to `entry`."""
    cell = row.cell(column)
    if column in TEXT_LISTS or (column in NUMBER_LISTS and (row.cell("phone") or row.cell("text"))):
        return cell_items(column, row)
    if column in NUMBER_LISTS:
        return cell_numbers(row.cell(column, ";"), delimiter, entry.get("value", Decimal(0)))
    phone = PHONE_AS_VALUE.fullmatch(cell) if column == "value" else None
    if phone and (not phone["bare"] or any(word in fold(row.cell("terms")) for word in PHONE_WORDS)):
        raise BadCell(f'if "{cell}" is a phone number, move it to a column phone; a count is written like 2,400,000')
    if column in ("value", "since", "window"):
        amount = cell_number(row.cell(column, "; "), delimiter)
        unit = CURRENCY_SIGNS.get(fold(row.cell("unit")), row.cell("unit"))
        if amount.unit and not unit:
            entry["unit"] = amount.unit
        elif amount.unit not in ("", unit) and unit.lower() not in SHARED_SIGNS.get(amount.unit, ()):
            raise BadCell(f'"{cell}" is not in the unit {unit}; correct one of the two')
        return amount.value
    if column in ("rounding", "whole_words"):
        return FLAG_WORDS.get(cell.lower(), cell)
    return cell_date(cell) if column == "checked" else cell


def sheet_entry(row: Row, delimiter: str, problems: list[str]) -> SheetEntry | None:
    """Return a row as a fact or a retired phrase. For a bad row it adds to `problems` and returns None."""
    entry = SheetEntry(row)
    if row.has_surplus:
        problems.append(f'{entry.place}: more cells than the header; put "quotes" around one that holds a {delimiter}')
        return None
    for column in filter(row.cell, SHEET_COLUMNS):
        try:
            entry[column] = cell_content(column, row, entry, delimiter)
        except BadCell as advice:
            problems.append(f"{entry.place}, column {column}: {advice}")
            return None
    if "phrase" not in entry:
        entry.pop("note", None)
        return entry
    entry["text"] = entry.pop("phrase")
    for column in ("id", "label", "owner", "source", "checked"):  # People may fill these on any row.
        entry.pop(column, None)
    return entry


def is_title(row: Row) -> bool:
    """Return whether a row above the header is a title, as opposed to a fact that sorting moved there."""
    return len(list(filter(None, row.cells.values()))) <= 2 and not any(map(row.cell, ("phone", "text", "phrase")))


def read_facts_sheet(data: bytes, name: str, today: date) -> Config:
    sheet = next(filter(None, (read_sheet(data, [column], name) for column in KEY_COLUMNS)), None)
    if not sheet:
        raise UsageError(
            f"{name} has no header row with a column id or phrase near its top; --init FILE.csv writes an example"
        )
    others = [each for each in sheet.columns if each not in SHEET_COLUMNS and each[:1].isalnum()]
    mistyped = [each for each in others if difflib.get_close_matches(each, FACT_KEYS.split(), cutoff=0.8)]
    problems = [f"column {each}: unknown; {suggestion(each, SHEET_COLUMNS)}" for each in mistyped]
    problems += [f"column {each}: it stands twice; keep one" for each in SHEET_COLUMNS if sheet.columns.count(each) > 1]
    listed: dict[str, list[SheetEntry]] = {"facts": [], "retired_phrases": []}
    notes = [f"Columns of {name} that mean nothing to the check: {', '.join(others)}."] if others else []
    for row in (row for row in sheet.rows if row.number > sheet.header.number or not is_title(row)):
        if entry := sheet_entry(row, sheet.delimiter, problems):
            listed["retired_phrases" if row.cell("phrase") else "facts"].append(entry)
        if row.cell("checked") and not cell_date(row.cell("checked")):
            notes.append(
                f"{name}, row {row.number}: its checked date is unclear; for a reminder, write it like 2026-03-31."
            )
    return replace(config_of(listed, name, today, problems), notes=notes)


def as_facts_sheet(listed: Json, delimiter: str) -> Iterator[str]:
    """Yield the lines of a sheet that holds a list's facts and retired phrases."""
    phrases = ({"phrase": each["text"], "note": each["note"]} for each in listed.get("retired_phrases", ()))
    entries = [*listed["facts"], *phrases]
    used = {"id", "label", "value", "unit", "terms", "before", "near", "retired", "owner"}.union(*entries)
    columns = [column for column in (*SHEET_COLUMNS, "_seen", "_help") if column in used]

    def cell(content: object) -> object:
        if isinstance(content, dict):
            return f"{content['value']} on {counted(content['pages'], 'page')} ({content['example']})"
        if isinstance(content, list):
            return "; ".join(str(cell(item)) for item in content)
        return "" if content is None else content

    yield BYTE_ORDER_MARK + csv_line(columns, delimiter)
    yield from (csv_line((cell(entry.get(column)) for column in columns), delimiter) for entry in entries)


# ==================================================================================================
# 7. Structured data
# ==================================================================================================
# This section turns JSON-LD and microdata, both given as JSON objects, into one passage for each value. A "node" is one
# such object. Each passage records whom its value describes, so that the firm's own telephone and street can be
# recognised, and an offer's price comes with its name and period.

JSON_STRING = r'("(?:[^"\\]+|\\.)*"?)'

PRICE_PROPERTY = "price"
PRICES = (PRICE_PROPERTY, "lowPrice", "highPrice")
CONTACTS = ("telephone", "streetAddress", "address", "legalAddress")
REST_OF_ADDRESS = ("extendedAddress", "postalCode", "addressLocality", "addressRegion")
REVIEW_PROPERTIES = {"review", "reviews", "reviewBody", "reviewRating"}
LONGEST_NODE_NAME = 80  # A node's name is cut to this many characters.
DEEPEST_PROPERTY = 3  # This many property names above a value's own are remembered.
SEARCHED_PREFIX_LENGTH = 40  # To find a value's line, the source is searched for this many of its first characters.
OF_THE_FIRM, OF_A_BRANCH, OF_OTHERS = range(3)  # These say whom a node describes, in the order of Owner.
PUBLISHING = {"publisher", "provider", "organizer"}  # A node to which one of these points is never read as a branch.
HOURS = ("openingHours", "opens", "closes", "dayOfWeek")
# These properties lead to a part of the firm, such as a branch or a contact point.
BRANCH_PROPERTIES = {"department", "subOrganization", "hasPOS", "location", "contactPoint", "legalAddress"}
OWNER_BY_PROPERTY = {
    **dict.fromkeys(("@graph", "publisher", "provider", "mainEntity", "offers", *CONTACTS), OF_THE_FIRM),
    "openingHoursSpecification": OF_THE_FIRM,
    **dict.fromkeys((*BRANCH_PROPERTIES, "about", "hoursAvailable", "specialOpeningHoursSpecification"), OF_A_BRANCH),
}
# A node of these types is not the firm, unless it has a further type.
NON_FIRM_TYPES = {"Person", "Patient", "Place", "EventVenue", "MusicVenue"}
EVENT = re.compile("Event|Festival|Hackathon|CourseInstance")
LONE_WEB_ADDRESS = re.compile(r"https?://\S*$|/\S*$")
TYPE_NAME = re.compile(r"\b\w+(?![\w./:])")  # A type's name may also be the end of an address, as in schema.org/Person.
POST, ARTICLE = re.compile("NewsArticle|BlogPosting"), re.compile("Article|BlogPosting")
# These types mark a price other than the one that is asked, such as a list price or a fee.
NOT_THE_PRICE = re.compile("(?i)strikethrough|list ?price|srp|minimumadvertised|invoice|chargespecification")
# The unit of a price, such as a month, may stand in a node under one of these properties.
PRICED_BY = ("priceSpecification", "referenceQuantity", "eligibleQuantity", "eligibleDuration")
UNIT_CODES = {"ANN": "year", "MON": "month", "WEE": "week", "HUR": "hour"}


class Microdatum(str):
    """The value of a microdata property (an itemprop), with the line on which it stands."""

    line: int
    is_shown: bool  # The value is the element's visible text, and so is also read as page text.


class NodeContext(NamedTuple):
    """What the nodes around a value say about it."""

    path: Words = ()  # These are the last few properties that lead to the value.
    owner: int = OF_THE_FIRM
    names: Words = ()  # These are the names of the nodes around the value, the nearest first.
    currency: str = ""  # The currency is left empty if a price here is a fee or is struck through.
    continuation: str = ""  # This becomes the field of that name in Passage.
    hours: str = ""  # The node's opening days and times are written here as one line.
    is_temporary: bool = False  # The node holds only between two dates.


def sloppy_json(text: str) -> Any:
    """Parse JSON, and repair the faults with which site themes print it.

    It may be wrapped in a comment or CDATA, hold comments or stray commas, or be escaped as HTML.
    """
    with contextlib.suppress(ValueError):
        return json.loads(text, strict=False, parse_float=str, parse_int=str)
    text = re.sub(r"<!\[CDATA\[|\]\]>|^\s*<!--|-->\s*$", "", text)
    if '"' not in text:
        text = html.unescape(text)
    text = re.sub(rf"(?s){JSON_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", lambda found: found[1] or "", text)
    text = re.sub(rf"(?s){JSON_STRING}|,(?=\s*[\]}}])", lambda found: found[1] or "", text)
    text = re.sub(r"(?s)\\(.)", lambda pair: pair[0] if pair[1] in '"\\/bfnrtu' else pair[1], text)
    text = re.sub(rf"(?s){JSON_STRING}|(?<=}});?\s*(?={{)", lambda found: found[1] or ",", text)
    return json.loads(f"[{text.strip().rstrip(';,')}]", strict=False, parse_float=str, parse_int=str)


def property_name(key: str, holder: Json, path: Words) -> str:
    """Return a property's name without its prefix.

    A "value" is named after its node's unit or name, or else after the property that holds the node.
    """
    name = re.split("[:/#]", key)[-1]  # schema:foundingDate
    if name not in ("value", "@value"):
        return name
    outer = path[-1] if path else ""
    given = holder.get("unitText") or holder.get("name")
    return given if isinstance(given, str) and outer != "numberOfEmployees" else outer


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def owner_by(key: str, value: object, holder: Json) -> int:
    """Return whom the value of a property describes.

    A plain value belongs to the node that holds it. A nested node describes someone else, unless its property says
    otherwise. OF_THE_FIRM leaves the owner as it is, because `Graph.values` takes the greater of the two.
    """
    if key == "location" and EVENT.search(str(holder.get("@type"))):
        return OF_OTHERS
    is_node = any(isinstance(item, dict) for item in as_list(value))
    return OWNER_BY_PROPERTY.get(key, OF_OTHERS if is_node else OF_THE_FIRM)


class Graph:
    """The nodes of a page's structured data. Nodes that share an @id are merged."""

    def __init__(self, data: list[Any], has_article: bool) -> None:
        # Some plug-ins call every page an Article, so that type counts only if the page has an <article> element.
        self.article = ARTICLE if has_article else POST
        self.nodes: dict[str, Json] = defaultdict(dict)
        # This holds the nodes that point to a node, by its @id and then by the property that points.
        self.referrers: dict[str, dict[str, Json]] = defaultdict(dict)
        # The key True holds the first publication date of an article, and False the first of any other node.
        self.dates: dict[bool, str] = {}
        for each in data:
            self.note(each, "", {})

    def note(self, data: Any, key: str, holder: Json) -> None:
        """Record the ids, referrers and publication dates of all nodes in `data`."""
        for node in as_list(data):
            if isinstance(node, dict):
                if "@id" in node:
                    self.nodes[str(node["@id"])].update(node)
                    self.referrers[str(node["@id"])][key] = holder
                if "datePublished" in node and key not in REVIEW_PROPERTIES:
                    self.dates.setdefault(
                        bool(self.article.search(str(node.get("@type")))), self.text_of(node["datePublished"])
                    )
                for name, item in node.items():
                    self.note(item, name, node)

    def whole(self, node: Json) -> Json:
        """Return a node together with the properties that other nodes with its @id have."""
        return {**self.nodes[str(node.get("@id"))], **node}

    def text_of(self, value: object) -> str:
        """Return a value as a short text. A list gives its first item, and a node its name."""
        if isinstance(value, dict):
            return self.text_of(self.whole(value).get("name"))
        if isinstance(value, list) and value:
            return self.text_of(value[0])
        return tidy(value[:LONGEST_NODE_NAME]) if isinstance(value, str) else ""

    def context_from_referrers(self, node: Json, holder: NodeContext) -> NodeContext:
        """Return the context that a node gets from the nodes that point to its @id.

        A venue, a branch or an offer is then read as one even if it is only pointed to, and not nested.
        """
        if "@id" not in node:
            return holder
        referrers = self.referrers[str(node["@id"])]
        key = min(referrers.keys() & {*BRANCH_PROPERTIES, "offers"}, default="")
        if not key or PUBLISHING & referrers.keys():
            return holder
        return holder._replace(owner=owner_by(key, node, referrers[key]), names=(self.text_of(referrers[key]),))

    def inside(self, node: Json, outer: NodeContext) -> NodeContext:
        """Return the context of the values inside a node."""
        types = set(TYPE_NAME.findall(str(node.get("@type", ""))))
        name = self.text_of(node.get("name") or node.get("itemOffered"))
        is_other_price = "validForMemberTier" in node or NOT_THE_PRICE.search(
            f"{node.get('@type')} {node.get('priceType')}"
        )
        unit = when(PRICE_PROPERTY in node, self.unit_of(node))
        rest = ", ".join(self.text_of(node[key]) for key in REST_OF_ADDRESS if key in node)
        return NodeContext(
            path=outer.path,
            owner=OF_OTHERS if types and types <= NON_FIRM_TYPES else outer.owner,
            names=(name, *outer.names[:1]) if name else outer.names,
            currency=when(not is_other_price, self.text_of(node.get("priceCurrency")) or outer.currency),
            continuation=UNIT_CODES.get(unit, unit) or rest,
            hours=when("opens" in node, self.hours_of(node)),
            is_temporary="validFrom" in node or "validThrough" in node,
        )

    def unit_of(self, offer: Json, depth: int = 0) -> str:
        """Return what an offer's price is for, such as a month.

        Only PRICED_BY is followed, because an offer's delivery time and warranty have units too.
        """
        inner = (self.whole(node) for key in PRICED_BY for node in as_list(offer.get(key)) if isinstance(node, dict))
        units = (self.unit_of(node, depth + 1) for node in inner if depth < len(PRICED_BY))
        return self.text_of(offer.get("unitCode") or offer.get("unitText")) or next(filter(None, units), "")

    def hours_of(self, node: Json) -> str:
        """Return an OpeningHoursSpecification as a page would write it: "Monday, Friday 09:00-17:00"."""
        days = (self.text_of(day).rpartition("/")[2] for day in as_list(node.get("dayOfWeek")))
        opens, closes = (re.sub(r"(?<=\d:\d\d).+", "", self.text_of(node.get(key))) for key in ("opens", "closes"))
        return f"{', '.join(days)} {opens}-{closes}".strip()

    def values(self, data: Any, outer: NodeContext) -> Iterator[tuple[str, NodeContext]]:
        """Yield each string and number with its context, in the order of the source."""
        if isinstance(data, str):
            yield data, outer
        elif isinstance(data, list):
            for item in data:
                yield from self.values(item, outer)
        elif isinstance(data, dict):
            holder = self.inside(self.whole(data), self.context_from_referrers(data, outer))
            for key in (key for key in data if key not in ("@context", "@type", "@id", "@language")):
                name = property_name(key, data, holder.path)
                path, owner = (
                    (*holder.path[-DEEPEST_PROPERTY:], name),
                    max(holder.owner, owner_by(name, data[key], data)),
                )
                yield from self.values(data[key], NodeContext(path, owner, *holder[2:]))


def structured_passage(text: str, holder: NodeContext, line: int) -> Passage:
    """Return the passage for one value of structured data.

    A passage's label is part of the id that users' decisions name, so a street must stay without a label.
    """
    name = tidy(holder.path[-1]) if holder.path else ""
    is_review = not REVIEW_PROPERTIES.isdisjoint(holder.path)
    if LONE_WEB_ADDRESS.match(text):
        return Passage(text, STRUCTURED, line, role="address")
    passage = Passage(
        text,
        STRUCTURED,
        line,
        role="quote" if is_review else "",
        titles=holder.names,
        continuation=holder.continuation,
        heading="".join(holder.names[:1]),
        schema_property=name,
        owner=get_args(Owner)[holder.owner],
    )
    if name in CONTACTS:
        is_labelled = name == "telephone" and passage.owner
        return passage._replace(role="contact" if passage.owner else "", labels=(name,) if is_labelled else ())
    if name == "opens":
        return passage._replace(text=holder.hours, role="temporary" if holder.is_temporary else "contact")
    if name in PRICES and holder.currency and "priceComponent" not in holder.path:
        passage = passage._replace(text=f"{text} {holder.currency}")
    if name and not is_review and (is_bare_figure(text) or re.match(r"\d{4}-\d\d", text)):
        return passage._replace(lang="en", role="property", labels=(name,))
    return passage


class DataBlock(NamedTuple):
    """The parsed data of one JSON-LD script, with its source and first line, or all of a page's microdata."""

    data: Any
    source: str = ""
    line: int = 0


def structured_passages(blocks: Sequence[DataBlock], graph: Graph) -> Iterator[Passage]:
    """Yield the passages of a page's structured data. Visible microdata is left out, except the firm's contacts."""
    for data, source, line in blocks:
        at = 0
        for raw, holder in graph.values(data, NodeContext()):
            if isinstance(raw, Microdatum):
                line = raw.line
            elif (found := source.find(raw[:SEARCHED_PREFIX_LENGTH], at, at + MAX_SENTENCE)) >= 0:
                line, at = line + source.count("\n", at, found), found
            passage = structured_passage(without_tags(raw), holder, line)
            is_firms_contact = passage.role == "contact" and passage.owner == "firm"
            if passage.text and (is_firms_contact or not getattr(raw, "is_shown", False)):
                yield passage


def without_tags(markup: str) -> str:
    text = html.unescape(markup)
    return tidy(re.sub(r"</?[a-z][^<>]*>", " ", text) if "<" in text else text)


# ==================================================================================================
# 8. HTML
# ==================================================================================================
# This section reads markup. The Lexer finds the tags. The Reader gathers the text into Blocks, and collects all else
# that the page says: its links, descriptions and structured data. Four words are used from here on:
#
# - A "block" is the text between two tags of block-level elements, such as <p>, <div> or <td>.
# - A "box" is a piece of text that stands apart on the screen. A block is usually one box, but line breaks or inline
#   elements can make several of it, as in <b>500</b><i>Clients</i>. Each box becomes a Block record of its own.
# - A "marker" is a control character that stands for markup in a block's text while the block is being read. Text that
#   still holds its markers is called `marked`.
# - A "seam" is a place inside a block where an inline tag, or a line end inside markup, stood. A marker records it,
#   since the text on its two sides may or may not be one word or number.

# These are the markers:
# - OPENS and CLOSES stand for the start tag and the end tag of an inline element, and BREAK for a line break.
# - HIDDEN_LINE_END stands for a line end inside markup, which only counts towards line numbers.
# - CODE stands on both sides of inline code in Markdown.
# - LINK_START and LINK_END stand after a link's text. In a draft, the link's address stands between them.
# - DECORATION encloses digits that are hidden from screen readers, and HIDDEN_TEXT text that is hidden from everyone.
OPENS, CLOSES, BREAK, HIDDEN_LINE_END, CODE, LINK_START, LINK_END, DECORATION, HIDDEN_TEXT = MARKERS = (
    "\1\2\3\4\5\6\7\10\16"
)
MARKERS_AND_SPACES = MARKERS + " \t\n"
INNER_MARKER = re.compile(f"[{MARKERS}\n]")
# This matches what a Block keeps as offsets: line ends, the edges of inline code, and the ends of links.
MARK = re.compile(f"([\n{HIDDEN_LINE_END}{CODE}]|{LINK_START}[^{LINK_END}]*{LINK_END})")

# This pattern matches whatever follows the start of a tag such as "<a", closed or not, so it never backtracks.
TAG = r"""<(/?)([a-zA-Z][^\s/>]*)([^>=]*(?:=\s*(?:"[^"]*"|'[^']*'|)[^>=]*){0,2000})[^>]*>?"""
TAG_AND_TEXT = re.compile(TAG + "(?P<text>[^<]*)")
# This quicker pattern is right unless the value of an attribute holds a ">".
QUICK_TAG_AND_TEXT = re.compile(r"<(/?)([a-zA-Z][^ \t\n\f/>]*)([^>]*)>?(?P<text>[^<]*)")
ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
ENTITY = re.compile(r"&(#\d{1,7};?|#[xX][0-9a-fA-F]{1,6};?|\w{2,32};|(?:amp|lt|gt|quot|nbsp)(?![\w=]))")
COMMENT_END = re.compile("--!?>")
RAW_TEXT_ENDS = {
    tag: re.compile(rf"</{tag}(?![^\s/>])[^>]*>?", re.IGNORECASE) for tag in ("script", "style", "title", "textarea")
}
VOID = cues("area base br col embed frame hr img input link meta param source track wbr")
BLOCK_TAGS = cues("""address article aside blockquote body button caption center datalist dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav
    noscript ol optgroup option p pre section select summary table tbody td text tfoot th thead tr ul""")
HEADINGS = cues("h1 h2 h3 h4 h5 h6")
# Each of these start tags ends the listed elements if they are still open.
IMPLIED_ENDS = {
    **dict.fromkeys(("dt", "dd"), cues("p dt dd")),
    **dict.fromkeys(("td", "th"), cues("p td th")),
    **dict.fromkeys(("tbody", "tfoot"), cues("p td th tr thead tbody")),
    **{"tr": cues("p td th tr"), "li": cues("p li"), "option": cues("option")},
}
ROLE_OF_TAG: dict[str, Role] = {
    **dict.fromkeys(HEADINGS, "heading"),
    **dict.fromkeys(("select", "option", "datalist", "label"), "option"),
    **dict.fromkeys(("template", "del", "s", "strike"), "unseen"),
    **dict.fromkeys(("blockquote", "q"), "quote"),
    "pre": "code",
}
SURROUNDINGS = cues("footer nav aside")
# `Context.within` records which of these elements are open.
LANDMARKS = cues("main article h1 p noscript svg sup") | SURROUNDINGS
CONTAINERS = cues("div section article aside figure li p")
TABLE_PARTS = cues("table tr td th")
# Only these tags need `Reader.context_of`.
CONTEXT_TAGS = LANDMARKS | TABLE_PARTS | {*ROLE_OF_TAG, "html", "iframe", "frameset", "time"}
MAX_DEPTH = 200  # Deeper elements become siblings, as in browsers. This bounds the search for an end tag.
ROLE_OF_CLASS: dict[Role, re.Pattern[str]] = {
    "quote": re.compile("testimonial|(?<![a-z])(?:quote|review)[_-]+(?:text|body|content|card)"),
    "biography": re.compile("team[_-]member|member[_-](?:bio|card)"),
    "case": re.compile("case[_-]stud"),
}
# An element's attributes are parsed for a role only if they hold one of these strings.
BLOCK_HINTS = ("line-through", "review", "onial", "quote", "member", "case")
INLINE_HINTS = ("line-through", "review", "material-", "hidden", "sr-only", "screen", "none")
BADGE = re.compile(r"""<(?:small|[^<>]{1,200}?[\s"'_-](?:badge|pill|chip|tag)\b)[^<>]{0,200}>\w""")
ICON_FONT = re.compile("material-(?:icons|symbols)")
STRUCK_STYLE = re.compile(r"""decoration[\w-]*:\s*line-through|[\s"']line-through""")
SCREEN_READER_ONLY = re.compile(
    "sr-only|screen-?reader|visually-?hidden|offscreen"
)  # Such text is for screen readers alone.
HIDDEN = re.compile(r"""[\s"'](?:hidden|d-none)(?![\w-])|display:\s*none""")
# Microdata takes these properties from the element's text if no attribute gives their value.
SHOWN_PROPERTIES = {"name", "priceCurrency", *CONTACTS, *REST_OF_ADDRESS, *HOURS}
CONTACT_LINK = re.compile(r"(?i)tel:|callto:|sms:|mailto:|(?:https?:)?//(?:wa\.me/|api\.whatsapp\.com/send)")
# The content of a <template> with such an attribute is shown, by the browser itself or by Alpine or Vue.
RENDERED_TEMPLATE = re.compile(r"(?i)shadowroot|\s(?:[xv]-|#)")
FIGURE_PART = re.compile(r"[\d\s.,+%$€£kKM]{1,60}")
LONGEST_PLACEHOLDER = 12  # A count-up's placeholder, such as "0+", is shorter than this many characters.
NEAREST_TAGS = 8  # This many tags or pieces of text are searched back for an implied end, or for a preceding link.
# For each <meta> tag that is read, this gives the words in which a report says where its text stands.
META_PLACES = {
    "description": DESCRIPTION,
    **dict.fromkeys(("og:description", "twitter:description"), SOCIAL),
    **dict.fromkeys(("og:title", "twitter:title", "og:site_name", "author"), SHARE_TITLE),
    **dict.fromkeys(("og:image:alt", "twitter:image:alt"), ALT_TEXT),
}
# Only a <meta> tag that holds one of these strings is parsed.
RELEVANT_META = re.compile("og:|twitter:|description|author|refresh|itemprop|published")
# A script counts up to the number in one of these data attributes. The vague ones have other uses too.
SURE_COUNTER_NAMES = (
    r"(?:[a-z]+-)*(?:target|count|counter|countup|count-?to|to-?value|end-?val(?:ue)?"
    r"|(?:purecounter|count|counter|countup)-(?:end|to|value|number)|final(?:-value)?"
    r"|target-(?:value|number|count)|number-value)"
)
VAGUE_COUNTER_NAMES = "to|end|stop|max|num|number|val|value|percent"
COUNTER_TARGET = r"[$€£]?\d[\d.,]{0,20}[km]?[+%]?"
END_OF_TARGET = r"""\s*(?:["']|$)|\s+(?:[\w-]+=|[^\W\d]{4})"""  # The value ends, or a word follows the number.
COUNT_UP = re.compile(  # Both "aria-label" and "data-" are matched from an "a", which keeps the search quick.
    rf"a(?:ria-label|(?<=da)ta-(?:(?P<sure>{SURE_COUNTER_NAMES})|{VAGUE_COUNTER_NAMES}))"
    rf"""\s*=\s*["']?\s{{0,9}}(?P<target>{COUNTER_TARGET})(?={END_OF_TARGET})"""
)
NUMERIC_ATTRIBUTE = re.compile(r"""=[\s"'$€£]{0,12}\d""")
COUNTER_CLASS = re.compile("count|number|odometer|stat|timer", re.IGNORECASE)
NUMBER_TEXT = re.compile(r"\d(?:[\d.,'’\xa0\u202f]*\d)?")
SUFFIX = re.compile(r"[kKMB%€$]?\+?")
SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def unescaped(text: str) -> str:
    """Return a text with its entities decoded as in an attribute.

    Unlike html.unescape, this leaves the "&section=" of an address alone.
    """
    return ENTITY.sub(entity_text, text) if "&" in text else text


def entity_text(entity: re.Match[str]) -> str:
    if entity[1].startswith("#"):
        return html.unescape(entity[0])
    return html.entities.html5.get(entity[1], entity[0])


def attributes(text: str) -> dict[str, str]:
    found = reversed(ATTRIBUTE.findall(text))  # Of two attributes with the same name, the first counts.
    return {name.lower(): unescaped("".join(value)) for name, *value in found}


class Lexer(HTMLParser):
    """Finds the tags and the text of a page.

    It keeps the loop of html.parser, and replaces the steps that are slow, raise errors or differ between Python
    versions. Every step here finishes without waiting for more input, and takes linear time. Attributes stay a string
    until they are needed. tests/test_documents.py compares the events with the plain parser's.
    """

    rawdata: str
    drawing = re.compile("(?!)")  # A subclass matches here the content of an <svg> that may be skipped.

    def __init__(self) -> None:
        super().__init__()
        self.at = 0  # The current tag or text starts at this offset.
        self.pieces: list[str] = []  # These are the texts and markers of the block that is being read.
        self.unclosed: set[str] = set()  # These tags, or "comment", are known to have no end in the rest of the page.

    def on_start(self, tag: str, attrs: str) -> None:
        raise NotImplementedError

    def on_end(self, tag: str) -> None:
        raise NotImplementedError

    def on_raw_text(self, tag: str, attrs: str, text: str) -> None:
        raise NotImplementedError

    def updatepos(self, i: int, j: int) -> int:
        self.at = j
        return j

    def parse_starttag(self, i: int) -> int:
        """Read a run of tags and the text between them, and return the offset at which other markup starts."""
        source, quick_match = self.rawdata, QUICK_TAG_AND_TEXT.match
        while found := quick_match(source, i):
            slash, name, attrs, text = found.groups()
            if attrs and (attrs.count('"') % 2 or "'" in attrs):
                found = TAG_AND_TEXT.match(source, i) or found
                slash, name, attrs, text = found.groups()
            tag, self.at, i = name.lower(), i, found.end()
            if slash:
                self.on_end(tag)
            elif tag in RAW_TEXT_ENDS and not attrs.endswith("/"):
                return self.read_raw_text(tag, attrs, found.start("text"))
            else:
                self.on_start(tag, attrs)
                if tag == "svg" and (drawing := self.drawing.match(source, found.start("text"))):
                    return self.passed_over(*drawing.span())
            if "\n" in attrs and self.pieces:
                self.pieces.append(HIDDEN_LINE_END * attrs.count("\n"))
            if text and not text.isspace():
                self.at = i - len(text)
                self.handle_data(html.unescape(text) if "&" in text else text)
            elif self.pieces and text:
                self.pieces.append(text)
        return i

    def parse_endtag(self, i: int) -> int:
        end = self.parse_starttag(i)
        return end if end > i else self.parse_pi(i)

    def read_raw_text(self, tag: str, attrs: str, start: int) -> int:
        closing = self.search_end(tag, RAW_TEXT_ENDS[tag], start)
        if closing:
            stop, end = closing.span()
        else:  # Only a script may hold tags, so any other unclosed element is taken to end at the next tag.
            stop = -1 if tag == "script" else self.rawdata.find("<", start)
            stop = end = len(self.rawdata) if stop < 0 else stop
        self.on_raw_text(tag, attrs, self.rawdata[start:stop])
        return self.passed_over(self.at, end)

    def search_end(self, name: str, end: re.Pattern[str], start: int) -> re.Match[str] | None:
        found = None if name in self.unclosed else end.search(self.rawdata, start)
        if not found:
            self.unclosed.add(name)
        return found

    def parse_comment(self, i: int, report: bool = True) -> int:
        closing = self.search_end("comment", COMMENT_END, i + 2)
        if not closing:
            return self.parse_pi(i)
        return self.passed_over(i, closing.end())

    def passed_over(self, start: int, end: int) -> int:
        """Skip a stretch of the source and return its end. Markers keep count of its line ends."""
        if self.pieces:
            self.pieces.append(HIDDEN_LINE_END * self.rawdata.count("\n", start, end))
        return end

    def parse_pi(self, i: int) -> int:
        return self.rawdata.find(">", i) + 1 or len(self.rawdata)

    def parse_html_declaration(self, i: int) -> int:
        return self.parse_pi(i)


Cell = tuple[int, int, int]  # A cell is identified by its table, row and column.


class Context(NamedTuple):
    """What an element passes on to its content."""

    lang: str = ""
    role: Role = ""
    cell: Cell | None = None
    within: Cues = frozenset()  # These LANDMARKS are open around the content.
    item: Json | None = None  # The content belongs to this microdata item.


SAME_BLOCK = MAX_DEPTH * 2  # A box gets this depth if it follows another box of the same block.


class Block(NamedTuple):
    """The text of a block, or of one of its boxes, without markers."""

    text: str
    line: int
    context: Context
    depth: int  # This is the depth of the innermost element that holds both this block and the one before.
    line_ends: Sequence[int] = ()
    marks: Sequence[tuple[int, str]] = ()
    struck: str = ""  # This field and the two above it become the fields of the same names in Passage.


def cells_spanned(written: str) -> int:
    return int(written) if re.fullmatch("[1-9][0-9]?", written) else 1


@dataclass
class Grid:
    """Gives each cell of one table its row and column."""

    number: int
    row: int = -1
    column: int = 0
    taken_until: dict[int, int] = field(default_factory=dict)  # A rowspan fills each column up to this row.

    def next_row(self) -> None:
        self.row, self.column = self.row + 1, 0

    def next_cell(self, attrs: str) -> Cell:
        spans = attributes(attrs) if "span" in attrs.lower() else {}
        width, height = (cells_spanned(spans.get(name, "")) for name in ("colspan", "rowspan"))
        while self.column in self.taken_until and self.taken_until[self.column] >= self.row:
            self.column += 1
        first = self.column
        self.column += width
        if height > 1:
            self.taken_until.update(dict.fromkeys(range(first, self.column), self.row + height - 1))
        return self.number, self.row, first


class CountUp(NamedTuple):
    """A number up to which a script will count, in place of the placeholder that the markup shows."""

    target: str
    prefix: str
    suffix: str
    sure: bool  # Unless this is set, the target only replaces a placeholder of 0.
    is_widget: bool  # The element's class says that it is a counter.
    depth: int = 0

    def filled_in(self, shown: str) -> str:
        """Return the text as it will stand when the script has finished counting."""
        placeholder = NUMBER_TEXT.search(shown)
        if not placeholder:
            return self.prefix + self.target + self.suffix + shown
        before, after = shown[: placeholder.start()], shown[placeholder.end() :]
        is_zero = not placeholder[0].strip("0.,")
        if not is_zero and (not self.sure or re.match(r"\s?[kKMB]\b", after)):
            return shown
        prefix = "" if self.prefix in before + self.target else self.prefix
        suffix = "" if self.suffix.strip() in after + self.target else self.suffix
        return before + prefix + self.target + suffix + after


def count_up_of(attrs: str, is_item: bool) -> CountUp | None:
    targets = list(COUNT_UP.finditer(attrs.lower()))
    if not targets:
        return None
    found = next((target for target in targets if target["sure"]), targets[0])
    named = attributes(attrs)

    def affix(*endings: str) -> str:
        return next((text for name, text in named.items() if name.endswith(endings)), "")

    is_widget = bool(COUNTER_CLASS.search(named.get("class", "")))
    is_sure = is_widget or (bool(found["sure"]) and not is_item)
    prefix, suffix = affix("prefix", "prepend"), affix("suffix", "postfix", "append")
    return CountUp(found["target"].replace("m", "M"), prefix, suffix, is_sure, is_widget)


def role_by_attributes(tag: str, lowered: str) -> Role:
    """Return the role that an element's class, style or ARIA attributes give to its content."""
    if STRUCK_STYLE.search(lowered):
        return "unseen"
    named = attributes(lowered)
    if tag in ("i", "span") and ICON_FONT.search(named.get("class", "")):
        return "unseen"  # The element's text is the name of an icon.
    if tag not in BLOCK_TAGS and named.get("aria-hidden") == "true":
        return "decoration"
    if tag not in BLOCK_TAGS and (SCREEN_READER_ONLY.search(lowered) or HIDDEN.search(lowered)):
        return "spoken" if SCREEN_READER_ONLY.search(lowered) else "hidden"
    if named.get("itemprop") in ("review", "reviewrating"):
        return "quote"
    for role, pattern in ROLE_OF_CLASS.items():
        if tag in CONTAINERS and pattern.search(named.get("class", "")):
            return role
    return ""


class AttributeEffects(NamedTuple):
    """What an element's attributes mean to the Reader."""

    lang: str
    role: Role
    count_up: CountUp | None
    is_microdata: bool


@lru_cache(maxsize=5000)
def effects_of(tag: str, attrs: str) -> AttributeEffects | None:
    """Return what an element's attributes mean, or None if they mean nothing to the Reader.

    A site repeats its tags, so the result is cached. Most attributes mean nothing, so plain searches come first and
    spare the parsing.
    """
    lowered = attrs.lower()
    role: Role = ""
    for hint in BLOCK_HINTS if tag in BLOCK_TAGS else INLINE_HINTS:  # This loop is twice as fast as any().
        if hint in lowered:
            role = role_by_attributes(tag, lowered)
            break
    lang = declared_lang(attrs) if "lang=" in lowered and tag != "html" else ""
    has_data = tag not in ("a", "button", "option") and ("data-" in lowered or "aria-label" in lowered)
    count_up = count_up_of(attrs, is_item=tag == "li") if has_data and NUMERIC_ATTRIBUTE.search(attrs) else None
    is_microdata = "itemprop" in lowered or "itemscope" in lowered
    return AttributeEffects(lang, role, count_up, is_microdata) if lang or role or count_up or is_microdata else None


class Reader(Lexer):
    """Records a page's blocks, how they nest, and the passages outside its text, such as the title.

    Its methods run for every tag of a site, so the common case makes as few calls as it can.
    """

    # The attributes that are used most are slots. With over 30 attributes in an object's dict, CPython looks up each of
    # them more slowly.
    __slots__ = ("anchor", "contexts", "count_up", "counted_to", "lines", "lowest", "started", "struck", "tags")
    drawing = re.compile(
        r"(?:\s*</?(?:path|g|circle|rect|line|polyline|polygon|ellipse|use)\b[^<>]*>){1,200}\s*(?=</svg)"
    )

    def __init__(self, is_draft: bool) -> None:
        super().__init__()
        self.is_draft = is_draft
        self.blocks: list[Block] = []
        self.places: list[Passage] = []  # These passages stand outside the page text.
        self.links: dict[str, int] = {}
        self.frames: list[str] = []
        self.translations: list[str] = []
        self.shown: dict[str, str] = {}  # This holds the texts of each contact link, by its address.
        self.dates: dict[bool, str] = {}  # The keys are those of `Graph.dates`.
        self.microdata: Json = {}  # This holds the properties outside any item, and the items under "@graph".
        self.data = [DataBlock(self.microdata)]
        self.gaps: list[Gap] = []
        self.firsts: dict[str, str] = {}  # This holds the first lang, base, refresh and title. Later ones are ignored.
        self.seen: set[str] = set()  # These CONTEXT_TAGS tags and raw text tags occur in the page.
        self.tags, self.contexts = [""], [Context()]  # Both lists have an entry for each open element.
        self.grids: list[Grid] = []
        self.count_up: CountUp | None = None
        self.struck = ""  # A struck-through price waits here for the end of its block.
        self.anchor = ""  # In a draft, this is the address of the open link.
        self.started = (0, Context(), 0)  # The current block started with this line, context and depth.
        self.lowest = 0  # This is the lowest depth since the last text.
        self.counted_to, self.lines = 0, 1

    def line(self) -> int:
        """Return the line of the current tag or text, counting on from the last call."""
        self.lines += self.rawdata.count("\n", self.counted_to, self.at)
        self.counted_to = self.at
        return self.lines

    def handle_data(self, data: str) -> None:
        context = self.contexts[-1]
        if context.role == "unseen" or (context.role == "spoken" and PRICE_SIGN.search(data)):
            self.note_struck(data)
            return
        if not self.pieces:
            if data.isspace():
                return
            self.started = (self.line(), context, self.lowest)
        if self.count_up and not data.isspace():
            data = self.counted_up(self.count_up, data)
        elif context.role == "decoration" and FIGURE_PART.fullmatch(data):
            data = DECORATION + data + DECORATION
        elif context.role == "hidden":
            data = HIDDEN_TEXT + data + HIDDEN_TEXT
        if "sup" in context.within:  # A footnote's number must not be read as a digit of the number before it.
            data = data.translate(SUPERSCRIPT)
        self.pieces.append(data)
        self.lowest = len(self.tags)

    def note_struck(self, text: str) -> None:
        """Record a struck-through price for the block in which it stands, or else for the price before or after it."""
        if not DIGIT.search(text):
            return
        if not self.pieces and self.blocks and is_bare_figure(self.blocks[-1].text):
            self.blocks[-1] = self.blocks[-1]._replace(struck=tidy(text[:SHORT_LINE_LENGTH]))
        self.struck = tidy(text[:SHORT_LINE_LENGTH])

    def counted_up(self, count_up: CountUp, shown: str) -> str:
        """Return a text inside a counter, with the target in place of its placeholder if it has one."""
        if DIGIT.search(shown) or shown.strip() in ("+", "%"):
            self.count_up = None
            is_placeholder = len(shown.strip()) < LONGEST_PLACEHOLDER or shown.lstrip().startswith("0")
            return count_up.filled_in(shown) if is_placeholder else shown
        # An element with words only wraps the counter, so only a placeholder shows where the number belongs.
        if any(map(str.isalpha, shown)):
            self.count_up = count_up._replace(sure=count_up.is_widget)
        return shown

    def on_start(self, tag: str, attrs: str) -> None:
        if self.pieces:
            self.mark_start(tag)
        if tag in IMPLIED_ENDS or (tag in BLOCK_TAGS and "p" in self.contexts[-1].within):
            self.end_implied(IMPLIED_ENDS.get(tag, ("p",)))
        if tag in VOID:
            self.read_void(tag, attrs)
            return
        if len(self.tags) > MAX_DEPTH:
            self.on_end(self.tags[-1])
        context = self.contexts[-1]
        if tag in CONTEXT_TAGS:
            context = self.context_of(tag, attrs, context)
        if attrs and context.role != "unseen":
            effects = effects_of(tag, self.read_link(attrs) if tag == "a" else attrs)
            context = self.with_effects(effects, tag, attrs, context) if effects else context
        self.tags.append(tag)
        self.contexts.append(context)
        if "svg" in context.within and attrs.endswith("/"):
            self.on_end(tag)

    def mark_start(self, tag: str) -> None:
        """End the current block at a start tag, or add the tag's marker to it."""
        if self.contexts[-1].role == "unseen" and "template" in self.tags:
            return
        if tag in BLOCK_TAGS:
            self.end_block()
        elif tag == "br":
            self.pieces.append(BREAK)
        elif (tag == "a" and self.follows_link_or_digit()) or self.starts_badge():
            self.pieces.append(" " + OPENS)
        elif tag != "wbr":
            self.pieces.append(OPENS)

    def follows_link_or_digit(self) -> bool:
        """Return whether the text so far ends with a link or a digit.

        On the screen, a link is apart from a link or a number before it, with or without a space between them.
        """
        texts = (piece for piece in reversed(self.pieces[-NEAREST_TAGS:]) if piece not in (OPENS, CLOSES))
        return next(texts, "").endswith((LINK_END, *"0123456789"))

    def starts_badge(self) -> bool:
        """Return whether a badge or small print starts here. It is a word of its own, though no space precedes it."""
        ending = self.pieces[-1][-2:]
        return ending.isalpha() and ending.islower() and bool(BADGE.match(self.rawdata, self.at))

    def end_implied(self, ended: Collection[str]) -> None:
        for tag in reversed(self.tags[-NEAREST_TAGS:]):
            if tag in ended:
                self.on_end(tag)
            elif tag in BLOCK_TAGS or tag == "template":
                return

    def role_of(self, tag: str, attrs: str, outer: Context) -> Role:
        role = ROLE_OF_TAG.get(tag, "")
        if role == "unseen":
            return outer.role if tag == "template" and RENDERED_TEMPLATE.search(attrs) else role
        if outer.role not in ("", "heading"):
            return outer.role
        is_page_footer = tag == "footer" and outer.within.isdisjoint(("article", "main"))
        if self.is_draft and (tag == "nav" or is_page_footer):
            return "furniture"
        return role or outer.role

    def context_of(self, tag: str, attrs: str, outer: Context) -> Context:
        self.seen.add(tag)
        if tag == "html":
            self.firsts.setdefault("lang", declared_lang(attrs))
        elif tag == "time" and "article" in outer.within and (given := attributes(attrs).get("datetime")):
            self.dates.setdefault(True, given)
        elif tag == "iframe":
            self.frames.append(attributes(attrs).get("src", ""))
        cell = self.open_table_part(tag, attrs) if tag in TABLE_PARTS else outer.cell
        within = outer.within | {tag} if tag in LANDMARKS else outer.within
        return Context(outer.lang, self.role_of(tag, attrs, outer), cell, within, outer.item)

    def open_table_part(self, tag: str, attrs: str) -> Cell | None:
        """Start a table, a row or a cell. For a cell, return its position in the table."""
        if tag == "table":
            self.grids.append(Grid(self.at))
        elif self.grids and tag == "tr":
            self.grids[-1].next_row()
        elif self.grids:
            return self.grids[-1].next_cell(attrs)
        return None

    def with_effects(self, effects: AttributeEffects, tag: str, attrs: str, context: Context) -> Context:
        if effects.count_up:
            self.count_up = effects.count_up._replace(depth=len(self.tags))
        keeps_role = effects.role in ("decoration", "spoken", "hidden") and context.role not in ("", "heading")
        role = context.role if keeps_role or not effects.role else effects.role
        item = self.read_microdata(tag, attributes(attrs), context) if effects.is_microdata else context.item
        return context._replace(lang=effects.lang or context.lang, role=role, item=item)

    def text_within(self, tag: str) -> str:
        """Return the text of the short element that starts at the current tag."""
        return without_tags(self.rawdata[self.at : self.at + MAX_SENTENCE].partition(f"</{tag}")[0])

    def read_microdata(self, tag: str, named: Mapping[str, str], context: Context) -> Json | None:
        """Add a property to its microdata item, and return the item to which the element's content belongs."""
        properties = [name for name in named.get("itemprop", "").split() if not name.startswith("@")]
        holder = context.item or self.microdata
        if "itemscope" in named:
            item = {"@type": named.get("itemtype", "")}
            for name in properties or ["@graph"]:
                (holder if properties else self.microdata).setdefault(name, []).append(item)
            return item
        given = named.get("content") or when(tag == "link", named.get("href", ""))
        if not set(properties).isdisjoint(HOURS):
            given = given or named.get("datetime", "")
        for name in properties if given else SHOWN_PROPERTIES.intersection(properties):
            value = Microdatum(given or self.text_within(tag))
            value.line, value.is_shown = self.line(), not given
            holder.setdefault(name, []).append({"reviewBody": value} if context.role == "quote" else value)
        return context.item

    def read_link(self, attrs: str) -> str:
        """Record a link and return its other attributes.

        Unlike the address they are seldom new, so they cache well.
        """
        before, found, rest = attrs.partition(' href="')  # Nearly all links are written in this way.
        address, _, after = rest.partition('"')
        if not found or "&" in address:
            address = attributes(attrs).get("href", "")
        self.add_link(address.strip())
        return before + after

    def add_link(self, address: str) -> None:
        if self.is_draft:
            self.anchor = address
        if not address or self.contexts[-1].role == "furniture":
            return
        if address[0] != "/":
            if address.startswith("data:"):
                return
            if CONTACT_LINK.match(address):
                self.shown[address] = f"{self.shown.get(address, '')[-SHOWN_TEXT_LENGTH:]} | {self.text_within('a')}"
        if address not in self.links:
            self.links[address] = self.line()

    def add_place(self, where: str, text: str) -> None:
        text = tidy(text)
        if text and self.contexts[-1].role != "furniture":
            role: Role = "shared" if where in (SOCIAL, SHARE_TITLE) else ""
            self.places.append(Passage(text, where, self.line(), self.contexts[-1].lang, role))

    def read_void(self, tag: str, attrs: str) -> None:
        if self.contexts[-1].role == "unseen":
            return
        if tag == "img":
            self.add_place(ALT_TEXT, "" if ' alt=""' in attrs else attributes(attrs).get("alt", ""))
        elif tag == "input" and attributes(attrs).get("type") in ("submit", "button"):
            self.add_place(BUTTON, attributes(attrs).get("value", ""))
        elif tag == "meta" and RELEVANT_META.search(attrs.lower()):
            self.read_meta(attributes(attrs))
        elif tag == "base" and "href" in attributes(attrs):
            self.firsts.setdefault("base", attributes(attrs)["href"])
        elif tag == "frame":
            self.frames.append(attributes(attrs).get("src", ""))
        elif tag in ("link", "area"):
            self.read_relation(tag, attrs)

    def read_relation(self, tag: str, attrs: str) -> None:
        if "hreflang" in attrs.lower():
            self.translations.append(attributes(attrs).get("href", ""))
        elif "itemprop" in attrs:
            self.read_microdata(tag, attributes(attrs), self.contexts[-1])
        elif tag == "area" or "canonical" in attrs.lower():
            self.read_link(attrs)

    def read_meta(self, named: Mapping[str, str]) -> None:
        content, context = named.get("content", ""), self.contexts[-1]
        names = {named.get(key, "").strip().lower() for key in ("name", "property")}
        places = sorted({META_PLACES[name] for name in names if name in META_PLACES})
        for where in places:
            self.add_place(where, content)
        if "article:published_time" in names:  # Content management systems give this date to ordinary pages too.
            self.dates.setdefault(False, content)
        if "og:url" in names:
            self.add_link(content.strip())
        if content and not places:
            self.read_microdata("meta", named, context)
        if named.get("http-equiv", "").lower() == "refresh" and "noscript" not in context.within:
            self.firsts.setdefault("refresh", content)

    def on_raw_text(self, tag: str, attrs: str, text: str) -> None:
        self.seen.add(tag)
        if tag == "title" and "svg" not in self.contexts[-1].within and tag not in self.firsts:
            self.firsts[tag] = text
            self.add_place(TITLE, html.unescape(text))
        elif tag == "script" and is_json_ld(attrs) and text.strip():
            try:
                self.data.append(DataBlock(sloppy_json(text), text, self.line()))
            except (ValueError, RecursionError):
                self.gaps.append(Gap("structured data", f"its structured data on line {self.line()} is not JSON"))
        elif tag == "script" and tag in self.unclosed and "</" in text:
            self.gaps.append(Gap("part", f"the <script> on line {self.line()} never ends, and hides the rest"))

    def on_end(self, tag: str) -> None:
        if tag != self.tags[-1] and not self.end_inner(tag):
            return
        if self.count_up:
            self.end_count_up(self.count_up)
        if self.pieces and tag in BLOCK_TAGS and self.contexts[-1].role != "unseen":
            self.end_block()
        elif self.pieces:
            self.pieces.append(f"{LINK_START}{self.anchor}{LINK_END}" if tag == "a" else CLOSES)
        if tag == "table":
            self.grids.pop()
        elif tag == "a":
            self.anchor = ""
        del self.tags[-1], self.contexts[-1]
        if len(self.tags) < self.lowest:
            self.lowest = len(self.tags)

    def end_inner(self, tag: str) -> bool:
        """End the elements that were left open inside `tag`. Returns False if no such element is open."""
        if tag in HEADINGS and self.tags[-1] in HEADINGS:  # Any heading's end tag ends the open one: <h2>…</h3>.
            return True
        if tag not in self.tags:
            if tag in ("p", "br") and self.pieces:
                self.pieces.append(BREAK)
            return False
        while self.tags[-1] != tag:
            self.on_end(self.tags[-1])
        return True

    def end_count_up(self, count_up: CountUp) -> None:
        if count_up.depth >= len(self.tags) - 1:  # The counter's element ends without having shown a placeholder.
            self.count_up = None
            self.handle_data(count_up.filled_in("") if count_up.sure else " ")

    def end_block(self) -> None:
        """Turn the pieces that were read into Blocks, after repairing prices and mail addresses that tags divide."""
        marked = "".join(self.pieces)
        if DECORATION in marked:
            marked = without_decoration(marked)
        if HIDDEN_TEXT in marked:
            marked = with_hidden_text_apart(marked)
        if "$" in marked or "€" in marked or "£" in marked:
            marked = CENTS_AFTER_EURO.sub(lambda price: f",{unicodedata.normalize('NFKC', price[1])} €", marked)
            marked = PRICE_BEFORE_FIGURE.sub(rf"\g<0>{BREAK}", CENTS_APART.sub(joined_cents, OPENS + marked))
        if "@" in marked:
            marked = MAIL_SEAM.sub(r"\g<0> ", marked)
        line, context, depth = self.started
        if self.is_draft and not context.role and is_row_of_links(marked):
            context = context._replace(role="links")
        blocks = blocks_of(marked, line, context, depth)
        if self.struck and DIGIT.search(marked):
            blocks, self.struck = [block._replace(struck=self.struck) for block in blocks], ""
        self.blocks += blocks
        self.pieces = []

    def read(self, source: str) -> None:
        self.feed(source + "<!>")  # The added markup makes the parser hand over any text that it holds back.
        self.end_inner("")
        self.end_block()
        try:
            graph = Graph([block.data for block in self.data], "article" in self.seen)
            self.places += structured_passages(self.data, graph)
            self.dates.update(graph.dates)
        except RecursionError:
            self.gaps.append(Gap("structured data", "its structured data is nested too deeply"))


def declared_lang(attrs: str) -> str:
    named = attributes(attrs)
    return named.get("lang") or named.get("xml:lang", "")


def is_json_ld(attrs: str) -> bool:
    return "ld+json" in attrs.lower() and "ld+json" in attributes(attrs).get("type", "").lower()


# --- Helpers of Reader.end_block: from marked text to Blocks ---


# BOX_SEAM, MENU_SEAM and LOST_SPACE start with a marker, and look back only from there, which keeps the search quick.
SEAM = f"[{OPENS}{CLOSES}{HIDDEN_LINE_END}]"
NEXT_ELEMENT = f"{CLOSES}{{0,9}}{OPENS}{{1,9}}"
BOX_ENDS = (
    rf"(?<=[\d+%].)(?={NEXT_ELEMENT}{LETTER}{{3}})",  # <b>500</b><i>Clients</i>
    rf"(?<={LETTER}{{2}}.)(?={NEXT_ELEMENT}[\d$€£>~])",  # <i>Clients</i><b>500</b>
    rf"(?<=[A-Za-z][a-z]{{2}}.)(?={NEXT_ELEMENT}[A-ZÄÖÜ])",  # <i>Clients</i><i>Projects</i>
    rf"(?<=[\d)].)(?={NEXT_ELEMENT}\d[\d.,]+\s?€)",  # <i>Hull 2</i><b>390 €</b>
)
# Where one of BOX_ENDS matches, the two elements make no sense as running text, so they are read as separate boxes.
BOX_SEAM = re.compile(f"{CLOSES}(?:{'|'.join(BOX_ENDS)})")
# This matches the end of a link that is followed by an element starting with a capital or a digit, as in a menu.
MENU_SEAM = re.compile(rf"{LINK_END}(?=[\s{CLOSES}{HIDDEN_LINE_END}]{{0,200}}{OPENS}+[A-ZÄÖÜ\d])")
# This matches a seam between a number and a word, where a reader sees a space.
LOST_SPACE = re.compile(rf"{SEAM}(?:(?<=[\d+%].)(?={SEAM}{{0,9}}{LETTER}{{4}})|(?<=[a-z]{{3}}.)(?={SEAM}{{0,9}}\d))")
# This matches a number such as "12 500" that fills an element.
FILLS_ELEMENT = re.compile(rf"{OPENS}\s*[^\w\s{OPENS}]?\d{{1,3}}(?: \d{{3}})+[ +%]{{0,2}}(?=\s*$|{CLOSES})")
DECORATED_RUN = re.compile(
    rf"{DECORATION}[^{DECORATION}]*{DECORATION}(?:(?:\s|{SEAM})*{DECORATION}[^{DECORATION}]*{DECORATION})*"
)
SPACE_OR_SEAM = rf"[\s{OPENS}{CLOSES}{HIDDEN_LINE_END}]{{0,40}}"
PRICE_START = rf"(?:(?P<sign>[$€£]{SPACE_OR_SEAM})|(?P<opens>{OPENS}))?"
WHOLE_PART = rf"(?<![\d.,])(?P<whole>\d{{1,5}}(?:[.,]\d{{3}})?)(?=[.,]?{SEAM})"
BEFORE_CENTS = rf"(?:{SEAM}{{0,9}}(?P<mark>[.,])|{SPACE_OR_SEAM}(?=[⁰¹²³⁴-⁹])|){SEAM}{{0,9}}"
RAISED_CENTS = "[⁰¹²³⁴-⁹]{2}(?![⁰¹²³⁴-⁹])"
BOXED_CENTS = rf"(?<={OPENS})\d\d(?={CLOSES}|\s?[$€£])"  # Such cents fill an element of their own.
# This matches a price whose cents are set apart, as in $49<sup>90</sup>.
CENTS_APART = re.compile(
    f"{PRICE_START}{WHOLE_PART}{BEFORE_CENTS}(?P<cents>{RAISED_CENTS}|{BOXED_CENTS})(?P<suffix>{SPACE_OR_SEAM}[$€£])?"
)
# This matches cents that are raised after the sign, as in 49 €<sup>90</sup>.
CENTS_AFTER_EURO = re.compile(rf"(?<=\d)(?<![.,]\d\d)(?:[ \xa0]|{SEAM}){{0,9}}€{SEAM}{{1,9}}([⁰¹²³⁴-⁹]{{2}})")
# A price ends with its element if the next one counts something else: <b>£49</b><i>12 months</i>.
PRICE_BEFORE_FIGURE = re.compile(
    rf"(?:[$€£]{SPACE_OR_SEAM}\d[\d.,]{{0,9}}|\d ?€)(?={SEAM}{{1,18}}\d{{1,4}}(?: ?[%€]|[ -]{LETTER}{{2}}))"
    rf"(?!{SEAM}+\d+ (?i:{word_choice(in_any_language('small', 'per', 'rates', 'magnitudes') | CURRENCY_CODES)})\b)"
)
# These patterns find where a space belongs before or after a mail address, as in <b>Mail</b><a>desk@example.com</a>.
LABEL_BEFORE_MAIL = rf"(?:[A-Z]|\w ){LETTER}{{2,20}}{SEAM}{{1,18}}(?=[\w.+-]{{2,64}}@)"
DOMAIN_OF_MAIL = rf"@[\w.{OPENS}{CLOSES}-]{{1,80}}?\.[a-z]{{2,24}}"
END_BEFORE_WORD = rf"(?:{LINK_START}[^{LINK_END}]*{LINK_END}|{SEAM}(?={SEAM}*(?:[A-Z\d]|[a-z]+ )))(?={SEAM}*\w)"
MAIL_SEAM = re.compile(f"{LABEL_BEFORE_MAIL}|{DOMAIN_OF_MAIL}{END_BEFORE_WORD}")


def is_row_of_links(marked: str) -> bool:
    """Return whether a block holds nothing but short links. It allows for the first tag, which leaves no marker."""
    *links, rest = re.split(f"{LINK_START}[^{LINK_END}]*{LINK_END}", marked)
    if not links or any(map(str.isalnum, rest)):
        return False
    outside = (link.rpartition(OPENS)[0] for link in links)
    return all(len(link.split()) <= CARD_WORDS + 1 for link in links) and not any(map(str.isalnum, "".join(outside)))


def without_decoration(marked: str) -> str:
    """Return the text without the digits that are only decoration.

    Digits that are hidden from screen readers are dropped if they are an odometer's wheel (0 to 9), or if they stand
    beside another figure, which they probably repeat. Any others are kept.
    """

    def kept(run: re.Match[str]) -> str:
        before = tidy(marked[max(0, run.start() - NEARBY_TEXT) : run.start()]).rstrip("+%")
        after = tidy(marked[run.end() : run.end() + NEARBY_TEXT]).lstrip("$€£")
        digits = re.sub(r"\D", "", run[0])
        has_twin = before[-1:].isdigit() or after[:1].isdigit()
        is_spare = digits and (has_twin or "0123456789" in digits)
        return "" if is_spare else run[0].replace(DECORATION, "")

    return DECORATED_RUN.sub(kept, marked)


def joined_cents(price: re.Match[str]) -> str:
    """Return a price with its cents joined to it. Two digits set apart right after a price are no footnote."""
    # Without a sign in front, the two digits may be a price of their own, as in "Size 2<b>40 €". They are cents only if
    # a tag opens before the whole amount, a decimal mark stands between, or they are raised digits such as "⁹⁰".
    is_apart = price["opens"] or price["mark"] or not price["cents"].isascii()
    if not price["sign"] and not (price["suffix"] and is_apart):
        return price[0]
    mark = "," if "." in price["whole"] else "."
    cents = unicodedata.normalize("NFKC", price["cents"])
    lead = price["sign"] or price["opens"] or ""
    joined = f"{lead}{price['whole']}{price['mark'] or mark}{cents}{price['suffix'] or ''}"
    return joined + HIDDEN_LINE_END * (price[0].count("\n") - joined.count("\n"))


def with_hidden_text_apart(marked: str) -> str:
    """Move hidden text to the end if it would divide a price or a mail address, so that the rest stays whole.

    Such text is a yearly price behind a switch, or a decoy against address harvesters.
    """
    parts = marked.split(HIDDEN_TEXT)
    shown, hidden = "".join(parts[::2]), "".join(parts[1::2])
    is_price = PRICE_SIGN.search(shown) and DIGIT.search(shown) and DIGIT.search(hidden)
    is_decoy = "@" in shown and "@" not in hidden
    return shown + BREAK + hidden if is_price or is_decoy else "".join(parts)


def without_seams(marked: str) -> str:
    return marked.replace(OPENS, "").replace(CLOSES, "").replace(LINK_START + LINK_END, "")


def plain_block(marked: str, line: int, context: Context, depth: int) -> Block | None:
    """Return the Block for a text of one line with no figure to set apart, as most are. Otherwise returns None."""
    start = marked.lstrip()
    inner = start.rstrip(MARKERS_AND_SPACES)
    if inner[-1:] in "0123456789+%" or not inner.isprintable():
        if DIGIT.search(inner):
            return None
        inner = without_seams(inner)
        if INNER_MARKER.search(inner):
            return None
    if len(start) < len(marked):
        line += marked.count("\n", 0, -len(start))
    return Block(tidy(inner), line, context, depth)


def blocks_of(marked: str, line: int, context: Context, depth: int) -> list[Block]:
    """Return the Blocks of a marked text: usually one, but several if tags or line breaks set figures apart."""
    if plain := plain_block(marked, line, context, depth):
        return [plain] if plain.text else []
    blocks: list[Block] = []
    for box in boxes_of(marked):
        block = block_from_marked(with_numbers_respaced(box), line, context, SAME_BLOCK if blocks else depth)
        if block.text:
            blocks.append(block)
        line += box.count("\n") + box.count(HIDDEN_LINE_END)
    return blocks


def with_numbers_respaced(box: str) -> str:
    """Return a box with "12 500" joined into one number where it fills an element, and "500Clients" split."""
    if not DIGIT.search(box):
        return box
    joined = FILLS_ELEMENT.sub(lambda number: re.sub(r"(?<=\d) (?=\d)", GROUP_SPACE, number[0]), OPENS + box)
    return LOST_SPACE.sub(lambda seam: seam[0] + " ", joined)


def boxes_of(marked: str) -> list[str]:
    """Split a marked text into its boxes. A text without a digit is never split."""
    if not DIGIT.search(marked):
        return [marked]
    lines = marked.split(BREAK)
    joined = lines[:1]
    for previous, line in zip(lines, lines[1:]):
        is_apart = DIGIT.search(previous) and DIGIT.search(line) and not line.lstrip(MARKERS_AND_SPACES)[:1].islower()
        joined += [BREAK if is_apart else " ", line]  # "Clients: 500<br>Projects: 200"
    return MENU_SEAM.sub(LINK_END + BREAK, BOX_SEAM.sub(CLOSES + BREAK, "".join(joined))).split(BREAK)


def block_from_marked(marked: str, line: int, context: Context, depth: int) -> Block:
    """Return a Block with its text tidied and its markers turned into offsets."""
    bare = without_seams(marked).replace(BREAK, " ").rstrip()
    if not INNER_MARKER.search(bare):
        return Block(tidy(bare), line, context, depth)
    texts, line_ends, marks = [], [], []
    length, is_space_due = 0, False
    for is_mark, piece in zip(cycle((False, True)), MARK.split(bare)):
        if is_mark and piece in ("\n", HIDDEN_LINE_END):
            line_ends.append(length)
        elif is_mark:
            opens_after_space = is_space_due and piece == CODE and length > 0
            marks.append((length + 1 if opens_after_space else length, piece.strip(LINK_START + LINK_END)))
        elif piece and not piece.isspace() and (words := tidy(piece)):
            if length and (is_space_due or piece[0].isspace()):
                words = " " + words
            texts.append(words)
            length, is_space_due = length + len(words), False
        is_space_due = is_space_due or piece[-1:].isspace()
    leading = line_ends.count(0)
    return Block("".join(texts), line + leading, context, depth, line_ends[leading:], marks)


# ==================================================================================================
# 9. Cards and tables
# ==================================================================================================
# This section turns blocks into passages. A "bare figure" is a block with a number and no words that say what it
# counts, such as "500+". It gets its labels from its card or table. A "caption" is a label that follows its figure. Any
# passage can also get the titles above it.

CARD_LINE = " · "  # This joins a caption and the line below it. No term is sought across it.
# These limits are in characters. Labels and captions are part of the ids of findings, so their limits must not change.
LONGEST_LABEL, LONGEST_CAPTION = 80, 200
LONGEST_HEADING, LONGEST_TITLE = 80, 80
LONGEST_ROW = 40  # The ends of a row of sibling boxes are sought among this many boxes to either side.
MAX_PEERS = 50  # At most this many cells of a row or column are looked at.
WHOLE_AMOUNT = re.compile(r"(?P<sign>[$€£] ?)?\d{1,4}(?:[.,]\d{3})?")
PERIOD_WORD = word_choice(in_any_language("durations", "rates"))
PERIOD = rf"(?:/ ?|{LETTER}{{1,3}} ){PERIOD_WORD}\b\D{{0,30}}|{PERIOD_WORD}"  # "/mo", "per month" or "monthly"
CENTS_AND_PERIOD = re.compile(rf"(?i)[.,]?(?P<cents>\d\d)? ?(?P<period>{PERIOD})?")
CARD_LENGTH = 12  # A card's title is sought among this many passages above a figure.


class Labels(NamedTuple):
    """The labels that a card or table gives to a bare figure. The fields are those of the same names in Passage."""

    caption: str = ""
    labels: Words = ()
    shared_labels: Words = ()


@cache
def long_magnitudes() -> Cues:
    return frozenset(word for word in in_any_language("magnitudes") if len(word) > 1)


def is_suffix_of(block: Block, figure: Block) -> bool:
    """Return whether a block is only a sign, or a magnitude like "million", that belongs to a bare figure."""
    is_suffix = SUFFIX.fullmatch(block.text) or block.text.rstrip(".+").lower() in long_magnitudes()
    return bool(is_suffix) and is_bare_figure(figure.text)


def with_rest_of_price(block: Block, amount: re.Match[str], waiting: deque[Block]) -> Block:
    """Return an amount's block with the cents, period and sign of the next boxes, and take those out of `waiting`."""
    box = waiting[0].depth > block.depth and CENTS_AND_PERIOD.fullmatch(waiting[0].text)
    sign = waiting[1].text if len(waiting) > 1 and waiting[1].depth > block.depth else ""
    sign = when(PRICE_SIGN.fullmatch(sign) and not amount["sign"], sign)
    if not box or not (sign or (amount["sign"] and box["cents"])):
        return block
    for _ in range(2 if sign else 1):
        waiting.popleft()
    cents = when(box["cents"], ("," if "." in block.text else ".") + (box["cents"] or ""))
    return block._replace(text=tidy(f"{block.text}{cents} {sign} {box['period'] or ''}"))


def with_price_joined(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the blocks, with the boxes of each divided price joined into one.

    Page builders put the cents or the period in a box between an amount and its sign: "49", "90 a month", "€".
    """
    waiting = deque(blocks)
    while waiting:
        block = waiting.popleft()
        amount = len(block.text) < LONGEST_PLACEHOLDER and WHOLE_AMOUNT.fullmatch(block.text)
        yield with_rest_of_price(block, amount, waiting) if amount and waiting else block


def with_affixes_joined(blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks with boxes such as "$", "200" and "M+" joined into one figure, and with icons dropped."""
    joined: list[Block] = []
    for block in blocks:
        previous = joined[-1].text if joined else "none"
        if previous[-1].isdigit() and is_suffix_of(block, joined[-1]):
            gap = when(not SUFFIX.fullmatch(block.text), " ")
            joined[-1] = joined[-1]._replace(text=joined[-1].text + gap + block.text)
        elif len(previous) <= 2 and not any(map(str.isalnum, previous)):  # The previous block is an icon or a sign.
            icon = joined[-1]
            prefix = when(icon.text in "$€£>~" and block.text[0].isdigit(), icon.text)
            joined[-1] = block._replace(text=prefix + block.text, depth=min(icon.depth, block.depth))
        else:
            joined.append(block)
    return joined


def step_numbers(blocks: Sequence[Block], figures: Iterable[int]) -> set[int]:
    """Return the indexes of the boxes that count 1, 2, 3. They number steps, whatever words follow them."""
    steps: set[int] = set()
    run: list[int] = []
    for at in figures:
        number = blocks[at].text.lstrip("0").rstrip(".)")
        if number == "1":
            run = [at]
        elif run and number == str(len(run) + 1):
            run.append(at)
            steps.update(run[-2:])
    return steps


def label_comes_first(blocks: Sequence[Block], figures: Collection[int], at: int) -> bool:
    """Return whether the labels precede their figures in a row of sibling boxes.

    Nesting does not show which boxes belong together there, so a colon or the two ends of the row decide.
    """
    first = last = at
    depth = blocks[at].depth
    while first > max(0, at - LONGEST_ROW) and blocks[first].depth >= depth:
        first -= 1
    while last + 1 < min(len(blocks), at + LONGEST_ROW) and blocks[last + 1].depth >= depth:
        last += 1
    return blocks[at - 1].text.endswith(":") or (last in figures and first not in figures)


def small_print(blocks: Sequence[Block], at: int) -> str:
    """Return the short last line after a card's caption, or "": "in Germany" in "700 / Customers / in Germany"."""
    caption, following = blocks[at + 1], blocks[at + 2 : at + 4]
    rest = list(takewhile(lambda block: block.depth >= caption.depth, following))
    if len(rest) != 1 or len(rest[0].text) > SHORT_LINE_LENGTH or is_bare_figure(rest[0].text):
        return ""
    return CARD_LINE + rest[0].text


def card_labels(blocks: Sequence[Block], figures: Collection[int], at: int) -> Labels:
    """Return a figure's labels, which are the neighbouring blocks with which it shares the innermost element.

    The labels are part of the figure's snippet, and so of the id that users' decisions name. Keep their wording.
    """

    def words_at(other: int) -> str:
        return blocks[other].text if 0 <= other < len(blocks) and other not in figures else ""

    before, after = words_at(at - 1), words_at(at + 1)
    depth_before = blocks[at].depth if at else -1
    depth_after = blocks[at + 1].depth if at + 1 < len(blocks) else -1
    is_flat = depth_before == depth_after
    if depth_before > depth_after or (is_flat and label_comes_first(blocks, figures, at)):
        after = ""
    elif not is_flat or (at - 2 in figures and blocks[at - 1].depth >= depth_before):
        before = ""  # The block before the figure belongs to an earlier card.
    _, first_sentence_end = next(sentence_spans(after, DEFAULT_LANGUAGE))
    caption = after[:first_sentence_end]
    if caption and depth_after > depth_before:
        caption += small_print(blocks, at)
    is_sentence = before.endswith(".") and before.count(" ") >= CARD_WORDS
    is_label = 0 < len(before) <= LONGEST_LABEL and not is_sentence
    return Labels(shortened(caption, LONGEST_CAPTION), (before,) if is_label else ())


class Tables:
    """The cells of a page's tables, from which a figure that fills a cell gets its labels."""

    def __init__(self, blocks: Sequence[Block], figures: Collection[int]) -> None:
        cells: dict[Cell, list[int]] = {}
        for at, block in enumerate(blocks):
            if block.context.cell:
                cells.setdefault(block.context.cell, []).append(at)
        self.texts = {cell: " ".join(blocks[at].text for at in held[:3]) for cell, held in cells.items()}
        self.figures = {cell: held[0] for cell, held in cells.items() if len(held) == 1 and held[0] in figures}
        self.rows = grouped(self.figures, itemgetter(0, 1))
        self.columns = grouped(self.figures, itemgetter(0, 2))

    def header(self, cell: Cell) -> str:
        """Return a cell's text if it can be a header, or else "". A figure can be one only if it is a year."""
        text = self.texts.get(cell, "")
        return text[:LONGEST_LABEL] if cell not in self.figures or BARE_YEAR.fullmatch(text) else ""

    def heads(self, cell: Cell) -> list[str]:
        """Return the headers of a cell's row and column."""
        table, y, x = cell
        others = {(table, y, 0), (table, 0, x)} - {cell}
        return list(filter(None, map(self.header, sorted(others, reverse=True))))

    def caption(self, cell: Cell) -> str | None:
        """Return the caption beside or below a figure, in a table whose first cell is a figure.

        Returns None for any other table, and for a cell that has no such place for a caption.
        """
        table, y, x = cell
        if (table, 0, 0) not in self.figures:
            return None
        if x == 0 and (table, y, 1) not in self.figures:
            is_beside = (table, y, 1) in self.texts
            return self.header((table, y, 1) if is_beside else (table, y + 1, 0))
        return self.header((table, 1, x)) if y == 0 else None

    def labels(self, cell: Cell) -> Labels:
        if (caption := self.caption(cell)) is not None:
            return Labels(caption)
        table, y, x = cell
        row, column = self.rows[table, y], self.columns[table, x]
        across = when(x, self.header((table, y, 0)))
        has_column_head = y > 0 and (len(row) > 1 or (table, 0, x) not in self.figures)
        above = when(has_column_head, self.header((table, 0, x)))
        if not above:
            label = self.header((table, y, x - 1)) or across
            return Labels(labels=(label,) if label else ())
        column_heads = [self.header((table, 0, other)) for _, _, other in row[:MAX_PEERS] if other]
        row_heads = [self.header((table, other, 0)) for _, other, _ in column[:MAX_PEERS] if other]
        is_own = {
            across: is_representative_header(above, column_heads),
            above: is_representative_header(across, row_heads),
        }
        is_own.pop("", None)
        own = tuple(text for text in is_own if is_own[text])
        return Labels("", own, tuple(text for text in is_own if text not in own))


def is_representative_header(header: str, peers: Sequence[str]) -> bool:
    """Return whether the figure under `header` states the fact for its whole row or column.

    It does if it is the only figure, the total, the current one or that of the latest year.
    """
    if len(peers) < 2 or has_cue(words_of(header), in_any_language("total", "now")):
        return True
    return header.isdecimal() and header == max(filter(str.isdecimal, peers), default="")


def body_of(blocks: Sequence[Block]) -> Collection[int]:
    """Return the indexes of the blocks that form the page's body.

    These are the blocks in an <article>, or else all blocks up to the end of the element with the longest text.
    """
    lengths = [len(block.text) for block in blocks]
    longest = lengths.index(max(lengths)) if blocks else 0
    outside = (at for at in range(longest, len(blocks)) if blocks[at].depth < blocks[longest].depth)
    return {at for at, block in enumerate(blocks) if "article" in block.context.within} or range(
        next(outside, len(blocks))
    )


def passages_of(read: Iterable[Block]) -> list[Passage]:
    """Return the blocks as passages, each with its heading, and each bare figure with its labels."""
    blocks = with_affixes_joined(with_price_joined(read))
    figures = dict.fromkeys(at for at, block in enumerate(blocks) if is_bare_figure(block.text))
    tables = Tables(blocks, figures)
    steps, labels = step_numbers(blocks, figures), {at: tables.labels(cell) for cell, at in tables.figures.items()}
    labels.update((at, card_labels(blocks, figures, at)) for at in figures.keys() - labels)
    # In a timeline, a year serves as the heading of the two blocks after it.
    years = {at: blocks[at].text for at in figures if BARE_YEAR.fullmatch(blocks[at].text)}
    passages = []
    heading = ""
    body = body_of(blocks)
    for at, (text, line, context, depth, line_ends, marks, struck) in enumerate(blocks):
        above = (years.get(at - 1) or years.get(at - 2) or heading) if years else heading
        is_body = at in body and context.within.isdisjoint(SURROUNDINGS)
        passage = Passage(text, PAGE_TEXT, line, context.lang, context.role, above, depth, line_ends, marks, is_body)
        if at in figures or text[0] in "+(0123456789":  # A block that starts like this may be a phone number.
            role = "step" if at in steps else context.role
            last_word = when(at, blocks[at - 1].text.rpartition(" ")[2])
            passage = passage._replace(role=role, preceded_by=last_word, **labels.get(at, Labels())._asdict())
        if struck:
            passage = passage._replace(struck=struck)
        if context.cell:
            passage = passage._replace(titles=tables.heads(context.cell))
        passages.append(passage)
        if context.role == "heading" and (at not in figures or at in years):
            heading = text[:LONGEST_HEADING]
    return passages


@cache
def lead_ins() -> Cues:
    """Return the words that may lead up to a price, such as "from"."""
    return in_any_language("small", "under") - in_any_language("per")


def could_be_title(passage: Passage) -> bool:
    """Return whether a passage could be a card's title.

    Neither the price nor the "from" above it can be one. The word "Pro" can, since a plan may be called so.
    """
    text = passage.text
    if len(text) > LONGEST_TITLE or is_bare_figure(text) or PRICE_SIGN.search(text):
        return False
    return passage.role == "heading" or not lead_ins().issuperset(words_of(text))


def with_titles(passages: Sequence[Passage], at: int) -> Passage:
    """Return the passage at `at` with the titles of its card: its headings or first lines, the nearest first."""
    passage = passages[at]
    if passage.where != PAGE_TEXT or passage.titles:
        return passage
    for below in passages[at + 1 : at + 2]:  # A card may open with its price, so the title may follow.
        if below.role == "heading" and below.depth > passage.depth and passage.role != "heading":
            return passage._replace(titles=[below.text])
    before = [each for each in passages[max(0, at - CARD_LENGTH) : at] if each.where == PAGE_TEXT]
    inside: list[Passage] = []
    depth = passage.depth
    for each in reversed(before):
        inside.append(each)
        if each.role == "heading" and could_be_title(each):
            above = before[-len(inside) - 1 : -len(inside)]  # This is the title if the heading is only its tagline.
            titles = [line.text for line in above if line.role == "heading" and line.depth < depth <= each.depth]
            return passage._replace(titles=[each.text, *titles])
        if each.depth < depth:  # The element that holds all these passages starts here.
            if titles := [line.text for line in inside[-2:] if could_be_title(line)]:
                return passage._replace(titles=titles)
            depth = each.depth
    return passage


# ==================================================================================================
# 10. Pages
# ==================================================================================================
# This section turns a document's text into a Page, and records what the Page lacks. Three kinds of document show
# visitors something other than their text. A "shell" is filled by JavaScript, a "stub" only stands in for another page,
# and a "bot challenge" asks the visitor to prove to be human.

STUB_BLOCKS, STUB_TEXT = 8, 200  # A stub has at most this many blocks, and fewer than this many characters.
CHALLENGE_PASSAGES, CHALLENGE_LINKS, CHALLENGE_TEXT = 30, 6, 800  # A bot challenge stays within these limits.
LONGEST_REFRESH = 10  # A stub's refresh is followed if it waits at most this many seconds.
SHELL_WORDS = re.compile(r"(?i)javascript|^loading\W*$|^skip to ")
# This matches an empty element that a script will fill in the browser.
MOUNT_POINT = re.compile(
    r"""(?i)\sid=["']?(?:app|root|_+(?:next|nuxt|gatsby))\b[^<>]{0,200}>\s{0,99}</"""
    r"""|<main[^<>]{0,200}>\s{0,99}</main|<app-root"""
    r"""|BAILOUT_TO_CLIENT_SIDE_RENDERING|<astro-island[^<>]*client=["']only"""
)
# Cloudflare writes a mail address as a key byte, and then each byte combined with the key by exclusive or.
MASKED_MAIL = re.compile(
    r"""/cdn-cgi/l/email-protection#(?P<link>(?:[0-9a-f]{2}){2,500})"""
    r"""|(?P<tag>data-cfemail=["']?(?P<text>(?:[0-9a-f]{2}){2,500})[^<>]{0,200}>)[^<>]{0,60}"""
)
CHALLENGE = re.compile(
    r"just a moment|attention required|checking (?:your browser|if the site)|access denied"
    r"|verify(?:ing)? (?:that )?you are (?:a )?human|are you a (?:human|robot)|security checkpoint"
    r"|enable (?:javascript and cookies|js and disable)|pardon our interruption|ddos.guard"
    r"|request unsuccessful|bot verification|^captcha|one moment, please",
    re.IGNORECASE,
)
# A sentence with one of these words may be part of a bot challenge.
CHALLENGE_TOPIC = re.compile(
    r"(?i)secur|brows|connection|cookie|javascript|block|ray id|\bbots?\b|automat|request|access|permission|verif"
    r"|human|robot|captcha|reference|redirect|server|site owner|second|incident|attack|reload|refresh|network|\bIP\b"
)
SHORTEST_ORDINARY_TEXT = 4  # A text needs this many words to count as a sentence.


# This matches what may precede the phrase of a bot challenge, such as a site's name or "please".
POLITE_OPENING = re.compile(r"(?i)(?:.*[|–-] )?(?:please |we(?:'re| are) |\w+ (?=security))?")


def without_markers(source: str) -> str:
    """Return the source without the characters that serve as markers, and without overlong numeric entities."""
    for marker in filter(source.__contains__, MARKERS):
        source = source.replace(marker, "")
    return re.sub(r"&#\d{20,}", "\ufffd", source)  # html.unescape raises an error on thousands of digits.


def with_mail_unmasked(source: str) -> str:
    """Return the source as it was before Cloudflare masked its mail addresses."""

    def unmasked(mask: re.Match[str]) -> str:
        key, *masked = bytes.fromhex(mask["link"] or mask["text"])
        address = html.escape(tidy(bytes(byte ^ key for byte in masked).decode(errors="replace")))
        return (
            f"mailto:{address}"
            if mask["link"]
            else mask["tag"] + address + "\n" * mask[0].count("\n", len(mask["tag"]))
        )

    return MASKED_MAIL.sub(unmasked, source) if "email-protection" in source or "data-cfemail" in source else source


def intro_of(reader: Reader) -> str:
    """Return the first paragraph of <main>. A page without <main> gives that of <article>, or else its first."""
    scope = next((tag for tag in ("main", "article") if tag in reader.seen), "p")
    paragraphs = (b for b in reader.blocks if b.context.within >= {scope, "p"} and "noscript" not in b.context.within)
    first = next(paragraphs, None)
    rest = takewhile(lambda block: block.depth == SAME_BLOCK, paragraphs)
    return " ".join(block.text for block in (first, *rest)) if first else ""


def is_own_text(block: Block, has_main: bool) -> bool:
    """Return whether a block is the page's own, and not the menu, footer or cookie notice that every page has."""
    within = block.context.within
    is_in_place = "main" in within if has_main else within.isdisjoint(SURROUNDINGS)
    return is_in_place and "noscript" not in within and "cookie" not in block.text.lower()


def is_javascript_shell(reader: Reader, source: str) -> bool:
    """Return whether a page needs JavaScript to show its content.

    Such a page has scripts. Either its only words are skip links and notices such as "Please enable JavaScript", or it
    has few words of its own and an empty element for a script to fill.
    """
    if "script" not in reader.seen:
        return False
    texts = [block.text for block in reader.blocks]
    if "h1" not in reader.seen or "main" in reader.seen:
        own = [block for block in reader.blocks if is_own_text(block, "main" in reader.seen)]
        is_bare = sum(len(block.text) for block in own) < STUB_TEXT and not any("h1" in b.context.within for b in own)
        if is_bare and MOUNT_POINT.search(source):
            return True
    if all(len(text) < STUB_TEXT and SHELL_WORDS.search(text) for text in texts):
        return True
    return len(texts) == 1 and len(texts[0]) < SHORT_LINE_LENGTH and any(link[0] == "#" for link in reader.links)


def is_stub(reader: Reader) -> bool:
    return len(reader.blocks) <= STUB_BLOCKS and sum(len(block.text) for block in reader.blocks) < STUB_TEXT


def refresh_of(instruction: str) -> tuple[int, str]:
    """Return the seconds and the address of a Refresh header or meta tag."""
    found = re.match(r"(?is)\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?(.+)", instruction)
    return (int(found[1]), found[2].strip("'\" ")) if found else (0, "")


def missing_content(reader: Reader, source: str) -> str:
    """Return the reason why what a visitor sees may not be in the page at all, or "" if there is none."""
    seconds, target = refresh_of(reader.firsts.get("refresh", ""))
    if target and seconds > LONGEST_REFRESH and is_stub(reader):
        return f"it leads on to {shortened(tidy(target), SHOWN_TEXT_LENGTH)} after {seconds} s, which was not followed"
    if "frameset" in reader.seen:
        return "its content is in frames"
    if is_javascript_shell(reader, source):
        return "it has scripts and next to no text, so its content needs JavaScript"
    return ""


def gaps_of(reader: Reader, source: str) -> list[Gap]:
    if reason := missing_content(reader, source):
        return [*reader.gaps, Gap("no content", reason)]
    if reader.blocks and all("noscript" in block.context.within for block in reader.blocks):
        return [*reader.gaps, Gap("part", "its only words are in <noscript>, so visitors see others, by JavaScript")]
    return reader.gaps


def read_html(source: str, is_draft: bool = False, refresh_header: str = "") -> Page:
    reader = Reader(is_draft)
    if refresh_header:
        reader.firsts["refresh"] = refresh_header
    source = with_mail_unmasked(without_markers(source))
    reader.read(source)
    seconds, target = refresh_of(reader.firsts.get("refresh", ""))
    leads_on = seconds == 0 or (seconds <= LONGEST_REFRESH and is_stub(reader))
    return Page(
        passages=sorted(reader.places + passages_of(reader.blocks), key=attrgetter("line")),
        links=reader.links,
        lang=reader.firsts.get("lang", ""),
        title=tidy(html.unescape(reader.firsts.get("title", ""))),
        h1=" ".join(block.text for block in reader.blocks if "h1" in block.context.within),
        intro=intro_of(reader),
        base=reader.firsts.get("base", ""),
        refresh=target if leads_on else "",
        frames=list(filter(None, reader.frames)),
        translations=list(filter(None, reader.translations)),
        published=str(date_in(reader.dates.get(True) or reader.dates.get(False, "")) or ""),
        is_article=True in reader.dates,
        shown=reader.shown,
        gaps=gaps_of(reader, source),
        source=source,
    )


def looks_like_html(text: str) -> bool:
    start = re.sub(r"(?s)<!--.*?-->|<\?xml[^>]*>", "", text[:FILE_START_LENGTH])
    return bool(re.match(r"(?i)\s*<(?:!doctype|html|head|body|title|meta|div|main|p>|h1)", start))


def is_challenge(page: Page) -> bool:
    """Return whether a page is a bot challenge: a few short lines, one of which is a challenge's phrase.

    An article about such challenges differs in that it has ordinary paragraphs.
    """
    if len(page.passages) >= CHALLENGE_PASSAGES or len(page.links) >= CHALLENGE_LINKS:
        return False
    texts = [passage.text for passage in page.passages]
    if sum(map(len, texts)) > CHALLENGE_TEXT or not any(map(is_challenge_line, texts)):
        return False
    return not any(passage.is_body and is_ordinary_text(passage.text) for passage in page.passages)


def is_ordinary_text(text: str) -> bool:
    """Return whether a text is a sentence about something other than the visitor's browser."""
    return (
        len(text.split()) >= SHORTEST_ORDINARY_TEXT and not CHALLENGE.search(text) and not CHALLENGE_TOPIC.search(text)
    )


def is_challenge_line(text: str) -> bool:
    """Return whether a line challenges the visitor, and does not merely mention a challenge.

    Only a few polite words may precede the phrase, and what follows must not read like the title of an article.
    """
    found = CHALLENGE.search(text)
    if not found or len(text) > STUB_TEXT or not POLITE_OPENING.fullmatch(text[: found.start()]):
        return False
    return not re.match(r"""["'”’]|\??: | (?:errors?|pages?|messages?|screens?)\b""", text[found.end() :])


def why_unreadable(page: Page) -> str:
    """Return the reason why a page that was fetched still cannot be checked, or "" if it can."""
    if not page.passages and not page.frames:
        return page.gaps[-1].message if page.gaps else "the page is empty"
    if is_challenge(page):
        return "a bot challenge stands in place of the page; let facts-check through, or use --root"
    return ""


# ==================================================================================================
# 11. Encodings
# ==================================================================================================
# This section decodes a page's bytes to text, in the character set that a browser would use.

# Browsers use these character sets in place of the ones that a page names. The keys are Python's names.
BROWSER_ENCODINGS = {
    **dict.fromkeys(("ascii", "iso8859-1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("tis-620", "iso8859-11"), "cp874"),
    **{"iso8859-9": "cp1254", "shift_jis": "cp932", "euc_kr": "cp949", "big5": "big5hkscs"},
    "utf-16": "utf-16-le",
}
META_WITHIN = 100_000  # A page may name its character set within this many bytes.
LABEL_GROUPS = """utf-8,unicode-1-1-utf-8,unicode11utf8,unicode20utf8 cp1252,user-defined cp932,cp31j cp874,dos-874
    utf-16-le,csunicode,iso-10646-ucs-2,ucs-2,unicode,unicodefeff utf-16-be,unicodefffe koi8-r,koi,koi8 koi8-u,koi8-ru
    iso8859-6,csiso88596e,csiso88596i,iso-8859-6-e iso8859-8,csiso88598e,csiso88598i,iso-8859-8-e,visual,logical
    iso8859-7,sun_eu_greek iso8859-15,csisolatin9 mac-roman,csmacintosh,mac mac-cyrillic,mac-ukrainian
    gbk,csgb2312,gb_2312,gb_2312-80 big5,cn-big5,x-big5 euc_jp,cseucpkdfmtjapanese
    euc_kr,cseuckr,csksc56011987,iso-ir-149,ks_c_5601-1989,ksc_5601"""
EXTRA_ENCODING_LABELS = synonyms(LABEL_GROUPS)  # The Encoding Standard has these labels, which Python does not know.


WEB_ENCODINGS = re.compile(
    r"utf-8|utf-16-.e|iso8859-\d+|cp(?:125\d|866|874|932|949)|koi8-.|mac-(?:roman|cyrillic)|euc_jp"
    r"|iso2022_jp|gb18030|big5hkscs"
)
CHARSET = re.compile(r"""(?i)charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"']+))""")


def web_encoding(label: str) -> str:
    """Return Python's name for a character set of the web, or "" for any other label."""
    label = label.strip().lower().removeprefix("x-").removesuffix("-i").replace("windows-", "cp")
    label = re.sub(r"^iso8859(?=\d)", "iso8859-", EXTRA_ENCODING_LABELS.get(label, label))
    if not re.fullmatch(r"[\w.:-]+", label, re.ASCII):
        return ""
    try:
        name = codecs.lookup(label).name
    except LookupError:
        return ""
    name = BROWSER_ENCODINGS.get(name, name)
    return name if WEB_ENCODINGS.fullmatch(name) else ""


def encoding_in(content_type: str) -> str:
    label = CHARSET.search(content_type)
    return web_encoding(label[label.lastindex or 0]) if label else ""


def meta_encoding(named: Mapping[str, str]) -> str:
    if "charset" in named:
        return web_encoding(named["charset"])
    return encoding_in(named.get("content", "")) if named.get("http-equiv", "").lower() == "content-type" else ""


def declared_encoding(data: bytes) -> str:
    """Return the encoding that the first <meta> with a known one names, or else that of an XML declaration."""
    start = data[:META_WITHIN].decode("latin-1")
    last = data[:META_WITHIN].lower().rfind(b"charset")
    for tag in re.finditer(rf"(?s)<!--.*?(?:-->|\Z)|{TAG}", start):
        if tag.start() > last:
            break
        slash, name, attrs = tag.groups("")
        if not slash and name.lower() == "meta" and (encoding := meta_encoding(attributes(attrs))):
            return encoding
    declaration = re.match(r"""<\?xml[^>]*encoding=["']([^"'>]*)""", start[:FILE_START_LENGTH])
    return web_encoding(declaration[1]) if declaration else ""


def decoded_page(data: bytes, content_type: str = "") -> str:
    """Return a page's text. A byte order mark decides the encoding, or else the header, or else the page itself."""
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return decoded(data)
    if encoding := encoding_in(content_type):
        return decoded(data, encoding)
    declared = declared_encoding(data)
    is_false = declared.startswith("utf-16")  # In real UTF-16, the declaration could not have been read.
    return decoded(data, "utf-8" if is_false else declared)


# ==================================================================================================
# 12. Markdown
# ==================================================================================================
# This section reads Markdown, MDX or plain text into a Page. It finds the blocks first, in one pass, and then reads
# what is inside them, in the order that CommonMark gives. Whatever is not understood is read as prose.

# CAPTION finds the attributes whose text a component or a shortcode shows to the reader.
CAPTION = re.compile(r'\s(?:title|subtitle|description|caption|label|text|alt)="([^"]+)"')
HUGO_REF = "hugo-ref:"  # This prefix marks a link target that comes from a Hugo shortcode.
WEB_ADDRESS = r"https?://[^\s<>\x01-\x07]*[^\s<>\x01-\x07.,;:!?)\]'\"*_]"
LINK_TEXT = r"(?P<image>!)?\[(?P<text>(?:[^\[\]]|\[[^\[\]]{0,300}\]){0,500})\]"  # [text] or ![text]
# A link's target is a Hugo `ref` shortcode, an (address) or a [label] that is defined elsewhere.
HUGO_TARGET = r"""\(\{\{[<%] *(?:rel)?ref +["']?(?P<ref>[^"'{}\s]{1,300})["']? *[>%]\}\}[^\s()]{0,200}\)"""
INLINE_TARGET = r"""\(\s*<?(?P<target>(?:[^\s()<>]|\([^\s()]*\)){0,2000})>?(?:\s+["'][^\n]{0,300}?["'])?\s*\)"""
LABEL_TARGET = r"\[(?P<label>[^\[\]]{0,200})\]"
INLINE_PARTS = (
    r"\\(?P<escaped>[^\w\s])",  # \*
    r"(?<!`)(?P<ticks>`{1,9})(?!`)(?P<code>[\s\S]{1,500}?)(?<!`)(?P=ticks)(?!`)",  # `code`
    r"<!--[\s\S]{0,2000}?-->|\{/\*[\s\S]{0,2000}?\*/\}",  # <!-- a comment in HTML --> or {/* one in MDX */}
    f"{LINK_TEXT}(?:{HUGO_TARGET}|{INLINE_TARGET}|{LABEL_TARGET})?",  # [a](link), ![an](image) or [^footnote]
    r"<a\s(?P<attrs>[^<>]*)>(?P<anchor>[^<]*)</a>",  # <a href="/prices">a link</a>
    r"<sup\b[^<>]{0,200}>(?P<raised>.{1,300}?)</sup>",  # <sup>a footnote</sup>
    rf"\s?\((?P<cited>{WEB_ADDRESS})\)|\s?<?(?P<bare>{WEB_ADDRESS})>?",  # (https://example.com), or bare
    # This part takes any other tag or component.
    r"</?[a-zA-Z][\w.:-]*(?:\s[^<>=]{0,60}=[^<>]{0,500}|[a-z\s/-]{0,60})>",
    r"\{\{[^{}]{0,500}\}\}|\{%[^{}]{0,500}%\}",  # {{< shortcode >}} or {% template tag %}
    r"(?<![\w*])(?:[*_]{1,3}|~~)(?=\S)|(?<=\S)(?:\*{1,3}|(?:_{1,3}|~~)(?!\w))",  # *emphasis* or ~~struck~~
)
INLINE_MARKDOWN = re.compile("|".join(INLINE_PARTS))
DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]\n]+)\]:[ \t]*(.*)$")  # [label]: address, or [^footnote]: text


# LINK_DEFINITION matches a line that only defines a link. A footnote does not match, as its text is prose.
LINK_DEFINITION = re.compile(r""" {0,3}\[[^\[\]^][^\[\]]*\]:\s*\S+(?:\s+["'(].*)?\s*""")
FRONT_MATTER_LINE = re.compile(r"(?P<indent>\s*)(?:(?P<key>[\w.-]+)\s*(?::(?!\S)|=)(?P<value>.*)|\[(?P<table>\w+)\])")
# Only the front matter fields with these keys are read as passages.
FRONT_MATTER_TEXTS = re.compile(r"title|description|meta_desc|summary|social\..+")


def link_mark(target: str) -> str:
    """Return a link's target between the link markers, or "" if there is no target."""
    return f"{LINK_START}{target}{LINK_END}" if target else ""


def marked_link(found: re.Match[str], definitions: Mapping[str, str]) -> str:
    """Return the text of a link, an image or a footnote. A link or a footnote gets its target in markers."""
    text = found["text"]
    inline = HUGO_REF + found["ref"] if found["ref"] else found["target"]
    target = inline or definitions.get(fold(found["label"] or text), "")
    if text.startswith("^") or (target and text.isdecimal() and not inline):  # A footnote leaves only its target.
        return link_mark(target)
    shown = marked_markdown(text, {})
    if not target:
        return found[0].replace(text, shown, 1)
    return shown if found["image"] else shown + link_mark(target)


def captions_in(tag: str) -> str:
    """Return, as sentences, the attribute texts that a component or a shortcode shows."""
    texts = CAPTION.findall(tag) if re.match(r"<[A-Z]|\{\{", tag) else ()
    return "".join(f" {text.rstrip('.')}. " for text in texts)


def marked_markdown(text: str, definitions: Mapping[str, str]) -> str:
    """Return inline Markdown as plain text, with markers for code and links."""

    def convert(found: re.Match[str]) -> str:
        if found["text"] is not None:
            return marked_link(found, definitions)
        if found["code"]:
            return CODE + found["code"] + CODE
        target = found["bare"] or found["cited"] or attributes(found["attrs"] or "").get("href", "")
        if found[0].startswith(("<", "{{")) and (captions := captions_in(found[0])):
            return captions + HIDDEN_LINE_END * (found[0].count("\n") - captions.count("\n"))
        if found["raised"]:
            raised, mark, link = marked_markdown(found["raised"], definitions).partition(LINK_START)
            return raised.translate(SUPERSCRIPT) + mark + link
        shown = found["escaped"] or found["anchor"] or when(found[0].lower().startswith("<br"), " ")
        return shown + link_mark(target) + HIDDEN_LINE_END * (found[0].count("\n") - shown.count("\n"))

    return INLINE_MARKDOWN.sub(convert, text)


def markdown_passage(source: str, where: str, line: int, definitions: Mapping[str, str]) -> Passage:
    marked = unescaped(marked_markdown(source, definitions))
    block = block_from_marked(marked, line, Context(), 0)
    return Passage(block.text, where, block.line, line_ends=block.line_ends, marks=block.marks)


def front_matter_fields(lines: Sequence[str], is_toml: bool) -> list[tuple[str, int, list[str]]]:
    """Return the key, the line number and the value's lines of each field. A nested key is written "parent.key"."""
    fields: list[tuple[str, int, list[str]]] = [("", 0, [])]
    parent, indent = "", 0
    for number, line in enumerate(lines, 2):
        pair = FRONT_MATTER_LINE.match(line)
        if not pair or (any(fields[-1][2]) and len(pair["indent"]) > indent):
            fields[-1][2].append(line.strip())
            continue
        indent, value = len(pair["indent"]), (pair["value"] or "").strip()
        if pair["table"] or not (indent or is_toml):
            parent = "" if value else f"{pair['table'] or pair['key']}."
        is_parent = parent == f"{pair['key']}."
        fields.append((("" if is_parent else parent) + (pair["key"] or ""), number, [value]))
    return fields


def front_matter(lines: Sequence[str]) -> tuple[list[Passage], int]:
    """Return the passages in YAML or TOML front matter, and the number of lines that the front matter takes."""
    fence = lines[0].strip()
    end = next((at for at in range(1, len(lines)) if lines[at].strip() == fence), 0)
    if fence not in ("---", "+++") or not end or not any(map(FRONT_MATTER_LINE.match, lines[1:end])):
        return [], 0
    passages = []
    for key, line, value in front_matter_fields(lines[1:end], is_toml=fence == "+++"):
        text = re.sub(r"^[>|][+-]?", "", "\n".join(value).rstrip())
        if FRONT_MATTER_TEXTS.fullmatch(key):
            passage = markdown_passage(re.sub(r"""(?s)^(["'])(.*)\1$""", r"\2", text), key, line, {})
            passages.append(passage._replace(role="shared") if "." in key else passage)
    return passages, end + 1


QUOTE_MARKS = re.compile(r"(?:[ \t]*>[ \t]?){1,9}")
ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]|\[\^[^\[\]\s]{1,99}\]:)[ \t]+(?:\[[ xX]\] )?")
HEADING = re.compile(r"\s*#{1,6}[ \t]+")
FENCE = re.compile(r"\s*(?P<fence>`{3,}(?=[^`]*$)|~{3,})")
# Text between these is not shown.
HIDDEN_ENDS = {"<!--": "-->", "{/*": "*/}", "<script": "</script>", "<style": "</style>"}
ALERT = re.compile(r"\s*\[!\w+\][+-]?")  # [!NOTE]
ADMONITION = re.compile(r"""\s*(?:(?:!!!|\?\?\?\+?) *[\w-]+|=== (?=")|:{3,} *\{?[\w-]*\}?)""")  # !!! note, or :::tip
COMPONENT = re.compile(r"\s*(?:<[a-zA-Z]|\{\{[<%]|\{%)")
MDX_STATEMENT = re.compile(r"import .*['\"];?\s*$|export (?:const|default|function) ")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")  # |---|:--:|
CELL_BORDER = re.compile(r"(?<!\\)\|")
Flavour = Literal["markdown", "mdx", "plain"]


class MarkdownBlock(NamedTuple):
    """A paragraph, a heading, a list item, a line of code or a table row, with its source lines."""

    line: int
    role: Role | Literal["item"]
    lines: list[str]
    table: int = 0  # A row holds the number of the line on which its table starts.


class BlockReader:
    """Sorts lines into paragraphs, headings, code and the rows of tables."""

    def __init__(self, lines: Sequence[str], flavour: Flavour) -> None:
        self.lines, self.flavour = list(lines), flavour
        self.blocks: list[MarkdownBlock] = []
        self.paragraph: MarkdownBlock | None = None  # The next line may continue this paragraph.
        self.table = 0  # The open table starts on this line; 0 means that none is open.
        self.is_nested = False  # Inside an item, an admonition or a component, an indented line is not code.
        self.is_alert = False  # An alert such as "> [!NOTE]" is written like a quotation, but is not one.
        self.unclosed: set[str] = set()  # These closing marks are known not to occur further down.

    def read(self, at: int) -> list[MarkdownBlock]:
        """Return the blocks from the line with index `at` onwards."""
        while at < len(self.lines):
            at = self.read_line(at)
        return self.blocks

    def unquoted(self, at: int) -> tuple[bool, str]:
        """Return whether a line is quoted with ">", and its text without those marks."""
        marks = QUOTE_MARKS.match(self.lines[at])
        return bool(marks), self.lines[at][marks.end() if marks else 0 :]

    def find_end(self, start: int, name: str, is_end: Callable[[str], object]) -> int | None:
        """Return the index of the first line from `start` that passes `is_end`, or None.

        A failed search is remembered under `name`, so that it is not repeated.
        """
        later = () if name in self.unclosed else range(start, len(self.lines))
        end = next((at for at in later if is_end(self.unquoted(at)[1])), None)
        if end is None:
            self.unclosed.add(name)
        return end

    def after_fence(self, at: int, text: str) -> int | None:
        """Read the fenced code that opens on this line, and return the index after it. Return None if there is none."""
        opening = FENCE.match(text)
        if not opening:
            return None
        fence = opening["fence"]
        end = self.find_end(at + 1, fence[:9], re.compile(rf"\s*{fence}{fence[0]}*\s*").fullmatch)
        if end is None:
            return None
        self.blocks += (MarkdownBlock(number + 1, "code", [self.lines[number]]) for number in range(at + 1, end))
        return end + 1

    def after_hidden(self, at: int, text: str) -> int | None:
        """Skip a comment, a script or a style that opens on this line, and return the index of its last line, or None.

        That line is cut down to what follows the closing mark, and is read next.
        """
        closing = next((end for start, end in HIDDEN_ENDS.items() if text.lstrip().startswith(start)), "")
        end = self.find_end(at, closing, lambda line: closing in line) if closing else None
        if end is not None:
            self.lines[end] = self.lines[end].rpartition(closing)[2] if end > at else text.partition(closing)[2]
        return end

    def read_line(self, at: int) -> int:
        """Read one line, or the code or comment that it opens, and return the index of the line to read next."""
        is_quoted, text = self.unquoted(at)
        item = ITEM.match(text)
        following = self.after_fence(at, text[item.end() :] if item else text)
        if following is None:
            following = self.after_hidden(at, text)
        if following is not None:
            self.paragraph = None
            return following
        if not is_quoted:
            self.is_alert = False
        elif alert := ALERT.match(text):
            self.is_alert, text = True, text[alert.end() :]
        if not self.read_divider(text):
            self.read_text(at, text, "quote" if is_quoted and not self.is_alert else "")
        return at + 1

    def read_divider(self, text: str) -> bool:
        """Handle a blank line, a rule, a link definition or an MDX statement, and return whether the line was one.

        Such a line ends the open paragraph or table, unless it is the rule under a table's head. An underline turns the
        open paragraph into a heading.
        """
        if self.paragraph and re.fullmatch("==+|--+", text.strip()):
            self.blocks[-1] = self.paragraph._replace(role="heading")
        elif TABLE_RULE.fullmatch(text):
            return True
        elif text.strip("-=*_|: \t"):
            is_definition = LINK_DEFINITION.fullmatch(text) and not self.paragraph
            if not is_definition and not (self.flavour == "mdx" and MDX_STATEMENT.match(text)):
                return False
        self.paragraph, self.table = None, 0
        return True

    def is_row(self, at: int, text: str) -> bool:
        if "|" not in text:
            return False
        is_head = at + 1 < len(self.lines) and TABLE_RULE.fullmatch(self.unquoted(at + 1)[1])
        return bool(self.table or is_head) or text.lstrip().startswith("|")

    def read_text(self, at: int, text: str, role: Role) -> None:
        """Add a line of text to the open paragraph, or start a new block with it."""
        is_indented = text.startswith(("    ", "\t"))
        if is_indented and self.flavour == "markdown" and not self.paragraph and not self.is_nested:
            self.blocks.append(MarkdownBlock(at + 1, "code", [text]))
            return
        item, heading, admonition = ITEM.match(text), HEADING.match(text), ADMONITION.match(text)
        if item or admonition or COMPONENT.match(text):
            self.is_nested = True
        elif not text[0].isspace() and not self.paragraph:
            self.is_nested = False
        if opening := heading or admonition:
            self.paragraph = None
            self.blocks.append(MarkdownBlock(at + 1, "heading", [text[opening.end() :].strip('#"[] ')]))
        elif self.is_row(at, text):
            self.paragraph, self.table = None, self.table or at + 1
            self.blocks.append(MarkdownBlock(at + 1, "row", [text], self.table))
        elif self.paragraph and not item and role in ("", self.paragraph.role):
            self.paragraph.lines.append(text.lstrip())
        elif item:
            self.start_paragraph(MarkdownBlock(at + 1, role or "item", [text[item.end() :]]))
        else:
            self.start_paragraph(MarkdownBlock(at + 1, role, [text.lstrip()]))

    def start_paragraph(self, block: MarkdownBlock) -> None:
        self.paragraph = block
        self.blocks.append(block)


def plain_text_blocks(block: MarkdownBlock) -> list[MarkdownBlock]:
    """Split a block of plain text into one block a line, as each line is a claim, unless the block is wrapped prose.

    Prose counts as wrapped if a later line starts in lower case, or an earlier one ends in a comma or a word like
    "the".
    """
    if block.role in ("heading", "row"):
        return [block]
    texts = [line.strip() for line in block.lines]
    runs_on = any(text.endswith(",") or text.rpartition(" ")[2] in in_any_language("small") for text in texts[:-1])
    if runs_on or any(text[:1].islower() for text in texts[1:]):
        return [block._replace(role="")]
    role: Role = "listed" if len(texts) > 1 or block.role == "item" else ""
    return [MarkdownBlock(block.line + at, role, [text]) for at, text in enumerate(block.lines)]


def cell_passages(blocks: Iterable[MarkdownBlock], where: str) -> Iterator[Passage]:
    """Yield the cells of all tables, with the labels that they would have in HTML."""
    for table, rows in grouped((block for block in blocks if block.table), attrgetter("table")).items():
        cells = []
        for y, row in enumerate(rows):
            for x, cell in enumerate(CELL_BORDER.split(row.lines[0].strip().strip("|"))):
                if text := markdown_passage(cell, where, 0, {}).text:
                    cells.append(Block(text, row.line, Context(role="cell", cell=(table, y, x)), depth=0))
        yield from (passage._replace(where=where) for passage in passages_of(cells))


def block_passage(block: MarkdownBlock, where: str, definitions: Mapping[str, str]) -> Passage:
    text = "\n".join(block.lines)
    if block.role == "code":
        return Passage(tidy(text), where, block.line, role="code")
    if block.role == "row":
        text = re.sub(r"\s*\|", ":", text.strip("| \t"), count=1)  # The ids of stored claims depend on this colon.
    passage = markdown_passage(text, where, block.line, definitions)
    return passage if block.role == "item" else passage._replace(role=block.role)


RST_RULE = re.compile(r"""([=\-~^"'`#*+_:.])\1{2,}\s*""")  # This rule stands under a heading, and may stand above it.
RST_DIRECTIVE = re.compile(r"\s*\.\. (?:(?P<name>[\w-]+)::(?P<rest>.*)|.*)")
RST_LINK = re.compile(r"`([^`<>]+?) ?<(https?://[^<>`]+)>`__?")
# The content of these directives is prose. That of any other directive is skipped.
RST_PROSE = cues("note tip hint important warning caution danger attention seealso deprecated")


def rst_as_markdown(lines: Sequence[str]) -> Iterator[str]:
    """Yield reStructuredText as Markdown, line for line.

    Headings and links are converted. Code and comments become blank lines.
    """
    code_below = -1  # Lines that are indented further than this are code, or a comment.
    for line in lines:
        indent, directive = len(line) - len(line.lstrip()), RST_DIRECTIVE.fullmatch(line)
        if not line.strip() or indent > code_below >= 0:
            yield ""
        elif directive:
            is_prose = directive["name"] in RST_PROSE
            code_below = -1 if is_prose else indent
            yield when(is_prose, (directive["rest"] or "").strip())
        else:
            code_below = indent if line.rstrip().endswith("::") else -1
            without_roles = re.sub(r":[\w:]+:(?=`)", "", line.strip())
            yield "===" if RST_RULE.fullmatch(line) else RST_LINK.sub(r"[\1](\2)", without_roles)


def link_definitions(source: str) -> dict[str, str]:
    """Return the target of each [label]. The target of a [^footnote] is the first web address in its text."""
    definitions = {}
    for label, rest in DEFINITION.findall(source):
        target = re.search(WEB_ADDRESS, rest) or (None if label.startswith("^") else re.match(r"\S+", rest))
        definitions[fold(label)] = target[0] if target else ""
    return definitions


def read_markdown(source: str, where: str = PAGE_TEXT, flavour: Flavour = "markdown") -> Page:
    source = without_markers(source)
    definitions, lines = link_definitions(source), source.split("\n")
    passages, skipped = front_matter(lines)
    blocks = BlockReader(lines, flavour).read(skipped)
    if flavour == "plain":
        blocks = list(chain.from_iterable(map(plain_text_blocks, blocks)))
    heading = ""
    for block in blocks:
        passage = block_passage(block, where, definitions)
        passages.append(passage._replace(heading=heading))
        if block.role == "heading":
            heading = passage.text[:LONGEST_HEADING]
    links: dict[str, int] = {}
    for passage in passages:
        for at, target in passage.links_in(-1, len(passage.text)):
            links.setdefault(target, passage.line_at(at - 1))
    passages += cell_passages(blocks, where)
    return Page(sorted(filter(attrgetter("text"), passages), key=attrgetter("line")), links)


# ==================================================================================================
# 13. Tying
# ==================================================================================================
# This section takes a figure and the list, and returns ties. The RULES propose a tie from the words and the structure
# around the figure, the OBJECTIONS strike out impossible ties, and `choose_among_facts` decides between the facts that
# remain.
#
# In Tying and Weighing, a "name" is one of a fact's `near` words, such as the plan that a price belongs to. A fact
# "lists" a value if it approves the value or has it as a former value. A tie is "loose" if no term stands right beside
# its figure.
#
# The "Yes" and "No" lines in the docstrings run as tests, against the facts in tests/test_tying.py.

LONG_PHRASE = 8  # A noun phrase may run to this many words, unless the fact sets a window.
LONGEST_REACH = LONGEST_WINDOW + LONGEST_CUE  # No rule seeks a term more tokens than this from its figure.
UNLIKE_RATIO = 3  # A value is unlike a fact's if it is at least this many times larger or smaller.
LARGEST_DISTANCE = 2.5  # `distance_between` caps amounts at this logarithm, which is a ratio of about 12.
YEARS_LIKE_DOUBLE = 10  # Two years this far apart are as distant as an amount and its double.
LARGEST_SCORE = 10  # A rating is taken to be no higher than this.
LARGE_COUNT = 1000
CHANCE_LENGTH = 4  # A word of this many letters or fewer may stand inside other words by chance.
BEFORE_FIGURE = 99  # A term that does not follow its figure gets this distance, so that any term that does wins.
# These strings say which rule made a tie.
PHRASE_PRECEDES, PROPERTY, YEAR_WORD, FORMER_VALUE = "phrase precedes", "property", "year word nearby", "former value"
TERM_FOLLOWS, CARD_CAPTION, TERM_PRECEDES, LABEL = "term follows", "card caption", "term precedes", "label"
TERM_NEARBY, NAME_NEARBY = "term nearby", "name nearby"
GLUED_BADGE = re.compile(r"(?<=[a-zà-ÿ]{2})(?=[A-ZÀ-Ý\d])")  # <h3>Growth<b>Popular</b></h3> reads "GrowthPopular".
POSTCODE = re.compile(r"(?:^|[,·|–-] ?|\d )\d{4,5} [A-ZÄÖÜ]")
# A large count with these significant digits is too exact to equal a former value by chance.
DISTINCTIVE_DIGITS = re.compile(r"\d{4,}|\d\d[1-46-9]")


def converted(value: Decimal, unit: str, wanted: str) -> Decimal | None:
    """Return a duration in the wanted unit, or None if the two units have no fixed ratio."""
    for sizes in (MINUTES_IN, MONTHS_IN):
        if unit in sizes and wanted in sizes:
            return Decimal(f"{value * sizes[unit] / sizes[wanted]:.4f}").normalize()
    return None


class Tie(NamedTuple):
    """The claim that a figure states a fact, with the rule that says so."""

    figure: Figure
    fact: Fact
    rule: str
    distance: int = 0  # The term is this many words from the figure. The nearest fact takes the figure.
    between: Words = ()  # These words stand between the figure and the term.
    term: Words = ()  # This is the term as the page words it.
    label: str = ""  # The term was found in this label, if in any.
    is_loose: bool = False  # No term stands right beside the figure.
    doubt: Doubt | None = None  # Only a tie by a former value can have a doubt, as such a tie is not weighed.

    @property
    def language(self) -> Language:
        return self.figure.language

    @property
    def term_follows(self) -> bool:
        return self.rule in (TERM_FOLLOWS, CARD_CAPTION)

    @property
    def value(self) -> Decimal:
        """The figure's value in the fact's unit. Of the two readings of "1.234", one that the fact lists wins."""
        value, other = self.figure.value, self.figure.other
        if self.fact.unit in DURATION_UNITS:
            return converted(value, self.figure.duration, self.fact.unit) or value
        # Nobody pads a decimal to three places, so "$2,500" is never $2.50.
        is_padded = other and abs(other) < abs(value) and self.figure.step == 1 and value % 10 == 0
        if other and not is_padded and self.fact.lists(other) and not self.fact.lists(value):
            return other
        return value


# --- Rules that propose a tie ---


def phrase_precedes(figure: Figure, fact: Fact) -> Tie | None:
    """Tie a figure that directly follows one of the fact's `before` phrases.

    Yes: an NPS of -5
    Yes: Founded in May 2009
    No: the NPS of our 72 stores
    """
    if not fact.before:
        return None
    language = figure.language
    passed_over = language.months | language.years | language.the if fact.is_year else ()
    for words in (figure.before, figure.lead):
        lead = [word.lstrip("-") for word in (*figure.label_words, *words) if word not in (":", "(")]
        while lead:
            if any(tuple(lead[-len(phrase) :]) == phrase for phrase in fact.before):
                return Tie(figure, fact, PHRASE_PRECEDES)
            if lead.pop() not in passed_over:
                break
    return None


# Each schema.org property maps to the field of Language that holds the words for it.
SCHEMA_PROPERTIES = {
    "numberofemployees": "staff",
    "foundingdate": "founding",
    "ratingvalue": "rating",
    "reviewcount": "reviews",
    "ratingcount": "reviews",
}


# These properties never state a fact.
NO_FACT_PROPERTIES = cues("bestrating worstrating minvalue maxvalue position name postalcode")


@lru_cache(maxsize=1000)
def property_names(name: str) -> list[Words]:
    """Return the words that a term may use for a property: "review count", "review" or "avis" for "reviewCount"."""
    words = words_of(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    telling = tuple(word for word in words if word not in ("count", "value", "total", "number", "of"))
    meaning = SCHEMA_PROPERTIES.get(name.lower())
    known = [(word,) for word in in_any_language(meaning)] if meaning else []
    return [] if name.lower() in NO_FACT_PROPERTIES else [words, telling[-2:], telling[-1:], *known]


def property_names_fact(figure: Figure, fact: Fact) -> Tie | None:
    """Tie a figure in structured data whose property matches one of the fact's terms.

    Yes: <script type="application/ld+json">{"ratingValue": "4.4"}</script>
    No: <script type="application/ld+json">{"bestRating": 5}</script>
    """
    if figure.passage.role != "property" or figure.amount.first > 1:
        return None
    name = figure.passage.labels[0]
    if not suits_meaning(fact, SCHEMA_PROPERTIES.get(name.lower(), "")):
        return None
    for term, words in product(fact.all_terms, property_names(name)):
        if len(term.words) == len(words) and term.resembles_at(words, 0):
            return Tie(figure, fact, PROPERTY)
    return None


def suits_meaning(fact: Fact, meaning: str) -> bool:
    """Return whether the fact's value suits a property that means "founding", "rating" or "reviews".

    One word ("Bewertung") may mean both a rating and the number of ratings, so the value has to decide.
    """
    if fact.is_year or meaning == "founding":
        return fact.is_year and meaning == "founding"
    could_be_score = fact.value <= LARGEST_SCORE
    if meaning == "reviews":
        return not could_be_score or (fact.value % 1 == 0 and fact.value > LARGEST_SCORE / 2)
    return could_be_score or meaning != "rating"


def term_near_year(figure: Figure, fact: Fact) -> Tie | None:
    """Tie a figure to a fact that is a year, if a term stands in the same clause on either side.

    Yes (de): Sie wurde 2009 in Köln gegründet
    Yes: 2015 / Founded
    No: Founded by us, it moved in 2009
    """
    if not fact.is_year:
        return None
    language, before, after = figure.language, figure.before, figure.after
    if not language.months.isdisjoint(before[-LONGEST_CUE:]):  # founded on May 4, 2009
        before = tuple(word for word in before if not re.fullmatch(r",|\d\d?", word))
    if after and after[0] in SEPARATORS:
        after = after[1:]

    def own_clause(words: Words) -> Words:
        return tuple(takewhile(lambda word: word not in language.joins - {"&"}, clause_of(words)[:LONGEST_WINDOW]))

    for side in (own_clause(before[::-1])[::-1], own_clause(after)):
        if names(fact.all_terms, side):
            return Tie(figure, fact, YEAR_WORD, distance=1)
    return None


def is_span_of_years(figure: Figure) -> bool:
    return bool(figure.after) and figure.after[0].lstrip("-") in figure.language.years


def window_of(figure: Figure, fact: Fact) -> int:
    """Return how many words after a figure are searched for a term.

    Unless the list sets the window, it grows to the end of a noun phrase, or of a clause such as "60% of …".
    """
    if fact.window:
        return fact.window
    if figure.unit and cue_at_start(figure.after, figure.language.small):
        phrase = clause_of(figure.after)
    else:
        phrase = noun_phrase(figure.after, figure.language)
    return min(max(DEFAULT_WINDOW, len(phrase)), LONG_PHRASE)


def stops_term_search(figure: Figure, at: int) -> bool:
    """Return whether the search for a term stops at this token after the figure, as most punctuation and numbers do."""
    word = figure.after[at]
    if word not in STOPS:
        return is_number(word) and not starts_compound(figure.after, at)  # The 5 of "5-star" does not stop it.
    if at == 0 and (figure.passage.caption or word == "/"):
        return False
    if figure.is_money and word in ("/", "(", ")"):  # "$9 (plus tax) per user / month"
        return False
    is_alone = not figure.lead and not any(map(is_word, figure.after[:at]))
    # A figure with no words of its own finds its term beyond a separator, as in "4.9 ★ · Google rating".
    return not (is_alone and word in SEPARATORS)


def term_at(figure: Figure, fact: Fact, at: int, distance: int) -> Tie | None:
    """Return the tie made by a term that starts at this word after the figure, or None."""
    after, rule = figure.after, CARD_CAPTION if figure.passage.caption else TERM_FOLLOWS
    terms = fact.all_terms if distance < 2 else fact.spelled_terms  # A word of a `before` phrase counts only close by.
    for term in terms:
        if term.resembles_at(after, at):
            end = at + len(term.words)
            return Tie(figure, fact, rule, distance, after[:at], after[at:end])
    return None


def term_follows(figure: Figure, fact: Fact) -> Tie | None:
    """Tie a figure that one of the fact's terms follows within the window.

    Yes: 95 happy clients
    Yes (de): 95 treue Kunden
    Yes: 95 5-star clients
    Yes: a 95-berth marina
    No: 95 offices, happy clients say
    """
    if fact.is_year:
        return None
    window, distance = window_of(figure, fact), -1
    for at, word in enumerate(figure.after):
        is_appended = word.startswith("-")  # The second half of a compound adds no distance.
        if word not in STOPS and (at == 0 or (is_word(word) and not is_appended)):
            distance += 1
        if distance >= window:
            break
        if tie := term_at(figure, fact, at, distance):
            return tie
        if stops_term_search(figure, at):
            break
    return None


def term_precedes(figure: Figure, fact: Fact) -> Tie | None:
    """Tie a figure to which one of the fact's terms leads up.

    Yes: Our client base has grown to 95.
    Yes: Clients: 95
    Yes: Clients served 95+
    Yes: Meet all clients (95)
    No: Our clients in 12 cities
    """
    language, lead, nouns = figure.language, figure.lead, figure.nouns
    if nouns and nouns[0] not in language.linking and not is_measured_in(nouns[0], fact):
        return None
    nearest_first = reversed(range(len(lead))[-LONGEST_WINDOW:])
    for at, term in product(nearest_first, fact.all_terms):
        end = at + len(term.words)
        if not term.resembles_at(lead, at):
            continue
        between = lead[end:]
        is_timed = fact.unit in DURATION_UNITS and len(between) <= NEXT_TO and clause_of(between) == between
        if is_timed or leads_to_number(between, figure):  # "delivery usually takes 3 days"
            return Tie(figure, fact, TERM_PRECEDES, BEFORE_FIGURE, between, lead[at:end])
    return None


def leads_to_number(between: Words, figure: Figure) -> bool:
    """Return whether the words between a term and a later figure connect the two.

    A colon, a verb or "of" connects them. So does standing alone together on a line.
    """
    language = figure.language
    if between == ("(",):
        return figure.after[:1] == (")",)
    links = tuple(takewhile(lambda word: word.lstrip("-") in language.linking, between[::-1]))
    others = between[: len(between) - len(links)]  # Projects (delivered): 500
    if len(others) >= CLOSE_BY or clause_of(others) != others:
        return False
    if ":" in links or (not between and figure.unit):
        return True
    if has_cue(links, language.copulas):
        return not others or others[0] in language.small
    has_grown_to = has_cue(links, language.to) and has_cue(figure.lead, language.heads)
    if has_grown_to or not language.of.isdisjoint(links):
        adjectives_allowed = 1 if language.head == "first" else 0  # facturación (anual) de
        return len(others) <= adjectives_allowed
    is_participle = len(others) == 1 and others[0].endswith(language.participle)  # Clients served 500
    if (others and not is_participle) or not language.small.isdisjoint(between):
        return False
    is_numbered = figure.value < 10 and not figure.unit and figure.step == 1  # Project 3
    return len(figure.lead) < CLOSE_BY and not clause_of(figure.after) and not is_numbered


def label_tie(figure: Figure, fact: Fact, label: str) -> Tie | None:
    """Return the tie made by a term among the first words of a label, or None."""
    words = words_of(label)
    for at, term in product(range(len(words))[: LONGEST_NAME + 1], fact.all_terms):
        if term.resembles_at(words, at):
            end = at + len(term.words)
            return Tie(figure, fact, LABEL, BEFORE_FIGURE, (), words[at:end], label)
    return None


def label_names_fact(figure: Figure, fact: Fact) -> Tie | None:
    """Tie a figure whose label holds a term. For a price on a short line, the heading counts as a label.

    Yes: <dl><dt>Clients<dd>95</dl>
    Yes: <h3>Mooring</h3><p>For boats of any size.</p><p>Now from €49</p>
    No: <div><h2>Clients</h2><h3>9</h3><p>Countries</p></div>
    """
    passage = figure.passage
    if passage.role == "property":
        return None
    labels = () if figure.nouns and passage.caption else passage.all_labels
    if figure.is_price_tag and fact.unit:
        labels = (*passage.all_labels, passage.heading)
    return next(filter(None, (label_tie(figure, fact, label) for label in labels)), None)


def is_measured_in(unit: str, fact: Fact) -> bool:
    """Return whether the fact's own words imply this unit, as "experience" implies years and "team" implies people."""
    unit = unit.lstrip("-")
    if fact.unit in DURATION_UNITS:
        return unit in in_any_language("durations", "working")
    kin = (in_any_language(*names) for names in (("years", "tenure", "span"), ("rating",), ("staff",)))
    return stem(unit) in map(stem, fact.words) or any(unit in words and has_cue(fact.words, words) for words in kin)


def is_like_the_value(figure: Figure, fact: Fact) -> bool:
    """Return whether the fact lists the figure's value, or has a value within a factor of UNLIKE_RATIO of it."""
    value = Tie(figure, fact, "").value
    return fact.lists(value) or distance_between(value, fact.value, fact) < math.log(UNLIKE_RATIO)


def counts_another_noun(figure: Figure, fact: Fact) -> bool:
    """Return whether a figure counts the plural after it rather than the term before it.

    It does in "clients in 95 cities". It does not in "a team of 95 engineers", where the term is one whole.
    """
    language = figure.language
    if fact.unit or not figure.is_count or not any(is_plural(noun, language) for noun in figure.nouns):
        return False
    last = [word for word in figure.lead[-CLOSE_BY:] if word not in language.small | language.links]
    return not last or is_plural(last[-1], language) or last[-1] not in fact.words


def name_nearby(figure: Figure, fact: Fact) -> Tie | None:
    """Tie an amount of money to a price that has a name, even with no term beside the amount.

    The objection `fails_near_or_not_near` then checks that the name is there.

    Yes: A month in Winter storage costs all of €85.
    No: Winter storage holds 85 boats.
    """
    if not fact.is_named_price or not figure.is_money:
        return None
    if figure.passage.role == "property":
        is_firm = figure.passage.labels[0] == PRICE_PROPERTY
    else:
        has_term = names(fact.all_terms, (*figure.label_words, *figure.sentence.words))
        is_firm = has_term or not fact.all_terms or period_of(figure.sentence, figure.amount) in fact.periods
    tie = Tie(figure, fact, NAME_NEARBY, BEFORE_FIGURE, is_loose=not is_firm)
    return tie if is_firm or is_like_the_value(figure, fact) else None


def term_nearby(figure: Figure, fact: Fact) -> Tie | None:
    """Tie a figure that is like the fact's value, if a term stands earlier in its clause. This is the weakest rule.

    Yes: Founded by the brothers Tom and Neil Hart in 2009
    Yes: Our revenue came to an incredible €5m
    No: Our revenue came to an incredible €50m
    No: Our clients sent us all of 95 letters
    """
    if figure.passage.role == "property" or not is_like_the_value(figure, fact):
        return None
    lead = [word for word in figure.lead if not BARE_YEAR.fullmatch(word)]
    if lead and lead[-1] in SEPARATORS | {"("}:
        lead.pop()
    clause = clause_of((*figure.label_words, *lead)[::-1])[:LONGEST_WINDOW][::-1]
    if not names(fact.all_terms, clause) or counts_another_noun(figure, fact):
        return None
    return Tie(figure, fact, TERM_NEARBY, BEFORE_FIGURE, is_loose=True)


RULES = (
    phrase_precedes,
    property_names_fact,
    term_near_year,
    term_follows,
    term_precedes,
    label_names_fact,
    name_nearby,
    term_nearby,
)


def proposal(figure: Figure, fact: Fact) -> Tie | None:
    """Return the tie from the first of the RULES that proposes one, or None."""
    ties = (rule(figure, fact) for rule in RULES)
    return next(filter(None, ties), None)


# --- Objections to a tie ---


def is_numbering(figure: Figure) -> bool:
    """Return whether the figure is a position or a rank, as in "step 2" or "top 10"."""
    language, before = figure.language, figure.before
    if not before or figure.unit:
        return False
    word = before[-1].lstrip("-")
    if word in language.ranking:
        return not figure.qualifier  # The 5 of "at most 5" is no rank.
    if word in language.measures and len(before) > 1:  # The 120 of "every day 120 clients" numbers no day.
        return False
    is_plain = not (figure.qualifier or figure.other or figure.step > 1)
    return is_plain and word in language.numbering


def is_postcode(figure: Figure) -> bool:
    start, end = figure.span
    is_bare = not (figure.qualifier or figure.kind or figure.passage.is_labelled)
    return is_bare and bool(POSTCODE.search(figure.sentence.text[max(0, start - 2) : end + 2]))


def is_no_quantity(tie: Tie) -> bool:
    """Return whether the figure is a date, a range, a step, a form option, a vague amount or the like.

    Yes: 5-10 clients
    Yes: <select><option>200+ clients</select>
    Yes: <div><h3>1</h3><p>Clients ask</p></div><div><h3>2</h3><p>We build</p></div>
    Yes: several hundred clients
    Yes: Step 2 clients sign
    No: two hundred clients
    """
    figure = tie.figure
    if figure.is_spelled and cue_at_end(figure.before, figure.language.vague):
        return True
    if tie.term_follows and is_numbering(figure):
        return True
    return not figure.is_quantity or figure.passage.role in ("option", "step")


def has_another_unit(tie: Tie) -> bool:
    """Return whether the figure's unit cannot be the fact's. Durations agree if one converts to the other.

    Yes: 95% of clients
    Yes: $5m in revenue
    Yes: Delivery takes 2 months
    No: 5 million euros in revenue
    No: Delivery takes 2 weeks
    """
    found, listed = tie.figure.unit, tie.fact.unit
    if listed in DURATION_UNITS:
        is_working_time = has_cue(tie.figure.after[:1], tie.language.working)
        if is_working_time:  # A working day has no fixed number of hours.
            return tie.figure.duration != listed
        return converted(tie.figure.value, tie.figure.duration, listed) is None
    if listed.lower() in SHARED_SIGNS.get(found, ()):
        return False
    if not listed:
        return found == "%"  # A sum of money may be listed without a unit.
    return found != listed


def has_another_period(tie: Tie) -> bool:
    """Return whether the figure is a price for another period than the fact's.

    Yes: Winter storage is €850 a year, paid by the month.
    No: Winter storage is €85 a month, paid yearly.
    """
    periods = tie.fact.periods if tie.fact.is_money else ()
    return bool(periods) and period_of(tie.figure.sentence, tie.figure.amount) not in ("", *periods)


def takes_money_for_a_count(tie: Tie) -> bool:
    """Return whether the figure is money while the fact is a count.

    A sum of money may be listed without its unit, so the fact's words and value have to decide.

    Yes: 45 euros per client
    Yes: €18/client
    Yes: Three years is $427.
    No: $2m in funding
    No: from $59 per month
    """
    figure, fact, language = tie.figure, tie.fact, tie.language
    if fact.unit or not figure.is_money or has_cue(fact.words, in_any_language("sums", "fees")):
        return False
    if tie.term_follows and tie.term[-1] in language.measures:
        return False
    is_counted = tie.term and (is_plural(tie.term[-1], language) or has_cue(tie.between, language.per | {"/"}))
    is_named_like_a_price = fact.near or fact.periods or has_cue(fact.words, in_any_language("offers"))
    is_of_its_size = fact.value % 1 or (fact.value >= LARGE_SUM and not figure.is_price)
    could_be_a_sum = fact.lists(tie.value) or is_named_like_a_price or is_of_its_size
    return bool(is_counted and figure.is_price) or not could_be_a_sum


def confuses_year_and_count(tie: Tie) -> bool:
    """Return whether only one of the figure and the fact is a year.

    Yes: Since 2019 clients trust us
    Yes: since 15 people joined
    No: over 2000 clients
    """
    if tie.fact.is_year:
        return not tie.figure.could_be_year
    return tie.figure.kind == "year"


def is_impossible_value(tie: Tie) -> bool:
    """Return whether the figure's value cannot be a statement of the fact, right or wrong.

    That holds for a score such as "9 out of 10" if the fact is a larger number, for zero, and for a value outside the
    fact's range. Under --find it holds for every value but the one that is sought.

    Yes: 0 clients
    Yes: 9 out of 10 clients
    Yes: 3 berths
    No: 95 berths
    No: 4.8 out of 5 stars
    """
    fact, value = tie.fact, tie.value
    if tie.figure.kind == "score" and value <= LARGEST_SCORE < fact.value:
        return True
    if fact.lists(value):
        return False
    if fact.is_sought or (fact.bounds and not fact.bounds[0] <= value <= fact.bounds[1]):
        return True
    return value == 0  # An animated counter shows 0 before it starts.


def names(terms: Iterable[Term], words: Words) -> bool:
    """Return whether any of these terms occurs in the words."""
    return any(term.matches_at(words, at) for term in terms for at in range(len(words)))


def spells_name(term: Term, wanted: str, word: str, language: Language) -> bool:
    """Return whether a word of the page spells one word of a name.

    A name matches its plural and the start of a compound, but "Product" does not match Pro.
    """
    word = word.lstrip("-")
    if not term.fits(wanted, word) or (is_number(wanted) and word != wanted):
        return False
    is_long = len(wanted) > CHANCE_LENGTH and (language.compounds or not term.is_name)
    return is_long or term.is_ending or word[len(wanted) :] in ("", "s", "es", *language.offers)


def names_in(near: Iterable[Term], words: Words, language: Language) -> Iterator[tuple[Term, range]]:
    """Yield each name in the words, with the positions that it fills.

    Punctuation inside a name is ignored, as in "Team 3-5".
    """
    kept = [at for at, word in enumerate(words) if word not in STOPS]
    for term, first in product(near, range(len(kept))):
        places = kept[first : first + len(term.words)]
        pairs = zip(term.words, places)
        if len(places) == len(term.words) and all(spells_name(term, one, words[at], language) for one, at in pairs):
            yield term, range(places[0], places[-1] + 1)


def distance_from_name(sentence: Sentence, name: range, amount: Amount) -> float:
    """Return how far a name stands from an amount, in words.

    Each clause end or number between them adds a whole window. A name before the amount is nearer than one equally far
    after it.
    """
    between = sentence.words[min(name.stop, amount.end) : max(name.start, amount.first)]
    parts = [word for word in between if word in CLAUSE_ENDS | sentence.language.joins | {")"} or is_number(word)]
    return len(between) + len(parts) * LONGEST_WINDOW + (name.start > amount.first) / 2


# These tiers say how well a plan's name ties a figure to the plan, the strongest first. The name may stand in the
# figure's sentence, label or title. IN_LOWER_CASE is for a name that the sentence writes like an ordinary word, as in
# "for growth". IN_PASSING is for one in a long label, nearer to another price, or written like a preposition ("pro").
IN_SENTENCE, IN_LABEL, IN_TITLE, IN_LOWER_CASE, IN_PASSING = range(5)


class Nearness(NamedTuple):
    """How near a name stands to a figure. The nearest sorts first."""

    tier: int
    distance: float = 0
    shortness: int = 0  # This is the name's length negated, so that the longer of two names in one place wins.


def rival_prices(figure: Figure) -> list[Amount]:
    """Return the sentence's other prices in the figure's currency, except those for another period."""
    sentence, unit = figure.sentence, figure.unit
    others = [each for each in figure.amounts if figure.is_money and each.unit == unit and each != figure.amount]
    return [each for each in others if len({period_of(sentence, each), period_of(sentence, figure.amount)} - {""}) < 2]


def nearness_in_sentence(tie: Tie) -> Iterator[Nearness]:
    """Yield the nearness of each of the fact's names in the figure's sentence.

    A name belongs to the price that is nearest to it. The "pro" of "pro Monat" counts only as a name in passing.
    """
    figure, sentence = tie.figure, tie.figure.sentence
    for term, name in names_in(tie.fact.near, sentence.words, tie.language):
        distance, written = distance_from_name(sentence, name, figure.amount), sentence.written(name.start)
        is_taken = any(distance_from_name(sentence, name, rival) < distance for rival in rival_prices(figure))
        if term.is_name and written.islower():
            yield Nearness(IN_PASSING if is_taken or written in tie.language.small else IN_LOWER_CASE, distance)
        else:
            yield Nearness(IN_PASSING if is_taken else IN_SENTENCE, distance, -len(name))


def nearness(tie: Tie) -> Nearness | None:
    """Return where the nearest of the fact's names stands: in the sentence, a label or a title. None means nowhere."""
    figure = tie.figure
    is_tagline = len(figure.label_words) > CARD_WORDS  # "Everything in Starter, plus reports"
    around = [(IN_PASSING if is_tagline else IN_LABEL, figure.label_words)]
    around += ((IN_TITLE, words_of(title)) for title in figure.passage.titles)
    around += ((IN_TITLE, words_of(GLUED_BADGE.sub(" ", title))) for title in figure.passage.titles)
    places = list(nearness_in_sentence(tie))
    for at, (tier, words) in enumerate(around):
        places += (Nearness(tier, at, -len(name)) for _, name in names_in(tie.fact.near, words, tie.language))
    return min(places, default=None)


def is_named(tie: Tie, tier: int) -> bool:
    """Return whether the nearest of the fact's names stands in this tier."""
    place = nearness(tie)
    return place is not None and place.tier == tier


def fails_near_or_not_near(tie: Tie) -> bool:
    """Return whether a `not_near` word is present, or the name that the fact requires is missing.

    Yes: 95 skippers
    Yes: 95 skippers of ours, in Wales
    No: 95 skippers of ours
    """
    fact, figure = tie.fact, tie.figure
    if fact.not_near and names(fact.not_near, (*figure.label_words, *figure.sentence.words)):
        return True
    if not fact.near or tie.rule == FORMER_VALUE:
        return False
    place = nearness(tie)
    return not place or (place.tier == IN_PASSING and tie.rule == NAME_NEARBY and not fact.lists(tie.value))


def counts_something_else(tie: Tie) -> bool:
    """Return whether the figure counts a noun or a unit that stands between it and the term.

    Yes: a 30-minute client call
    Yes: 10 years of client work
    Yes: 5 offices for our clients
    No: 95 small and large clients
    """
    language = tie.language
    nouns = noun_phrase(tie.between, language)
    if not tie.term_follows or not tie.figure.is_count or not nouns or is_measured_in(nouns[0], tie.fact):
        return False
    if nouns[0].lstrip("-") in language.measures:
        return True
    links = set(tie.between) & language.small - language.joins
    return bool(links) and any(is_plural(noun, language) for noun in nouns)


class Condition(NamedTuple):
    """A test of a tie, with the reason that reports give when it applies."""

    applies: Callable[[Tie], bool]
    reason: str


OBJECTIONS = (
    Condition(is_no_quantity, "it is a date, a range, a step, a form option or the like"),
    Condition(has_another_unit, "it has another unit"),
    Condition(has_another_period, "it is the price for another period"),
    Condition(takes_money_for_a_count, "it is a price, and the fact is a count"),
    Condition(confuses_year_and_count, "one is a year, and the other is not"),
    Condition(is_impossible_value, "it is a zero, a share, or outside the fact's range"),
    Condition(fails_near_or_not_near, "the fact's near or not_near rules it out"),
    Condition(counts_something_else, "it has a noun or a unit of its own"),
)


def objection_to(tie: Tie) -> Condition | None:
    """Return the first of the OBJECTIONS that applies to a tie, or None."""
    return next((each for each in OBJECTIONS if each.applies(tie)), None)


# --- Choose among facts ---


def rank_of(tie: Tie) -> tuple[bool, int]:
    """Return a sort key that puts loose ties last, and otherwise the nearest term first."""
    words_away = tie.distance if tie.term_follows else tie.distance + len(tie.between)
    return tie.is_loose, words_away


def narrowest(ties: Sequence[Tie]) -> Sequence[Tie]:
    """Return the ties whose name is nearest, else those whose fact has `near` or `pages`, else all of them."""
    narrow = [tie for tie in ties if tie.fact.is_narrow]
    named = [(nearness(tie), tie) for tie in narrow if tie.fact.near]
    nearest = min(filter(None, (place for place, _ in named)), default=None)
    return [tie for place, tie in named if place == nearest] or narrow or ties


def without_ties_by_name_alone(ties: Sequence[Tie]) -> Sequence[Tie]:
    """Drop the ties made by a name alone, if the amount stands right beside the term of a price without a name.

    A tie stays if its fact lists the amount. A price with a period does not count as such a rival, because a word like
    "month" stands beside every price.
    """
    beside = (tie for tie in ties if tie.term and not tie.is_loose and len(tie.between) <= 1 and not tie.fact.near)
    if not any(tie.fact.is_money and not tie.fact.periods for tie in beside):
        return ties
    return [tie for tie in ties if tie.rule != NAME_NEARBY or tie.fact.lists(tie.value)]


def choose_among_facts(ties: Sequence[Tie]) -> Sequence[Tie]:
    """Return the ties that win when several facts claim one figure.

    An approved price with its name in the sentence wins first, else the narrowest facts do. Among those, a fact that
    approves the value wins, else one that lists it. Of the ties left, those by a `before` phrase and by the nearest
    term are kept.
    """
    if len(ties) < 2:
        return ties
    right_prices = (tie for tie in ties if tie.value in tie.fact.accepted and tie.figure.is_money)
    named = [tie for tie in right_prices if is_named(tie, IN_SENTENCE)]
    ties = named or narrowest(without_ties_by_name_alone(ties))
    approving = [tie for tie in ties if tie.value in tie.fact.accepted]
    ties = approving or [tie for tie in ties if tie.fact.lists(tie.value)] or ties
    led = [tie for tie in ties if tie.rule == PHRASE_PRECEDES]
    others = [tie for tie in ties if tie.rule != PHRASE_PRECEDES]
    if led:
        others = [tie for tie in others if tie.distance != BEFORE_FIGURE]
    best = min(map(rank_of, others), default=None)
    return led + [tie for tie in others if rank_of(tie) == best]


# --- Ties by a former value alone ---


def is_distinctive_count(figure: Figure, fact: Fact) -> bool:
    """Return whether a count is distinctive enough to be recognised by its value alone.

    It must be large and not round. In a sentence with a word of the fact, it need only be large or have a qualifier
    such as "over". A length, a postcode or an account number never counts.
    """
    language, digits = figure.language, "".join(map(str, figure.value.normalize().as_tuple().digits))
    if not figure.is_count or figure.reads_as_year or is_numbering(figure) or is_postcode(figure):
        return False
    if figure.after and figure.after[0].lstrip("-") in language.measures | UNIT_SYMBOLS:
        return False
    is_large = figure.value >= LARGE_COUNT
    if roots_of(fact.words, language) & roots_of(figure.sentence.words, language):
        return is_large or bool(figure.qualifier)
    return (
        is_large and bool(DISTINCTIVE_DIGITS.fullmatch(digits)) and bool(figure.nouns or not figure.written.isdecimal())
    )


def could_state(tie: Tie) -> bool:
    """Return whether a figure could state the fact with no term and no name to tie it.

    It must be the same sort of quantity as the fact, and unlikely to match by chance.
    """
    figure, fact = tie.figure, tie.fact
    if has_another_unit(tie) or fails_near_or_not_near(tie) or fact.is_year:
        return False
    if fact.is_sought and not fact.terms:
        return figure.is_quantity or figure.kind == "range"
    # A range in a form option is a budget.
    is_price = figure.is_quantity or (figure.kind == "range" and figure.passage.role != "option")
    return is_price and not has_another_period(tie) if fact.is_money else is_distinctive_count(figure, fact)


def with_implied_currency(tie: Tie) -> Tie:
    """Give a bare number the fact's currency if it stands alone under the plan's name, as in a price table's cell.

    Without cents it may count something else, so it gets a doubt.
    """
    figure, fact = tie.figure, tie.fact
    if figure.unit or not fact.is_money or figure.written != figure.passage.text or figure.passage.where != PAGE_TEXT:
        return tie
    if not names(fact.near, (*figure.label_words, *words_of(" ".join(figure.passage.titles[:2])))):
        return tie
    doubt = None if figure.step == Decimal("0.01") else Doubt.WITHOUT_CURRENCY
    return tie._replace(figure=figure._replace(unit=fact.unit), doubt=doubt)


def former_value(figure: Figure, facts: Iterable[Fact]) -> list[Tie]:
    """Return the tie to the first fact that once had the figure's value, as a list of at most one."""
    ties = (with_implied_currency(Tie(figure, fact, FORMER_VALUE)) for fact in facts)
    owners = [tie for tie in ties if tie.fact.lists(tie.value) and could_state(tie)]
    former = [tie for tie in owners if status_of(tie) == OUTDATED]
    doubts = {
        Doubt.APPROVED_ELSEWHERE: len(former) < len(owners),
        Doubt.ADD_ON: has_cue((*figure.before[-CLOSE_BY:], *figure.after[:NEXT_TO]), ADD_ON),
        Doubt.END_OF_A_RANGE: figure.kind == "range" and figure.value % 10 == 0,
    }
    return [tie._replace(doubt=first_that_holds(doubts) or tie.doubt) for tie in former[:1]]


# --- The ties of a figure, and their status ---


def ties_of(figure: Figure, facts: Sequence[Fact]) -> Sequence[Tie]:
    """Return a figure's ties to these facts.

    The ties that the rules choose stand if one of their facts lists the value. Otherwise a fact that once had the value
    takes the figure, if there is one.
    """
    proposed = (proposal(figure, fact) for fact in facts)
    ties = choose_among_facts([tie for tie in proposed if tie and not objection_to(tie)])
    return ties if any(tie.fact.lists(tie.value) for tie in ties) else former_value(figure, facts) or ties


def spellings_of(value: Decimal) -> set[str]:
    """Return the ways in which a value may start in a text.

    The index seeks them too, because a listed value that no rule ties is a near miss.
    """
    digits = f"{abs(value).normalize():,f}"
    spellings = {digits, digits.replace(",", ""), digits.replace(",", " ")}
    spellings.add(digits.replace(".", "€"))
    if abs(value) >= 10_000 and digits.endswith(",000"):  # 27k, 1.5 million
        short = digits.replace(",", ".", 1).replace(",", "").rstrip("0").rstrip(".")
        spellings |= {short + ending for ending in " kmb"}
    return spellings | {spelling.translate(str.maketrans(".,", ",.")) for spelling in spellings}


class TermIndex:
    """Finds the facts that a text may mention, at a cost that does not grow with the list."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = [fact for fact in facts if not fact.wording]
        self.by_start: dict[str, list[int]] = defaultdict(list)
        self.by_ending: dict[str, list[int]] = defaultdict(list)
        self.by_value: dict[Any, list[int]] = defaultdict(list)
        self.name_words = Counter(word for fact in self.facts for term in fact.near for word in term.words)
        self.retired = {value for fact in self.facts for value in fact.retired}
        for at, fact in enumerate(self.facts):
            self.add(at, fact)
        terms = (stem(term.words[0]) for fact in self.facts for term in fact.all_terms)
        signs = [*CURRENCY_SIGNS] if any(fact.is_money for fact in self.facts) else []
        starts = word_choice(chain(terms, signs, self.by_start, *map(spellings_of, self.by_value)))
        self.pattern = re.compile(f"[^a-z](?={starts})" + when(self.by_ending, f"|{word_choice(self.by_ending)}"))
        self.named_by_word = lru_cache(maxsize=CACHED_WORDS)(self.facts_of_word)
        self.named_by_property = lru_cache(maxsize=1000)(self.facts_of_property)

    def add(self, at: int, fact: Fact) -> None:
        """File a fact under its words and its values.

        A fact with names is filed under the rarest word of each name instead of its terms, because a shop's prices
        share their terms.
        """
        for term in fact.near or fact.all_terms:
            word = min(term.words, key=self.name_words.__getitem__) if fact.near else term.words[0]
            (self.by_ending if term.is_ending else self.by_start)[stem(word)].append(at)
        for phrase in fact.before:
            self.by_start[max(phrase, key=len)].append(at)
        for value in (*fact.accepted, *fact.retired):
            if not fact.near or value in self.retired:
                self.by_value[value].append(at)

    def facts_of_word(self, word: str) -> frozenset[int]:
        """Return the positions of the facts that are filed under a start or an ending of this word."""
        bare = word.lstrip("-")
        starts = (self.by_start.get(start, ()) for start in accumulate(bare[:LONGEST_WORD]))
        endings = (facts for ending, facts in self.by_ending.items() if ending in bare)
        return frozenset(chain(*starts, *endings))

    def facts_of_property(self, name: str) -> frozenset[int]:
        return frozenset().union(*(self.named_by_word(words[0]) for words in property_names(name) if words))

    def may_name_a_fact(self, text: str) -> bool:
        return bool(self.pattern.search(" " + fold(text)))

    def labels_may_name_a_fact(self, passage: Passage) -> bool:
        """Return whether a passage's property, titles, caption or labels may point to a fact."""
        if passage.role == "property" and self.named_by_property(passage.labels[0]):
            return True
        return self.may_name_a_fact(" ".join((*passage.titles, passage.caption, *passage.all_labels)))

    def candidates(self, figure: Figure) -> list[Fact]:
        """Return the facts that have a term or a name within a rule's reach, or that list the figure's value."""
        passage = figure.passage
        words = [*figure.before[-LONGEST_REACH:], *figure.after[:LONGEST_REACH], *figure.label_words]
        if self.name_words:
            words += (*figure.sentence.words, *words_of(" ".join(passage.titles)))
        if figure.is_price_tag:
            words += words_of(passage.heading)
        listing = (self.by_value.get(value, ()) for value in (figure.value, figure.other))
        found = set(chain(*listing, *map(self.named_by_word, words)))
        if passage.role == "property":
            found |= self.named_by_property(passage.labels[0])
        return [self.facts[at] for at in sorted(found)]


@lru_cache(maxsize=4)
def index_of(facts: tuple[Fact, ...]) -> TermIndex:
    return TermIndex(facts)


def distance_between(one: Decimal, other: Decimal, fact: Fact) -> float:
    """Return the logarithm of the ratio of two values, up to LARGEST_DISTANCE. Years go by their difference."""
    if fact.is_year:
        return math.log(1 + float(abs(one - other)) / YEARS_LIKE_DOUBLE)
    low, high = sorted((abs(one), abs(other)))
    return min(math.log(high / low), LARGEST_DISTANCE) if low else LARGEST_DISTANCE * bool(high)


def is_honest_rounding(figure: Figure, exact: Decimal) -> bool:
    """Return whether a figure is a fair rounding of the exact value.

    "500+" and "about 500" are fair for 520, but "600+" and "100+" are not. "1.2M" is fair for 1,234,567.
    """
    value = figure.value
    roundness = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))  # 100 for 500
    twentieth, tenth, fifth = (abs(value) * Decimal(share) for share in ("0.05", "0.1", "0.2"))
    if figure.qualifier == "over":
        is_round = value % 5 == 0
        slack = max(roundness, fifth) if is_round else roundness
        return value <= exact < value + slack
    if figure.qualifier in ("nearly", "under"):
        return value - tenth <= exact <= value
    if figure.qualifier == "about":
        return abs(exact - value) <= max(twentieth, min(roundness / 2, fifth))
    return abs(exact - value) <= figure.step / 2


def is_rounding(tie: Tie) -> bool:
    """Return whether the figure fairly rounds an approved value.

    A year or a listed value never does, unless the fact allows rounding and only the memory made the value a former
    one.
    """
    could_be_right = tie.fact.rounding and tie.value in tie.fact.remembered
    if tie.fact.is_year or (tie.fact.lists(tie.value) and not could_be_right):
        return False
    return any(is_honest_rounding(tie.figure._replace(value=tie.value), true) for true in tie.fact.accepted)


def status_of(tie: Tie) -> Status:
    if has_another_unit(tie):
        return MISMATCH
    if tie.value in tie.fact.accepted or (tie.fact.rounding and is_rounding(tie)):
        return OK
    return OUTDATED if tie.value in tie.fact.retired else MISMATCH


# ==================================================================================================
# 14. Weighing
# ==================================================================================================
# A tie whose figure differs from the list may still be about something else. Each tie is reduced to a TieSummary. Once
# all pages are read, a FactProfile describes how the site itself speaks of the fact. The SIGNALS that apply add up to a
# weight, which the judge compares with THRESHOLD. The weights were fitted on real sites, and no refitting has bettered
# them.
#
# As in Tying, a "name" is one of a fact's `near` words. Only SiteName, and the `name` that a profile gets from it, mean
# what the site calls itself. A "model" is a mention that a profile learns from. A "root" is what `root_of` leaves of a
# word. The `cues` of a summary are the conditions in CUES that apply to its tie.

THRESHOLD = -1  # A differing figure with at least this weight is likely to be about its fact.
MAX_MODELS = 200  # A profile learns from at most this many matching wordings of a fact.
MAX_TITLES = 200  # SiteName learns from at most this many titles.
SHORT_LINE = 12  # A short line has at most this many words.
LONG_SERIES = 3  # This many values in the same wording are a series of branches, products or plans.
SLUG_HYPHENS = 3  # An address whose last part has this many hyphens reads like the headline of an article.


# --- Evidence in a figure's own sentence ---


def is_boasted(figure: Figure) -> bool:
    """Return whether the figure follows words like "serves" or "trusted by"."""
    lead, language = figure.lead, figure.language
    if lead and lead[-1] in language.now - language.having:
        lead = lead[:-1]
    return bool(cue_at_end(lead, language.having))


def says_we(words: Words, language: Language) -> bool:
    return has_cue(words, language.we) or any(word.endswith(language.we_endings) for word in words)


def in_own_voice(figure: Figure) -> bool:
    """Return whether the site speaks of itself around the figure, with "we" or with words like "trusted by"."""
    words = (*figure.before, *clause_of(figure.after)[:NEXT_TO])
    return says_we(words, figure.language) or is_boasted(figure)


def is_plain_statement(tie: Tie) -> bool:
    """Return whether the sentence says "we have" or the like, then the figure, with no word between figure and term.

    Yes: Today we serve 700 clients.
    No: We invited 700 clients.
    No: We serve 70 dental clients.
    """
    is_bare = not tie.between and not tie.is_loose
    return is_bare and is_boasted(tie.figure) and says_we(tie.figure.lead[-CLOSE_BY:], tie.language)


def is_own_claim(tie: Tie) -> bool:
    """Return whether "we" or "our" leads to the figure in a clause that is not in the past tense.

    The term must stand right beside the figure.

    Yes: We now teach 700 clients.
    Yes: Our studio trains 700 clients.
    No: We taught 700 clients.
    No: Teachers observe 700 clients.
    """
    language = tie.language
    clause = clause_of(tie.figure.lead[::-1])[:CLOSE_BY][::-1]
    is_past = any(word in language.past_verbs or word.endswith(language.past_endings) for word in clause)
    return not tie.between and not tie.is_loose and says_we(clause, language) and not is_past


def is_prominent(figure: Figure) -> bool:
    """Return whether the figure has a label, as in a card, or stands in a page's title or description."""
    passage = figure.passage
    return passage.is_labelled or passage.where in (TITLE, DESCRIPTION, SOCIAL, SHARE_TITLE)


def is_headline(figure: Figure) -> bool:
    """Return whether the figure is prominent, stands in a heading, or opens or ends a short line."""
    if is_prominent(figure) or figure.passage.role == "heading":
        return True
    if figure.is_spelled or len(figure.sentence.words) > SHORT_LINE:
        return False
    return len(clause_of(figure.lead[::-1])) <= 1 or not clause_of(figure.after)


def is_quoted(tie: Tie) -> bool:
    """Return whether the figure stands in a quotation or in code.

    Yes: <blockquote>We have 95 clients</blockquote>
    Yes: Then came “we have 95 clients now”.
    No: We have 95 clients
    """
    figure, passage = tie.figure, tie.figure.passage
    if passage.role in ("quote", "code"):
        return not passage.caption
    at = figure.sentence.offset + figure.span[0]
    marks_before = fold(passage.text[max(0, at - MAX_SENTENCE) : at]).count('"')
    return marks_before % 2 == 1 and len(figure.sentence.words) > LONGEST_NAME


def names_earlier_year(words: Words, language: Language, today: date) -> bool:
    """Return whether the words give a past year as a point in time ("in 2019", "2019:"), not a start ("since 2019")."""
    for at, word in enumerate(words):
        if not BARE_YEAR.fullmatch(word) or int(word) >= today.year:
            continue
        before = words[:at][-LONGEST_CUE:]
        if has_cue(before, in_any_language("since", "founding")):
            continue
        if not before or before[-1] in language.in_year | language.months | language.the:
            return True
    return False


def is_dated(tie: Tie) -> bool:
    """Return whether the sentence, its label or its heading places the figure in the past.

    Yes: In 2019 we served 95 clients.
    Yes: <h2>2019</h2><p>It brought us 95 clients.
    No: Since 2019 we have won 95 clients.
    """
    figure, language = tie.figure, tie.language
    if tie.fact.is_year or has_cue(figure.before[-CLOSE_BY:], language.now):
        return False
    if has_cue(figure.before[-IN_REACH:], language.past):
        return True
    rest = takewhile(lambda word: word not in CLAUSE_ENDS, figure.after[:IN_REACH])
    contexts = [figure.before, ("", *rest)]
    if tie.term_follows:
        contexts.append(figure.label_words)
    heading = words_of(figure.passage.heading)
    if not is_prominent(figure) and not has_cue(heading, in_any_language("since", "founding")):
        contexts.append(heading[-1:])
    return any(names_earlier_year(words, language, tie.fact.today) for words in contexts)


def is_advice(tie: Tie) -> bool:
    """Return whether the figure is part of advice, a condition or a goal.

    Yes: If you have 95 clients, automate.
    Yes: It suits firms with 95 clients.
    No: If it helps: we have 95 clients.
    """
    figure, language = tie.figure, tie.language
    speaker = figure.lead[-NEXT_TO:] if is_boasted(figure) else figure.lead[-1:]
    if has_cue(speaker, language.we):  # we have 50; our 50
        return False
    if cue_at_end(figure.lead, language.others):
        return True
    nearest_first = takewhile(lambda word: word not in CLAUSE_ENDS, figure.lead[::-1])
    return has_cue(tuple(nearest_first)[::-1], language.advice)


def is_part(tie: Tie) -> bool:
    """Return whether the figure is a part of the whole, or an increase.

    Yes: 95 of our clients came.
    Yes: We thank our first 95 clients.
    Yes: We won 95 new clients.
    No: All 95 of our clients came.
    """
    figure, language = tie.figure, tie.language
    if tie.label in figure.passage.shared_labels:  # The cell is one among many, unless a name picks it out.
        return not names(tie.fact.near, figure.label_words)
    if not tie.term_follows or not figure.is_count or is_span_of_years(figure):
        return False
    if cue_at_end(figure.lead, language.part) or has_cue(tie.between[:1], language.extra):
        return True
    if len(tie.between) < 2 or cue_at_end(figure.lead, language.total):
        return False
    return tie.between[0] in language.of and tie.between[1] in language.small


def is_about_others(tie: Tie) -> bool:
    """Return whether the figure is about a person or another firm, or is credited to another source.

    Yes: She has 20 years of experience.
    Yes: According to a poll, 95 clients left.
    Yes: Our supplier serves 95 clients.
    No: In our survey, 95 clients stayed.
    """
    figure, language = tie.figure, tie.language
    if figure.passage.role in ("biography", "case"):
        return True
    if has_cue(figure.before[-IN_REACH:], language.other_firms):
        return not has_cue(figure.lead[-2:], language.we)
    if has_cue(figure.before, language.we):
        return False
    if has_cue(figure.before, language.attribution):
        return True
    return not tie.fact.is_year and has_cue((*figure.before, *figure.after), language.person)


def is_other_time(tie: Tie) -> bool:
    """Return whether the figure is some other date or span of time than the fact's.

    Yes: It pays off within 20 years.
    Yes: Certified since 2009
    Yes: It held its 2024 Client Summit.
    No: For 20 years we have built boats.
    No: Family-run since 2009
    """
    figure, language = tie.figure, tie.language
    if tie.fact.is_year:
        around = (*figure.before[-CLOSE_BY:], *figure.after[:CLOSE_BY])
        is_founding = has_cue(around, language.founding)
        return not is_founding and has_cue(around, language.later)
    if is_span_of_years(figure):
        around = (*figure.lead[-2:], *figure.after[:NEXT_TO])
        return has_cue(around, language.span) and not has_cue(figure.after[:CLOSE_BY], language.tenure)
    return figure.reads_as_year and not is_boasted(figure)


def is_starting_price(tie: Tie) -> bool:
    """Return whether the figure is a "from" price in running text, below the fact's value.

    Yes: Winter storage starts from €40 a month.
    No: Winter storage is €40 a month.
    No: Winter storage starts from €90 a month.
    """
    figure, starting = tie.figure, tie.language.starting
    is_lower = tie.fact.is_named_price and tie.value < tie.fact.value and len(figure.before) > CARD_WORDS
    return is_lower and bool(cue_at_end(figure.before, starting)) and not has_cue(tie.fact.words, starting)


def is_fee(tie: Tie) -> bool:
    """Return whether the figure is a fee or a surcharge beside the price.

    Yes: Winter storage needs a deposit of €60 a month ahead.
    Yes: Winter storage with power: +€60 a month
    No: Winter storage is €60 a month, with no deposit.
    """
    figure, fees = tie.figure, tie.language.fees
    if figure.is_price and figure.before[-1:] == ("+",) and figure.sentence.touches(figure.amount.first):
        return True
    if not tie.fact.is_named_price or has_cue(own_words_of(tie.fact), in_any_language("fees")):
        return False
    if has_cue(clause_of(figure.lead[::-1])[:2][::-1], fees):
        return True
    is_for_its_period = period_of(figure.sentence, figure.amount) in tie.fact.periods
    return has_cue(noun_phrase(figure.after, tie.language)[:NEXT_TO], fees) and not is_for_its_period


def own_words_of(fact: Fact) -> Words:
    """Return the words of a fact's terms, `before` phrases and names."""
    return (*fact.words, *chain.from_iterable(term.words for term in fact.near))


def is_for_a_quantity(tie: Tie) -> bool:
    """Return whether the figure is the price of a pack, or of another quantity than the fact's.

    Yes: <h3>Winter storage for 3 boats</h3><p>€200 a month</p>
    Yes: Winter storage is €60 a month in a pack.
    No: <h3>Winter storage</h3><p>€200 a month</p>
    """
    figure, language = tie.figure, tie.language
    if not tie.fact.is_named_price:
        return False
    own, title = own_words_of(tie.fact), words_around_name(tie)
    has_count = any(word.isdecimal() and word not in own and not BARE_YEAR.fullmatch(word) for word in title)
    has_price = any(currency_of(word, language) for word in title)
    around = [word for word in (*title, *figure.before[-CLOSE_BY:], *figure.after[:IN_REACH]) if word not in own]
    is_a_package_of = any(word in language.offers and is_number(count) for word, count in zip(around, around[2:]))
    return (has_count and not has_price) or is_a_package_of or has_cue(around, language.packs)


def words_around_name(tie: Tie) -> Words:
    """Return the words that hold a price's name: the short opening of its line, its label or its title."""
    figure = tie.figure
    opening = figure.before if len(figure.before) <= LONGEST_NAME else ()
    places = (opening, figure.label_words, *map(words_of, figure.passage.titles))
    return next((words for words in places if names(tie.fact.near, words)), ())


def is_unit_price(tie: Tie) -> bool:
    """Return whether the figure is a price per some unit that is no period, term or name.

    Yes: Winter storage is €30 per metre.
    No: Winter storage is €30 per boat, per month.
    """
    figure, language = tie.figure, tie.language
    if not tie.fact.is_named_price or len(figure.after) < 2 or period_of(figure.sentence, figure.amount):
        return False
    is_per = figure.after[0] == "/" or figure.after[0] in language.per - language.a
    return is_per and is_word(figure.after[1]) and not names((*tie.fact.all_terms, *tie.fact.near), figure.after[1:2])


def is_discount(tie: Tie) -> bool:
    """Return whether the approved price stands struck through beside the figure.

    Yes: <h3>Winter storage</h3><p><s>€80</s> €70 a month</p>
    No: <h3>Winter storage</h3><p><s>€99</s> €70 a month</p>
    """
    passage = tie.figure.passage
    struck = figures_in(Passage(passage.struck, PAGE_TEXT, 0), tie.figure.sentence.notation) if passage.struck else ()
    return tie.fact.is_named_price and any(each.value in tie.fact.accepted for each in struck)


# These conditions find amounts that stand under the name of a plan but are not its price.
OTHER_AMOUNTS = (
    Condition(is_fee, "a fee beside the price"),
    Condition(is_for_a_quantity, "the price of a pack or another quantity"),
    Condition(is_unit_price, "a price for each of something"),
    Condition(is_discount, "a reduced price, beside the approved one struck through"),
)
# Each of these conditions suggests that a figure is not the site's own, whole and present value.
CUES = (
    Condition(is_quoted, "in a quotation"),
    Condition(is_dated, "about the past"),
    Condition(is_advice, "advice, a condition or a goal"),
    Condition(is_part, "a part of the whole, or an increase"),
    Condition(is_about_others, "about a person or another firm"),
    Condition(is_other_time, "about some other date or span of time"),
    Condition(is_starting_price, "the lowest of several prices"),
    *OTHER_AMOUNTS,
)


# --- Evidence across the site ---

Frame = tuple[Words, Words]  # A frame holds the few words before a figure and the few after it.


class PageContext(NamedTuple):
    """The evidence that the surrounding page adds to a tie."""

    url: str = ""
    topic: Collection[str] = ()  # The tie shares these roots with the page's title, main heading and address.
    # The page states these values for the fact, not counting differing ones with cues.
    values: Collection[Decimal] = ()


class TieSummary(NamedTuple):
    """All that weighing needs of a tie. It is small, as it is kept until the site is read."""

    value: Decimal
    status: Status
    qualifier: Qualifier
    frame: Frame
    words: frozenset[str]  # These are the roots around the figure, without the fact's own.
    cues: Sequence[Condition]
    is_plain: bool
    in_own_voice: bool
    is_headline: bool
    is_named_price: bool  # The figure is money, and one of the fact's names ties it firmly.
    is_led: bool  # One of the fact's `before` phrases leads to the figure.
    is_loose: bool
    is_whole: bool  # The figure is the site's total, as in "our 95 clients" or "trusted by 95".
    is_slip: bool  # The figure stands in a card, and has one digit too many or too few.
    page_context: PageContext


def frame_of(figure: Figure) -> Frame:
    """Return the words on either side of a figure, without punctuation and with every number as "0"."""

    def kept(words: Words) -> Words:
        return tuple("0" if is_number(word) else word for word in words if word not in STOPS)

    before = kept((*figure.label_words, *figure.lead))
    return before[-NEXT_TO:], kept(figure.after)[:NEXT_TO]


def is_digit_off(one: Decimal, other: Decimal) -> bool:
    """Return whether one number is the other with a digit left out."""
    short, long = sorted((f"{one.normalize():f}", f"{other.normalize():f}"), key=len)
    return len(short) > 1 and any(long[:at] + long[at + 1 :] == short for at in range(len(long)))


def summary_of(tie: Tie) -> TieSummary:
    figure, language, status = tie.figure, tie.language, status_of(tie)
    around = (*figure.label_words, *figure.lead[-IN_REACH:], *figure.after[:IN_REACH])
    own_words = roots_of((*tie.term, *tie.fact.words), language)
    is_loose = tie.is_loose or (figure.is_money and is_named(tie, IN_PASSING))
    return TieSummary(
        value=tie.fact.value if status == OK else tie.value,
        status=status,
        qualifier=figure.qualifier,
        frame=frame_of(figure),
        words=roots_of(around, language) - own_words,
        cues=tuple(cue for cue in CUES if cue.applies(tie)),
        is_plain=is_plain_statement(tie),
        in_own_voice=in_own_voice(figure),
        is_headline=is_headline(figure),
        is_named_price=figure.is_money and bool(tie.fact.near) and not is_loose,
        is_led=tie.rule == PHRASE_PRECEDES,
        is_loose=is_loose,
        is_whole=is_boasted(figure) or has_cue(figure.lead[-1:], language.we),
        is_slip=bool(figure.passage.caption) and is_digit_off(tie.value, tie.fact.value),
        page_context=PageContext(),
    )


def topic_words(page: Page) -> frozenset[str]:
    """Return the roots of a page's title, main heading and address."""
    named = f"{page.title} {page.h1} {page_path(page.url)}"
    return roots_of(words_of(named), DEFAULT_LANGUAGE)


def with_page_context(page: Page, keyed: Sequence[tuple[object, TieSummary]]) -> Iterator[TieSummary]:
    """Yield each of a page's summaries with its PageContext filled in.

    Each comes in paired with a key for what it is about, such as its fact.
    """
    stated: dict[object, set[Decimal]] = defaultdict(set)
    for key, mention in keyed:
        if mention.status == OK or not mention.cues:
            stated[key].add(mention.value)
    topic = topic_words(page) if any(mention.status != OK for _, mention in keyed) else frozenset()
    for key, mention in keyed:
        yield mention._replace(page_context=PageContext(page.url, topic & mention.words, stated[key]))


class SiteName:
    """Learns what a site calls itself, from its host and from the words common to its titles."""

    def __init__(self, site: str) -> None:
        self.host_words = origin_of(site).rpartition("/")[2].split(".")[:-1]
        self.titles: list[frozenset[str]] = []

    def learn(self, page: Page) -> None:
        if len(self.titles) < MAX_TITLES and (title := page.title):
            self.titles.append(roots_of(words_of(title), DEFAULT_LANGUAGE))

    def words(self) -> frozenset[str]:
        uses = Counter(chain.from_iterable(self.titles))
        common = {word for word, count in uses.items() if count > max(1, len(self.titles) / 2)}
        return roots_of(self.host_words, DEFAULT_LANGUAGE) | common


class FactProfile:
    """Describes how a site speaks of one fact. Its models are the mentions that match the list or state `value`."""

    def __init__(self, fact: Fact, value: Decimal, mentions: Sequence[TieSummary], name: Cues) -> None:
        self.fact, self.value, self.name = fact, value, name
        models = [each for each in mentions if self.is_model(each)]
        self.frames = {model.frame for model in models}
        self.words = frozenset().union(*(model.words for model in models))
        cues = Counter(cue for model in models for cue in model.cues)
        self.usual_cues = {cue for cue, count in cues.items() if count > max(1, len(models) / 2)}
        self.values_by_frame: dict[Frame, set[Decimal]] = defaultdict(set)
        for mention in mentions:
            if mention.status == MISMATCH and not self.is_model(mention):
                self.values_by_frame[mention.frame].add(mention.value)

    def is_model(self, summary: TieSummary) -> bool:
        return summary.status == OK or summary.value == self.value


def support_for(mentions: Iterable[TieSummary], name: Cues) -> float:
    """Return how firmly some mentions state their value. Each page adds the score of its best mention."""
    by_page: dict[str, float] = defaultdict(float)
    for mention in mentions:
        is_own = mention.in_own_voice or not name.isdisjoint(mention.words)
        merits = [True, is_own, mention.is_headline, mention.is_led, bool(mention.qualifier)]
        support = merits.count(True) / (len(merits) if mention.cues else 1)
        by_page[mention.page_context.url] = max(by_page[mention.page_context.url], support)
    return sum(by_page.values())


def profile_of(fact: Fact, mentions: Sequence[TieSummary], name: Cues) -> FactProfile:
    """Return the profile of a fact, modelled on the approved value if any page states it.

    Otherwise, as after a change to the list, it is modelled on the value that does best by support and by closeness to
    the approved one.
    """
    if any(mention.status == OK for mention in mentions):
        return FactProfile(fact, fact.value, mentions, name)
    by_value = grouped(mentions, lambda mention: mention.value)
    support = {value: support_for(same, name) for value, same in by_value.items()}

    def standing(value: Decimal) -> float:
        return support[value] / (1 + distance_between(value, fact.value, fact))

    firm = [value for value in support if support[value] > 1]
    return FactProfile(fact, max(firm, key=standing, default=fact.value), mentions, name)


# --- Signals ---


def unusual_cues(summary: TieSummary, profile: FactProfile) -> list[Condition]:
    """Return the summary's cues, except those that are usual where the site states this fact."""
    return [cue for cue in summary.cues if cue not in profile.usual_cues]


def lacks_approved_value(summary: TieSummary, profile: FactProfile) -> float:
    return profile.value != profile.fact.value


def is_worded_like_the_site(summary: TieSummary, profile: FactProfile) -> float:
    return summary.frame in profile.frames and not profile.is_model(summary)


def shares_words_with_the_site(summary: TieSummary, profile: FactProfile) -> float:
    if profile.is_model(summary):
        return 0
    return min(len(summary.words & profile.words) / 2, 1)


def is_price_with_its_name(summary: TieSummary, profile: FactProfile) -> float:
    return summary.is_named_price and set(unusual_cues(summary, profile)).isdisjoint(OTHER_AMOUNTS)


def has_qualifier(summary: TieSummary, profile: FactProfile) -> float:
    return summary.qualifier in ("over", "about", "nearly")


def speaks_of_the_site(summary: TieSummary, profile: FactProfile) -> float:
    return summary.in_own_voice or bool(summary.words & profile.name)


def stands_out(summary: TieSummary, profile: FactProfile) -> float:
    return summary.is_headline


def has_unusual_cue(summary: TieSummary, profile: FactProfile) -> float:
    return bool(unusual_cues(summary, profile))


def is_loosely_tied(summary: TieSummary, profile: FactProfile) -> float:
    return summary.is_loose and not profile.is_model(summary)


def is_one_of_a_series(summary: TieSummary, profile: FactProfile) -> float:
    """Return whether the site has several differing values in this same frame."""
    return not profile.is_model(summary) and len(profile.values_by_frame[summary.frame]) > 1


def page_has_approved_value(summary: TieSummary, profile: FactProfile) -> float:
    """Return whether the page states the approved value too, which suggests that this figure is something else.

    A total or a mistyped card is exempt, as the page may be only half updated.
    """
    return profile.fact.value in summary.page_context.values and not (summary.is_whole or summary.is_slip)


def page_has_other_values(summary: TieSummary, profile: FactProfile) -> float:
    """Return whether the page states yet other values for the fact, besides this one and the profile's."""
    others = set(summary.page_context.values) - {summary.value, profile.value}
    return not profile.is_model(summary) and bool(others)


def names_the_pages_topic(summary: TieSummary, profile: FactProfile) -> float:
    """Return whether the figure shares a root with its page's topic that the models and the site's own name lack."""
    added = summary.words - profile.words - profile.name
    return not added.isdisjoint(summary.page_context.topic)


def distance(summary: TieSummary, profile: FactProfile) -> float:
    """Return the figure's distance from the approved value or the profile's, whichever is nearer.

    A mistyped card has no distance if its page also states the approved value.
    """
    fact = profile.fact
    if summary.is_slip and fact.value in summary.page_context.values:
        return 0
    return min(distance_between(summary.value, value, fact) for value in (fact.value, profile.value))


def is_in_article(summary: TieSummary, profile: FactProfile) -> float:
    slug = page_path(summary.page_context.url).rpartition("/")[2]
    return slug.count("-") >= SLUG_HYPHENS


class Signal(NamedTuple):
    """One piece of evidence. It adds its strength times its weight to the weight of a mention."""

    strength: Callable[[TieSummary, FactProfile], float]  # A strength runs from 0 to 1, but `distance` may give more.
    weight: float
    reason: str


SIGNALS = (
    Signal(lacks_approved_value, +1, "the site keeps stating this fact, but never with the approved value"),
    Signal(is_worded_like_the_site, +2, "worded as where the site states this fact"),
    Signal(shares_words_with_the_site, +1, "shares words with a place that states this fact"),
    Signal(is_price_with_its_name, +3, "a price beside the name that the list gives it"),
    Signal(has_qualifier, +1, "has a qualifier, like “over” or “+”"),
    Signal(speaks_of_the_site, +0.5, "in the site's own voice, or beside its name"),
    Signal(stands_out, +0.5, "in a card or a headline"),
    Signal(has_unusual_cue, -4, "{cues}"),
    Signal(is_loosely_tied, -2, "its term is not right beside it"),
    Signal(is_one_of_a_series, -2.5, "the same words stand with other figures too"),
    Signal(page_has_approved_value, -2, "its page states the approved value too"),
    Signal(page_has_other_values, -1, "its page has yet other figures for this term"),
    Signal(names_the_pages_topic, -1, "it seems to be about this page's own subject"),
    Signal(distance, -1.5, "far from the fact's value"),
    Signal(is_in_article, -1, "in an article"),
)


def weigh(summary: TieSummary, profile: FactProfile) -> Signals:
    """Return the weight and the reason of each signal that applies."""
    cues = " and ".join(cue.reason for cue in unusual_cues(summary, profile))
    strengths = ((each, each.strength(summary, profile)) for each in SIGNALS)
    return [(strength * each.weight, each.reason.format(cues=cues)) for each, strength in strengths if strength]


def speaks_plainly(summary: TieSummary, profile: FactProfile) -> bool:
    """Return whether the mention is a plain statement with no unusual cue."""
    return summary.is_plain and not unusual_cues(summary, profile)


def signals_of_doubt(doubt: Doubt | None) -> Signals:
    """Return the signals for a mention that is not weighed. One doubt is enough to put it below THRESHOLD."""
    return [(2 * THRESHOLD, doubt.value)] if doubt else ()


# ==================================================================================================
# 15. Kinds
# ==================================================================================================
# A kind says what a listed phone number or text is, and it is the only code that knows that notation. A kind takes an
# excerpt of a page and the listed values of that kind. It returns the values that the excerpt states, each with its
# relation to the listed ones. The finder decides what that means for a fact. A "slip" is one typing error: a character
# that is wrong, missing or spare, or two characters swapped.
#
# To add a kind, write one subclass of Kind under @register. A listed text is of the first kind that accepts it, so put
# yours above those that would take its values, and let it accept none of theirs. For a value with a shape of its own,
# copy MailAddress. For a code that may be spaced in any way, extend RegistrationNumber. By default only a value with
# one slip differs. A wholly different value is reported only if `relation` returns Relation.OTHER for it.

LEAD_LENGTH = 80  # A term is sought within this many characters before a value.
LINES_ABOVE = 16  # This many lines are read above a value, enough for a table of seven days under its label.
LINES_OF_DATA = LINES_ABOVE * 4  # Structured data takes about four passages for the hours of one line.
MARKUP_IN_A_VALUE = "(?s:.){0,200}?"  # In raw source, markup may stand between two words of a value.
SHORTEST_TRACE = 3  # A shorter run of letters or digits would match all over a raw source.
ADDRESS_LINES = 2  # This many lines below a street may hold its town and its postcode.

# A term such as "call" belongs to the next value, unless a digit or a bar stands between them.
TERM_END = r"\d|\|"
CLAUSE_END = r";|(?<=\w{5})[.!?] "  # The full stop after a shorter word may be that of an abbreviation.

Span = tuple[int, int]  # A span is a start and an end, as offsets into a text.


class Relation(Enum):
    """How a value on a page stands to a listed one."""

    SAME = "the same, in any notation"
    ABRIDGED = "the same if a term leads to it, as a phone number without its area code is"
    SLIP = "mistyped, so it differs wherever it stands"
    NEAR = "mistyped or another one, so it is doubtful in a link and otherwise counts as OTHER"
    OTHER = "another value, which differs only where a term, a label or the firm's structured data leads to it"


class Listed(NamedTuple):
    """One approved, former or retired value of the list."""

    fact: Fact
    text: str
    status: Status
    kind: Kind
    form: Any  # This is the kind's `normal_form` of the text.


class Comparison(NamedTuple):
    """The relation of a value on a page to one listed value."""

    entry: Listed
    relation: Relation
    doubt: Doubt | None = None


class Value(NamedTuple):
    """A value in a passage, with all the listed ones that it has a relation to."""

    passage: Passage
    start: int
    end: int
    comparisons: Sequence[Comparison]

    @property
    def written(self) -> str:
        return self.passage.text[self.start : self.end]

    def related(self, *relations: Relation) -> list[Comparison]:
        return [each for each in self.comparisons if each.relation in relations]


class Excerpt:
    """A passage among those of its page. A label may stand above it, and the rest of an address below."""

    def __init__(self, passages: Sequence[Passage], at: int = 0, link_text: str = "") -> None:
        self.passages, self.at = passages, at
        self.passage = with_titles(passages, at)
        self.text = self.passage.text
        self.link_text = link_text  # If the passage is a link's address, this is the text that the link shows.

    def neighbours(self, places: Iterable[int]) -> Iterator[Passage]:
        """Yield the passages at these positions that belong to the same running text as this one."""
        inside = (self.passages[at] for at in places if 0 <= at < len(self.passages))
        return (each for each in inside if each.where == self.passage.where in (PAGE_TEXT, LLMS))

    @cached_property
    def above(self) -> list[str]:
        """The short lines right above the passage, nearest first."""
        lines = (each.text for each in self.neighbours(range(self.at - 1, self.at - 1 - LINES_ABOVE, -1)))
        return list(takewhile(lambda line: len(line) <= LEAD_LENGTH, lines))

    @cached_property
    def below(self) -> list[Passage]:
        """The passages right below this one, which may hold the rest of an address."""
        return list(self.neighbours(range(self.at + 1, self.at + 1 + ADDRESS_LINES)))


def lead_of(passage: Passage, start: int, boundary: str, label: str) -> Words:
    """Return the words before a value, back to a boundary. A value that opens its passage gets its label's words."""
    before = passage.text[max(0, start - LEAD_LENGTH) : start]
    lead = before if words_of(before) else " ".join(passage.all_labels) or label
    return words_of(re.split(f"{boundary}|{CLAUSE_END}", lead)[-1])[-IN_REACH:]


def is_one_slip(ours: str, theirs: str) -> bool:
    """Return whether one character is wrong, missing or spare, or two neighbours have changed places."""
    if abs(len(ours) - len(theirs)) > 1 or ours == theirs:
        return False
    same = next((at for at, (one, other) in enumerate(zip(ours, theirs)) if one != other), -1)
    ours, theirs = ours[same:], theirs[same:]
    is_swapped = ours[:2] == theirs[:2][::-1] and ours[2:] == theirs[2:]
    return same < 0 or is_swapped or ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:]


def has_hit(hits: Sequence[int], start: int, end: int) -> bool:
    """Return whether any of these sorted offsets lies in the span."""
    return bisect_left(hits, start) < bisect_left(hits, end)


def literal_trace(text: str) -> str:
    """Return a pattern for the parts of a text that survive escaping, percent-encoding and changes of spacing.

    Those are its two longest runs of plain letters or digits. The second is only looked ahead to, so that no match
    hides a later one. Without such runs, the longest word is sought in every escape.
    """
    runs: list[str] = re.findall("[A-Z]?[a-z]+|[A-Z]+|[0-9]+", text)
    by_length = sorted(range(len(runs)), key=lambda at: -len(runs[at]))
    if chosen := [runs[at].lower() for at in sorted(by_length[:2]) if len(runs[at]) >= SHORTEST_TRACE]:
        return chosen[0] + "".join(f"(?={MARKUP_IN_A_VALUE}{run})" for run in chosen[1:])
    if text.isascii():
        return re.escape(max(runs, key=len, default=text).lower())
    word = max(text.lower().split(), key=len)
    rest = word[1:] or word  # A capital letter has another escape.
    return word_choice((rest, json.dumps(rest).strip('"'), quote(rest).lower()))


class Kind:
    """The base of all kinds. Its default methods suit a kind whose values one pattern finds."""

    name = ""  # Reports say that a value was read as this.
    pattern = re.compile("(?!)")  # The pattern finds values in lower-case text, and must find mistyped ones too.
    properties: Collection[str] = ()  # These properties hold the firm's value in its structured data.
    foreign_words: Cues = frozenset()  # After one of these a value is something else, as a number is after "fax".
    is_single = True  # A firm has only one such value, so several on a page are other people's.
    is_quoted_of_others = False  # Pages that state the firm's own value often state other people's too.
    is_address = False  # An approved value counts as a match even in the address of a link.
    is_linked = False  # A link that shows an approved value must lead to that very value.
    drafted_as = ""  # This is the id of the fact that discovery drafts, if it drafts one.

    def accepts(self, listed: str) -> bool:
        """Return whether a text of the list is a value of this kind."""
        return bool(self.pattern.fullmatch(lower_case(listed)))

    def normal_form(self, written: str) -> Any:
        """Return the form that all notations of one value share."""
        return re.sub(r"[\W_]", "", written).upper()

    def relation(self, form: Any, entry: Listed) -> Relation | None:
        """Return how a value's normal form relates to a listed value, or None if the two are unrelated."""
        if form == entry.form:
            return Relation.SAME
        return Relation.SLIP if is_one_slip(form, entry.form) else None

    def comparisons(self, form: Any, entries: Sequence[Listed]) -> list[Comparison]:
        relations = ((entry, self.relation(form, entry)) for entry in entries)
        return [Comparison(entry, relation) for entry, relation in relations if relation]

    def spans(self, text: str, entries: Sequence[Listed]) -> Iterable[Span]:
        """Return the spans in which a text has values of this kind."""
        return (found.span() for found in self.pattern.finditer(lower_case(text)))

    def values(self, excerpt: Excerpt, entries: Sequence[Listed]) -> Iterator[Value]:
        """Yield the values of this kind in an excerpt, each compared with the listed ones."""
        for start, end in self.spans(excerpt.text, entries):
            form = self.normal_form(excerpt.text[start:end])
            yield Value(excerpt.passage, start, end, self.comparisons(form, entries))

    def hint(self, entry: Listed) -> str:
        """Return a pattern that matches in a folded passage if it states the value, or nearly does."""
        return self.pattern.pattern

    def trace(self, entry: Listed) -> str:
        """Return a pattern that matches lower-case raw source wherever it may hold the value, however escaped."""
        return self.pattern.pattern

    def lead(self, excerpt: Excerpt, value: Value) -> Words:
        """Return the words that lead to a value, among which a fact's terms are sought."""
        return lead_of(excerpt.passage, value.start, TERM_END, "".join(excerpt.above[:1]))

    def is_label(self, lead: Words) -> bool:
        """Return whether these words announce the firm's own value, whatever the fact's terms are."""
        return False

    def needs_only_a_name(self, written: str, entry: Listed) -> bool:
        """Return whether another value counts as differing under a branch's `near` word alone, with no term."""
        return False

    def is_same(self, one: str, other: str) -> bool:
        """Return whether two texts of the list say the same, in which case the earlier one is no former value."""
        return bool(self.normal_form(one) == self.normal_form(other))

    def described(self, listed: str) -> str:
        """Return how a listed value was understood, in words for the report."""
        return self.name

    def offered(self, excerpt: Excerpt, language: Language) -> Iterable[str]:
        """Return the values in an excerpt that discovery may offer as the firm's own."""
        return ()

    def drafted_terms(self, language: Language) -> Sequence[str]:
        """Return the terms that discovery gives to the fact that it drafts for this kind."""
        return ()


KINDS: list[Kind] = []  # A listed text is of the first kind that accepts it.


def register(kind: type[T]) -> type[T]:
    """Add an instance of the decorated class to KINDS."""
    instance = kind()
    assert isinstance(instance, Kind)
    KINDS.append(instance)
    return kind


# --- Mail addresses ---

# A mailbox needs this many letters to count as mistyped: "hr" and "pr" are two mailboxes.
SHORTEST_MISTYPED_MAILBOX = 4


@register
class MailAddress(Kind):
    """A mail address, which a page may mask, as in "info(at)example.com"."""

    name = "mail address"
    pattern = re.compile(
        rf"""
        (?<![\w.+-]) [\w+-] [\w.+-]{{0,63}}            # the mailbox
        (?: @ | (?-x:{MASKED_AT}| @ ) )
        [\w-]{{1,63}} (?: (?: \. | (?-x:{MASKED_DOT}) ) [\w-]{{1,63}} ){{0,8}}
        (?: \. | (?-x:{MASKED_DOT}) ) [^\W\d_]{{2,24}}   # the ending
        """,
        re.VERBOSE,
    )
    properties = ("email",)
    is_linked = True
    drafted_as = "mail"

    def normal_form(self, written: str) -> str:
        return re.sub(MASKED_DOT, ".", re.sub(MASKED_AT, "@", written.lower())).replace(" ", "")

    def relation(self, form: str, entry: Listed) -> Relation | None:
        (mailbox, domain), (our_mailbox, our_domain) = form.split("@"), entry.form.split("@")
        if form == entry.form:
            return Relation.SAME
        if mailbox == our_mailbox:
            has_other_ending = domain.partition(".")[0] == our_domain.partition(".")[0]
            return Relation.SLIP if has_other_ending or is_one_slip(domain, our_domain) else None
        if domain != our_domain or len(our_mailbox) < SHORTEST_MISTYPED_MAILBOX or DIGIT.search(mailbox + our_mailbox):
            return None
        could_be_a_colleague = len(mailbox) == len(our_mailbox) and mailbox[:-1] == our_mailbox[:-1]  # anna and anne
        return Relation.SLIP if is_one_slip(mailbox, our_mailbox) and not could_be_a_colleague else None

    def hint(self, entry: Listed) -> str:
        return r"@|[\[({](?:at|ät|arroba)"

    def trace(self, entry: Listed) -> str:
        last_word = re.findall(r"[^\W_]+|$", entry.form.partition("@")[0][::-1])[0][::-1]
        return rf"{last_word} ?(?:[@\[({{]|%40|%2540|\\+[ux]0*40|&#|&commat)|&#0*64;|&#x0*40;"

    def offered(self, excerpt: Excerpt, language: Language) -> Iterable[str]:
        return (self.normal_form(excerpt.text[start:end]) for start, end in self.spans(excerpt.text, ()))


# --- Links and domains ---

# A parameter such as "placeid" or "v" names a page. The ids that track a click or a session do not.
TRACKING_ID = r"(?:\w*cl(?:k)?|igsh|mibext|mc_[ce]|utm_|s|\w*sess(?:ion)?_?)id="
NAMING_PARAMETER = re.compile(rf"(?:^|&)(?!{TRACKING_ID})((?:\w*id|v|p|q|list|phone|page|code|form)=[^&]*)")


@register
class WebAddress(Kind):
    """A link or a domain. It matches on a page with any scheme, subdomain, query or deeper path."""

    name = "link or domain"
    pattern = re.compile(r"(?P<start>(?:https?://)?(?:www\.)?)(?P<core>(?:[\w-]+\.)+[^\W\d_]{2,24}(?:[:/?]\S*)?)")
    is_address = True

    def normal_form(self, written: str) -> str:
        """Return the host and the path. A query is kept only if it identifies the page, as in profile.php?id=7."""
        parts = self.pattern.fullmatch(fold(unquote(written)))
        path, _, query = (parts["core"] if parts else fold(written)).partition("#")[0].partition("?")
        name = NAMING_PARAMETER.search(query)
        return f"{path.rstrip('/')}?{name[1]}" if name else path.rstrip("/")

    def values(self, excerpt: Excerpt, entries: Sequence[Listed]) -> Iterator[Value]:
        """Yield each listed link. Of those that differ only in their queries, the one that fits best counts."""
        found = [(span, entry) for entry in entries for span in folded_spans(self.search_for(entry.text), excerpt.text)]
        for (start, _), same in grouped(found, lambda each: (each[0][0], each[1].form)).items():
            given = parameters_of(excerpt.text[start:].partition(" ")[0])
            shared = {entry: len(parameters_of(entry.text) & given) for _, entry in same}
            best = [Comparison(entry, Relation.SAME) for entry in shared if shared[entry] == max(shared.values())]
            yield Value(excerpt.passage, start, max(end for (_, end), _ in same), best)

    def is_same(self, one: str, other: str) -> bool:
        """Return whether two links have one address, and no parameter with two values."""
        ours, theirs = dict(parameters_of(one)), dict(parameters_of(other))
        return super().is_same(one, other) and all(theirs.get(name, value) == value for name, value in ours.items())

    def search_for(self, listed: str) -> re.Pattern[str]:
        """Return the pattern that finds a listed address in folded text."""
        start = re.findall(r"^(?:https?://)?(?:www\.)?", fold(listed))[0]
        core = re.escape(self.normal_form(listed))
        # A follow button gives the last part of the path in its query.
        core = re.sub(r"/(?=[^/]+$)", r"/(?:\\S{0,40}[?&](?:screen_name|username)=)?", core)
        core = core.replace(r"\?", r"/?\?(?:\S*&)?")
        longer_name = r"[\w-]|\.(?!html?\b)\w"
        return compiled(rf"(?<![\w-])(?:{re.escape(start)})?{core}(?!{longer_name})")

    def hint(self, entry: Listed) -> str:
        return re.escape(re.split("[/?]", entry.form)[0])

    def trace(self, entry: Listed) -> str:
        return literal_trace(entry.form)

    def described(self, listed: str) -> str:
        return f"link {self.normal_form(listed)}" if "/" in self.normal_form(listed) else "domain"


def parameters_of(link: str) -> set[tuple[str, str]]:
    """Return the names and values in a link's query, without those that only track a campaign."""
    return set(re.findall(r"[?&](?!utm_)([\w-]+)=([^&#]*)", fold(unquote(link))))


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern once. The cache of the re module holds too few patterns for a long list."""
    return re.compile(pattern)


def folded_spans(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    """Return where a pattern matches the folded text, as spans of the original.

    The offsets may differ, as folding can lengthen a letter: ß becomes ss.
    """
    folded = fold(text)
    spans = (found.span() for found in pattern.finditer(folded))
    if len(folded) == len(text):
        return spans
    ends = list(accumulate(len(fold(letter)) for letter in text))
    return ((bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in spans)


# --- Dates ---

DAYS = {name: days for each in BASE_LANGUAGES for name, days in each.days.items()}
MONTH_NUMBERS = {name: number for each in BASE_LANGUAGES for name, number in each.month_numbers.items()}
# "Jui" may be juin or juillet.
SHORT_MONTHS = {name[:3]: number for name, number in MONTH_NUMBERS.items() if name[:3] != "jui"}
MONTHS = {**SHORT_MONTHS, **MONTH_NUMBERS}
DAY_OF_MONTH = rf"\d\d?(?:{word_choice(ORDINAL_ENDINGS)}|°|\.)?"
MONTH_NAME = rf"{word_choice(MONTHS)}(?!\w)"
UNTIL = rf"(?: ?[-–—‑−] ?| {word_choice(in_any_language('until'))} )"
# In "12, 13 & 14 June" and in "Thu 12th - Sat 14th June", the earlier days share the last one's month and year.
NEXT_DAY = rf"(?:{UNTIL}| ?[,/&] ?| {word_choice(in_any_language('joins'))} )(?:{word_choice(DAYS)},? )?"
EARLIER_DAYS = re.compile(rf"(?<![\w.:/-])(?:{DAY_OF_MONTH}{NEXT_DAY}){{1,6}}$")
YEAR_OF_DATE = r"(?:\.?,? (?:de |del )?(?:19|20)\d\d)?"
# In "June 12-14, 2031", the later day shares the first one's month, and gives it the year.
LATER_DAY = re.compile(
    rf"{UNTIL}(?P<day>\d\d?)(?:st|nd|rd|th)?(?:,? (?P<year>20\d\d))?(?![\w:]|\.\d| ?[ap]m| {MONTH_NAME})"
)


class CalendarDay(NamedTuple):
    day: int
    month: int
    year: int  # The year is 0 if the text gives none.

    def agrees_with(self, other: CalendarDay) -> bool:
        return self[:2] == other[:2] and (self.year == other.year or not self.year or not other.year)


@register
class Date(Kind):
    """A calendar date. Its normal form is a list of days: the one day, or the first and the last of a range."""

    name = "date"
    pattern = re.compile(
        r"(?<![\w.])(?:"
        r"\d{4}[-/]\d\d[-/]\d\d"
        r"|20\d{6}(?=t\d{4})|(?<=date:)20\d{6}"  # Calendar files and links write a date without separators.
        r"|\d\d?(?:\.\d\d?\.|/\d\d?/|-\d\d?-|\. \d\d?\. )(?:\d\d){1,2}(?![./-]\d)"
        rf"|{DAY_OF_MONTH}[ -]?(?:of |de )?{MONTH_NAME}(?:-\d{{4}}|{YEAR_OF_DATE})"
        rf"|{MONTH_NAME}\.? (?:the )?\d\d?(?:st|nd|rd|th)?{YEAR_OF_DATE}"
        r")(?!\d)"
    )

    def accepts(self, listed: str) -> bool:
        """Return whether the text is one sure date or a range of two, with at most their days of the week."""
        dates = list(self.dates_in(lower_case(listed)))
        rest = re.sub(r"\b20\d\d\b", "", blanked(lower_case(listed), (span for span, _ in dates)))
        others = set(filter(is_word, words_of(rest))) - DAYS.keys() - in_any_language("until")
        return 1 <= len(dates) <= 2 and all(len(readings) == 1 for _, readings in dates) and not others

    def normal_form(self, written: str) -> list[CalendarDay]:
        return [readings[0] for _, readings in self.dates_in(lower_case(written)) if readings]

    def readings(self, date: str) -> list[CalendarDay]:
        """Return the days that one match of the pattern may mean. 03/04/2027 may mean two."""
        separated = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", date)
        numbers = [int(digits) for digits in re.findall(r"\d+", separated)]
        names = [word for word in re.findall(rf"{LETTER}{{3,}}", date) if word in MONTHS]
        if names:
            readings = [CalendarDay(numbers[0], MONTHS[names[-1]], sum(numbers[1:]))]
        elif numbers[0] > LONGEST_MONTH:
            readings = [CalendarDay(*reversed(numbers))]
        else:
            first, second, year = numbers[0], numbers[1], numbers[2] + MILLENNIUM * (numbers[2] < 100)
            readings = [CalendarDay(first, second, year)]
            if "." not in date and first != second:  # Only dots are sure to put the day first.
                readings.append(CalendarDay(second, first, year))
        return [each for each in readings if 1 <= each.month <= 12 and 1 <= each.day <= LONGEST_MONTH]

    def dates_in(self, text: str) -> Iterator[tuple[Span, list[CalendarDay]]]:
        """Yield each date in a lower-case text with its readings. The 1 of "1-3 June" is a date too."""
        for found in self.pattern.finditer(text):
            readings, has_day_first = self.readings(found[0]), found[0][0].isdecimal()
            earlier = has_day_first and EARLIER_DAYS.search(text, max(0, found.start() - NEARBY_TEXT), found.start())
            later = not has_day_first and LATER_DAY.match(text, found.end())
            for day in compiled(rf"(?=(\d+)){DAY_OF_MONTH}").finditer(text, *earlier.span()) if earlier else ():
                yield day.span(), [each._replace(day=int(day[1])) for each in readings]
            if later and later["year"]:
                readings = [each._replace(year=int(later["year"])) for each in readings]
            yield found.span(), readings
            if later:
                yield (later.start("day"), later.end()), [each._replace(day=int(later["day"])) for each in readings]

    def relation(self, form: list[CalendarDay], entry: Listed) -> Relation | None:
        """Compare a date's readings with a listed date. A day within a listed range neither matches nor differs."""
        if any(reading.agrees_with(listed) for reading, listed in product(form, entry.form)):
            return Relation.SAME
        first, last = ((each.month, each.day) for each in (entry.form[0], entry.form[-1]))
        is_within = any(first < (each.month, each.day) < last for each in form)
        return Relation.OTHER if form and not is_within else None

    def values(self, excerpt: Excerpt, entries: Sequence[Listed]) -> Iterator[Value]:
        for (start, end), readings in self.dates_in(lower_case(excerpt.text)):
            is_folder = excerpt.passage.role == "address" and "/" in excerpt.text[start:end]  # Uploads go by date.
            doubt = Doubt.IN_A_FILE_NAME if is_folder else None
            comparisons = [each._replace(doubt=doubt) for each in self.comparisons(readings, entries)]
            yield Value(excerpt.passage, start, end, comparisons)

    def is_same(self, one: str, other: str) -> bool:
        ours, theirs = self.normal_form(one), self.normal_form(other)
        return ours[0].agrees_with(theirs[0]) and ours[-1].agrees_with(theirs[-1])

    def described(self, listed: str) -> str:
        days = self.normal_form(listed)
        told = (f"day {day}, month {month}, " + (f"year {year}" if year else "any year") for day, month, year in days)
        return f"date: {' to '.join(told)}"


# --- Opening hours ---

# "Good Friday" and "lundi de Pâques" are feasts, and no days of an ordinary week.
NOT_AFTER_FEAST = "".join(f"(?<!{word} )" for word in sorted(FEAST_BEFORE_DAY))
DAY_NAME = rf"(?<!\w){NOT_AFTER_FEAST}{word_choice(DAYS)}s?(?![\w'’]|-feira| {word_choice(FEAST_AFTER_DAY)}\b)"
DAY_JOINT = rf"(?: ?[,/&+] ?|,? {word_choice(in_any_language('joins'))} )"
# Single letters and ordinals name days only in these usual ranges, which all start on Monday. Each has its last day.
SHORT_RANGES = {"m-f": 4, "m-sa": 5, "m-sat": 5, "l-j": 3, "l-v": 4, "l-s": 5, "l-d": 6, "2ª-6ª": 4, "2ª-sábado": 5}
SHORT_RANGE = "|".join(rf"(?<![\w-]){each.replace('-', UNTIL)}(?:[ -]feira)?(?![\w-])" for each in SHORT_RANGES)
DAY_GROUP = re.compile(rf"{SHORT_RANGE}|{DAY_NAME}(?:\.?(?:{UNTIL}|{DAY_JOINT}){DAY_NAME}){{0,12}}")  # "Mon-Wed, Fri"
EXCEPTED_DAYS = re.compile(rf"\b{word_choice(EXCEPTING)} (?:{LETTER}{{1,3}} )?(?P<days>{DAY_GROUP.pattern})")
CLOCK_WORD = word_choice(in_any_language("clock"))
CLOCK_MARK = rf" ?(?:[ap]\.m\.?|[ap]m|{CLOCK_WORD})(?!{LETTER})"  # "pm" or "Uhr"
TIME_OF_DAY = rf"(?:\d\d?(?:(?:[:.u]| ?h ?)\d\d(?::00)?)?(?:{CLOCK_MARK}|[ap]\b)?|(?:12 )?{word_choice(HOUR_NAMES)}\b)"
TIME_SPAN = re.compile(
    r"(?<![\d$€£])(?<!\d[:.-])(?:"  # A span does not start inside a number, a date or a price.
    rf"(?P<opens>{TIME_OF_DAY})"
    rf"(?:{UNTIL}|(?:(?<=\dh)|(?<=h\d\d))/(?=\d\d?h)|(?P<and> {word_choice(in_any_language('joins'))} ))"  # or "9h/12h"
    rf"(?P<closes>{TIME_OF_DAY})"
    r"|(?P<always>24 ?h? ?[/x×] ?(?:7|24)|7 ?[x×] ?24)"
    r")(?!\d|[.:-]\d| ?[%€])"
    rf"|\b(?P<closed>{word_choice(in_any_language('closed'))})\b"
)
# A time that stands alone needs a colon, an "h" or a word to be told from other numbers. A time stamp is none.
LONE_TIME = re.compile(rf"(?<![\w:.,$€£+-])\d\d?(?:[:h]\d\d(?:{CLOCK_MARK})?|(?:\.\d\d)?{CLOCK_MARK})(?!\d|[:.]\d)")
# This matches wherever TIME_SPAN or LONE_TIME does. It starts with no lookbehind, so it scans a page much faster.
NEXT_HOUR = rf"[ap]?(?:{UNTIL}| ?[/x×] ?| {word_choice(in_any_language('joins'))} )\d"
HOURS_HINT = rf"[0-9](?:[:hu]\d\d|{CLOCK_MARK}|{NEXT_HOUR})|{word_choice({*HOUR_NAMES, *in_any_language('closed')})}"
NOON, MIDNIGHT = 12 * 60, 24 * 60  # Times of day are counted in minutes.
MIDDAY = range(11 * 60, 17 * 60 + 1)  # A break starts and ends within these times.
LONGEST_DAY_GAP = 45  # At most this many characters stand between a span of time and its days.
WORDS_BESIDE_HOURS = 3  # A listed value may have this many other words, such as "evenings" or "CET".


class Opening(NamedTuple):
    """One span of time, in minutes after midnight. A closed day opens and closes at 0."""

    opens: int
    closes: int

    def overlaps(self, other: Opening) -> bool:
        return CLOSED in (self, other) or (self.opens < other.closes and other.opens < self.closes)


CLOSED, ALWAYS_OPEN = Opening(0, 0), Opening(0, MIDNIGHT)


class StatedHours(NamedTuple):
    """A span of time as a text states it, with its offsets in the text and its days."""

    start: int
    end: int
    opening: Opening
    days: Days  # The set is empty if the text gives no days.
    is_bare: bool  # The span is written like "9-5", which without days may be any range.


@register
class OpeningHours(Kind):
    """Opening hours. The normal form is a set of (day, Opening) pairs, so that hours are compared day by day."""

    name = "opening hours"
    pattern = TIME_SPAN
    properties = ("openingHours", "opens")
    is_single = False
    drafted_as = "hours"

    def accepts(self, listed: str) -> bool:
        """Return whether a text is hours and little else. With a mistyped part it is not, as days would be lost."""
        stated = [each for each in hours_in(listed) if each.opening != CLOSED and (each.days or not each.is_bare)]
        allowed = WORDS_BESIDE_HOURS if any(each.opening != ALWAYS_OPEN for each in stated) else 0  # "24/7 Plumbing"
        others = [word for word in words_beside_hours(listed) if word not in label_words()]
        return bool(stated) and len(others) <= allowed and not has_unread_part(listed)

    def normal_form(self, written: str) -> frozenset[tuple[int, Opening]]:
        spans = (each for each in hours_in(written) if not is_break(each, written))
        shifts = (shift for each in spans for shift in as_qualified(each, [written]))
        return frozenset((day, each.opening) for each in shifts for day in each.days or EVERY_DAY)

    def values(self, excerpt: Excerpt, entries: Sequence[Listed]) -> Iterator[Value]:
        branches = list(grouped(entries, lambda entry: tuple(entry.fact.near)).values())
        for stated, passage in hours_with_their_days(excerpt):
            comparisons = []
            for branch in branches:
                for entry, relation in self.relations(stated, branch, excerpt):
                    lacks_days = not stated.days and hours_in(entry.text)[0].days
                    doubts = {
                        Doubt.FOR_A_PERIOD: passage.role == "temporary" or is_on_a_date(excerpt.text, stated),
                        Doubt.WITHOUT_DAYS: relation == Relation.OTHER and lacks_days,
                        Doubt.OF_AN_EVENT: relation == Relation.OTHER and has_title_after(excerpt.text, stated),
                    }
                    comparisons.append(Comparison(entry, relation, first_that_holds(doubts)))
            yield Value(passage, stated.start, stated.end, comparisons)
        if any(entry.status != OK for entry in entries):
            yield from lone_former_times(excerpt, branches)

    def relations(
        self, stated: StatedHours, entries: Sequence[Listed], excerpt: Excerpt
    ) -> Iterator[tuple[Listed, Relation]]:
        """Yield the listed hours of one branch that a span of time relates to, each with the relation.

        A branch is the facts that share their `near` words. A span is a former value, or differs, only on a day for
        which no fact of its branch approves it, or if it lacks the hours that were added since.
        """
        days, opening = stated.days or EVERY_DAY, stated.opening
        same = Relation.ABRIDGED if stated.is_bare and not stated.days else Relation.SAME
        shared = {entry: {day for day in days if (day, opening) in entry.form} for entry in entries}
        approving = [entry for entry in entries if entry.status == OK and shared[entry]]
        other_days = days.difference(*map(shared.__getitem__, approving)) if stated.days or not approving else set()
        once_approved = [entry for entry in entries if entry.status != OK and shared[entry]]
        former = [entry for entry in once_approved if shared[entry] & other_days]
        former = former or [entry for entry in once_approved if lacks_added_hours(excerpt, entry, tuple(entries))]
        clashing = [
            entry
            for entry in entries
            if entry.status == OK and any(day in other_days and opening.overlaps(ours) for day, ours in entry.form)
        ]
        if former or not clashing:
            yield from ((entry, same) for entry in former or approving)
        elif same == Relation.SAME:
            yield from ((entry, Relation.OTHER) for entry in clashing)

    def hint(self, entry: Listed) -> str:
        return HOURS_HINT

    def trace(self, entry: Listed) -> str:
        """Return a pattern for the hours of opening and closing with words or a dash between, or for one of them."""
        gap = r"(?:[:.hu]\d\d)*(?![ ,.a-z]?\d)(?:[^\d<>]|&#\d+;|\\u\w{4}){1,20}0?"
        traces: list[str] = []
        for opening in sorted({opening for _, opening in entry.form}):
            # These times may be written as words.
            if opening in (CLOSED, ALWAYS_OPEN) or {NOON, MIDNIGHT} & {*opening}:
                return f"{TIME_SPAN.pattern}|{LONE_TIME.pattern}"
            opens, closes = ({at // 60 % 24, at // 60 % 12 or 12} for at in opening)
            traces += (rf"{hour}(?<![1-9]{hour}){gap}(?:{'|'.join(map(str, closes))})(?!\d)" for hour in opens)
            for hours, at in zip((opens, closes), opening):
                rest = rf"[:.h]{at % 60:02}(?![\d:])" + when(at % 60 == 0, r"| ?(?:[ap]\.?m|uhr|uur)")
                traces += (rf"{hour}(?<![1-9:]{hour})(?:{rest})" for hour in hours)
        return "|".join(traces)

    def lead(self, excerpt: Excerpt, value: Value) -> Words:
        """Return the words of the nearest label. Days and times are skipped, as a label covers all the days below."""
        lines = [excerpt.text[: value.start][-2 * LEAD_LENGTH :], *excerpt.above, excerpt.passage.heading]
        clauses = (re.split(rf"{CLAUSE_END}|\|", line.rstrip(".|; "))[-1] for line in lines)
        leads = map(words_beside_hours, clauses)
        return next((words for words in leads if not in_any_language("small").issuperset(words)), ())[-IN_REACH:]

    def is_label(self, lead: Words) -> bool:
        return not in_any_language("opening").isdisjoint(lead) and label_words().issuperset(lead)

    def described(self, listed: str) -> str:
        return f"opening hours: {written_hours(self.normal_form(listed))}"

    def offered(self, excerpt: Excerpt, language: Language) -> Iterable[str]:
        """Return the hours of all the lines under one label as one value, if the excerpt is the last such line."""
        below = [Excerpt(excerpt.passages, excerpt.at + step) for step in range(1, len(excerpt.below) + 1)]
        if not self.own_hours(excerpt) or any(map(self.own_hours, below)):
            return []
        is_data = excerpt.passage.where == STRUCTURED
        first = max(0, excerpt.at - (LINES_OF_DATA if is_data else len(excerpt.above)))
        lines = (Excerpt(excerpt.passages, at) for at in range(first, excerpt.at + 1))
        return [written_hours(set().union(*map(self.own_hours, lines)))]

    def own_hours(self, excerpt: Excerpt) -> set[tuple[int, Opening]]:
        """Return the excerpt's hours if they stand in the firm's structured data, under a label or in a footer."""
        passage = excerpt.passage
        is_own = passage.owner == "firm" or (passage.where == PAGE_TEXT and not passage.is_body)
        return {
            (day, stated.opening)
            for stated, _ in hours_with_their_days(excerpt)
            if stated.opening not in (CLOSED, ALWAYS_OPEN)
            and (is_own or self.is_label(self.lead(excerpt, Value(passage, stated.start, stated.end, ()))))
            for day in stated.days
        }

    def drafted_terms(self, language: Language) -> Sequence[str]:
        return language.opening[:1]


# --- Helpers of OpeningHours ---


@cache
def label_words() -> Cues:
    """Return the words that a label of opening hours may consist of."""
    return in_any_language("opening", "beside_opening", "small", "now", "until", "joins")


def words_beside_hours(text: str) -> Words:
    """Return the words of a text without its days and its spans of time."""
    return tuple(filter(is_word, words_of(DAY_GROUP.sub(" ", TIME_SPAN.sub(" ", lower_case(text))))))


def clock_minutes(time: str) -> int:
    """Return the minutes after midnight that a time of day shows, before any "pm" is added.

    A time with 60 minutes or more gives a number beyond MIDNIGHT.
    """
    if named := HOUR_NAMES.get(time.removeprefix("12 ")):
        return named * 60
    hour, minute, *_ = (*map(int, re.findall(r"\d+", time)), 0)
    return hour * 60 + minute if minute < 60 else 2 * MIDNIGHT


def opening_between(first: str, last: str) -> Opening | None:
    """Return the Opening between two written times, or None if either is no time of day.

    An end without "am" or "pm" is put in the half of the day that gives the shorter span.
    """
    opens, closes = clock_minutes(first), clock_minutes(last)
    if max(opens, closes) > MIDNIGHT:
        return None
    first_half, last_half = ("".join(re.findall(r"([ap])(?:\.?m|$)", time)) for time in (first, last))
    if last_half:
        closes = closes % NOON + NOON * (last_half == "p")
    if first_half:
        opens = opens % NOON + NOON * (first_half == "p")
    elif last_half == "p" and opens + NOON < closes:
        opens += NOON
    if not last_half and closes < opens < closes + NOON and opens < NOON + 60 and not last.startswith("0"):
        closes += NOON
    if (first, last) == ("00:00", "00:00"):  # This is how structured data marks a closed day.
        return CLOSED
    closes += closes == MIDNIGHT - 1  # A closing time of 23:59 means midnight.
    return Opening(opens, closes + MIDNIGHT if closes <= opens else closes)


def opening_of(span: re.Match[str]) -> Opening | None:
    """Return the Opening for a match of TIME_SPAN, or None. "9 and 5" is a span only after a word like "between"."""
    if span["always"]:
        return ALWAYS_OPEN
    lead = span.string[max(0, span.start() - NEARBY_TEXT) : span.start()]
    if span["closed"]:  # "Closed Saturday afternoons" and "closed for lunch" are not about a whole day.
        before = re.split(r"[\d,;|(]", lead)[-1]
        after = re.split(r"[\d,;|.]", span.string[span.end() : span.end() + NEARBY_TEXT])[0]
        return CLOSED if (BREAKS | DAY_PARTS).isdisjoint(re.findall(r"[\w-]+", f"{before} {after}")) else None
    if span["and"] and not has_cue(words_of(lead)[-2:], in_any_language("between")):
        return None
    return opening_between(span["opens"], span["closes"])


def days_of(group: str) -> Days:
    """Return the days that a group such as "Mon-Wed, Fri" covers."""
    if last := SHORT_RANGES.get(re.sub(UNTIL, "-", re.sub("[ -]feira", "", group))):
        return frozenset(range(last + 1))
    days: list[int] = []
    end = 0
    for name in re.finditer(DAY_NAME, group):
        named = DAYS.get(name[0]) or DAYS[name[0][:-1]]
        if days and re.fullmatch(rf"\.?{UNTIL}", group[end : name.start()]):
            distance = (min(named) - days[-1]) % 7 or 7
            days += [(days[-1] + step) % 7 for step in range(1, distance)]
        days += sorted(named)
        end = name.end()
    return frozenset(days)


def day_groups(text: str, start: int = 0, end: int = MAX_SENTENCE) -> list[re.Match[str]]:
    """Return the groups of days in a text.

    A short day such as "we" or "do" is also a word, so alone it counts only before a number or at the end of the text.
    """

    def is_surely_a_day(group: re.Match[str]) -> bool:
        is_word_too = len(group[0]) <= 2 or group[0] in in_any_language("small")
        return not is_word_too or bool(re.match(r"[.:, ]*(?:\d|$)", text[group.end() : group.end() + NEARBY_TEXT]))

    return list(filter(is_surely_a_day, DAY_GROUP.finditer(text, start, end)))


def is_tight_gap(gap: str) -> bool:
    """Return whether a gap is short and holds only punctuation and `label_words`, such as "from"."""
    return len(gap) <= LONGEST_DAY_GAP and label_words().issuperset(words_of(gap))


def days_beside(span: re.Match[str], start: int) -> re.Match[str] | None:
    """Return the group of days for a span of time: right before it, else right after, else earlier in its sentence."""
    text = span.string
    start, end = max(start, span.start() - LEAD_LENGTH * 2), span.end() + LEAD_LENGTH * 2
    before = day_groups(text, start, span.start())[-1:]
    after = day_groups(text, span.end(), end)[:1]
    for group in before:
        if is_tight_gap(text[group.end() : span.start()]):
            return group
    for group in after:
        has_own_span = re.match(r"\.?:|[. ]*\d", text[group.end() : group.end() + CLOSE_BY]) and not span["closed"]
        if is_tight_gap(gap := text[span.end() : group.start()]) and not has_own_span and "|" not in gap:
            return group
    for group in before:
        if re.fullmatch(rf"\.?[^\d.!?|]{{0,{LONGEST_DAY_GAP}}}", text[group.end() : span.start()]):
            return group
    return None


def without_exceptions(stated: StatedHours, exceptions: Sequence[re.Match[str]]) -> StatedHours:
    """Return a span of time without the days that a phrase such as "except Mondays" beside it takes away."""
    for found in exceptions:
        if stated.start - NEARBY_TEXT <= found.end() and found.start() <= stated.end + NEARBY_TEXT:
            stated = stated._replace(days=stated.days - days_of(found["days"]) or stated.days)
    return stated


@lru_cache(maxsize=1000)
def hours_in(text: str) -> Sequence[StatedHours]:
    """Return each span of time in a text, with the days that the text gives it."""
    stated: list[StatedHours] = []
    text = lower_case(text)
    exceptions = list(islice(EXCEPTED_DAYS.finditer(text), len(EVERY_DAY)))
    for found in exceptions:
        # After a span the days stay, as they may have hours of their own: "daily 9-5 except Sunday 10-2".
        if not TIME_SPAN.search(text, max(0, found.start() - LEAD_LENGTH), found.start()):
            text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    for span in TIME_SPAN.finditer(text):
        if opening := opening_of(span):
            stated.append(with_its_days(span, opening, stated[-1] if stated else None))
    return [without_exceptions(each, exceptions) for each in stated]


def with_its_days(span: re.Match[str], opening: Opening, previous: StatedHours | None) -> StatedHours:
    """Return a span of time with its days. The second shift of "Mon-Fri 9-12, 14-18" takes the days of the first."""
    text = span.string
    is_bare = bool(span["opens"]) and span["opens"].isdecimal() and span["closes"].isdecimal()
    stated = StatedHours(span.start(), span.end(), opening, frozenset(), is_bare)
    group = days_beside(span, previous.end if previous else 0)
    if previous and CLOSED not in (opening, previous.opening) and is_tight_gap(text[previous.end : span.start()]):
        do_days_follow = group and text[previous.start].isdecimal()  # The days follow in "9-5 Mon-Fri, 10-2 Sat".
        if previous.days and not do_days_follow:
            return stated._replace(days=previous.days)
    if not group:
        return stated
    start, end = min(span.start(), group.start()), max(span.end(), group.end())
    return stated._replace(start=start, end=end, days=days_of(group[0]))


def days_in_column_before(excerpt: Excerpt, stated: StatedHours) -> str:
    """Return the days of a span of time where a page lists all the days first and then all the times, or else "".

    With "Mon-Fri, Sat" in one column and "9-17, 10-14" in the next, the second span of time gets "Sat".
    """

    def has_only_spans(line: str) -> bool:
        return bool(hours_in(line)) and not any(each.days for each in hours_in(line))

    def has_only_days(line: str) -> bool:
        return not DIGIT.search(line) and not hours_in(line) and not words_beside_hours(line)

    if len(excerpt.text) > 2 * LEAD_LENGTH:
        return ""
    below = (each.text for each in excerpt.neighbours(range(excerpt.at + 1, excerpt.at + len(EVERY_DAY))))
    earlier, later = list(takewhile(has_only_spans, excerpt.above)), list(takewhile(has_only_spans, below))
    column = " | ".join(reversed(list(takewhile(has_only_days, excerpt.above[len(earlier) :]))))
    groups = day_groups(lower_case(column))
    at = sum(len(hours_in(line)) for line in earlier) + hours_in(excerpt.text).index(stated)
    count = sum(len(hours_in(line)) for line in (*earlier, excerpt.text, *later))
    return column[slice(*groups[at].span())] if len(groups) == count > 1 else ""


def days_around(excerpt: Excerpt, column: str = "") -> tuple[Days, str]:
    """Return the days that a `column` of days, a table's head or a line nearby gives to a span, and their text."""
    passage = excerpt.passage
    captions = [each.text for each in excerpt.below[:1] if each.depth > passage.depth]
    heads = excerpt.passages[excerpt.at].titles if passage.where != STRUCTURED else ()
    for line in (column, *heads, *captions):
        if not hours_in(line) and (groups := day_groups(lower_case(line))):
            return days_of(groups[0][0]), line
    for line in excerpt.above:
        stated, groups = hours_in(line), day_groups(lower_case(line))
        if stated and not stated[-1].days:  # This line is an earlier shift of the same days.
            continue
        is_dated = not stated and DIGIT.search(line)
        if groups and not is_dated:
            return days_of(groups[-1][0]), line[slice(*groups[-1].span())]
        break
    return frozenset(), ""


def is_break(stated: StatedHours, text: str) -> bool:
    """Return whether a span of time is one in which the firm is shut, as in "closed for lunch 12:30-2pm"."""
    if stated.opening.opens not in MIDDAY or stated.opening.closes not in MIDDAY:
        return False
    before = words_of(re.split(r"[\d;|]", text[max(0, stated.start - NEARBY_TEXT) : stated.start])[-1])[-CLOSE_BY:]
    in_brackets = re.match(r" (\w+)\)", text[stated.end : stated.end + NEARBY_TEXT])
    return has_cue(before, BREAKS) or bool(in_brackets and fold(in_brackets[1]) in in_any_language("closed"))


def as_qualified(stated: StatedHours, lines: Sequence[str]) -> list[StatedHours]:
    """Return a span of time as these lines qualify it: cut in two by a break, or "daily" without the days they name."""
    if stated.days == EVERY_DAY:
        groups = (days_of(group[0]) for line in lines for group in day_groups(lower_case(line)))
        others = frozenset().union(*(days for days in groups if len(days) <= 2))
        stated = stated._replace(days=EVERY_DAY - others or EVERY_DAY)
    opens, closes = stated.opening
    for pause in (each.opening for line in lines for each in hours_in(line) if is_break(each, line)):
        if opens < pause.opens and pause.closes < closes:
            shifts = Opening(opens, pause.opens), Opening(pause.closes, closes)
            return [stated._replace(opening=shift) for shift in shifts]
    return [stated]


def hours_with_their_days(excerpt: Excerpt) -> Iterator[tuple[StatedHours, Passage]]:
    """Yield each span of time in an excerpt, with its passage.

    Days that stand outside the passage become its label. A "closed" without days says nothing and is dropped.
    """
    for stated in hours_in(excerpt.text):
        passage = excerpt.passage
        # A "closed" with more words after it, as in "Closed Good Friday", is not about the days around it.
        beside = excerpt.text if stated.opening == CLOSED else excerpt.text[: stated.start]
        if not stated.days and is_tight_gap(TIME_SPAN.sub("", lower_case(beside[-LEAD_LENGTH:]))):
            days, label = days_around(excerpt, days_in_column_before(excerpt, stated))
            stated = stated._replace(days=days)
            passage = passage._replace(labels=(label,), shared_labels=()) if days else passage
        if stated.days or stated.opening != CLOSED:
            own = excerpt.text[max(0, stated.start - LEAD_LENGTH) : stated.end + LEAD_LENGTH]
            lines = [own, *(each.text for each in excerpt.below if len(each.text) <= LEAD_LENGTH)]
            yield from ((each, passage) for each in as_qualified(stated, lines))


def has_unread_part(listed: str) -> bool:
    """Return whether listed hours hold a piece of a time or of a range of days that no span of time took."""
    stated, text = hours_in(listed), lower_case(listed)
    has_broken_days = re.search(rf"{LETTER}[-–]\||\|\.?[-–]{LETTER}", DAY_GROUP.sub("|", text))
    has_broken_time = re.search(r"\d[:.h]?\d* ?[-–] ?\d", TIME_SPAN.sub(" ", text))
    has_impossible_time = len(stated) < len(TIME_SPAN.findall(text))
    lacks_some_days = not stated[0].days and any(each.days for each in stated if each.opening != CLOSED)
    return bool(has_broken_days or has_broken_time or has_impossible_time or lacks_some_days)


def is_on_a_date(text: str, stated: StatedHours) -> bool:
    """Return whether a date leads to a span of time, as in "Tuesday 4 March, 9:00-17:00"."""
    before = re.split(rf"{CLAUSE_END}|\|", lower_case(text[max(0, stated.end - LONGEST_DAY_GAP) : stated.end]))[-1]
    date = Date.pattern.search(TIME_SPAN.sub("|", before))
    return bool(date and re.match(r"[ ,:(]*(?:\w{1,4} )?\|", date.string[date.end() :]))


def has_title_after(text: str, stated: StatedHours) -> bool:
    """Return whether a colon and other words follow a span of time, as in "Saturday 10am-11am: story time"."""
    title = re.match(r" ?: ([^\d|]+)$", text[stated.end : stated.end + LEAD_LENGTH])
    return title is not None and not label_words().issuperset(words_beside_hours(title[1]))


@lru_cache(maxsize=16)  # Every span of time in an excerpt asks the same.
def lacks_added_hours(excerpt: Excerpt, former: Listed, entries: tuple[Listed, ...]) -> bool:
    """Return whether hours were only added to these former ones, and the lines around state them all but none added.

    Each of those lines is still right for its own day, so only together do they show that they are out of date.
    """
    approved = {pair for entry in entries if entry.status == OK for pair in entry.form if pair[1] != CLOSED}
    if not former.form < approved:
        return False
    reach = LINES_OF_DATA if excerpt.passage.where == STRUCTURED else LINES_ABOVE
    places = range(max(0, excerpt.at - reach), min(len(excerpt.passages), excerpt.at + reach))
    lines = (Excerpt(excerpt.passages, at) for at in places if excerpt.passages[at].where == excerpt.passage.where)
    spans = (stated for line in lines for stated, _ in hours_with_their_days(line))
    return bool(approved & {(day, stated.opening) for stated in spans for day in stated.days} == former.form)


def readings_of_time(time: str) -> set[int]:
    """Return the minutes after midnight that a lone time may mean. "5:30" may be in the afternoon, "05:30" not."""
    minutes = clock_minutes(time)
    if half := re.search(r"([ap])\.?m", time):
        return {minutes % NOON + NOON * (half[1] == "p")}
    return {minutes, minutes + NOON} if minutes < NOON and re.match(r"[1-9]\d?:", time) else {minutes}


def ends_on(days: Days, entries: Iterable[Listed]) -> set[int]:
    """Return the times at which any of these hours open or close on any of these days."""
    openings = {opening for entry in entries for day, opening in entry.form if day in days}
    return {at % MIDNIGHT for opening in openings - {CLOSED, ALWAYS_OPEN} for at in opening}


def lone_time_comparisons(time: str, days: Days, lead: Words, branch: Sequence[Listed]) -> list[Comparison]:
    """Compare a lone time with a branch's former hours.

    It is doubtful unless the firm says that it opens or closes then, as in "we close at 5.30pm". With no approved hours
    to compare, as under --find, it is always doubtful, because one end of the former hours may still be right.
    """
    readings = readings_of_time(time)
    approved = [entry for entry in branch if entry.status == OK]
    is_announced = has_cue(lead, in_any_language("opening") | CLOSING)
    could_be_duration = re.fullmatch(r"\d+ ?h\w*", time)
    if readings & ends_on(days, approved) or not (is_announced or (approved and not could_be_duration)):
        return []
    is_own = has_cue(lead, in_any_language("we")) or (label_words() | CLOSING).issuperset(lead)
    doubt = None if approved and is_announced and is_own else Doubt.LONE_TIME
    former = (entry for entry in branch if entry.status != OK and readings & ends_on(days, [entry]))
    return [Comparison(entry, Relation.SAME, doubt) for entry in former]


def lone_former_times(excerpt: Excerpt, branches: Sequence[Sequence[Listed]]) -> Iterator[Value]:
    """Yield each time of day that stands alone, and at which the firm once opened or closed but no longer does."""
    text = lower_case(excerpt.text)
    text = blanked(text, (span.span() for span in TIME_SPAN.finditer(text)))
    # A table's cell has its day and its "Open" or "Close" in the heads of its row and its column.
    heads = excerpt.passage.titles if LONE_TIME.fullmatch(text) else ()
    head, days_of_cell = " ".join(heads[:2]), days_around(excerpt)[0] if heads else frozenset()
    for lone in LONE_TIME.finditer(text):
        lead = words_beside_hours(" ".join(lead_of(excerpt.passage, lone.start(), TERM_END, head)))
        groups = day_groups(text, max(0, lone.start() - LONGEST_DAY_GAP), lone.end() + NEARBY_TEXT)
        days = frozenset().union(*(days_of(group[0]) for group in groups)) or days_of_cell or EVERY_DAY
        if comparisons := [each for branch in branches for each in lone_time_comparisons(lone[0], days, lead, branch)]:
            yield Value(excerpt.passage, *lone.span(), comparisons)


def written_hours(form: Collection[tuple[int, Opening]]) -> str:
    """Return hours as a text like "Mon-Fri 09:00-17:30, Sat 09:00-13:00", which reads back as the same hours."""
    names = [name[:3].title() for name, days in ENGLISH.days.items() if len(days) == 1 and name.endswith("day")]

    def written_spans(day: int) -> str:
        openings = sorted(opening for each, opening in form if each == day)
        times = ((f"{at // 60 - 24 * (at > MIDNIGHT):02}:{at % 60:02}" for at in each) for each in openings)
        return " and ".join(map("-".join, times)).replace("00:00-00:00", "closed")

    runs = ((spans, list(days)) for spans, days in groupby(range(7), written_spans) if spans)
    return ", ".join(f"{'-'.join(dict.fromkeys((names[days[0]], names[days[-1]])))} {spans}" for spans, days in runs)


# --- Phone numbers ---

PHONE_GAP = r"[ ()./\u202f‐‑–-]{0,3}"
PHONE_GROUP = re.compile(r"\(?\+?\d+")
DATE_OR_TIME = re.compile(
    r"""
    (?<![\d.+-])
    (?: (?: \d\d?[./-]\d\d?[./-]\d{2,4} | \d{4}-\d\d-\d\d ) (?![./-]?\d)        # a date, but not five pairs of digits
      | (?: \d\d?[.:]\d\d | 24/7 | (?:19|20)\d\d\ ?[–-]\ ?20\d\d ) (?![./]?\d)  # a time, or a span of years
    )
    | (?<=\d\d[–-]) \d\d?[.:]\d\d (?![.]?\d)                                    # the end of a span of time
    """,
    re.VERBOSE,
)
# Only a number that is written in one of these ways is taken for a phone number without a word from the list.
PHONE_LAYOUT = re.compile(r"(?:\(?\+[1-9]|\(\d{2,5}\)|0[1-9]\d{0,4}\D).{6,20}|\d{3}[.-]\d{3}[.-]\d{4}")
COUNTRY_CODE = re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{0,3}")  # ITU-T E.164
ITALY = "39"  # Its numbers keep their first 0 after the country code.
# These four lengths count digits.
SHORTEST_PHONE, USUAL_PHONE, LONGEST_NATIONAL, LONGEST_PHONE = 6, 9, 10, 16
SHORTEST_AREA_CODE = 2  # An area code has at least this many digits, without its 0.


class Dialling(NamedTuple):
    """One way to read a phone number."""

    country: str  # The country code is empty if the number gives none.
    national: str  # The national part is kept without its leading 0.
    has_zero: bool  # A 0 is written before the national part.


@register
class PhoneNumber(Kind):
    """A phone number.

    Its normal form is the list of its readings, as "44 20 7946 0018" may or may not have a country code.
    """

    name = "phone number"
    # A number does not start at the 00 of "15:00".
    pattern = re.compile(rf"(?<![\w+])(?!(?<=\d:)\d\d\b)\(?\+?\d(?:{PHONE_GAP}\d){{5,40}}")
    properties = ("telephone",)
    foreign_words = FAX
    is_quoted_of_others = True
    is_linked = True
    drafted_as = "phone"

    def accepts(self, listed: str) -> bool:
        is_spelled = WRITTEN_PHONE.fullmatch(listed) and PHONE_LAYOUT.fullmatch(listed)
        return bool(is_spelled) and len(DIGIT.findall(listed)) >= USUAL_PHONE

    def normal_form(self, written: str) -> Sequence[Dialling]:
        return diallings(written)

    def is_same(self, one: str, other: str) -> bool:
        return is_same_phone(diallings(one), diallings(other))

    def relation(self, form: Sequence[Dialling], entry: Listed) -> Relation:
        ours, theirs = entry.form[0], form[0]
        has_code_twice = theirs.country and theirs.national.endswith(theirs.country + ours.national)
        if has_code_twice or is_same_phone(form, entry.form):
            lacks_zero = ITALY in (ours.country, theirs.country) and ours.has_zero != theirs.has_zero and len(form) == 1
            return Relation.SLIP if (has_code_twice or lacks_zero) and entry.status == OK else Relation.SAME
        is_local = not (ours.country or ours.has_zero) and len(ours.national) < USUAL_PHONE
        if entry.status != OK and is_local and theirs.national[SHORTEST_AREA_CODE:].endswith(ours.national):
            return Relation.SAME
        if not (theirs.country or theirs.has_zero) and ours.national[SHORTEST_AREA_CODE:].endswith(theirs.national):
            return Relation.ABRIDGED
        if not is_one_slip(ours.national, theirs.national):
            return Relation.OTHER
        is_swapped = sorted(ours.national) == sorted(theirs.national)
        return Relation.SLIP if is_swapped else Relation.NEAR

    def spans(self, text: str, entries: Sequence[Listed]) -> Iterator[Span]:
        """Yield the spans of phone numbers.

        A listed number is found even among other digits. In the rest of the text, dates and times are skipped.
        """
        listed = list(self.listed_spans(text, entries))
        rest = blanked(text, listed)
        rest = blanked(rest, (found.span() for found in DATE_OR_TIME.finditer(rest)))
        yield from listed
        for run in self.pattern.finditer(rest):
            numbers = numbers_in_run(list(PHONE_GROUP.finditer(rest, *run.span())))
            yield from (
                span for span in numbers if SHORTEST_PHONE <= len(dialled_digits(text[slice(*span)])) <= LONGEST_PHONE
            )

    def listed_spans(self, text: str, entries: Sequence[Listed]) -> Iterator[Span]:
        """Yield the spans of the listed numbers, which are looked up by their last digits."""
        by_ending = grouped(entries, lambda entry: entry.form[0].national[-SHORTEST_PHONE + 1 :])
        for run in self.pattern.finditer(text):
            groups = list(PHONE_GROUP.finditer(text, *run.span()))
            for count, group in enumerate(groups, 1):
                ending = dialled_digits(text[run.start() : group.end()])[-SHORTEST_PHONE + 1 :]
                spans = (listed_span(groups[:count], entry) for entry in by_ending.get(ending, ()))
                yield from islice(filter(None, spans), 1)

    def trace(self, entry: Listed) -> str:
        gap = r"(?:\W|%\w\w|&#?\w+;|\\+[ux]\w\w(?:\w\w)?){0,3}"
        return gap.join(entry.form[0].national[-SHORTEST_PHONE:])

    def lead(self, excerpt: Excerpt, value: Value) -> Words:
        """Return the words that lead to a number.

        Of the line above, only the last word counts, because pages list other people's numbers under their names.
        """
        return lead_of(excerpt.passage, value.start, TERM_END, excerpt.passage.preceded_by)

    def needs_only_a_name(self, written: str, entry: Listed) -> bool:
        return abs(len(diallings(written)[0].national) - len(entry.form[0].national)) <= 1

    def offered(self, excerpt: Excerpt, language: Language) -> Iterable[str]:
        for start, end in self.spans(excerpt.text, ()):
            value = Value(excerpt.passage, start, end, ())
            if PHONE_LAYOUT.fullmatch(value.written) and FAX.isdisjoint(self.lead(excerpt, value)[-1:]):
                yield value.written

    def drafted_terms(self, language: Language) -> Sequence[str]:
        return language.calling


# --- Helpers of PhoneNumber ---


def dialled_digits(written: str) -> str:
    """Return a number's digits without leading zeros. An international number starts with a +."""
    digits = re.sub(r"[^\d+]", "", written.replace("(0)", ""))
    return re.sub("^00", "+", digits).lstrip("0")


@lru_cache(maxsize=CACHED_WORDS)
def diallings(written: str) -> Sequence[Dialling]:
    """Return the readings of a number. A long one without + or 00 is read both without and with a country code."""
    digits = dialled_digits(written)
    country = COUNTRY_CODE.findall(digits.lstrip("+"))[0]
    rest = digits.lstrip("+")[len(country) :]
    abroad = Dialling(country, rest.lstrip("0"), rest.startswith("0") or "(0)" in written)
    if digits.startswith("+"):
        return [abroad]
    at_home = Dialling("", digits, written.lstrip("(").startswith("0"))
    return [at_home, abroad] if len(digits) > LONGEST_NATIONAL else [at_home]


def is_same_phone(one: Sequence[Dialling], other: Sequence[Dialling]) -> bool:
    return any(
        ours.national == theirs.national and len({ours.country, theirs.country} - {""}) < 2
        for ours, theirs in product(one, other)
    )


def listed_span(groups: Sequence[re.Match[str]], entry: Listed) -> Span | None:
    """Return the span of a listed number that ends with the last of these groups of digits, or None.

    Other digits may stand before the number, but a country code with a + is never cut off it.
    """
    text, end = groups[0].string, groups[-1].end()
    for group in groups:
        passed = dialled_digits(text[groups[0].start() : group.start()])
        is_cut = passed.startswith("+") and len(passed) <= SHORTEST_PHONE
        if not is_cut and is_same_phone(diallings(text[group.start() : end]), entry.form):
            return group.start(), end
    return None


def numbers_in_run(groups: Sequence[re.Match[str]]) -> Iterator[Span]:
    """Yield the spans of the phone numbers in a run of digits.

    The run is cut where one number is complete and enough digits are left for another.
    """
    text, start, end = groups[0].string, groups[0].start(), groups[-1].end()
    for last, following in zip(groups, groups[1:]):
        length = len(diallings(text[start : last.end()])[0].national)
        is_complete = length >= USUAL_PHONE or (length > SHORTEST_PHONE and following[0][0] in "(0")
        if is_complete and len(dialled_digits(text[following.start() : end])) > SHORTEST_PHONE:
            yield start, last.end()
            start = following.start()
    yield start, end


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return the text with bars in place of these spans, so that every offset stays as it was."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = "|" * (end - start)
    return "".join(letters)


# --- Registration numbers ---

CODE_GROUP = re.compile(r"[a-z\d]+")
FEWEST_CODE_DIGITS = 5
SURE_CODE_DIGITS = 8  # This many digits do not match by chance, so they count even without the code's letters.


@register
class RegistrationNumber(Kind):
    """A tax, company or licence number. It matches in any spacing, and differs only by a slip."""

    name = "registration number"
    pattern = re.compile(r"\d(?:[a-z ./-]{0,6}\d){3}")

    def accepts(self, listed: str) -> bool:
        is_code = re.fullmatch(r"[A-Z\d]+(?:[ ./-]{1,3}[A-Z\d]+)*", listed) and not re.search(r"\b[A-Z]{5,}\b", listed)
        return bool(is_code) and len(DIGIT.findall(listed)) >= FEWEST_CODE_DIGITS and not Date.pattern.fullmatch(listed)

    def relation(self, form: str, entry: Listed) -> Relation | None:
        letters, digits = re.findall(r"^(\D*)(.*)", entry.form)[0]
        is_long = len(digits) >= SURE_CODE_DIGITS
        if form == entry.form or (is_long and form == digits):
            return Relation.SAME
        could_be_slip = re.findall(r"^\D*", form)[0] == letters and (letters or is_long)
        return (
            Relation.SLIP
            if could_be_slip and form[-1].isdigit() == digits[-1].isdigit() and is_one_slip(form, entry.form)
            else None
        )

    def spans(self, text: str, entries: Sequence[Listed]) -> Iterator[Span]:
        """Yield each run of neighbouring groups of letters and digits that is a listed number, or one slip from it.

        Of the runs that start at one group, an exact match wins.
        """
        groups, longest = list(CODE_GROUP.finditer(lower_case(text))), max(len(entry.form) for entry in entries) + 1
        taken = 0
        for first in (at for at, group in enumerate(groups) if group.start() >= taken):
            best: dict[Relation, Span] = {}
            form, end = "", groups[first].start()
            for group in groups[first : first + longest]:
                form += group[0].upper()
                if len(form) > longest or not re.fullmatch("[ \u202f./:-]{0,3}", text[end : group.start()]):
                    break
                end = group.end()
                best.update((each.relation, (groups[first].start(), end)) for each in self.comparisons(form, entries))
            if span := best.get(Relation.SAME) or best.get(Relation.SLIP):
                taken = span[1] if Relation.SAME in best else taken
                yield span

    def trace(self, entry: Listed) -> str:
        return r"(?:\W|%\w\w|&#?\w+;){0,3}".join(entry.form[-FEWEST_CODE_DIGITS:].lower())


# --- Names and street addresses ---

# A misspelt word is sought by its start and by its end, as one slip cannot spoil both. Each needs this many letters.
HINT_LETTERS = 3
SHORTEST_MISSPELT = 7  # A name with fewer letters than this is often one letter away from an ordinary word.
ADDRESS_SLACK = 20  # A page may write the rest of an address this many characters longer than the list does.
# The "kind" of a street is a word such as "Road" or "rue". A "part" of a name is a word or a house number.
KIND_AFTER_NAME = f"(?i:{word_choice(re.findall('[a-z]+', STREET_WORDS_AFTER_NAME))})"
KIND_BEFORE_NAME = f"(?i:{word_choice(re.findall('[^ ,]+', tidy(STREET_WORDS_BEFORE_NAME)))})"  # as in "4 bis rue Cler"
KIND_OF_STREET = re.compile(rf"^{word_choice(STREETS)}$|(?:{STREET_ENDINGS})$")
HOUSE_NUMBER = rf"\d+(?:[-–/]\d+)?(?:-?[a-zA-Z]\b| ?(?:bis|ter)(?=,? {KIND_BEFORE_NAME}\b))?"  # "1-12", "12a", "4 bis"
NAME_PART = re.compile(rf"{HOUSE_NUMBER}|(?<![^\W\d_]){NOT_A_NAME_PART}[^\W\d_]+")
CAPITALISED = r"[A-ZÀ-Ý][\w'’-]{0,30}"
STREET = re.compile(
    rf"""
      \b \d{{1,5}} [a-zA-Z]? ,? \  (?: [A-Z][\w'’.-]{{0,30}} \ ){{1,4}} {KIND_AFTER_NAME} \b      # 14 Park Row
    | \b [A-ZÄÖÜ][\w-]{{1,40}} \ ? (?i:{STREET_ENDINGS}) \.? \  \d{{1,4}} [a-z]? \b               # Lindenweg 7a
    | \b (?P<number> \d{{1,4}} (?:\ ?bis|\ ?ter)? ,? \ )? (?P<kind>{KIND_BEFORE_NAME}) \.? \      # 4 rue
      (?: [a-z]{{1,5}} [ '’] ){{0,2}} {CAPITALISED} (?: \  (?:[a-z]{{1,5}}\ )? {CAPITALISED} ){{0,3}}  # de la Paix
      (?(number) | ,? \  \d{{1,4}} \b )                                                           # or a number last
    """,
    re.VERBOSE,
)
POSTAL_CODE = re.compile(r"\b(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\d?|\d{4} ?[A-Z]{2}|\d{4,6})\b(?![ .-]?\d\d)")
ABBREVIATED = re.compile(r"(?i)(?:str|\b\w{1,4})\.")  # The full stop of such an abbreviation ends no sentence.
SIGNS_IN_NAMES = "+#%$€£@"  # These signs belong to a name, as in "C++", while other punctuation may vary.
UNSPACED_SCRIPT = re.compile("[\u0e00-\u1dff\u2e80-\U0003ffff]")  # Vietnamese and Greek letters lie between the ranges.
MAP_FIELD = re.compile(r"!\d+s$")  # The address of an embedded map opens each of its texts like this: "!2s14 Park Row".
ASSET_EXTENSION = re.compile(r"(?i)\.(?:jpe?g|png|gif|svg|webp|avif|ico|css|m?js|woff2?|ttf|mp[34]|webm)\b")


class Name(Kind):
    """Any text that no other kind accepts. It matches in any case and spacing, and differs by a misspelling."""

    name = "text"

    def accepts(self, listed: str) -> bool:
        return True

    def normal_form(self, written: str) -> Words:
        return name_parts(written)

    def values(self, excerpt: Excerpt, entries: Sequence[Listed]) -> Iterator[Value]:
        passage = excerpt.passage
        found = [value for entry in entries for value in self.occurrences(passage, entry, entry.text)]
        for same_place in grouped(found, itemgetter(1, 2)).values():  # "Quayworks" may have replaced "Quay Works".
            exact = [each for each in same_place if name_parts(each.written) == each.comparisons[0].entry.form]
            yield same_place[0]._replace(comparisons=[each.comparisons[0] for each in exact or same_place])
        for entry in entries:
            yield from self.misspellings(passage, entry, entry.text)

    def occurrences(self, passage: Passage, entry: Listed, sought: str) -> Iterator[Value]:
        """Yield each place where a passage has the sought text, in any case and spacing."""
        text, is_address = passage.text, passage.role == "address"
        for start, end in folded_spans(spelling_pattern(sought, is_address), text):
            written, is_inside = text[start:end], is_inside_word(text, start, end, entry.status != OK)
            is_by_chance = is_inside and (entry.status == OK or len(sought) <= CHANCE_LENGTH or self.name != Name.name)
            if is_by_chance or not (is_address or is_written_as_name(sought, written)):
                continue
            doubts = {
                Doubt.INSIDE_A_WORD: is_inside and (not is_address or fold(written) != fold(sought)),
                Doubt.IN_A_FILE_NAME: is_address and ASSET_EXTENSION.search(text, end),
            }
            yield Value(passage, start, end, [Comparison(entry, Relation.SAME, first_that_holds(doubts))])

    def misspellings(self, passage: Passage, entry: Listed, sought: str) -> Iterator[Value]:
        """Yield each place where a passage has the sought text with one part wrong, if the entry is approved."""
        text, size = passage.text, len(name_parts(sought))
        if entry.status != OK or not size or (DIGIT.search(sought) and not DIGIT.search(text)):
            return
        hints = [start for start, _ in folded_spans(compiled(self.hint(entry)), text)]
        parts = list(NAME_PART.finditer(text))
        for first, last in zip(parts, parts[size - 1 :]):
            is_candidate = has_hit(hints, first.start(), last.end()) and not text.startswith(("…", "..."), last.end())
            if is_candidate and differs_in_one_part(sought, text[first.start() : last.end()]):
                yield Value(passage, first.start(), last.end(), [Comparison(entry, Relation.SLIP)])

    def hint(self, entry: Listed) -> str:
        """Return the pattern of the name itself, unless it is approved, as only then is it also sought misspelt."""
        if entry.status == OK:
            return word_choice(ends_of_longest_word(entry.text))
        return spelling_pattern(street_in(entry.text) or entry.text, False).pattern

    def trace(self, entry: Listed) -> str:
        telling = [word for word in NAME_PART.findall(entry.text) if fold(word) not in STREETS]
        return literal_trace(" ".join(map(without_street_ending, telling)) or entry.text)


@register
class StreetAddress(Name):
    """A postal address, recognised by its street and number. With those, another postcode makes it differ."""

    name = "street address"
    properties = ("streetAddress", "address", "legalAddress")
    drafted_as = "address"

    def accepts(self, listed: str) -> bool:
        return bool(street_in(listed))

    def is_same(self, one: str, other: str) -> bool:
        """Return whether one address has all the parts of the other, as it is the same with its town and without."""
        fewer, more = sorted((set(name_parts(one)), set(name_parts(other))), key=len)
        return fewer <= more

    def values(self, excerpt: Excerpt, entries: Sequence[Listed]) -> Iterator[Value]:
        passage = excerpt.passage
        below = ", ".join(each.text for each in excerpt.below) or passage.continuation
        values = list(super().values(excerpt, entries))
        whole = {(each.start, each.related(Relation.SAME) != []) for each in values}
        streets = [value for entry in entries for value in self.occurrences(passage, entry, street_in(entry.text))]
        streets += (value for entry in entries for value in self.misspellings(passage, entry, street_in(entry.text)))
        for (start, _), same_place in grouped(streets, itemgetter(1, 2)).items():
            if (start, True) not in whole and ((start, False) not in whole or same_place[0].related(Relation.SAME)):
                values += (with_rest_of_address(each, below) for each in likeliest_addresses(same_place, below))
        values = values or [value for entry in entries for value in self.by_postcode(passage, entry, below)]
        yield from values
        if not values and passage.owner and passage.schema_property in self.properties and DIGIT.search(passage.text):
            yield Value(passage, 0, len(passage.text), [self.in_any_order(passage.text, entry) for entry in entries])

    def by_postcode(self, passage: Passage, entry: Listed, below: str) -> Iterator[Value]:
        """Yield a former address however its street is shortened, if its last word, number and postcode are there."""
        postcode = POSTAL_CODE.search(entry.text.partition(street_in(entry.text))[2])
        if entry.status == OK or not postcode:
            return
        numbers = [part for part in name_parts(street_in(entry.text)) if part[0].isdecimal()]
        for word in self.occurrences(passage, entry, last_word_of_street(entry.text)):
            around = f"{passage.text[max(0, word.start - NEARBY_TEXT) : word.end + LEAD_LENGTH]}, {below}"
            if postcode[0] in around and set(numbers) <= set(name_parts(around)):
                yield word

    def hint(self, entry: Listed) -> str:
        short_form = when(entry.status != OK, f"|{spelling_pattern(last_word_of_street(entry.text), False).pattern}")
        return super().hint(entry) + short_form

    def trace(self, entry: Listed) -> str:
        return literal_trace(without_street_ending(last_word_of_street(entry.text)))

    def in_any_order(self, written: str, entry: Listed) -> Comparison:
        """Compare an address whatever the order of its parts, which structured data may change."""
        is_same = set(spelled_parts(street_in(entry.text))).issubset(spelled_parts(written))
        return Comparison(entry, Relation.SAME if is_same else Relation.OTHER)

    def offered(self, excerpt: Excerpt, language: Language) -> Iterable[str]:
        """Return the streets in an excerpt, unless their kind is a small word, as in "2011, via Lexmark"."""
        return (found[0] for found in STREET.finditer(excerpt.text) if found["kind"] not in language.small)


register(Name)  # Name accepts every text, so it comes last.


# --- Helpers of Name and StreetAddress ---


@lru_cache(maxsize=1000)
def name_parts(text: str) -> Words:
    """Return the folded words and house numbers of a text."""
    return tuple(map(fold, NAME_PART.findall(text)))


@lru_cache(maxsize=CACHED_WORDS)
def spelled_out(part: str) -> str:
    """Return one spelling for "Rd" and "Road", for "12-a" and "12a", and for "1/12" and "1-12"."""
    joined = re.sub(r"[ -](?!\d)", "", re.sub("[–/]", "-", part))
    return STREETS.get(part) or re.sub("str(?:aat)?$", "strasse", joined)


def spelled_parts(text: str) -> Words:
    return tuple(map(spelled_out, name_parts(text)))


@lru_cache(maxsize=CACHED_WORDS)
def street_in(text: str) -> str:
    """Return the street and number of an address, or "" for any other text."""
    first, _, rest = text.partition(",")
    if found := STREET.search(text):
        # This keeps the 1 of "1-12 Park Row".
        return "".join(re.findall(r"\d+[-–/]$", text[: found.start()])) + found[0]
    return when(DIGIT.search(first) and POSTAL_CODE.search(rest), first)


def without_street_ending(word: str) -> str:
    """Return "Linden" for "Lindenstraße", as a page may abbreviate the ending."""
    return re.sub(f"(?i)(?<=.)(?:{STREET_ENDINGS})$", "", word)


@cache
def last_word_of_street(address: str) -> str:
    """Return the word of a street's name that no abbreviation drops, such as "Michel" of "12 bd St-Michel"."""
    parts: list[str] = re.findall(rf"{LETTER}{{{SHORTEST_TRACE},}}", street_in(address))
    names = [
        part
        for part in parts
        if fold(part) not in {*STREETS, *COMPASS_POINTS} and not KIND_OF_STREET.fullmatch(fold(part))
    ]
    return (names or parts or [street_in(address)])[-1]


@cache
def ends_of_longest_word(listed: str) -> Collection[str]:
    """Return the start and the end of a name's longest word, as hints. For an address, the street supplies the word."""
    parts = [KIND_OF_STREET.sub("", part) or part for part in name_parts(street_in(listed) or listed)]
    word = max(parts, key=lambda part: (part.isalpha(), part not in STREETS, len(part)), default=fold(listed))
    size = max(HINT_LETTERS, (len(word) - 1) // 2)
    return {word[:size], word[-size:]}


def part_pattern(part: str, is_address: bool, is_street: bool) -> str:
    """Return a pattern for the spellings of one word or number.

    A street, and any name in a link's address (`is_address`), may have "grün" written as "grun" or "gruen".
    """

    def letter_pattern(letter: str) -> str:
        plain = unicodedata.normalize("NFKD", letter)[0]
        return (
            f"(?:{letter}|{re.escape(plain)}e?)" if (is_address or is_street) and letter != plain else re.escape(letter)
        )

    def word_pattern(word: str) -> str:
        return "[ _+-]?".join(map(letter_pattern, word))

    if part.isdecimal() or part in SIGNS_IN_NAMES:
        return re.escape(part)
    if is_street and part in COMPASS_POINTS:
        return word_choice(word for word, point in COMPASS_POINTS.items() if point == COMPASS_POINTS[part])
    if part in STREETS and (is_street or len(part) > 1):
        spellings = sorted((word for word, kind in STREETS.items() if kind == STREETS[part]), key=len, reverse=True)
        return f"(?:{'|'.join(map(word_pattern, spellings))})"
    name = re.sub("(?<=.)str(?:asse|aat)?$", "", part)
    return word_pattern(name) + when(name != part, "[ _+-]?str(?:asse|aat)?")


@cache
def spelling_pattern(listed: str, is_address: bool) -> re.Pattern[str]:
    """Return a pattern that finds a name in folded text, in any spacing and with any punctuation between its words."""
    text, is_street = fold(listed), bool(street_in(listed))
    parts = list(re.finditer(rf"\d+|[{SIGNS_IN_NAMES}]|(?<![^\W\d_]){NOT_A_NAME_PART}[^\W\d_]+", text))
    if not parts:
        return re.compile(re.escape(text))
    if is_street:
        parts = [part for part in parts if part[0] not in STREET_PARTICLES or part in (parts[0], parts[-1])]
    punctuation = "[-_+ .,'&]" if is_address else r"[\W_]"
    joining_word = f"(?:{word_choice(in_any_language('joins'))}{punctuation})?"
    pattern = r"(?<!\d)" * text[0].isdecimal() + re.escape(when(not is_address, text[: parts[0].start()]))
    for part, following in zip_longest(parts, parts[1:]):
        pattern += part_pattern(part[0], is_address, is_street)
        if following:
            # "1-12" is not "112", but the postcode "LS1 5HD" is "LS15HD".
            fewest = int(part[0].isdecimal() and following[0].isdecimal() and not POSTAL_CODE.fullmatch(listed))
            pattern += f"{punctuation}{{{fewest},4}}" + when("&" in text[part.end() : following.start()], joining_word)
            pattern += when(following[0].isdecimal(), r"(?:n[º°o]\.? ?)?")
            pattern += when(is_street, f"(?:{word_choice(STREET_PARTICLES)}{punctuation})?")
    pattern += re.escape(when(not is_address, text[parts[-1].end() :].rstrip(".")))
    return re.compile(pattern + when(text[-1].isdecimal(), r"(?!\d|-?[a-z]\b)"))


def is_within_one_word(pair: str) -> bool:
    """Return whether two neighbouring characters belong to one word.

    They do not if a capital starts a new word, nor in a script that runs its words together, such as Thai or Chinese.
    """
    starts_new_word = pair[:1].islower() and pair[1:].isupper()
    return len(pair) == 2 and pair.isalnum() and not starts_new_word and not UNSPACED_SCRIPT.search(pair)


def is_inside_word(text: str, start: int, end: int, may_be_plural: bool) -> bool:
    """Return whether a span starts or ends inside a word. With `may_be_plural`, "s" or "es" may follow it."""
    opens_map_field = MAP_FIELD.search(text[max(0, start - len("!99s")) : start])
    if start > 0 and is_within_one_word(text[start - 1 : start + 1]) and not opens_map_field:
        return True
    is_plural_ending = may_be_plural and re.match(r"e?s\b", text[end : end + 3])
    return is_within_one_word(text[end - 1 : end + 1]) and not is_plural_ending


def is_written_as_name(listed: str, written: str) -> bool:
    """Return whether the text found reads as the listed name rather than as ordinary words.

    No sentence may end inside it. If it is spaced otherwise than in the list it needs capitals, as "join in" is not
    "JoinIn".
    """
    could_be_abbreviated = DIGIT.search(listed) or not listed.islower()
    stops = re.findall("[.!?;] ", ABBREVIATED.sub("", written) if could_be_abbreviated else written)
    if not all(stop in listed for stop in stops):
        return False
    parts = NAME_PART.findall(written)
    is_respaced = len(parts) != len(name_parts(listed)) and not DIGIT.search(listed) and not listed.islower()
    return not is_respaced or not any(part.islower() and part not in in_any_language("joins") for part in parts)


def is_misspelling(ours: str, theirs: str, is_whole_name: bool) -> bool:
    """Return whether a word is one slip from ours, and long enough to rule out chance.

    A name of one word must be longer still, and the slip must not be at its start or its end.
    """
    if min(len(ours), len(theirs)) < CHANCE_LENGTH:
        return False
    if is_whole_name and (len(ours) < SHORTEST_MISSPELT or ours[0] != theirs[0] or ours[:-1] in theirs):
        return False
    return is_one_slip(ours, theirs)


def differs_in_one_part(approved: str, written: str) -> bool:
    """Return whether a text is written as a name and differs from the approved one in exactly one part.

    That part is a number, the kind of street, or a word with a slip.
    """
    ours, theirs = spelled_parts(approved), spelled_parts(written)
    differing = [(one, other) for one, other in zip(ours, theirs) if one != other]
    if len(ours) != len(theirs) or len(differing) != 1 or len("".join(ours)) < SHORTEST_MISSPELT:
        return False
    cases = zip(NAME_PART.findall(approved), NAME_PART.findall(written))
    if any(one[0].isupper() and other[0].islower() for one, other in cases):
        return False
    if set(re.findall(r"[.:;!?()—]|–(?!\d)", ABBREVIATED.sub("", written))) - set(approved):
        return False
    one, other = differing[0]
    if one[0].isdigit() and other[0].isdigit():
        return len(ours) > 1 and abs(len(DIGIT.findall(one)) - len(DIGIT.findall(other))) <= 1
    if street_in(approved) and KIND_OF_STREET.sub("", one) == KIND_OF_STREET.sub("", other):
        return True
    is_inflected = one == ours[-1] and other.startswith(one)
    return not is_inflected and is_misspelling(one, other, is_whole_name=len(ours) == 1)


def likeliest_addresses(same_street: Sequence[Value], below: str) -> list[Value]:
    """Of the listed addresses that share a street, return those of which the page has the most further parts."""
    around = set(name_parts(f"{same_street[0].passage.text[same_street[0].start :][:LEAD_LENGTH]}, {below}"))
    by_shared = grouped(same_street, lambda value: len(around.intersection(value.comparisons[0].entry.form)))
    return by_shared[max(by_shared)]


def with_rest_of_address(street: Value, below: str) -> Value:
    """Return a street's value, revised by the postcode that follows it on the page.

    Another postcode makes the address differ, whatever stands between the parts. If the town differs too, the value
    gets a doubt, as it may be another place.
    """
    entry, relation, doubt = street.comparisons[0]
    text, rest = f"{street.passage.text}, {below}", entry.text.partition(street_in(entry.text))[2]
    following = POST_BOX.sub("", text[street.end : street.end + len(rest) + ADDRESS_SLACK])
    ours, theirs = POSTAL_CODE.search(rest), POSTAL_CODE.search(following)
    if not ours or not theirs or ours[0].replace(" ", "") in following.replace(" ", ""):
        return street
    is_in_town = not set(name_parts(rest.replace(ours[0], ""))).isdisjoint(name_parts(following))
    is_no_postcode = abs(len(ours[0]) - len(theirs[0])) > 1 or (not is_in_town and BARE_YEAR.fullmatch(theirs[0]))
    if is_no_postcode or street.passage.role == "address":
        return street
    doubt = doubt if is_in_town else Doubt.IN_ANOTHER_TOWN
    if entry.status != OK or relation != Relation.SAME:
        return street._replace(comparisons=[Comparison(entry, relation, doubt)])
    whole = street.passage._replace(text=text)
    return Value(whole, street.start, street.end + theirs.end(), [Comparison(entry, Relation.SLIP, doubt)])


# --- The list's values ---

PHONE_KIND = next(kind for kind in KINDS if isinstance(kind, PhoneNumber))


def kind_of(text: str, column: str = "text") -> Kind:
    return PHONE_KIND if column == "phone" else next(kind for kind in KINDS if kind.accepts(text))


def listed_value(fact: Fact, text: str, status: Status) -> Listed:
    """Return one text of a fact as a Listed.

    Each text gets its own kind, as opening hours may have replaced "by appointment".
    """
    kind = kind_of(text, fact.sort)
    return Listed(fact, text, status, kind, kind.normal_form(text))


def listed_values(fact: Fact) -> list[Listed]:
    if not fact.wording:
        return []
    approved = [listed_value(fact, text, OK) for text in fact.wording.accepted]
    return approved + [listed_value(fact, text, OUTDATED) for text in fact.wording.retired]


def listed_phrase(phrase: Phrase, today: date) -> Listed:
    """Return a retired phrase as a Listed, so that it is sought like the former text of a fact that approves none."""
    return listed_value(Fact(phrase.text, phrase.text, Decimal(0), today, scope=phrase.scope), phrase.text, RETIRED)


def sought_fact(text: str, today: date) -> Fact:
    """Return a fact that approves nothing, and whose one former value is the text given to --find, of any kind."""
    fact = Fact(text, text, Decimal(0), today)
    if kind_of(text).name in (Name.name, RegistrationNumber.name) and (figure := leading_figure(text)):
        unit = unit_code(figure.unit) or when(figure.duration in DURATION_UNITS, figure.duration)
        terms = [] if unit or not figure.after else [Term((stem(figure.after[-1]),))]
        return replace(fact, value=figure.value, unit=unit, retired={figure.value}, terms=terms)
    is_phone = WRITTEN_PHONE.fullmatch(text) and not Date.pattern.fullmatch(text)
    return replace(fact, wording=Wording("phone" if is_phone else "text", (), [text]))


def leading_figure(text: str) -> Figure | None:
    """Return the figure of a text such as "$38", "2,740" or "95 clients". A long row of digits is no figure."""
    figures = list(figures_in(Passage(text, PAGE_TEXT, 0), SHEET_NOTATION))
    if len(figures) != 1 or figures[0].lead or not figures[0].is_quantity or figures[0].is_spelled:
        return None
    is_code = WRITTEN_PHONE.fullmatch(text) and len(DIGIT.findall(text)) > SHORTEST_PHONE and not text.endswith("000")
    is_code = is_code or (POSTAL_CODE.fullmatch(text) and not text.isdecimal())
    is_name = any(word.istitle() for word in text.split()) and not figures[0].unit and figures[0].after
    return None if is_code or is_name else figures[0]


def is_same_wording(fact: Fact, one: str, other: str) -> bool:
    kind = kind_of(one, fact.sort)
    return kind == kind_of(other, fact.sort) and kind.is_same(one, other)


def understood_as(fact: Fact) -> str:
    """Return how the approved value was read, in words for the report."""
    for entry in listed_values(fact)[:1]:
        return entry.kind.described(entry.text)
    if fact.is_year or fact.is_money:
        return "year" if fact.is_year else "amount of money"
    return {"": "number", "%": "percentage"}.get(fact.unit, "duration")


def wording_key(written: str) -> str:
    """Return a key that all notations of a phone number or a text share.

    Decisions files store this key, so it must not change.
    """
    if WRITTEN_PHONE.fullmatch(written):
        return diallings(written)[0].national
    return "".join(spelled_parts(written)).replace("-", "")


# ==================================================================================================
# 16. Finder
# ==================================================================================================
# The finder takes a page and the list's phone numbers, texts and retired phrases. It returns the mentions: places
# where the page states one of them as approved, as it once was, or as something else. One finder serves all kinds. It
# alone knows about `pages`, `near`, `not_near` and `terms`, and decides which fact a mention belongs to. An entry is
# one value of the list, a branch is a fact with `near` names, and a slip is a mistyped value.

BY_LINK_TEXT, NEARLY = "link and its text", "nearly the same"  # Reports give these as the names of two rules.
BRACKETED = re.compile(r" ?\(([^()]{1,60})\)")
# The name of a branch belongs to the next value, unless another number or a closing bracket stands between them.
BRANCH_END = r"\d{3}|\)"


class ValueMention(NamedTuple):
    """A place where a passage states a phone number, a text or a retired phrase of the list."""

    entry: Listed
    value: Value
    status: Status
    rule: str
    doubt: Doubt | None = None

    @property
    def snippet(self) -> Snippet:
        passage, start, end, _ = self.value
        snippet = sentence_snippet(passage.text, start, end)
        return snippet if self.status == RETIRED else passage.labelled(snippet)  # Stored ids depend on this.


def folded_text(page: Page) -> str:
    """Return the page's passages as one folded text, with a line end before each passage."""
    return last_folded("\n" + "\n".join(map(itemgetter(0), page.passages)))


last_folded = lru_cache(maxsize=1)(fold)  # Numbers and texts search the same page in turn.


def passages_with(pattern: re.Pattern[str], folded: str) -> Iterator[int]:
    """Yield the index of the passage of each hit of a pattern, given a page's `folded_text`."""
    number, at = -1, 0
    for hit in pattern.finditer(folded):
        number += folded.count("\n", at, hit.end())
        at = hit.end()
        yield number


def shown_address(address: str) -> str:
    """Return an address as a person would read it, with its percent escapes decoded."""
    return address if address.isascii() and "%" not in address else tidy(unquote(address))


def words_after(terms: Iterable[Term], lead: Words) -> Words | None:
    """Return the words between the last of these terms and the value, or None if no term leads to it."""
    for at, term in product(reversed(range(len(lead))), terms):
        if term.matches_at(lead, at):
            return lead[at + len(term.words) :]
    return None


def doubt_about(between: Words, passage: Passage) -> Doubt | None:
    """Return a doubt if a value may be someone else's.

    That is so if a name stands between the value and its term, or if a supplier is named nearby.
    """
    around = words_of(" ".join((passage.heading, *passage.titles, passage.text[:LEAD_LENGTH])))
    is_ours = has_cue(between, in_any_language("we")) or in_any_language("small", "now", "heads").issuperset(between)
    return Doubt.SOMEONE_ELSES if not is_ours or has_cue(around, in_any_language("other_firms")) else None


def closest(entries: Iterable[Listed], written: str) -> Listed:
    """Pick the entry that an unlisted value is reported under: a narrow fact's first, then the most alike."""
    return max(
        entries, key=lambda entry: (entry.fact.is_narrow, difflib.SequenceMatcher(None, entry.text, written).ratio())
    )


def one_for_each_fact(entries: Iterable[Listed]) -> list[Listed]:
    return [same[0] for same in grouped(entries, attrgetter("fact")).values()]


def named_in(entries: Sequence[Listed], places: Iterable[Words]) -> list[Listed]:
    """Return the entries of the branches that are named in the first of these places to name any."""
    branches = [entry for entry in entries if entry.fact.near]
    for words in places if branches else ():
        if named := [entry for entry in branches if names(entry.fact.near, words)]:
            return named
    return []


class ValueInPlace:
    """Decides which facts one value on a page states, and whether it is right."""

    def __init__(self, kind: Kind, value: Value, excerpt: Excerpt) -> None:
        self.kind, self.value, self.excerpt, self.passage = kind, value, excerpt, value.passage

    @cached_property
    def lead(self) -> Words:
        return self.kind.lead(self.excerpt, self.value)

    @cached_property
    def branches(self) -> list[Listed]:
        """Return the entries of the value's branch, named in brackets after it, before it, or in a title above it."""
        related = [each.entry for each in self.value.comparisons if each.entry.fact.near]
        if not related:
            return []
        bracketed = BRACKETED.match(self.passage.text, self.value.end)
        before = lead_of(self.passage, self.value.start, BRANCH_END, self.passage.preceded_by)
        return named_in(related, (words_of(bracketed[1] if bracketed else ""), before, *self.title_words()))

    def title_words(self) -> Iterator[Words]:
        return map(words_of, self.passage.titles)

    def differing(self, entry: Listed, rule: str, doubt: Doubt | None = None) -> ValueMention:
        """Return a mention that differs from the entry. Without a given doubt, it takes any that the kind has."""
        doubts = (each.doubt for each in self.value.comparisons if each.entry is entry)
        return ValueMention(entry, self.value, MISMATCH, rule, doubt or next(doubts, None))

    def listed_mentions(self, same: Sequence[Comparison]) -> list[ValueMention]:
        """Return the mentions of a value that the list holds.

        An approved value is right, unless another branch is named. If it is not right, it belongs to the facts that
        once had it, or it differs from the value of the named branch.
        """
        mentions = [ValueMention(entry, self.value, entry.status, self.kind.name, doubt) for entry, _, doubt in same]
        approved = [mention for mention in mentions if mention.status == OK]
        if right := [mention for mention in approved if not self.is_under_another_name(mention.entry.fact)]:
            return right
        former = [mention for mention in mentions if mention.status != OK]
        of_this_branch = [mention for mention in former if not self.is_under_another_name(mention.entry.fact)]
        if approved and not of_this_branch:
            return [self.under_branch_name(self.branches[0])]
        return of_this_branch or former

    def is_under_another_name(self, fact: Fact) -> bool:
        """Return whether the value stands under another branch's name, with no name of this fact right after it."""
        if not fact.near or not self.branches or any(entry.fact == fact for entry in self.branches):
            return False
        following = self.passage.text[self.value.end : self.value.end + NEARBY_TEXT]
        return not names(fact.near, words_of(re.split(r"[\d,;|]", following)[0]))

    def under_branch_name(self, branch: Listed) -> ValueMention:
        """Return a mention that differs from the value of the branch under whose name it stands."""
        lead = words_of(self.passage.text[: self.value.start][-LEAD_LENGTH:])
        after_name = words_after(branch.fact.near, lead)
        terms = [*branch.fact.terms, *(Term((word,)) for word in PHONE_WORDS)]
        between = [word for word in (lead if after_name is None else after_name) if not names(terms, (word,))]
        return self.differing(branch, NAME_NEARBY, doubt_about(tuple(between), self.passage))

    def unlisted_mention(self) -> ValueMention | None:
        """Return the mention of a value that no fact lists, or None if the value seems unrelated.

        Such a value differs if it is a slip, if it stands in the firm's structured data, or if words lead to it.
        """
        is_data = self.passage.owner and self.passage.schema_property in self.kind.properties
        if not self.value.comparisons or (not is_data and not self.kind.foreign_words.isdisjoint(self.lead[-2:])):
            return None
        if slip := self.as_slip():
            return slip
        if self.passage.role == "address":
            near = [each.entry for each in self.value.related(Relation.NEAR) if each.entry.status == OK]
            return self.differing(near[0], BY_LINK_TEXT, Doubt.ONE_CHARACTER_OFF) if near else None
        return self.in_firms_data() if is_data else self.mention_after_term()

    def as_slip(self) -> ValueMention | None:
        """Return a mention if the value is a slip of an approved one. A branch's name must stand beside its slip."""
        for entry, _, _ in self.value.related(Relation.SLIP):
            mention = self.differing(entry, NEARLY)
            if entry.status == OK and (
                not entry.fact.near or named_in([entry], (words_of(mention.snippet.text), *self.title_words()))
            ):
                return mention
        return None

    def rivals(self) -> list[Listed]:
        """Return the approved values that this value may stand in place of, one for each fact."""
        related = self.value.related(Relation.ABRIDGED, Relation.NEAR, Relation.OTHER)
        return one_for_each_fact(each.entry for each in related if each.entry.status == OK)

    def in_firms_data(self) -> ValueMention | None:
        """Return the mention of an unlisted value in the firm's structured data, doubted if it may be a branch's."""
        if not (rivals := self.rivals()):
            return None
        owners = named_in(rivals, self.title_words()) or [entry for entry in rivals if not entry.fact.near]
        doubt = Doubt.OF_A_BRANCH if not owners or self.passage.owner == "branch" else None
        return self.differing(closest(owners or rivals, self.value.written), PROPERTY, doubt)

    def words_from_term(self, fact: Fact) -> Words | None:
        """Return the words between the fact's term or a label and the value, or None if neither leads to it."""
        between = words_after((*fact.terms, *map(Term, fact.before)), self.lead)
        if self.kind.is_label(self.lead):
            return ()
        return between if between is not None and self.kind.foreign_words.isdisjoint(between) else None

    def mention_after_term(self) -> ValueMention | None:
        """Return the mention of an unlisted or abridged value to which a term, a label or a branch's name leads."""
        abridged = [each.entry for each in self.value.related(Relation.ABRIDGED)]
        rivals = self.rivals()
        branches = [entry for entry in rivals if entry in self.branches]
        candidates = branches or [entry for entry in rivals or abridged if not entry.fact.near]
        led = {entry.fact: self.words_from_term(entry.fact) for entry in candidates}
        claiming = [entry for entry in candidates if led[entry.fact] is not None]
        if abridged and (claiming or branches):
            return ValueMention(abridged[0], self.value, abridged[0].status, TERM_PRECEDES)
        if claiming:
            entry = closest(claiming, self.value.written)
            return self.differing(entry, TERM_PRECEDES, doubt_about(led[entry.fact] or (), self.passage))
        alike = [entry for entry in branches if self.kind.needs_only_a_name(self.value.written, entry)]
        is_foreign = self.passage.where == STRUCTURED or not self.kind.foreign_words.isdisjoint(self.lead)
        return self.under_branch_name(alike[0]) if alike and not is_foreign else None


def is_overruled_by(mention: ValueMention, other: ValueMention) -> bool:
    """Return whether an overlapping mention takes the place of this one.

    A listed value beats a differing one, and an approved value beats a former one inside it. Of two listed values of
    one fact, the longer beats one inside it.
    """
    start, end, other_start, other_end = mention.value.start, mention.value.end, other.value.start, other.value.end
    if start >= other_end or other_start >= end:
        return False
    if mention.status == MISMATCH:
        return other.status != MISMATCH
    is_covered = other_start <= start and end <= other_end
    is_shorter = is_covered and end - start < other_end - other_start
    if mention.entry.fact == other.entry.fact and other.status != MISMATCH and is_shorter:
        return True
    return mention.status != OK and other.status == OK and is_covered


def without_overruled(mentions: Sequence[ValueMention]) -> Iterator[ValueMention]:
    """Yield the mentions that no other overrules, without repeats of a fact at one place.

    Only near neighbours are compared, because a passage may have thousands of mentions.
    """
    ordered = sorted(
        {(each.value.start, each.value.end, each.entry.fact.id, each.status): each for each in mentions}.items()
    )
    mentions = [mention for _, mention in ordered]
    for at, mention in enumerate(mentions):
        if not any(is_overruled_by(mention, other) for other in mentions[max(0, at - IN_REACH) : at + IN_REACH]):
            yield mention


class ValueFinder:
    """Finds the list's phone numbers, texts and retired phrases, one page at a time."""

    def __init__(self, config: Config) -> None:
        self.entries = [entry for fact in config.facts for entry in listed_values(fact)]
        self.entries += (listed_phrase(phrase, config.today) for phrase in config.phrases)
        # The next three tables refer to entries by their positions, which keeps them in the order of the list.
        numbered = dict(enumerate(self.entries))
        self.by_hint = grouped(numbered, lambda at: compiled(numbered[at].kind.hint(numbered[at])))
        self.by_property = indexed(numbered, lambda at: numbered[at].kind.properties)
        self.former = [at for at, entry in numbered.items() if entry.status != OK]
        in_addresses = (entry for entry in self.entries if entry.status != OK or entry.kind.is_address)
        self.in_addresses = list({compiled(entry.kind.trace(entry)) for entry in in_addresses})

    def candidates(self, passage: Passage, path: str, hints: Iterable[re.Pattern[str]]) -> dict[Kind, list[Listed]]:
        """Return, by kind, the entries that are sought on this page and that a passage with these hints may state."""
        numbers = {at for hint in hints for at in self.by_hint[hint]}
        numbers.update(self.by_property.get(passage.schema_property, ()))
        if passage.role == "address":  # An address may spell a name without its accents.
            numbers.update(self.former)
        entries = (self.entries[at] for at in sorted(numbers))
        return grouped((each for each in entries if each.fact.scope.covers(path)), attrgetter("kind"))

    def hints_in(self, passage: Passage) -> list[re.Pattern[str]]:
        folded = fold(passage.text)
        return [hint for hint in self.by_hint if hint.search(folded)]

    def approved_in(self, text: str, kind: Kind, path: str) -> list[Listed]:
        """Return the approved entries of one kind that a link's text or address states."""
        excerpt = Excerpt([Passage(text, LINKS, 0)])
        entries = self.candidates(excerpt.passage, path, self.hints_in(excerpt.passage)).get(kind)
        same = (
            each
            for value in (kind.values(excerpt, entries) if entries else ())
            for each in value.related(Relation.SAME)
        )
        return [each.entry for each in same if each.entry.status == OK]

    def against_link(self, place: ValueInPlace, page: Page) -> Listed | None:
        """Return the approved entry that a contact link shows but does not lead to, or leads to but does not show."""
        value, path = place.value, page_path(page.url)
        same = [each.entry for each in value.related(Relation.SAME)]
        if not place.kind.is_linked or any(entry.status != OK for entry in same):
            return None
        if place.excerpt.link_text:
            is_further = re.search("(?i)(?:cc|text|body)=", value.passage.text[: value.start])
            shown = [] if is_further else self.approved_in(place.excerpt.link_text, place.kind, path)
            return next((entry for entry in shown if entry not in same), None)
        links = [] if same else [link for link, shown in page.shown.items() if value.written in shown]
        return next(
            (entry for link in links for entry in self.approved_in(shown_address(link), place.kind, path)), None
        )

    def mentions_at(self, place: ValueInPlace, page: Page) -> list[ValueMention]:
        if entry := self.against_link(place, page):
            return [place.differing(entry, BY_LINK_TEXT)]
        if same := place.value.related(Relation.SAME):
            return place.listed_mentions(same)
        return list(filter(None, [place.unlisted_mention()]))

    def mentions_in(
        self, excerpt: Excerpt, page: Page, hints: Sequence[re.Pattern[str]] = ()
    ) -> Iterator[ValueMention]:
        """Yield the mentions of one passage. Its hints are sought here, unless they are given.

        In an address that is no contact link, only former values, retired phrases and the list's links count.
        """
        passage, mentions = excerpt.passage, []
        for kind, entries in self.candidates(passage, page_path(page.url), hints or self.hints_in(passage)).items():
            for value in islice(kind.values(excerpt, entries), MAX_MENTIONS + 1):
                mentions += self.mentions_at(ValueInPlace(kind, value, excerpt), page)
        is_any_address = passage.role == "address" and not CONTACT_LINK.match(passage.text)
        for mention in without_overruled(mentions):
            is_former = mention.status in (OUTDATED, RETIRED)
            # Markdown gives a table's text twice, as rows and as cells, so only one of the two counts.
            is_repeated = passage.role == ("cell" if mention.status == RETIRED else "row")
            not_near = mention.entry.fact.not_near
            if is_repeated or (not_near and names(not_near, words_of(mention.snippet.text))):
                continue
            if is_former or mention.entry.kind.is_address or not is_any_address:
                yield mention

    def hinted_passages(self, page: Page) -> dict[int, list[re.Pattern[str]]]:
        """Return the positions of the few passages that are worth a closer look, each with the hints that it has."""
        folded = folded_text(page)
        hinted: dict[int, list[re.Pattern[str]]] = defaultdict(list)
        for hint in self.by_hint:
            for at in set(passages_with(hint, folded)):
                hinted[at].append(hint)
        for at, passage in enumerate(page.passages):
            if passage.where == STRUCTURED and (passage.schema_property in self.by_property or self.is_traced(passage)):
                hinted.setdefault(at, [])
        return hinted

    def is_traced(self, passage: Passage) -> bool:
        """Return whether a passage is an address in which a value may stand."""
        return passage.role == "address" and any(trace.search(lower_case(passage.text)) for trace in self.in_addresses)

    def linked_excerpts(self, page: Page) -> Iterator[Excerpt]:
        """Yield the contact links of a page, and the other links in whose addresses a value may stand."""
        links = list(page.links)
        addresses = lower_case("\n" + "\n".join(shown_address(link).replace("\n", "") for link in links))
        traced = {links[at] for pattern in self.in_addresses for at in passages_with(pattern, addresses)}
        for link in links:
            if link in traced or link in page.shown or (not page.shown and CONTACT_LINK.match(link)):
                passage = Passage(shown_address(link), LINKS, page.links[link], role="address")
                yield Excerpt([passage], link_text=page.shown.get(link, ""))

    def mentions_on(self, page: Page) -> Iterator[ValueMention]:
        if not self.entries:
            return
        for at, hints in sorted(self.hinted_passages(page).items()):
            yield from self.mentions_in(Excerpt(page.passages, at), page, hints)
        for excerpt in self.linked_excerpts(page):
            yield from self.mentions_in(excerpt, page)


# ==================================================================================================
# 17. Served places
# ==================================================================================================
# A page's passages hold what it states. This section searches the served places, which are all else that a site serves:
# attributes, the strings of scripts, and the site's own files. It takes a raw source and the patterns of `Kind.trace`.
# It returns, as passages, only the attributes and strings in which a pattern matches, so most of a source is never
# parsed. A hit is the offset of such a match.

SCRIPT, STYLE, TEMPLATE, PRICE_FIELD = "script", "style sheet", "template", "price field"
FILE_PLACES: dict[Format, str] = {"data": "data file", "lines": "text file", "text": "text file", "pdf": "PDF"}
CONTEXT_SIDE = 60  # A place's context is this many characters of source on either side.
TAGS_IN_ATTRIBUTE = 20  # Markup in an attribute, such as a tooltip's, is expected to have at most this many tags.
MAX_NESTING = 4  # Strings within strings are unpacked to this depth.

# This pattern finds the opening of a comment, or of an element whose content is not shown as markup.
RAW_ELEMENT = re.compile(r"<!--|<(script|style|textarea|template)(?![^\s/>])[^>]*>")
ANY_TAG = re.compile(TAG)
# These attributes hold code, drawings or the names of elements, so they are not searched.
UNSEARCHED_ATTRIBUTES = cues("""class id for d points viewbox transform coords integrity nonce sizes media rel type
    aria-labelledby aria-describedby aria-controls""")
ADDRESS_ATTRIBUTES = cues("href src srcset action formaction poster data cite style xlink:href data-src data-srcset")
CODE_ATTRIBUTE = re.compile(r"on[a-z]+$|[@:]|[xv]-")  # It matches event handlers, and the attributes of Vue and Alpine.
ADDRESS_START = re.compile(
    r"(?i)(?:https?:|mailto:|tel:|sms:|callto:|geo:)|\.{0,2}/\S*$|[\w@%./-]+\.\w{2,11}(?:[?#]\S*)?$"
)
EMBEDDED_FILE = re.compile(r"""data:\w+/[^\s"')]*""")
# A text in which this pattern matches is taken for JSON.
JSON_KEY = re.compile(r'\\*"\s*:\s*(?:\\*"|[\d\[{tfn])|^\s*\[\s*\\*"')
# The string after one of these keys is no text.
CODE_KEY = re.compile(r"""(?<![\w@])(?:class(?:Name)?|id|d|key)\\*["']?\s*[:=]\s*\\*$""")
# A number under a key that ends in a PRICE_WORD is a price, as in `"price":49`, `data-price="49"`
# and `"og:price:amount" content="49"`.
QUOTE = r"""(?:\\*["']|&quot;)?"""
PRICE_WORD = r"price(?:[_:-]?(?:amount|value))?|monthly|yearly|amount|cost|preis|prix"
# This matches a text that ends inside a comment.
OPEN_COMMENT = re.compile(r"(?:<!--(?![\s\S]*-->)|(?<![\w*])/\*(?![\s\S]*\*/)|(?:^|\s)//(?![\s\S]*\n))")
HEX = "[0-9a-fA-F]"
ESCAPE = re.compile(rf"(?s)\\(?:u\{{(?P<wide>{HEX}{{1,5}})\}}|u(?P<unit>{HEX}{{4}})|x(?P<byte>{HEX}{{2}})|.)")
JSON_PIECE = re.compile(r'(?s)[^"\\]*(?:\\.[^"\\]*)*')  # A piece of JSON runs up to the next unescaped quotation mark.
SCRIPT_TOKEN = re.compile(
    r"""
      (?P<string> "[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*" | '[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*' | \( (?<=url\() [^()"'\s]+ \) )
    | // [^\n]* | /\* [\s\S]*? (?:\*/|\Z)                                          # comments
    | (?: [(,=:\[!&|?;] | return ) \ ? / (?![*/]) (?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500} /  # a pattern
    | [`{}]
    """,
    re.VERBOSE,
)
# A template string's text ends at a backtick or at ${.
TEMPLATE_TEXT = re.compile(r"(?s)[^`\\$]*(?:(?:\\.|\$(?!\{))[^`\\$]*)*")
# React's server components write a reference as "$38", and thirty-eight dollars as "$$38".
REACT_PAYLOAD = re.compile(r'__next_f|\["\$","')
REACT_REFERENCE = re.compile(r'(?<=")\$(?:[0-9a-f]+(?=[\\":])|(?=\$))')

FILE_ENDINGS: dict[str, Format] = {
    **{"js": "script", "mjs": "script", "json": "data", "webmanifest": "data"},
    **{"vcf": "lines", "ics": "lines", "txt": "text", "md": "text", "csv": "lines", "pdf": "pdf"},
}
FILE_ENDING = re.compile(rf"\.({'|'.join(FILE_ENDINGS)})(?![\w./-])")
# A bundler's loader puts the name of a further script together like this: `{12:"ab"}[e]+".js"`.
BUILT_SCRIPT_NAME = re.compile(r"""\]\)? ?\+ ?["'][\w.]*\.js["']""")
# These markers show that a page holds a mail address that only a script can unscramble.
SCRAMBLED_MAIL = ("linkto_uncryptmailto", "data-mailto-token", "joomla-hidden-mail", "addy_text", "data-enc-email")


class Piece(NamedTuple):
    """An attribute's value or a string, as the source has it."""

    start: int  # The offset counts from the start of the source.
    raw: str
    where: str
    attribute: str = ""  # The attribute's name is empty for a string.


class ServedText(NamedTuple):
    """A passage that was made from a served place."""

    passage: Passage
    context: str  # The source around the passage tells several places on one line apart.


class RawSource:
    """The raw source of a page or a file."""

    def __init__(self, text: str, format: Format) -> None:
        self.text, self.format = text, format
        self.lowered = lower_case(text)

    def hits(self, patterns: Iterable[re.Pattern[str]]) -> list[int]:
        possible = (each for each in patterns if all(word in self.lowered for word in words_required_by(each)))
        return sorted({hit.start() for pattern in possible for hit in pattern.finditer(self.lowered)})

    def pieces_at(self, hits: Sequence[int]) -> Iterator[Piece]:
        """Yield the attributes and strings in which any of these offsets lies, in the order of the source."""
        if not hits:
            return
        if self.format == "html":
            pieces = self.pieces_of_markup(hits)
        elif self.format == "script":
            pieces = script_pieces(self.text, 0, SCRIPT)
        else:
            parts = {"data": JSON_PIECE, "lines": re.compile(r"[^\n<>]+")}.get(self.format, re.compile(r"(?:.+\n?)+"))
            pieces = (Piece(each.start(), each[0], FILE_PLACES[self.format]) for each in parts.finditer(self.text))
        for piece in pieces:
            if has_hit(hits, piece.start, piece.start + len(piece.raw)) and not self.is_code(piece):
                yield piece

    def is_code(self, piece: Piece) -> bool:
        """Return whether a string follows a key such as `className`, and so is no text."""
        return not piece.attribute and follows_code_key(self.text, piece.start)

    def context_of(self, start: int, end: int) -> str:
        """Return the source around a span, which tells several places on one line apart."""
        return tidy(self.text[max(0, start - CONTEXT_SIDE) : end + CONTEXT_SIDE])

    @cached_property
    def raw_elements(self) -> list[tuple[re.Match[str], int]]:
        """Return the opening of each comment, script, style, textarea and template, and where its content ends."""
        elements, at = [], 0
        while opening := RAW_ELEMENT.search(self.lowered, at):
            is_rendered = opening[1] == "template" and RENDERED_TEMPLATE.search(opening[0])
            end = self.lowered.find(f"</{opening[1]}" if opening[1] else "-->", opening.end() - 2)
            at = opening.end() if is_rendered or opening[0].endswith("/>") else end if end >= 0 else len(self.text)
            elements.append((opening, at))
        return elements

    def pieces_of_markup(self, hits: Sequence[int]) -> Iterator[Piece]:
        starts = [opening.end() for opening, _ in self.raw_elements]
        done = 0
        for hit in (hit for hit in hits if hit >= done):
            nearest = bisect_right(starts, hit) - 1
            if nearest >= 0 and hit < self.raw_elements[nearest][1]:
                opening, done = self.raw_elements[nearest]
                yield from element_pieces(opening, self.text[opening.end() : done])
            elif tag := self.tag_around(hit, done):
                done = tag.end()
                yield from attribute_pieces(tag[3], tag.start(3))

    def tag_around(self, hit: int, earliest: int) -> re.Match[str] | None:
        """Return the tag in which an offset lies, or None if it lies in the page's text, which is read already."""
        start, earliest = hit, max(earliest, hit - MAX_PAGE_BYTES // 20)
        for _ in range(TAGS_IN_ATTRIBUTE):
            start = self.text.rfind("<", earliest, start)
            if start < 0:
                break
            if (tag := ANY_TAG.match(self.text, start)) and tag.end() > hit:
                return tag
        return None

    def served_texts(self, patterns: Collection[re.Pattern[str]]) -> Iterator[ServedText]:
        """Yield the passages of the attributes and strings in which any of the patterns matches."""
        hits = self.hits(patterns)
        line, counted_to = 1, 0
        for piece in self.pieces_at(hits):
            line, counted_to = line + self.text.count("\n", counted_to, piece.start), piece.start
            hit = hits[bisect_left(hits, piece.start)]
            context = self.context_of(hit, hit)
            is_react = REACT_PAYLOAD.search(self.text, max(0, piece.start - NEARBY_TEXT), piece.start + len(piece.raw))
            raw = REACT_REFERENCE.sub("", piece.raw) if is_react else piece.raw
            yield from (ServedText(each, context) for each in passages_in(piece._replace(raw=raw), line, patterns))

    def keyed_prices(self, amounts: re.Pattern[str]) -> Iterator[tuple[re.Match[str], int]]:
        """Yield each bare amount that a key calls a price, as in `{price: 49}`, with its line. Comments are skipped."""
        line, counted_to = 1, 0
        for found in amounts.finditer(self.lowered):
            line, counted_to = line + self.text.count("\n", counted_to, found.start()), found.start()
            before = self.text[max(0, found.start() - MAX_SENTENCE) : found.start()]
            if not OPEN_COMMENT.search(before):
                yield found, line

    def named_files(self) -> Iterator[str]:
        """Yield the addresses, as written, of the files that the source loads or links to."""
        for piece in self.pieces_at(self.hits([FILE_ENDING])):
            yield from files_in(piece)


# --- Helpers of RawSource ---


@cache
def words_required_by(trace: re.Pattern[str]) -> Sequence[str]:
    """Return the words of a `literal_trace`, or none for another pattern. `in` seeks them three times as fast."""
    words = trace.pattern.removesuffix(")").split(f"(?={MARKUP_IN_A_VALUE}")
    return sorted(words, key=len, reverse=True) if all(map(str.isalnum, words)) else ()


@lru_cache(maxsize=1)  # The searches for former values and for files take the same page in turn.
def source_of(text: str, format: Format) -> RawSource:
    return RawSource(text, format)


@lru_cache(maxsize=32)  # The pages of a site repeat their scripts.
def string_spans(script: str) -> list[Span]:
    """Return the spans of a script's strings, without their quotes. Comments and regular expressions are skipped."""
    spans: list[Span] = []
    braces: list[str] = []  # Each open brace is "{", or "$" if it interrupts a template string.
    at = 0
    while token := SCRIPT_TOKEN.search(script, at):
        at = token.end()
        if token["string"]:
            spans.append((token.start() + 1, at - 1))
        elif token[0] == "{":
            braces.append("{")
        elif token[0] == "`" or (token[0] == "}" and braces and braces.pop() == "$"):
            end = next(TEMPLATE_TEXT.finditer(script, at)).end()
            spans.append((at, end))
            is_interrupted = script.startswith("${", end)
            braces += ["$"] * is_interrupted
            at = end + 1 + is_interrupted
    return spans


def follows_code_key(text: str, start: int) -> bool:
    """Return whether the string whose content starts at this offset is the value of a CODE_KEY."""
    return bool(CODE_KEY.search(text[max(0, start - 20) : start - 1]))


def script_pieces(script: str, offset: int, where: str) -> Iterator[Piece]:
    return (Piece(offset + start, script[start:end], where) for start, end in string_spans(script))


def element_pieces(opening: re.Match[str], content: str) -> Iterable[Piece]:
    """Return the pieces of a script, style, textarea or template element. A comment has none.

    JSON is cut at every quotation mark, so that it needs no parsing and may be broken.
    """
    tag, start = opening[1], opening.end()
    if tag == "script" and "json" in opening[0]:
        where = STRUCTURED if "ld+json" in opening[0] else SCRIPT
        return (Piece(start + each.start(), each[0], where) for each in JSON_PIECE.finditer(content))
    if tag in ("template", "textarea") or (tag and re.search(r"text/[\w-]*(?:template|html|tmpl)", opening[0])):
        return [Piece(start, content, TEMPLATE)]
    return script_pieces(content, start, SCRIPT if tag == "script" else STYLE) if tag else ()


def attribute_pieces(attrs: str, offset: int) -> Iterator[Piece]:
    for found in ATTRIBUTE.finditer(attrs):
        name, value = found[1].lower(), found.lastindex or 1
        if value > 1 and name not in UNSEARCHED_ATTRIBUTES:
            where = LINKS if name == "href" else f"attribute {shortened(tidy(name), QUOTED_WORD_LENGTH)}"
            yield Piece(offset + found.start(value), found[value], where, name)


def without_escapes(string: str) -> str:
    """Undo a string's backslash escapes. An escaped line end becomes a space, so that line numbers stay right."""

    def meaning(escape: re.Match[str]) -> str:
        if escape.lastgroup:
            return chr(int(escape[escape.lastgroup], 16)).replace("\n", " ")
        return " " if escape[0][1] in "nrt" else escape[0][1]

    return ESCAPE.sub(meaning, string) if "\\" in string else string


def inner_pieces(piece: Piece, text: str) -> list[Piece] | None:
    """Return the strings and attributes inside a piece that is code, JSON or markup, or None if it is plain."""
    if piece.attribute and (CODE_ATTRIBUTE.match(piece.attribute) or text.startswith("javascript:")):
        return list(script_pieces(text, 0, piece.where))
    if JSON_KEY.search(text):
        strings = (each for each in JSON_PIECE.finditer(text) if each[0])
        is_text = (each for each in strings if not follows_code_key(text, each.start()))
        return [Piece(each.start(), each[0], piece.where) for each in is_text]
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: re.sub(".", " ", comment[0]), text)
    tags = list(ANY_TAG.finditer(text)) if re.search(r"</?[a-zA-Z][\w-]*[\s/>]", text) else []
    if not tags:
        return None
    words = ANY_TAG.sub(lambda tag: " " + "\n" * tag[0].count("\n"), text)
    values = (each for tag in tags for each in attribute_pieces(tag[3], tag.start(3)))
    return [Piece(0, words, piece.where), *(each._replace(where=piece.where) for each in values)]


def plain_texts(piece: Piece, line: int, depth: int = 0) -> Iterator[tuple[Piece, int]]:
    """Yield the texts and addresses in a piece with all their escapes undone, each with its line."""
    text = EMBEDDED_FILE.sub("", unescaped(piece.raw if piece.attribute else without_escapes(piece.raw)))
    inner = inner_pieces(piece, text) if depth < MAX_NESTING else None
    if inner is None:
        yield piece._replace(raw=text), line
        return
    counted_to = 0
    for each in inner:
        line, counted_to = line + text.count("\n", counted_to, each.start), each.start
        yield from plain_texts(each, line, depth + 1)


def passages_in(piece: Piece, line: int, patterns: Collection[re.Pattern[str]]) -> Iterator[Passage]:
    for (_, text, where, attribute), first_line in plain_texts(piece, line):
        is_address = attribute in ADDRESS_ATTRIBUTES or bool(ADDRESS_START.match(text.strip()))
        if is_address and "\n" not in text.strip():
            yield Passage(shown_address(text.strip()), where, first_line, role="address")
        elif text == piece.raw or any(pattern.search(lower_case(text)) for pattern in patterns):
            block = block_from_marked(without_markers(text), first_line, Context(), 0)
            yield Passage(block.text, where, block.line, role="served", line_ends=block.line_ends)


def files_in(piece: Piece) -> Iterator[str]:
    """Yield the addresses of files in a piece. In a script, a bare word such as "Node.js" is no address."""
    for (_, text, _, attribute), _ in plain_texts(piece, 0):
        address = text.strip()
        ending = FILE_ENDING.search(address.partition("?")[0].lower())
        is_sure = attribute in ADDRESS_ATTRIBUTES
        if ending and (is_sure or (not re.search(r"\s", address) and ("/" in address or ending[1] != "js"))):
            yield address


# --- Served files, and former values in code ---


def file_format(url: str) -> Format | None:
    return FILE_ENDINGS.get(url.partition("?")[0].rpartition(".")[2].lower())


def is_served_file(url: str) -> bool:
    """Return whether an address is that of a script, a sitemap or the like, as opposed to a page."""
    return bool(file_format(url)) or url.endswith((".xml", ".xml.gz"))


def is_name_in_code(mention: ValueMention) -> bool:
    """Return whether a name in a served place seems to be that of a class, a key or a variable.

    Code writes such a name in lower case as one word, or as a part of a longer word.
    """
    (passage, start, end, _), listed = mention.value, mention.entry.text
    if passage.role != "served" or mention.entry.kind.name != Name.name:
        return False
    written, edges = passage.text[start:end], passage.text[max(0, start - 1) : start] + passage.text[end : end + 1]
    is_part = bool(re.search(r"[\w#-]", edges)) and " " not in passage.text
    is_alone_in_lower_case = written.islower() and " " not in written and (" " not in passage.text or "-" in edges)
    return is_part or mention.doubt == Doubt.INSIDE_A_WORD or (is_alone_in_lower_case and not listed.islower())


def is_amount_in_code(tie: Tie) -> bool:
    """Return whether a former amount in a served place seems to be mere code.

    Examples are a bare number with no word in its sentence, and the "$2" of a replacement pattern with no word of the
    fact in its sentence.
    """
    figure = tie.figure
    if figure.passage.role != "served" or tie.rule != FORMER_VALUE:
        return False
    has_words = any(word.isalpha() and len(word) > 1 for word in figure.sentence.words)
    if re.fullmatch(r"\$\d", figure.written):
        return not names((*tie.fact.all_terms, *tie.fact.near), figure.sentence.words)
    return not figure.is_money and not has_words


def amount_traces(fact: Fact) -> Iterator[str]:
    """Yield the patterns that find a fact's former amounts in a raw source.

    Markup is full of numbers, so a sign or a word must stand right beside the amount.
    """
    currency = word_choice({*CURRENCY_SIGNS, *in_any_language("currencies"), "&", "\\"})
    magnitude = word_choice(in_any_language("magnitudes"))
    for value in fact.retired:
        for digits in {re.escape(re.split(r"[^\d.,]", each)[0]) for each in spellings_of(value)}:
            number = rf"{digits}(?<![\d.,]{digits})"
            if fact.is_money:
                after_sign = rf"(?<=[$€£¥₹;]{digits})|(?<=(?:a3|ac|a0){digits})|(?<=[$€£rdpfks.][ \xa0]{digits})"
                before_sign = rf"(?<![\d.,]{digits})[\d.,–-]{{0,4}}\s?{currency}"
                yield rf"{digits}(?:{after_sign}|{before_sign})(?!\d)"
            else:
                yield rf"{number}(?:(?<=[a-z:] {digits})(?!\d)|[+%]|[\s-]\d{{3}}|[\s-]{LETTER}|[&\\]|{magnitude}\b)"


def keyed_price_pattern(fact: Fact) -> re.Pattern[str]:
    """Return the pattern that finds a fact's former prices, also in cents, after a price word or its plan's name."""
    amounts = [re.escape(f"{value.normalize():f}") + (r"0?" if value % 1 else r"(?:\.00?)?") for value in fact.retired]
    cents = [f"{value * 100:.0f}" for value in fact.retired]
    keys = "|".join([PRICE_WORD, *(re.escape("_".join(term.words)) for term in fact.near)])
    number = rf"(?:(?P<amount>{'|'.join(sorted(amounts))})|(?P<cents>{'|'.join(sorted(cents))})(?={QUOTE}[,}}]))"
    return compiled(rf"(?:{keys}){QUOTE}(?: content| value)? ?[:=] ?{QUOTE}{number}(?![\w.%]|,\d)")


# ==================================================================================================
# 18. Mentions
# ==================================================================================================
# This section takes pages one at a time. It returns every mention of a fact or a retired phrase, with the evidence that
# it is one, and every page that lost its positioning (the words that the list requires of it). Nothing is judged yet.


OLD_POST_DAYS = 2 * 365
DATED_PATH = re.compile(r"/(20\d\d)[/-]([01]\d)[/-].")


class NearMiss(NamedTuple):
    """An untied figure that may state a fact, with a hint at what the list lacks to tie it."""

    url: str
    file: str  # With --root, this holds the file and the line.
    snippet: Snippet
    hint: str


def position_in(page: Page, passage: Passage, start: int, anchor: Snippet | None = None, context: str = "") -> Position:
    return Position(
        origin=page.origin,
        final_url=page.final_url,
        file=page.file,
        line=passage.line_at(start),
        offset=passage.start + start,
        page_title=page.title,
        published=page.published,
        heading=passage.heading,
        anchor=anchor,
        context=context,
    )


def is_in_old_post(passage: Passage, page: Page, today: date) -> bool:
    """Return whether a passage is in the body of a post that is older than OLD_POST_DAYS.

    The date comes from the page's address, or from its markup if the address looks like that of an article.
    """
    path = page_path(page.url)
    is_post = page.is_article and (path.count("/") > 1 or path.count("-") >= SLUG_HYPHENS)
    dated = DATED_PATH.search(path)
    published = date_in("-".join(dated.groups()) if dated else when(is_post, page.published))
    return passage.is_body and published is not None and (today - published).days > OLD_POST_DAYS


def all_figures(page: Page, config: Config) -> Iterator[tuple[int, Figure]]:
    """Yield every figure of a page, whatever the list holds, each with the index of its passage."""
    language = page_language(page, config.language)
    for at, passage in enumerate(page.passages):
        if may_hold_number(passage.text):
            yield from ((at, figure) for figure in figures_in(with_titles(page.passages, at), language))


def place_in(page: Page, figure: Figure) -> str:
    """Return "file:line" for a figure, or "" if its page was not read from a file."""
    return when(page.file, f"{page.file}:{figure.line}")


def near_miss_hint(figure: Figure, fact: Fact) -> str:
    """Return a hint at what the list may lack to tie a figure that has the fact's value or term, or else ""."""
    if has_another_unit(Tie(figure, fact, "")):
        is_named = figure.unit and term_follows(figure, fact)
        return f'Does the fact need "unit": "{unit_code(figure.unit)}"?' if is_named else ""
    if figure.value != fact.value or not figure.is_quantity:
        return ""
    if fact.is_year or not figure.nouns:
        phrase = " ".join(clause_of(figure.lead[::-1])[:2][::-1])
        return f'Does "before" lack “{phrase}”?' if phrase else ""
    phrase = " ".join(figure.nouns[:NEXT_TO]).replace(" -", "-")
    return f'Does "terms" lack “{phrase}”?'


SentenceKey = tuple[str, str, str, str]


def sentence_key(fact_id: str, page: str, snippet: Snippet) -> SentenceKey:
    """Return a key for a fact's sentence on its page, which stays the same when the figure changes."""
    return fact_id, page, snippet.before, snippet.after


class FactFinder:
    """Finds the mentions of a list's facts, page by page."""

    def __init__(self, config: Config, remembered: Collection[SentenceKey] = ()) -> None:
        self.config, self.remembered = config, remembered
        self.index = index_of(tuple(config.facts))
        self.needs_titles = any(fact.near for fact in config.facts)
        self.near_misses: dict[str, list[NearMiss]] = defaultdict(list)

    def figures(self, page: Page) -> Iterator[Figure]:
        """Yield the figures of the few passages that are worth tokenising, which one search of the page picks."""
        language = page_language(page, self.config.language)
        labelled = (at for at, each in enumerate(page.passages) if each.caption or each.labels or each.shared_labels)
        named = {at for at in labelled if self.index.labels_may_name_a_fact(page.passages[at])}
        for at in sorted(named.union(passages_with(self.index.pattern, folded_text(page)))):
            passage = with_titles(page.passages, at) if self.needs_titles else page.passages[at]
            yield from figures_in(passage, language, bool if at in named else self.index.may_name_a_fact)

    def candidates(self, figure: Figure, page: Page) -> list[Fact]:
        path = page_path(page.url)
        return [fact for fact in self.index.candidates(figure) if fact.scope.covers(path)]

    def ties(self, page: Page) -> Iterator[Tie]:
        for figure in self.figures(page):
            facts = self.candidates(figure, page)
            ties = ties_of(figure, facts) or self.remembered_ties(figure, facts, page)
            yield from ties
            if not ties:
                for fact in facts:
                    self.note_near_miss(figure, fact, page)

    def remembered_ties(self, figure: Figure, facts: Sequence[Fact], page: Page) -> list[Tie]:
        """Return the ties of a figure whose sentence matched in the last run.

        In such a sentence, neither a 0, nor a value outside the fact's range, nor another currency unties the figure.
        """
        if not self.remembered or not figure.is_quantity:
            return []
        here, snippet = page_key(page.url, self.config.site), figure.snippet
        known = (fact for fact in facts if sentence_key(fact.id, here, snippet) in self.remembered)
        ties = filter(None, (proposal(figure, fact) for fact in known))
        return [
            tie for tie in ties if has_another_unit(tie) or is_impossible_value(tie) or takes_money_for_a_count(tie)
        ]

    def note_near_miss(self, figure: Figure, fact: Fact, page: Page) -> None:
        misses = self.near_misses[fact.id]
        hint = near_miss_hint(figure, fact) if len(misses) < 3 else ""
        if hint and all(hint != miss.hint for miss in misses):
            misses.append(NearMiss(page.url, place_in(page, figure), figure.snippet, hint))


def fact_finding(tie: Tie, summary: TieSummary, page: Page, context: str = "") -> Finding:
    figure = tie.figure
    is_denied = has_cue(figure.before[-NEXT_TO:], tie.language.negation)
    is_past = (
        summary.status == MISMATCH and not tie.fact.is_year and is_in_old_post(figure.passage, page, tie.fact.today)
    )
    is_news = summary.status == OUTDATED and any(each.value in tie.fact.accepted for each in figure.amounts)
    doubt = first_that_holds({Doubt.IN_AN_OLD_POST: is_past, Doubt.BESIDE_THE_NEW_VALUE: is_news})
    evidence = Evidence(
        rule=tie.rule,
        is_rounding=is_rounding(tie),
        is_own_claim=is_own_claim(tie) and not summary.cues and not is_denied,
        is_qualified=bool(summary.cues) or tie.is_loose or is_denied,
        is_discount=is_discount(tie),
        is_untied=tie.rule == FORMER_VALUE and not tie.fact.is_sought,
        signals=signals_of_doubt(tie.doubt or doubt),
    )
    return Finding(
        kind="fact",
        status=summary.status,
        subject=tie.fact.id,
        url=page.url,
        where=figure.passage.where,
        snippet=figure.snippet,
        value=tie.value,
        position=position_in(page, figure.passage, figure.sentence.offset + figure.span[0], figure.anchor, context),
        evidence=evidence,
    )


# --- Helpers of TieCollector ---


def card_of(tie: Tie) -> tuple[str, str]:
    """Return a key for the price card that a figure stands in: its nearest title and its part of the page."""
    passage = tie.figure.passage
    return "".join(passage.titles[:1]), passage.where


def prices_by_card(ties: Sequence[Tie]) -> dict[tuple[str, str], Decimal]:
    """Return each card's one price for a fact, which is the amount nearest to the approved value."""
    nearest_last = sorted(ties, key=lambda tie: -distance_between(tie.value, tie.fact.value, tie.fact))
    return {card_of(tie): tie.value for tie in nearest_last}


def is_named_twice(tie: Tie) -> bool:
    return len(list(names_in(tie.fact.near, tie.figure.sentence.words, tie.language))) > 1


def is_further_price(tie: Tie, prices: Mapping[tuple[str, str], Decimal]) -> bool:
    """Return whether a differing amount seems to be another price than the fact's.

    It may be a fee or a yearly rate beside a card's price, or a variant like "Pro + mail" beside the approved one.
    """
    if any(each.value in tie.fact.accepted and each.unit for each in tie.figure.amounts) and not is_named_twice(tie):
        return True
    if any(place < Nearness(IN_SENTENCE, LONGEST_WINDOW) for place in nearness_in_sentence(tie)):
        return False
    title, _ = card = card_of(tie)
    if prices[card] != tie.value:
        return True
    named = chain(tie.language.offers, *(term.words for term in tie.fact.near))
    is_variant = not roots_of(words_of(title), tie.language) <= roots_of(named, tie.language)
    right = {title for (title, _), price in prices.items() if price == tie.fact.value}
    return is_variant and bool(right) and title not in right


class TieCollector:
    """Collects a site's ties page by page, and weighs them once all are in."""

    def __init__(self, config: Config) -> None:
        self.config, self.name = config, SiteName(config.site)
        self.matches: list[Finding] = []
        # The models of a fact are its right mentions, with which its differing ones are compared.
        self.models: dict[str, dict[Snippet, TieSummary]] = defaultdict(dict)
        self.differing: list[tuple[Finding, TieSummary]] = []

    def add(self, page: Page, ties: Sequence[Tie]) -> None:
        self.name.learn(page)
        by_fact = grouped((tie for tie in ties if tie.figure.is_money), attrgetter("fact"))
        prices = {fact: prices_by_card(same) for fact, same in by_fact.items()}
        for tie, mention in zip(ties, with_page_context(page, [(tie.fact, summary_of(tie)) for tie in ties])):
            finding, models = fact_finding(tie, mention, page), self.models[tie.fact.id]
            if mention.status != OK:
                if mention.is_named_price and is_further_price(tie, prices[tie.fact]):
                    mention = mention._replace(is_named_price=False, is_loose=True)
                self.differing.append((finding, mention))
                continue
            self.matches.append(finding)
            if len(models) < MAX_MODELS:
                models.setdefault(finding.snippet, mention)

    def findings(self) -> Iterator[Finding]:
        name = self.name.words()
        for subject, pairs in grouped(self.differing, lambda pair: pair[0].subject).items():
            mentions = [*self.models[subject].values(), *(mention for _, mention in pairs)]
            profile = profile_of(self.config.fact_by_id[subject], mentions, name)
            for finding, mention in pairs:
                weighed = finding.with_signals(weigh(mention, profile), speaks_plainly(mention, profile))
                is_final = finding.status == OUTDATED or (finding.evidence.signals and not profile.is_model(mention))
                yield finding if is_final else weighed
        yield from self.matches


class ServedSearch:
    """Finds former values and retired phrases in the served places of a page or a file."""

    def __init__(self, values: ValueFinder, facts: FactFinder) -> None:
        self.values, self.facts = values, facts
        former = [entry for entry in values.entries if entry.status != OK]
        self.seeks_mail = any(isinstance(entry.kind, MailAddress) for entry in former)
        traces = {*(entry.kind.trace(entry) for entry in former), *chain(*map(amount_traces, facts.index.facts))}
        self.patterns = list(map(compiled, sorted(traces)))
        self.prices = {fact: keyed_price_pattern(fact) for fact in facts.index.facts if fact.is_money and fact.retired}

    def findings(self, page: Page, coverage: Coverage) -> Iterator[Finding]:
        if not self.patterns or not page.has_served_places:
            return
        source = source_of(page.source, page.format)
        if self.seeks_mail and any(marker in source.lowered for marker in SCRAMBLED_MAIL):
            coverage.unsearched.append(Unsearched(page.url, "mail address", "only a script can unscramble it"))
        stated = Counter(shown_address(each.text) for each in page.passages if each.where != PAGE_TEXT)
        for passage, context in source.served_texts(self.patterns):
            text = shown_address(passage.text)
            # The page's passages already hold this very place.
            if stated[text] > 0 and passage.where not in (LINKS, SCRIPT):
                stated[text] -= 1
            elif text:
                yield from self.findings_in(passage, page, context)
        if self.prices:
            yield from self.bare_prices(source, page)

    def bare_prices(self, source: RawSource, page: Page) -> Iterator[Finding]:
        """Yield the former prices that a key names, without a currency. Structured data that was read has its own."""
        read = Counter(each.text.split()[0] for each in page.passages if each.schema_property in PRICES and each.text)
        language = page_language(page, self.facts.config.language)
        for fact, pattern in self.prices.items():
            for found, line in source.keyed_prices(pattern):
                written = found["amount"] or found["cents"]
                read[written] -= 1
                if read[written] >= 0:
                    continue
                context = source.context_of(*found.span())
                amount = found["amount"] or f"{Decimal(written) / 100:.2f}"
                passage = Passage(f"{amount} {fact.unit}", PRICE_FIELD, line, lang="en", role="served")
                for figure in figures_in(passage, language):
                    ties = former_value(figure, self.facts.candidates(figure, page))
                    for tie in (tie for tie in ties if tie.fact == fact):
                        tie = tie._replace(doubt=Doubt.IN_CENTS) if found["cents"] else tie
                        yield fact_finding(tie, summary_of(tie), page, context)

    def findings_in(self, passage: Passage, page: Page, context: str) -> Iterator[Finding]:
        for mention in self.values.mentions_in(Excerpt([passage]), page):
            if mention.status in (OUTDATED, RETIRED) and not is_name_in_code(mention):
                yield value_finding(mention, page, context)
        if self.facts.index.retired:
            language = page_language(page, self.facts.config.language)
            for figure in figures_in(passage, language, self.facts.index.may_name_a_fact):
                for tie in ties_of(figure, self.facts.candidates(figure, page)):
                    if status_of(tie) == OUTDATED and not is_amount_in_code(tie):
                        yield fact_finding(tie, summary_of(tie), page, context)


def with_served_places(stated: Sequence[Finding], served: Sequence[Finding]) -> list[Finding]:
    """Merge the findings of a page's passages with those of its served places.

    A page keeps one of several links to an address, while the served search finds each, so the served ones count.
    """
    links = {(row.subject, row.snippet) for row in served if row.where == LINKS}
    return [*(row for row in stated if row.where != LINKS or (row.subject, row.snippet) not in links), *served]


def with_others_in_doubt(rows: Sequence[Finding], kinds: Mapping[str, Kind]) -> Iterator[Finding]:
    """Yield the findings, with a doubt added to unlisted phone numbers and streets that may be other people's.

    They may be so if there are many of them, or if they stand beside the right one.
    """

    def part_of(row: Finding) -> Words:
        return row.subject, row.url, row.where, when(row.where != STRUCTURED, row.position.heading)

    def series_of(row: Finding) -> str:
        return row.subject if row.where == STRUCTURED else row.url

    right_parts = {part_of(row) for row in rows if row.status == OK}
    right_pages = {part[:2] for part in right_parts}
    unlisted = [row for row in rows if row.status == MISMATCH and row.evidence.rule in (TERM_PRECEDES, PROPERTY)]
    series = grouped((row for row in unlisted if kinds[row.subject].is_single), series_of)
    long = {key for key, same in series.items() if len({wording_key(row.snippet.match) for row in same}) >= LONG_SERIES}
    for row in rows:
        if row.status != MISMATCH or not kinds[row.subject].is_single:
            yield row
            continue
        could_be_quoted = (
            row.evidence.rule == TERM_PRECEDES
            and kinds[row.subject].is_quoted_of_others
            and not row.evidence.is_own_claim
        )
        is_in_series = row.evidence.rule in (TERM_PRECEDES, PROPERTY) and series_of(row) in long
        is_second = row.evidence.rule in (PROPERTY, NAME_NEARBY) and part_of(row) in right_parts
        doubts = {
            Doubt.ONE_OF_SEVERAL: is_in_series or is_second,
            Doubt.BESIDE_THE_RIGHT_ONE: could_be_quoted and (row.subject, row.url) in right_pages,
        }
        yield row.with_signals(signals_of_doubt(first_that_holds(doubts)) or row.evidence.signals)


def speaks_as_the_firm(snippet: Snippet) -> bool:
    """Return whether the words around a value are the firm's own, as "call us on" or "our helpline is" are."""
    return not FIRMS_OWN_WORDS.isdisjoint(words_of(snippet.before)[-IN_REACH:] + words_of(snippet.after)[:NEXT_TO])


def value_finding(mention: ValueMention, page: Page, context: str = "") -> Finding:
    passage, snippet, is_phrase = mention.value.passage, mention.snippet, mention.status == RETIRED
    evidence = Evidence(
        rule=when(not is_phrase, mention.rule),
        is_plain=is_phrase and not mention.doubt,
        is_own_claim=mention.status == MISMATCH and speaks_as_the_firm(snippet),
        signals=signals_of_doubt(mention.doubt),
    )
    return Finding(
        kind="phrase" if is_phrase else "fact",
        status=mention.status,
        subject=mention.entry.fact.id,
        url=page.url,
        where=passage.where,
        snippet=snippet,
        position=position_in(page, passage, mention.value.start, context=context),
        evidence=evidence,
    )


# --- Positioning ---


def surface_of(page: Page, surface: str) -> str:
    """Return the text of a surface, which is a part of a page that a positioning rule can require words of."""
    if surface == "h1":
        return " / ".join(filter(None, (page.h1, page.intro)))
    return page.text_of({"title": TITLE, "desc": DESCRIPTION, "body": PAGE_TEXT}[surface])


def unmet_on(page: Page, rule: PositioningRule) -> Iterator[Unmet]:
    for surface, requirements in rule.wants.items():
        now = surface_of(page, surface)
        text = fold(now)
        lacking = [any_of for any_of in requirements if not any(fold(word) in text for word in any_of)]
        if lacking:
            wanted = ", and ".join(" or ".join(f"“{word}”" for word in any_of) for any_of in lacking)
            yield Unmet(surface, wanted, shortened(now, SHOWN_TEXT_LENGTH))


@dataclass
class Placements:
    """A record of which positioning rule covers each page."""

    covered: list[Placement] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)
    redirected: list[tuple[str, str]] = field(default_factory=list)

    def check(self, page: Page, positioning: Positioning) -> Iterator[Finding]:
        """Record the page as covered, uncovered or redirected, and yield a finding if it falls short of its rule."""
        path = page_path(page.url)
        if page.origin != OWN or not page.is_web_page or positioning.exempts(path):
            return
        if page.final_url and page_path(page.final_url) != path:
            self.redirected.append((page.url, page.final_url))
        elif covering := positioning.rule_for(path):
            rule, pattern = covering
            self.covered.append(Placement(page.url, path, rule.audience, pattern.written))
            if unmet := list(unmet_on(page, rule)):
                lacks = Snippet("; ".join(f"{each.surface} lacks {each.wanted}" for each in unmet))
                top, evidence = position_in(page, Passage("", "", line=1), 0), Evidence(is_plain=True)
                yield Finding("positioning", LOST, rule.audience, page.url, "", lacks, None, unmet, top, evidence)
        else:
            self.uncovered.append(page.url)


# --- The search of a whole site ---


class Found(NamedTuple):
    """All that the search of a site found, before it is judged."""

    mentions: Sequence[Finding]
    near_misses: Mapping[str, Sequence[NearMiss]]  # The key is the fact's id.
    placements: Placements


def find_mentions(
    config: Config, pages: Iterable[Page], coverage: Coverage, remembered: Collection[SentenceKey]
) -> Found:
    """Find the mentions on all pages.

    Each page is read as it arrives, and none is kept. `coverage` is complete once `pages` is exhausted.
    """
    facts, collector, placements = FactFinder(config, remembered), TieCollector(config), Placements()
    values = ValueFinder(config)
    served = ServedSearch(values, facts)
    found: list[Finding] = []
    for page in pages:
        stated = (value_finding(mention, page) for mention in values.mentions_on(page))
        leftovers, ties = served.findings(page, coverage), facts.ties(page)
        found += with_served_places(list(islice(stated, MAX_MENTIONS)), list(islice(leftovers, MAX_MENTIONS)))
        collector.add(page, list(islice(ties, MAX_MENTIONS)))
        if next(stated, None) or next(leftovers, None) or next(ties, None):
            coverage.gaps.append(Gap("part", f"only its first {MAX_MENTIONS:,} mentions are listed", page.url))
        if config.positioning:
            found += placements.check(page, config.positioning)
    kinds = {entry.fact.id: entry.kind for entry in reversed(values.entries) if entry.status == OK}
    found = [*with_others_in_doubt(found, kinds), *collector.findings()]
    coverage.with_facts.update(finding.url for finding in found if finding.status != LOST)
    return Found(found, facts.near_misses, placements)


# ==================================================================================================
# 19. Coverage
# ==================================================================================================
# This section takes the record of what was read, and makes the one judgement on it: whether anything was checked, what
# even a quiet run must report, and where no finding may count as fixed. A notice is a short text, such as a maintenance
# message, that stands in place of a page. A wall is one text that stands in place of many pages. The baseline holds the
# counts of the last run that was good or accepted.

NEARLY_ALL = 0.8  # If this share of the addresses give one and the same page, nothing counts as checked.
LARGE_SHARE = 0.2  # An alert is due if this share of the listed pages could not be checked.
FEWER_MATCHES = 0.5  # An alert is due if a count falls below this share of the baseline's.
ACCEPTED_SHARE = 0.75  # An alert stays accepted while the accepted size is at least this share of its size.
MANY_ADDRESSES = 3  # A page that this many addresses give is taken to stand in for their own pages.
FINGERPRINT_PASSAGES = 5
NOTICE_SHARE = 0.6  # A notice has less than this share of the page's earlier length.
LONGEST_NOTICE, LEAST_SHRINKING = 1000, 80  # Both are counted in characters.
NOTICE = "a notice or a wall seems to stand in its place"
ACCEPT_ADVICE = "If that is as it should be, run this once with --accept."


def fingerprint_of(page: Page) -> Fingerprint:
    texts = sorted((each.text for each in page.passages if each.is_body), key=len)
    longest = " ".join(map(checksum, texts[-FINGERPRINT_PASSAGES:]))
    names = f"{page.title} {page.h1}"
    body = "\n".join([each.text for each in page.passages if each.where == PAGE_TEXT and each.text not in names])
    return Fingerprint(sum(map(len, texts)), checksum((page.title, page.h1)), longest, when(body, checksum(body)))


def is_notice(now: Fingerprint, before: Fingerprint) -> bool:
    """Return whether a page has become a short text in which little of its earlier text is left.

    If its title and heading are unchanged, it must be shorter still.
    """
    earlier, share = before.passages.split(), NOTICE_SHARE / (2 if now.name == before.name else 1)
    is_short = now.length < min(share * before.length, before.length - LEAST_SHRINKING, LONGEST_NOTICE)
    return is_short and sum(each in now.passages for each in earlier) < len(earlier) / 2


def notices_among(now: Mapping[str, Fingerprint], before: Mapping[str, Fingerprint]) -> set[str]:
    """Return the pages that have shrunk to a notice, and those that a wall has replaced."""
    changed = [page for page in now if page in before and now[page].passages != before[page].passages]
    notices = {page for page in changed if is_notice(now[page], before[page])}
    for body, same in grouped(changed, lambda page: now[page].body).items():
        if body and len({before[page].passages for page in same}) >= MANY_ADDRESSES:
            notices.update(same)
    return notices


def groups_of_copies(coverage: Coverage, notices: Collection[str]) -> list[list[Visit]]:
    """Return the groups of addresses that give one and the same page, largest first.

    A page on which a fact was found is left out, unless it is known to be a notice.
    """
    own = [visit for visit in coverage.read if visit.origin == OWN and visit.content]
    suspects = (visit for visit in own if visit.url in notices or visit.url not in coverage.with_facts)
    groups = grouped(suspects, lambda visit: visit.content).values()
    return sorted((group for group in groups if len(group) >= MANY_ADDRESSES), key=len, reverse=True)


def gaps_of_pages(coverage: Coverage, copies: Iterable[Visit], notices: Iterable[str]) -> dict[str, set[GapKind]]:
    mentions: dict[str, set[GapKind]] = defaultdict(set)
    for gap in coverage.gaps:
        if gap.kind != "aside":
            mentions[gap.url].add(gap.kind)
    for visit in copies:
        mentions[visit.url].add("no content")
    for url in notices:
        mentions[url].add("notice")
    return dict(mentions)


def missed_pages(coverage: Coverage) -> list[Unread]:
    """Return the site's own pages that went unread, without the addresses that proved to be no page."""
    return [page for page in coverage.unread if page.origin == OWN and page.cause != "no page"]


def why_nothing_was_checked(coverage: Coverage, checked: Collection[Visit], same: Sequence[Visit]) -> str:
    """Return the reason, or "" if the run did check something. `same` is the largest group of copies."""
    own = [visit for visit in coverage.read if visit.origin == OWN]
    if coverage.failure:
        return coverage.failure
    if same and len(same) >= NEARLY_ALL * len(own):
        return f"{len(same):,} of {len(own):,} addresses give one and the same page; look at {same[0].url}."
    if checked:
        return ""
    reasons = [page.why for page in coverage.unread if page.origin == OWN]
    reasons += [gap.message for gap in coverage.gaps if gap.kind == "no content"]
    if reasons:
        return f"no page of the site could be read: {Counter(reasons).most_common(1)[0][0]}."
    if own:
        return f"every page is a stub or a copy of another; look at {own[0].url}."
    return "no page was listed, or --only and --exclude left none."


def unchecked_pages(coverage: Coverage, gaps_by_page: Mapping[str, Collection[GapKind]]) -> dict[str, str]:
    """Return each of the site's own pages that the run could not check, with the reason."""
    reasons = {page.url: page.why for page in missed_pages(coverage)}
    messages = {gap.url: gap.message for gap in coverage.gaps if gap.kind == "no content"}
    for url in (visit.url for visit in coverage.read if visit.origin == OWN and visit.content):
        if {"no content", "notice"}.intersection(gaps_by_page.get(url, ())):
            reasons[url] = messages.get(url, NOTICE)
    return reasons


def coverage_alerts(coverage: Coverage, unchecked: Mapping[str, str], wanted: int) -> Iterator[Alert]:
    """Yield the alerts that need no earlier run. `wanted` is the number of pages that were to be checked."""
    if len(unchecked) > 1 and len(unchecked) >= LARGE_SHARE * wanted:  # One dead page is no news.
        why = Counter(unchecked.values()).most_common(1)[0][0]
        yield Alert("many unread", why, len(unchecked), f"{len(unchecked):,} of {wanted:,} pages could not be checked.")
    for page in missed_pages(coverage):
        if target_of(page.url) == "/" and page.cause == "failed" and not page.skipped:
            yield Alert("home page unread", page.why, message=f"The home page was not read: {page.why}.")
    if coverage.over_limit:
        message = f"{counted(coverage.over_limit, 'page')} beyond the limit went unread; raise --max-pages."
        yield Alert("over the limit", "", coverage.over_limit, message)
    if unlisted := [gap.message for gap in coverage.gaps if gap.kind == "unlisted"]:
        yield Alert("sitemap", unlisted[0], len(unlisted), f"{unlisted[0]} So pages may be missing.")
    targets = Counter(visit.final_url for visit in coverage.read if visit.final_url and visit.content)
    for target, number in targets.most_common(1):
        if number >= max(MANY_ADDRESSES, wanted / 2):
            yield Alert("redirects", target, number, f"{number:,} of {wanted:,} addresses lead to {target}.")


def judge_coverage(coverage: Coverage, min_read: float, notices: Collection[str] = ()) -> Reliability:
    """Return how far the run can be relied on. `notices` are the addresses at which a notice seems to stand."""
    groups = groups_of_copies(coverage, notices)
    mentions = gaps_of_pages(coverage, chain.from_iterable(groups), notices)
    own = [visit for visit in coverage.read if visit.origin == OWN and visit.content]
    checked = [visit for visit in own if "no content" not in mentions.get(visit.url, ())]
    if failure := why_nothing_was_checked(coverage, checked, groups[0] if groups else []):
        return Reliability(failure, gaps_by_page=mentions)
    wanted = len(own) + len(missed_pages(coverage)) + coverage.over_limit
    alerts = list(coverage_alerts(coverage, unchecked_pages(coverage, mentions), wanted))
    is_too_little = 100 * len(checked) < min_read * wanted
    too_little = f"Only {len(checked):,} of {wanted:,} pages were checked, under --min-read {min_read:g}."
    coverage.notes += [f"{len(same):,} addresses, like {same[0].url}, give one and the same page." for same in groups]
    return Reliability("", is_too_little, alerts, [too_little] if is_too_little else [], mentions)


# --- Comparing with the baseline ---


def losses(now: Baseline, good: Baseline, config: Config) -> Iterator[Alert]:
    """Yield an alert where facts or positioned pages are far fewer than in the baseline, or a fact has vanished."""
    stated, stated_before = (sum(each.statements.get(fact.id, 0) for fact in config.facts) for each in (now, good))
    measures: list[tuple[AlertKind, str, int, int]] = [
        ("fewer statements", "places state the facts", stated, stated_before),
        ("fewer positioned pages", "pages have a positioning rule", now.placed, good.placed * bool(config.positioning)),
    ]
    for kind, what, today, before in measures:
        if today < min(FEWER_MATCHES * before, before - 1):
            yield Alert(kind, "", before - today, f"Far fewer {what} than before: {today:,} against {before:,}.")
    for fact in config.facts:
        if fact.id in good.statements and fact.id not in now.statements:
            message = f"No page names “{fact.label}” any more; check the wording against the list's terms."
            yield Alert("fact unnamed", fact.id, message=message)


def is_among(alert: Alert, earlier: Iterable[Alert]) -> bool:
    """Return whether the same alert is among the earlier ones, and has not grown by much since."""
    as_worded = alert_from_message(alert.message)
    same = (each for each in earlier if (each.kind, each.subject) in (alert[:2], as_worded[:2]))
    return any(alert.size * ACCEPTED_SHARE <= each.size for each in same)


def alert_from_message(message: str) -> Alert:
    """Return an alert from its message alone, which is all that version 1.2 stored. The size is read from it."""
    numbers = re.findall(r"\d+", message.replace(",", "")) or ["1"]
    size = numbers[-1] if "against" in message else numbers[0]
    return Alert("worded", re.sub(r"[\d,]", "", message), max(1, int(size[:MAX_DIGITS])))


def next_baseline(now: Baseline, good: Baseline, standing: Sequence[Alert]) -> Baseline:
    """Return the next run's baseline. While a loss stands, the old counts stay, so that it is reported again."""
    kinds = {alert.kind for alert in standing}
    unnamed = {alert.subject for alert in standing if alert.kind == "fact unnamed"}
    kept = {name: count for name, count in good.statements.items() if name in unnamed or "fewer statements" in kinds}
    placed = good.placed if "fewer positioned pages" in kinds else now.placed
    return Baseline(placed, {**now.statements, **kept}, now.listed, standing)


def unnamed_among(facts: Iterable[Fact], stated: Collection[str]) -> str:
    """Return the labels of the facts that no page states, as one text."""
    return ", ".join(f"“{fact.label}”" for fact in facts if fact.id not in stated and not fact.is_sought)


# ==================================================================================================
# 20. Memory
# ==================================================================================================
# This section takes the result of an earlier run. For each of today's mentions it finds the earlier one that the
# mention continues. A row is a Finding, today's or a stored one. Findings get their ids here. Users' decisions name
# those ids, so all that goes into an id is a stored format: the kind, the subject and the value, and the snippet with
# its labels, its caption and the places where it is cut.

TEMPLATE_PAGES = 3  # A card on this many pages is part of the site's template.
ALIKE = 0.7  # Two wordings of one sentence have at least this share of their words in common.
ALIKE_IDS = 0.75  # Two spellings of one fact's id have at least this share of their letters in common.
MAX_COMPARED = 50  # A sentence is compared with at most this many others.
# Each list of rows in a stored result gives its rows this standing.
STORED_ROWS: dict[str, Standing] = {
    **dict.fromkeys(("rows", "carried", "unread_matches"), "likely"),
    **{"doubtful": "doubtful", "ignored": "ignored"},
}


def surfaces_of(finding: Finding) -> set[str]:
    return {each.surface for each in finding.unmet}


def identity_of(finding: Finding) -> tuple[str, str, str, str]:
    """Return the kind, subject, value and sentence of a finding. Findings that agree in these are one."""
    if finding.kind == "positioning":
        return finding.kind, "", "", ""  # `finding_id` adds the page and the surfaces that fall short.
    value = fold(finding.snippet.match) if finding.value is None else repr(float(finding.value))
    return finding.kind, finding.subject, value, fold(finding.snippet.text)


def finding_id(finding: Finding, page: str = "") -> str:
    """Return a finding's id, which starts with a letter so that no spreadsheet takes it for a number."""
    spelled = "\n".join((*identity_of(finding), page, *sorted(surfaces_of(finding))))
    return "f" + hashlib.sha256(spelled.encode("utf-8", "replace")).hexdigest()[:10]


def id_of(row: Finding) -> str:
    """Return a row's id, and compute it if the row was stored without one."""
    return row.id or finding_id(row)


def id_of_once_right_place(row: Finding) -> str:
    """Return an id of its own for a place that was once right, so that an `ignore` of its sentence cannot hide it."""
    return finding_id(row, "matched before")


def identified(findings: Sequence[Finding], site: str) -> Iterator[Finding]:
    """Yield each finding with its id. Mentions that agree with the list get none, and are left out.

    A sentence is one finding on all its pages, and is as likely as on the page with the best evidence.
    A card is a finding of its own page, unless so many pages show it that it is part of the template.
    """
    for rows in grouped((row for row in findings if row.status != OK), identity_of).values():
        best = max(rows, key=attrgetter("evidence.is_plain", "evidence.weight"))
        is_template = len({row.url for row in rows}) >= TEMPLATE_PAGES and best.status != LOST
        for row in rows:
            page = page_key(row.url, site)
            if row.is_card and (page == "/" or not is_template):
                yield row._replace(id=finding_id(row, page))
            else:
                yield row._replace(id=finding_id(row)).with_signals(best.evidence.signals, best.evidence.is_plain)


class Approvals(NamedTuple):
    """All the values that one fact has approved under one unit or column.

    The record is kept even while the fact is absent from the list.
    """

    id: str
    sort: str  # See Fact.sort.
    values: Sequence[str]
    unmatched: Sequence[str] = ()  # These values replaced another one, and have matched nowhere since.
    label: str = ""
    definition: str = ""


class Memory(NamedTuple):
    """What an earlier JSON result knew."""

    site: str = ""
    date: str = ""  # The date is empty on a first run.
    root: str | None = None  # See Coverage.root. Older releases did not store it.
    was_crawled: bool = False
    baselines: Mapping[str, Baseline] = {}  # Each selection of pages has its own baseline.
    fingerprints: Mapping[str, Fingerprint] = {}
    rows: Sequence[Finding] = ()  # Rows of every standing are included.
    pages: Mapping[str, str] = {}  # The run read these addresses. The key is the `page_key`.
    unread: Collection[str] = ()  # The run could not check the pages with these `page_key`s.
    definitions: Collection[str] = ()  # Each fact of that run gives its `Fact.definition`.
    # This holds the names of the list's `ignore` entries. It is None if the result is too old to have stored them.
    entries: Collection[str] | None = None
    approvals: Sequence[Approvals] = ()

    def is_of_another_site(self, site: str, root: str | None) -> bool:
        """Return whether the memory is of another host, or whether only one of the two runs read a folder (--root).

        A folder that is not yet published is no more the live site than a staging host is.
        """
        is_read_otherwise = self.root is not None and bool(self.root) != bool(root)
        return bool(self.site) and (host_of(self.site) != host_of(site) or is_read_otherwise)

    def watched_pages(self) -> dict[str, str]:
        """Return the addresses of the site's own pages that stated a fact or had a finding, by `page_key`."""
        rows = (row for row in self.rows if (row.is_raised or row.status == OK) and row.position.origin == OWN)
        urls = dict.fromkeys(row.url for row in rows)
        return {page_key(url, self.site): url for url in urls if not is_served_file(url)}

    def once_right_sentences(self) -> set[SentenceKey]:
        """Return the keys of the sentences that stated an approved value, in that run or before it."""
        matched = filter(has_matched, self.rows)
        return {sentence_key(row.subject, page_key(row.url, self.site), row.snippet) for row in matched}


def has_matched(row: Finding) -> bool:
    return row.status == OK or row.history.matched_before


# --- Reading a stored result ---


def checked_result(data: Any, key: str) -> Json:
    """Return the data if it is a result that has this key and a known format, and raise ValueError otherwise."""
    if not isinstance(data, dict) or key not in data:
        raise ValueError(f'it has no "{key}"')
    if data.get("format", RESULT_FORMAT) > RESULT_FORMAT:
        raise ValueError("a newer facts-check wrote it")
    return data


def checked_choice(stored: object, known: Sequence[T]) -> T:
    return known[known.index(stored)]  # An unknown value raises ValueError, as any damaged result does.


def stored_finding(row: Json, standing: Standing, day: str) -> Finding:
    def text(key: str) -> str:
        return tidy(row.get(key, ""))

    kind, value, line = row.get("kind", "positioning"), row.get("found_value"), int(row.get("line", 0))
    status, origin = (
        checked_choice(row.get("status", LOST), get_args(Status)),
        checked_choice(row.get("origin", OWN), get_args(Origin)),
    )
    finding = Finding(
        kind=checked_choice(kind, get_args(FindingKind)),
        status=status,
        subject=text(kind) or text("audience"),
        url=tidy(row["url"]),
        where=text("where"),
        snippet=marked_in(text("snippet"), text("found")),
        value=None if value is None else Decimal(value),
        unmet=[Unmet(tidy(surface), "", "") for surface in row.get("missing", ())],
        position=Position(origin, "", text("file"), line, heading=text("item"), context=text("context")),
        evidence=Evidence(text("rule"), is_untied=text("rule") == FORMER_VALUE),
        id=text("id"),
        judgement=Judgement("match" if status == OK else standing),
    )
    matched_before, voided = bool(row.get("matched_before")), list(map(tidy, row.get("despite", ())))
    # Version 1.1 showed a voided ruling by the id alone.
    if matched_before and not voided and finding.id == id_of_once_right_place(finding):
        voided = [finding_id(finding)]
    return finding._replace(history=History(matched_before, voided, first_seen=text("first_seen") or day))


def stored_approvals(result: Json) -> Iterator[Approvals]:
    """Yield the approvals of a stored result.

    Older releases stored them with each fact, or stored only the value that they checked against.
    """
    for fact in result["approvals" if "approvals" in result else "facts"]:
        column = next((key for key in WORDING_COLUMNS if key in fact), "")
        sort = fact["sort"] if "sort" in fact else column or fact["unit"]
        stored = fact.get("values") or fact.get("ever_approved") or [fact[column or "value"]]
        values = [tidy(each) if sort in WORDING_COLUMNS else str(Decimal(each)) for each in stored]
        unmatched = [value for value in values if value in fact.get("unmatched", ())]
        yield Approvals(tidy(fact["id"]), sort, values, unmatched, tidy(fact["label"]), fact.get("definition", ""))


def stored_baselines(result: Json, rows: Sequence[Finding]) -> dict[str, Baseline]:
    """Return a stored result's baselines: the counts with which a later run is compared to raise alerts.

    There is one for the whole site, and one for each choice of pages by --only and --exclude.
    Version 1.2 stored each as a list. Earlier versions stored none, so their run itself is the baseline.
    """
    stated = Counter(row.subject for row in rows if row.kind == "fact" and (row.is_raised or row.status == OK))
    listed = [
        f"{each['id']} {each.get('definition')} {each.get('phone', each.get('text', ''))}" for each in result["facts"]
    ]
    placed = len((result.get("positioning") or {}).get("pages", ()))
    baselines = {}
    for selection, stored in result.get("baselines", {"": [0, 0, placed, stated, listed, ()]}).items():
        if isinstance(stored, list):
            told, accepted = (list(map(alert_from_message, each)) for each in (result.get("alerts", ()), stored[5]))
            stored = dict(zip(Baseline._fields, (*stored[2:5], told, accepted)))
        baselines[selection] = Baseline(
            placed=int(stored["placed"]),
            statements={name: int(count) for name, count in stored["statements"].items()},
            listed=list(stored["listed"]),
            told=[Alert(kind, subject, int(size)) for kind, subject, size, *_ in stored["told"]],
            accepted=[Alert(kind, subject, int(size)) for kind, subject, size, *_ in stored["accepted"]],
        )
    return baselines


def read_memory(data: Any) -> Memory:
    result = checked_result(data, "rows")
    site, day = tidy(result["site"]), tidy(result["date"])
    placed = (result.get("positioning") or {}).get("pages", ())
    rows = [stored_finding(page, "likely", day) for page in placed if page["missing"]]
    rows += (stored_finding(row, standing, day) for key, standing in STORED_ROWS.items() for row in result.get(key, ()))
    fingerprints = result.get("sketches", {}).items()
    return Memory(
        site=site,
        date=day,
        root=result.get("root"),
        was_crawled=bool(result.get("crawled")),
        baselines=stored_baselines(result, rows),
        fingerprints={page: Fingerprint(int(length), *map(tidy, sums)) for page, (length, *sums) in fingerprints},
        rows=rows,
        pages={page_key(page["url"], site): tidy(page["url"]) for page in result["read"]},
        unread=set(result.get("unchecked", ())),
        definitions=[fact.get("definition") for fact in result["facts"]],
        entries=set(result["ignore_entries"]) if "ignore_entries" in result else None,
        approvals=list(stored_approvals(result)),
    )


# --- Former values ---


def is_same_value(fact: Fact, one: str, other: str) -> bool:
    return is_same_wording(fact, one, other) if fact.wording else Decimal(one) == Decimal(other)


def is_approved(value: str, fact: Fact) -> bool:
    return any(is_same_value(fact, value, each) for each in fact.approved_now)


def values_in_unit_of(approvals: Approvals, fact: Fact) -> Sequence[str]:
    """Return the once approved values in the fact's unit, without those that cannot be converted.

    A unit that was left out counts as the same unit, but another currency does not.
    """
    if (approvals.sort in WORDING_COLUMNS) != bool(fact.wording):
        return []
    if fact.sort == "phone":
        return list(filter(WRITTEN_PHONE.fullmatch, approvals.values))
    if fact.wording or approvals.sort in ("", fact.sort) or not fact.sort:
        return approvals.values
    in_its_unit = (converted(Decimal(each), approvals.sort, fact.unit) for each in approvals.values)
    return [f"{each:f}" for each in in_its_unit if each]


def is_renamed_from(fact: Fact, absent: Approvals) -> bool:
    """Return whether a fact with a new id is an absent fact renamed, going by its label, words or latest value."""
    values = values_in_unit_of(absent, fact)
    if not values:
        return False
    has_same_words = absent.definition == fact.definition and bool(fact.near or fact.words) and not fact.wording
    has_same_value = is_approved(values[-1], fact) and bool(fact.wording)
    has_alike_id = difflib.SequenceMatcher(None, absent.id.lower(), fact.id.lower()).ratio() >= ALIKE_IDS
    is_respelt = has_alike_id and (is_approved(values[-1], fact) or absent.definition == fact.definition)
    return absent.label == fact.label or has_same_words or has_same_value or is_respelt


def with_new_ids(memory: Memory, config: Config) -> Memory:
    """Return the memory as if each renamed fact had always had its new id."""
    known = {each.id for each in memory.approvals}
    absent = [each for each in memory.approvals if each.id not in config.fact_by_id]
    new = [fact for fact in config.facts if fact.id not in known]
    ids = {old.id: fact.id for old, fact in product(absent, new) if is_renamed_from(fact, old)}
    approvals = [each._replace(id=ids.get(each.id, each.id)) for each in memory.approvals]
    rows = [row._replace(subject=ids[row.subject]) if row.subject in ids else row for row in memory.rows]
    return memory._replace(approvals=approvals, rows=rows)


def without_mistaken_values(approvals: Approvals, fact: Fact) -> Approvals:
    """Return the approvals without the values that were mistakes in the list.

    A value was a mistake if it matched nowhere, and the list has gone back to a value from before it.
    """
    earlier = (value for value in approvals.values if value not in approvals.unmatched)
    if approvals.sort != fact.sort or not any(is_approved(value, fact) for value in earlier):
        return approvals
    values = [value for value in approvals.values if value not in approvals.unmatched or is_approved(value, fact)]
    return approvals._replace(values=values, unmatched=())


def next_approvals(config: Config, memory: Memory, matched: Collection[str] | None) -> list[Approvals]:
    """Return the approvals to store for the next run.

    `matched` names the facts that some page states rightly. It is None if only a part of the site was read.
    """
    kept = {each[:2]: each for each in memory.approvals}
    for fact in config.facts:
        old = without_mistaken_values(kept.get((fact.id, fact.sort), Approvals(fact.id, fact.sort, [])), fact)
        is_unmatched = matched is not None and fact.id not in matched and fact.approved_before
        on_trial = [each for each in fact.approved_now if each in old.unmatched or each not in fact.approved_before]
        unmatched = on_trial if is_unmatched else []
        values = [*(each for each in old.values if each not in fact.approved_now), *reversed(fact.approved_now)]
        kept[fact.id, fact.sort] = Approvals(fact.id, fact.sort, values, unmatched, fact.label, fact.definition)
    return list(kept.values())


def with_approvals_of(other: Memory, memory: Memory) -> Memory:
    """Return the memory with the approved values of another memory added."""
    merged = []
    for same in grouped([*other.approvals, *memory.approvals], itemgetter(0, 1)).values():
        merged.append(same[-1]._replace(values=list(dict.fromkeys(value for each in same for value in each.values))))
    return memory._replace(approvals=merged)


def with_memory(config: Config, memory: Memory) -> Config:
    """Return the list with the former values that the memory knows added to each fact."""
    by_id = grouped(memory.approvals, attrgetter("id"))
    return replace(config, facts=[with_former_values(fact, by_id.get(fact.id, ())) for fact in config.facts])


def with_former_values(fact: Fact, approvals: Iterable[Approvals]) -> Fact:
    """Return the fact with each value that the list no longer approves added, as if typed under `retired`."""
    before = [value for each in approvals for value in values_in_unit_of(without_mistaken_values(each, fact), fact)]
    former = [value for value in before if not is_approved(value, fact)]
    if fact.wording:
        wording = fact.wording._replace(retired=[*fact.wording.retired, *former])
        return replace(fact, approved_before=before, wording=wording)
    remembered = set(map(Decimal, former)).difference(fact.retired)
    retired = remembered.union(fact.retired).difference(fact.accepted)
    return replace(fact, approved_before=before, remembered=remembered, retired=retired)


# --- Matching today's rows with earlier ones ---


@lru_cache(maxsize=CACHED_WORDS)
def likeness_of(one: Snippet, other: Snippet) -> float:
    """Return how alike two sentences are, from 0 to 1, by their words and whatever their figures."""
    ours, theirs = (list(filter(is_word, words_of(each.text))) for each in (one, other))
    return difflib.SequenceMatcher(None, ours, theirs, autojunk=False).ratio()


def value_of(row: Finding) -> tuple[str, str, str]:
    """Return the kind, subject and value of a row."""
    return identity_of(row)[:3]


class EarlierRows:
    """Finds the earlier row that each of today's continues: unchanged, reworded, moved or copied."""

    def __init__(self, mentions: Sequence[Finding], memory: Memory, coverage: Coverage, site: str) -> None:
        self.memory, self.site = memory, site
        self.by_place = {(identity_of(old), page_key(old.url, memory.site)): old for old in memory.rows}
        self.by_gist = {gist: old for (gist, _), old in self.by_place.items()}
        today = {(identity_of(row), page_key(row.url, site)): row.status for row in mentions if memory.rows}
        placed = ((row, (identity_of(row), page_key(row.url, site))) for row in mentions if memory.rows)
        changed = (row for row, place in placed if place not in self.by_place)
        self.reworded = grouped(changed, lambda row: (value_of(row), page_key(row.url, site)))
        failed = [page.url for page in coverage.unread if page.cause != "gone"]
        failed += (each.url for each in coverage.unsearched)
        staying = {page_key(url, site) for url in chain(coverage.urls_read, failed)}
        # Earlier rows that no longer stand as they did are filed by their page, or by their value if the page left the
        # site.
        self.vanished: dict[object, list[Finding]] = defaultdict(list)
        for old in memory.rows:
            page = page_key(old.url, memory.site)
            status = today.get((identity_of(old), page))
            if not status or status == OK != old.status:
                has_left = page not in staying and not coverage.selection and old.status != LOST
                self.vanished[value_of(old) if has_left else (*value_of(old)[:2], page)].append(old)

    def earlier_row_of(self, row: Finding) -> Finding | None:
        gist, page = identity_of(row), page_key(row.url, self.site)
        if same := self.by_place.get((gist, page)):
            return same
        edited = self.claimed(row, self.vanished[(*gist[:2], page)], is_same_page=True)
        if not edited and page not in self.memory.pages:
            edited = self.claimed(row, self.vanished[value_of(row)], is_same_page=False)
        if edited or row.id != finding_id(row) or gist not in self.by_gist:
            return edited
        if row.evidence.is_untied and has_matched(self.by_gist[gist]):  # The same words under another name are no copy.
            return None
        return self.by_gist[gist]._replace(id="")  # A copy inherits no decision on its original's page.

    def lives_on_reworded(self, old: Finding) -> bool:
        """Return whether an earlier sentence was reworded and kept its figure.

        If so, another figure in that sentence did not take its place.
        """
        same = self.reworded.get((value_of(old), page_key(old.url, self.memory.site)), ())
        return any(likeness_of(row.snippet, old.snippet) >= ALIKE for row in same[:MAX_COMPARED])

    def claimed(self, row: Finding, vanished: list[Finding], is_same_page: bool) -> Finding | None:
        """Return the vanished row that this row most likely continues, if any.

        A row with the same value lives on, so it is taken out of `vanished` and does not count as fixed.
        """

        def could_be_continued(old: Finding) -> bool:
            """Return whether today's row may be this earlier one in other words."""
            is_same_value = value_of(old) == value_of(row)
            if is_same_page and is_same_value and old.status != OK:
                return True
            is_other_item = row.where == old.where == STRUCTURED and old.position.heading not in (
                "",
                row.position.heading,
            )
            has_gone_wrong = has_matched(old) and not is_other_item and not self.lives_on_reworded(old)
            return (is_same_value or has_gone_wrong) and likeness_of(row.snippet, old.snippet) >= ALIKE

        candidates = filter(could_be_continued, vanished[:MAX_COMPARED])
        old = max(candidates, key=lambda old: likeness_of(row.snippet, old.snippet), default=None)
        if old and value_of(old) == value_of(row):
            vanished.remove(old)
        return old

    def not_continued(self) -> list[Finding]:
        return list(chain.from_iterable(self.vanished.values()))


# ==================================================================================================
# 21. Rulings
# ==================================================================================================
# This section takes the decisions file and the list's `ignore` entries. For any finding, it returns the rulings that
# people made on it. A line is a row of the decisions file, and is open until it has a decision.

FIX: Final = "fix"
IGNORE: Final = "ignore"
ASK: Final = "ask"
ANSWER_LINE = re.compile(rf"(?i)(?:[-*] )?(?P<id>\w+)[ :,]+(?P<word>{FIX}|{IGNORE}|{ASK})\b[ :,]*(?P<reason>.*)")
# This text ends the `about` cell of a line whose places were found by their amount alone, and goes into its ids.
BY_VALUE_ALONE = " by its amount alone"
FINDING_ID = re.compile(r"\bf[0-9a-f]{10}\b")
PLACE_COLUMNS = ("sentence", "address", "title", "heading", "published")
FIRST_COLUMNS = (
    "id",
    "decision",
    "reason",
    "fact",
    "approved",
    "found",
    "sentence",
    "pages",
    "address",
    "doubt",
    "added",
)
FURTHER_COLUMNS = (
    "title",
    "heading",
    "published",
    "place_2",
    "place_3",
    "approved_wording",
    "about",
    "ids",
    "more_places",
)
DECISIONS = SheetLayout(
    name="decisions file",
    columns=(*FIRST_COLUMNS, *FURTHER_COLUMNS),
    needed=("id", "decision"),
    start=BYTE_ORDER_MARK,
)


class Ruling(NamedTuple):
    name: str  # The name is a finding's id, a fact with a value, or the checksum of an `ignore` entry.
    word: Literal["fix", "ignore"]
    reason: str
    is_entry: bool = False
    sentence: str = ""
    found: str = ""  # The line marked these words in its sentence.
    # The line showed only places that were found by their amount alone, so the ruling covers no others.
    is_by_value_alone: bool = False


def about_of(row: Finding) -> str:
    """Return what a line asks about: a fact and a value, or else a finding's id. The decisions file stores it."""
    if row.kind != "fact":
        return id_of(row)
    value = wording_key(row.snippet.match) if row.value is None else plain_number(row.value)
    return f"{row.subject}={value}{when(row.is_by_value_alone, BY_VALUE_ALONE)}"


def ids_on(line: Row) -> list[str]:
    return FINDING_ID.findall(f"{line.cell('id')} {line.cell('ids')}".lower())


def read_decisions(sheet: Sheet, path: str) -> dict[str, Ruling]:
    """Return the file's rulings by finding id, and also by fact and value where a line has `ids`.

    If two lines decide the same thing, the later one counts.
    """
    decisions = {}
    for row in sheet.rows:
        word, reason = row.cell("decision").lower(), row.cell("reason") or "decided, with no reason given"
        if word not in ("", FIX, IGNORE) and (ids_on(row) or row.number > sheet.header.number):
            written = shortened(row.cell("decision"), QUOTED_WORD_LENGTH)
            raise UsageError(
                f'{path}, line {row.lines.start + 1}: "{written}" is no decision; write fix, ignore or nothing'
            )
        is_by_value_alone = row.cell("about").endswith(BY_VALUE_ALONE)
        about = [row.cell("about")] if row.cell("ids") and row.cell("about") else []
        for name in (*ids_on(row), *about) if word else ():
            ruling = Ruling(name, FIX if word == FIX else IGNORE, reason, sentence=row.cell("sentence"))
            decisions[name] = ruling._replace(found=row.cell("found"), is_by_value_alone=is_by_value_alone)
    return decisions


def undecided(sheet: Sheet, path: str) -> list[Row]:
    """Return the lines that have an id on which nobody has decided."""
    decided = read_decisions(sheet, path)
    return [row for row in sheet.rows if not decided.keys() >= set(ids_on(row))]


def owners_questions(sheet: Sheet) -> dict[str, str]:
    """Return what people wrote as the reason on lines that they left open, by the ids on those lines."""
    asking = (row for row in sheet.rows if row.cell("reason") and not row.cell("decision"))
    return {name: row.cell("reason") for row in asking for name in ids_on(row)}


def with_answers(sheet: Sheet, text: str, path: str) -> bytes:
    """Return the decisions file with answers applied, each a line of "id fix|ignore|ask reason".

    One bad answer stops them all.
    """
    by_id = {name: row for row in sheet.rows for name in ids_on(row)}
    changes: dict[int, tuple[Row, Cells]] = {}
    problems = []
    for number, line in enumerate(map(tidy, text.split("\n")), 1):
        answer = ANSWER_LINE.fullmatch(line)
        if answer and answer["id"].lower() in by_id:
            row, word = by_id[answer["id"].lower()], answer["word"].lower()
            changes[row.number] = row, {"decision": when(word != ASK, word), "reason": answer["reason"]}
            if word == ASK and not answer["reason"]:
                problems.append(f"line {number}: write your question after ask")
        elif answer:
            problems.append(f"line {number}: no line has the id {answer['id']}; copy it from a new --review")
        elif line and not line.startswith(("#", "```")):
            problems.append(f"line {number}: write an id, then fix, ignore or ask, then a reason")
    if problems or not changes:
        raise UsageError("\n".join([f"{path} was not applied:", *(problems or ["it holds no answer"])]))
    lacking = {} if "reason" in sheet.columns else {"reason": "reason"}
    header = [(sheet.header, lacking)] if lacking else []
    return sheet._replace(columns=[*sheet.columns, *lacking]).edited([*changes.values(), *header])


def by_value_id(name: str) -> str:
    """Return the id for a place that was found by its amount alone.

    Such a place never shares an id with a certain one, even if the words are the same.
    """
    return "f" + hashlib.sha256((name + BY_VALUE_ALONE).encode()).hexdigest()[:10]


def ids_for(row: Finding, old: Finding | None, site: str) -> list[str]:
    """Return the ids under which a decision on this row may be stored.

    A card keeps its decision when it moves, or comes to stand on more or fewer pages, except on the home page.
    """
    page = page_key(row.url, site)
    if row.history.voided_rulings:
        return [id_of_once_right_place(row)]
    names = [row.id]
    if row.is_card and page != "/" and row.status != LOST:
        inherited = [old.id] if old and identity_of(old) == identity_of(row) else []
        names = [finding_id(row, page), finding_id(row), *inherited]
    return [*map(by_value_id, names), *names] if row.is_by_value_alone else names


def with_stored_marks(
    rows: Iterable[Finding], memory: Memory, decisions: Mapping[str, Ruling], site: str
) -> Iterator[Finding]:
    """Yield the rows, each with its words marked as they were when its id was stored.

    An id depends on the marked words, so a finding keeps its stored mark where today's is longer or shorter.
    """
    stored = {*decisions, *(row.id for row in memory.rows)}
    texts = (row.snippet.match for row in memory.rows if row.value is None and row.status != OK)
    marks = sorted({*texts, *(ruling.found for ruling in decisions.values())} - {""})

    def is_stored(row: Finding) -> bool:
        return not stored.isdisjoint((finding_id(row), finding_id(row, page_key(row.url, site))))

    def remarked(row: Finding) -> Iterator[Finding]:
        start, end = len(row.snippet.before), len(row.snippet.before + row.snippet.match)
        for mark in marks:
            snippet = marked_in(row.snippet.text, mark) if mark in row.snippet.text else Snippet("")
            if len(snippet.before) < end and start < len(snippet.before + snippet.match):
                yield row._replace(snippet=snippet)

    for row in rows:
        is_open = marks and row.value is None and row.status not in (OK, LOST) and not is_stored(row)
        yield next(filter(is_stored, remarked(row)), row) if is_open else row


def index_keys_of(entry: Ignore) -> set[str]:
    """Return the keys under which an `ignore` entry is indexed: its sentence or its pages, where those are exact.

    The index keeps a list fast even if it has an entry for each page.
    """
    paths = {when(len(pattern.parts) == 1, pattern.parts[0]) for pattern in entry.scope.pages}
    return {entry.text} if entry.is_whole else paths or {""}


def is_ignored_by(entry: Ignore, value: Decimal | None, sentence: str, path: str) -> bool:
    return entry.text in sentence and entry.value in (None, value) and entry.scope.covers(path)


class Rulings:
    """Looks up the rulings on a finding, and notes which `ignore` entries were used."""

    def __init__(self, config: Config, decisions: Mapping[str, Ruling]) -> None:
        self.config, self.decisions = config, decisions
        active = (entry for entry in config.ignore if not entry.until or entry.until >= config.today)
        self.entries = indexed(active, lambda entry: ((entry.kind, entry.subject, key) for key in index_keys_of(entry)))
        self.used: set[str] = set()

    def on(self, row: Finding, old: Finding | None) -> list[Ruling]:
        """Return the rulings on a row: those of `ignore` entries first, then the decisions."""
        sentence, path = fold(row.snippet.text), page_path(row.url)
        filed = (entry for key in (sentence, path, "") for entry in self.entries.get((row.kind, row.subject, key), ()))
        entries = [entry for entry in filed if is_ignored_by(entry, row.value, sentence, path)]
        self.used.update(entry.name for entry in entries)
        rulings = [Ruling(entry.name, IGNORE, entry.reason, is_entry=True) for entry in entries]
        rulings += (self.decisions[name] for name in ids_for(row, old, self.config.site) if name in self.decisions)
        earlier = self.decisions.get(old.id) if old and value_of(old) == value_of(row) else None
        rulings += [earlier] if earlier and earlier.word == FIX else []  # Rewording a sentence fixes nothing.
        rulings = [ruling for ruling in rulings if row.is_by_value_alone or not ruling.is_by_value_alone]
        return [ruling for ruling in rulings if ruling.name not in row.history.voided_rulings]

    def on_value(self, row: Finding) -> Ruling | None:
        """Return the ruling of a line that ignored this value of this fact, if it covers the row.

        It does not cover the home page, what the firm says of itself, or a former value that is tied to its fact. A
        former value that was found by its amount alone is covered everywhere but on the home page.
        """
        ruling = self.decisions.get(about_of(row))
        is_exempt = page_key(row.url, self.config.site) == "/" or (row.evidence.is_own_claim and row.status != OUTDATED)
        is_tied_former_value = row.status == OUTDATED and not row.is_by_value_alone
        return ruling if ruling and ruling.word == IGNORE and not is_exempt and not is_tied_former_value else None

    def with_lapsed_id(self, row: Finding) -> Finding:
        """Give a positioning finding a new id if its page now lacks a term that the decision on it did not name."""
        let_off = self.decisions[row.id].sentence if row.status == LOST and row.id in self.decisions else ""
        if let_off and not all(term in let_off for term in re.findall("“.*?”", row.snippet.text)):
            return row._replace(id=finding_id(row, row.id + row.snippet.text))
        return row

    def renamed_fact_warnings(self, memory: Memory) -> Iterator[str]:
        """Yield a warning if a fact with decisions seems renamed. Decisions go by its id, so renaming voids them."""
        listed = self.config.fact_by_id.keys()
        decided = {row.subject for row in memory.rows if row.kind == "fact" and row.id in self.decisions}
        lapsed, new = decided - listed, listed - {each.id for each in memory.approvals}
        if lapsed and new:
            was, now = (", ".join(sorted(each)) for each in (lapsed, new))
            yield f"The decisions on {was} no longer hold. If {now} is that fact, give it its old id back."

    def unused_entry_notes(self, is_full_run: bool) -> Iterator[str]:
        """Yield a note on each `ignore` entry that has expired, or that matched nothing in a full run."""
        for at, entry in enumerate(self.config.ignore):
            name = f"The entry ignore[{at}] for “{entry.subject}”"
            if entry.until and entry.until < self.config.today:
                yield f"{name} expired on {entry.until}; renew or remove it."
            elif entry.name not in self.used and is_full_run:
                yield f"{name} matched nothing; it can be removed."


# ==================================================================================================
# 22. Judge
# ==================================================================================================
# The judge takes pages, the list, the memory and the decisions, and returns a Run. Every task calls `judge`: a draft,
# an explained page and a fact's source are each treated as a site of one page.

STALE_DAYS = 365  # A fact that was last checked longer ago than this gets a warning.


@dataclass
class Run:
    """The result of checking a site."""

    config: Config
    coverage: Coverage
    judged: Sequence[Finding]  # The surest findings come first.
    near_misses: Mapping[str, Sequence[NearMiss]]
    placements: Placements
    since: str = ""  # The run was compared with the run of this date.
    reliability: Reliability = field(default_factory=Reliability)
    is_memory: bool = False  # The next run will compare with this one.
    # The next three fields are stored for the next run.
    baselines: Mapping[str, Baseline] = field(default_factory=dict)
    approvals: Sequence[Approvals] = ()
    unchecked: Collection[str] = ()  # These are the `page_key`s of the pages that could not be checked.
    asked: Mapping[str, str] = field(default_factory=dict)  # These are the reviewer's questions for the owner.
    changed: Collection[str] = ()  # These are the ids of the facts whose value is new in this run.
    # These earlier findings are gone from places that were checked again.
    fixed: list[Finding] = field(default_factory=list)
    carried: list[Finding] = field(default_factory=list)  # These earlier findings could not be checked again.
    unread_matches: list[Finding] = field(default_factory=list)  # These earlier matches could not be checked again.

    def standing(self, *wanted: Standing) -> list[Finding]:
        return [row for row in self.judged if row.judgement.standing in wanted]

    @property
    def findings(self) -> list[Finding]:
        return self.standing("certain", "likely")

    @property
    def rows(self) -> list[Finding]:
        """Return what the JSON result lists as "rows": the matches, and the findings that are raised."""
        return self.standing("certain", "likely", "match")

    @property
    def doubtful(self) -> list[Finding]:
        return self.standing("doubtful")

    @property
    def ignored(self) -> list[Finding]:
        return self.standing("ignored")

    @cached_property
    def stated(self) -> Counter[str]:
        """Count the places that state each fact, rightly or not."""
        return Counter(row.subject for row in self.rows if row.kind == "fact")

    @property
    def things_to_fix(self) -> int:
        return len({row.id for row in self.findings})

    @cached_property
    def was_read(self) -> dict[str, bool]:
        """Map the `page_key` of each listed page to whether the page was read whole or is gone."""
        unread = {page.url: page.cause == "gone" for page in self.coverage.unread}
        read = {url: url not in self.reliability.gaps_by_page for url in self.coverage.urls_read}
        return {page_key(url, self.config.site): is_read for url, is_read in {**unread, **read}.items()}

    def has_seen(self, url: str) -> bool:
        """Return whether the page was read whole, or is no longer part of the site."""
        return self.was_read.get(page_key(url, self.config.site), self.coverage.knows_all_pages)


class Totals(NamedTuple):
    """The counts behind the summary, the history and the exit code."""

    pages_read: int
    pages_not_read: int
    mismatches: int
    outdated: int
    retired_phrases: int
    matches: int
    positioning_lost: int


def totals(run: Run) -> Totals:
    count = Counter(row.status for row in run.rows)
    return Totals(
        pages_read=len(run.coverage.read),
        pages_not_read=run.coverage.not_read,
        mismatches=count[MISMATCH],
        outdated=count[OUTDATED],
        retired_phrases=count[RETIRED],
        matches=count[OK],
        positioning_lost=count[LOST],
    )


def judge(
    config: Config,
    pages: Iterable[Page],
    coverage: Coverage,
    memory: Memory | None = None,
    decisions: Mapping[str, Ruling] | None = None,
    min_read: float = 0,
    accepts: bool = False,
) -> Run:
    """Find the mentions, judges each, and then judges the run as a whole. Without a memory, nothing is compared."""
    rulings, earlier = Rulings(config, decisions or {}), with_new_ids(memory or Memory(), config)
    found = find_mentions(config, pages, coverage, earlier.once_right_sentences())
    mentions = list(with_stored_marks(found.mentions, earlier, rulings.decisions, config.site))
    ancestry = EarlierRows(mentions, earlier, coverage, config.site)
    judged = [row for row in mentions if row.status == OK]
    good = earlier.baselines.get(coverage.selection, Baseline())
    stated = Counter(good.statements)
    for row in identified(mentions, config.site):
        old = ancestry.earlier_row_of(row)
        row = with_history(rulings.with_lapsed_id(row), old, rulings, earlier)
        row = with_judgement(row, rulings.on(row, old), rulings.on_value(row))
        judged.append(with_change(row, old, config.today) if memory else row)
        # A finding that is now ignored never stated the fact, so it is no loss against the baseline.
        if old and old.is_raised and row.judgement.standing == "ignored":
            stated[row.subject] -= 1
    judged.sort(key=surest_first)
    run = Run(config, coverage, judged, found.near_misses, found.placements, earlier.date, is_memory=bool(memory))
    RunJudge(run, earlier, good._replace(statements=+stated), accepts).judge(ancestry.not_continued(), min_read)
    run.reliability = run.reliability._replace(
        remarks=[*run.reliability.remarks, *rulings.renamed_fact_warnings(memory or Memory())]
    )
    coverage.notes += list_notes(run, rulings)
    return run


def judge_alone(page: Page, config: Config) -> Run:
    return judge(config, [page], Coverage(selection=page.url))


# --- Judging one finding ---


def judgement_of(row: Finding, on_value: Ruling | None) -> Judgement:
    """Judge a finding that no ruling names. Certainty comes first, then a ruling on its value, then its weight."""
    evidence = row.evidence
    if row.status == OUTDATED and not evidence.signals and not row.is_by_value_alone:
        return Judgement("certain", "a former value")
    if row.history.matched_before:
        return Judgement("certain", "its sentence matched before")
    if evidence.is_plain and not row.is_by_value_alone:
        return Judgement("certain", "a plain statement in the site's own voice")
    if on_value:
        return Judgement("ignored", on_value.reason)
    return Judgement("likely") if evidence.weight >= THRESHOLD else Judgement("doubtful", min(evidence.signals)[1])


def with_judgement(row: Finding, rulings: Sequence[Ruling], on_value: Ruling | None) -> Finding:
    """Return the row with its judgement, in which a ruling on this very statement comes before all else.

    A finding that a line of the decisions file decides takes the id that the line names.
    """
    if not rulings:
        name = by_value_id(row.id) if row.is_by_value_alone else row.id
        return row._replace(id=name, judgement=judgement_of(row, on_value))
    ruling = rulings[0]
    judgement = Judgement("certain" if ruling.word == FIX else "ignored", ruling.reason, is_decided=True)
    return row._replace(id=row.id if ruling.is_entry else ruling.name, judgement=judgement)


def with_history(row: Finding, old: Finding | None, rulings: Rulings, memory: Memory) -> Finding:
    """Return the row with its history, if its sentence once matched in this place.

    A ruling that ignored the same words before they went wrong here does not cover this place.
    """
    if not old or not has_matched(old) or row.evidence.is_discount or likeness_of(row.snippet, old.snippet) < ALIKE:
        return row
    voided = old.history.voided_rulings
    if old.status == OK:
        ignoring = (ruling for ruling in rulings.on(row, old) if ruling.word == IGNORE)
        known = memory.entries
        voided = [each.name for each in ignoring if not each.is_entry or known is None or each.name in known]
    return row._replace(id=id_of_once_right_place(row) if voided else row.id, history=History(True, voided))


def with_change(row: Finding, old: Finding | None, today: date) -> Finding:
    """Return the row marked as new or known.

    A doubtful finding that is now raised is new, unless a person raised it. A positioning finding is new if a further
    surface falls short.
    """
    if row.judgement.standing == "ignored":
        return row
    if (
        old
        and value_of(old) == value_of(row)
        and (old.is_raised or old.judgement.standing == row.judgement.standing or row.judgement.is_decided)
    ):
        is_worse = old.unmet and not surfaces_of(row) <= surfaces_of(old)
        if not is_worse:
            return row._replace(history=row.history._replace(change="known", first_seen=old.history.first_seen))
    return row._replace(history=row.history._replace(change="new", first_seen=str(today)))


def surest_first(row: Finding) -> tuple[bool, bool, bool, float]:
    return row.status == OK, row.evidence.is_rounding, row.judgement.standing != "certain", -row.evidence.weight


# --- Notes on the list ---


def stale_fact_warnings(config: Config) -> Iterator[str]:
    for fact in config.facts:
        checked = date_in(fact.checked)
        if checked and (config.today - checked).days > STALE_DAYS:
            yield (
                f"“{fact.label}” was last checked on {fact.checked}, over a year ago; "
                f"ask {fact.owner or 'its owner'} whether it still holds."
            )


def unmatched_path_notes(config: Config, coverage: Coverage) -> Iterator[str]:
    """Yield a note on each path in the list that matches no page, as a typo would switch a check off unnoticed."""
    rules = config.positioning.rules if config.positioning else ()
    scopes = chain((fact.scope for fact in config.facts), (phrase.scope for phrase in config.phrases))
    patterns = dict.fromkeys(chain(*(rule.pages for rule in rules), *(scope.pages for scope in scopes)))
    if not patterns:
        return
    failed = [page.url for page in coverage.unread if page.cause != "gone"]
    paths = [page_path(url) for url in (*coverage.urls_read, *failed)]
    for pattern in patterns:
        if not any(map(pattern.covers, paths)):
            yield f"The path {pattern.written} in the list matches no page; check its spelling."


def list_notes(run: Run, rulings: Rulings) -> Iterator[str]:
    config, coverage = run.config, run.coverage
    yield from rulings.unused_entry_notes(is_full_run=coverage.knows_all_pages and not coverage.unread)
    if coverage.knows_all_pages:
        yield from unmatched_path_notes(config, coverage)
    if run.reliability.holds and (unnamed := unnamed_among(config.facts, run.stated)):
        yield f"No page names {unnamed}."
    yield from stale_fact_warnings(config)
    yield from config.notes


# --- Judging the run as a whole ---


def is_still_checked(finding: Finding, config: Config) -> bool:
    """Return whether the list still asks for the check that gave an earlier finding."""
    path = page_path(finding.url)
    if finding.kind == "positioning":
        return bool(config.positioning and config.positioning.rule_for(path))
    if finding.kind == "phrase":
        return any(phrase.text == finding.subject and phrase.scope.covers(path) for phrase in config.phrases)
    fact = config.fact_of(finding)
    return bool(fact and fact.scope.covers(path))


def was_checked_again(run: Run, earlier_site: str) -> Callable[[Finding], bool]:
    """Return a test of whether an earlier row's page is gone, or was read with no gap where the row stood."""
    coverage = run.coverage
    urls = [*coverage.urls_read, *coverage.gone]
    unread_files = (*(coverage.named_files or ()), *(each.url for each in coverage.unsearched))
    named_files = {page_key(url, run.config.site) for url in unread_files}
    gaps = {page_key(url, run.config.site): run.reliability.gaps_by_page.get(url, ()) for url in urls}
    without_rule = {page_key(url, run.config.site) for url, _ in run.placements.redirected}

    def is_final(old: Finding) -> bool:
        page = page_key(old.url, earlier_site)
        if old.status == LOST and page in without_rule:
            return False
        harmless = set() if old.where == STRUCTURED else {"structured data"}
        if page not in gaps and is_served_file(old.url) and coverage.named_files is not None:
            knows_all_files = coverage.has_read_every_page and not coverage.has_too_many_files
            return knows_all_files and page not in named_files  # No page loads the file any more.
        return page in gaps and harmless.issuperset(gaps[page])

    return is_final


def comparison_notes(run: Run, earlier: Memory) -> Iterator[str]:
    for fact in dict.fromkeys(map(run.config.fact_of, run.fixed)):
        if fact and fact.definition not in earlier.definitions:
            yield f"The entry for “{fact.label}” has changed; what shows as fixed may only be no longer tied."
    if earlier.site and host_of(earlier.site) != host_of(run.config.site):
        yield f"The --since file is from another site, {earlier.site}; pages were compared by path."


def settle_vanished_rows(run: Run, vanished: Sequence[Finding], earlier: Memory) -> None:
    """File the earlier rows that have vanished as fixed, or keep them for the next run.

    A finding is fixed only if its place was read again or is gone. One that the list no longer checks is dropped.
    """
    config, coverage = run.config, run.coverage
    is_final = was_checked_again(run, earlier.site)
    dropped = 0
    for old in vanished:
        is_listed = page_key(old.url, earlier.site) in run.was_read or not coverage.knows_all_pages
        is_chosen_by_list = old.position.origin == ELSEWHERE or (config.pages and not is_served_file(old.url))
        if not is_still_checked(old, config) or (is_chosen_by_list and not is_listed):
            dropped += old.is_raised
        elif old.is_raised:
            (run.fixed if is_final(old) else run.carried).append(old)
        elif old.status == OK and is_listed and not is_final(old):
            run.unread_matches.append(old)
    if dropped:
        coverage.notes.append(f"No longer checked, as the list has changed: {counted(dropped, 'finding')}.")
    coverage.notes += comparison_notes(run, earlier)


class RunJudge:
    """Judges a run as a whole, page by page, and completes it with its alerts and with what the next run needs."""

    def __init__(self, run: Run, earlier: Memory, good: Baseline, accepts: bool) -> None:
        self.run, self.coverage, self.site = run, run.coverage, run.config.site
        self.earlier, self.good = earlier, good
        self.accepted = [*good.accepted, *(good.told if accepts else ())]

    def judge(self, vanished: Sequence[Finding], min_read: float) -> None:
        run, coverage = self.run, self.coverage
        notices = self.notices(vanished)
        run.reliability = judge_coverage(coverage, min_read, notices)
        coverage.notes += (f"{url}: {NOTICE}, so nothing on it counts as fixed." for url in notices[:MAX_NAMED_PAGES])
        dead = (page.url for page in coverage.unread if page.cause == "gone")
        # A dead page counts as gone only if the last run could not check it either.
        coverage.gone += (url for url in dead if page_key(url, self.site) in self.earlier.unread)
        settle_vanished_rows(run, vanished, self.earlier)
        self.judge_alerts()
        self.remember()

    def notices(self, vanished: Sequence[Finding]) -> list[str]:
        """Return the addresses at which a notice seems to stand in place of the page.

        A notice counts as the page itself once it stays for a second run, if it is accepted or has lost no fact.
        """
        stated = {(row.subject, page_key(row.url, self.site)) for row in self.run.judged}
        earlier_rows = (old for old in vanished if old.is_raised or old.status == OK)
        lost = {(old.subject, page_key(old.url, self.earlier.site)) for old in earlier_rows} - stated
        accepted = {alert.subject for alert in self.accepted}
        in_question = {page for _, page in lost if f"{page} {NOTICE}" not in accepted}
        pages = notices_among(self.coverage.fingerprints, self.earlier.fingerprints)
        pages -= set(self.earlier.unread) - in_question
        return [visit.url for visit in self.coverage.read if page_key(visit.url, self.site) in pages]

    def unread_pages(self) -> Iterator[Alert]:
        """Yield an alert for each unread page that stated a fact.

        The alert comes in the second run in which the page is unread, or at once if many pages went unread.
        """
        unchecked = unchecked_pages(self.coverage, self.run.reliability.gaps_by_page)
        watched = self.earlier.watched_pages()
        are_many = any(alert.kind == "many unread" for alert in self.run.reliability.alerts)
        is_home_told = any(alert.kind == "home page unread" for alert in self.run.reliability.alerts)
        for url in unchecked.keys() - self.coverage.gone:
            page, why = page_key(url, self.site), unchecked[url]
            if page in watched and (are_many or page in self.earlier.unread) and not (page == "/" and is_home_told):
                yield Alert("page unread", f"{page} {why}", message=f"{url} stated a fact, and is unread: {why}.")

    def judge_alerts(self) -> None:
        """Work out the alerts afresh, and the next baseline. Only an alert that was reported before is accepted."""
        run, reliability = self.run, self.run.reliability
        kept_in_mind = Counter(row.subject for row in run.carried + run.unread_matches if row.kind == "fact")
        signatures = [fact.signature for fact in run.config.facts]
        now = Baseline(len(run.placements.covered), run.stated + kept_in_mind, signatures)
        alerts = [*reliability.alerts, *sorted(self.unread_pages()), *losses(now, self.good, run.config)]
        standing = [alert for alert in alerts if not is_among(alert, self.accepted)]
        accepted = [self.as_accepted(alert) for alert in alerts if is_among(alert, self.accepted)]
        run.baselines = {**self.earlier.baselines}
        run.baselines[self.coverage.selection] = next_baseline(now, self.good, standing)._replace(accepted=accepted)
        if reliability.holds:
            advice = [ACCEPT_ADVICE] if standing and run.is_memory else []
            run.reliability = reliability._replace(alerts=standing, remarks=[*advice, *self.on_new_facts(now)])

    def as_accepted(self, alert: Alert) -> Alert:
        """Return the alert with the size at which it was accepted, so that it cannot grow unnoticed by small steps."""
        return next((each for each in reversed(self.accepted) if each[:2] == alert[:2]), alert)

    def on_new_facts(self, now: Baseline) -> Iterator[str]:
        """Yield a remark on new facts that no page names.

        Such a fact is no loss, so it is reported only once. A run on a part of the site does not report it.
        """
        good, facts = self.good, self.run.config.facts
        new = (fact for fact in facts if fact.signature not in good.listed and fact.id not in good.statements)
        if not self.coverage.selection and (unnamed := unnamed_among(new, now.statements)):
            yield f"No page names {unnamed}; check its terms and unit, or see “Facts no page names” in the report."

    def remember(self) -> None:
        """Record what the next run needs. An unchecked page keeps the fingerprint from its last check."""
        run, coverage, earlier = self.run, self.coverage, self.earlier
        unchecked = {page_key(url, self.site) for url in unchecked_pages(coverage, run.reliability.gaps_by_page)}
        unlisted = set() if coverage.knows_all_pages else {*earlier.fingerprints, *earlier.unread} - run.was_read.keys()
        run.unchecked = sorted(unchecked | unlisted.intersection(earlier.unread))
        for page in sorted(earlier.fingerprints.keys() & (unchecked | unlisted)):
            coverage.fingerprints[page] = earlier.fingerprints[page]
        matched = {row.subject for row in run.judged if row.status == OK}
        run.approvals = next_approvals(run.config, earlier, matched if coverage.has_read_every_page else None)
        run.changed = {fact.id for fact in run.config.facts if set(fact.approved_now) - set(fact.approved_before)}


# ==================================================================================================
# 23. Questions
# ==================================================================================================
# This section takes a run and the decisions file. It returns a question for each fact and value that awaits a decision,
# and the file with today's questions as its open lines.

SHOWN_SENTENCES = 10
PLACE_JOINT = " ¦ "  # This text stands between the places in the column more_places.
MAX_IDS = 2000  # One line has at most this many ids, because a spreadsheet's cell holds only so much.


def subject_name(finding: Finding, config: Config) -> str:
    if fact := config.fact_of(finding):
        return fact.label
    return "Positioning" if finding.status == LOST else f"“{finding.subject}”"


class Question(NamedTuple):
    """What one open line of the decisions file asks about."""

    places: Sequence[Finding]  # Each id has one place, and the likeliest comes first.
    pages: int
    approved_wording: str


def approved_wordings(run: Run) -> dict[str, str]:
    """Return a sentence that states each fact rightly, preferring a plain and visible one on the home page."""

    def rank(row: Finding) -> tuple[bool, bool, bool]:
        return row.evidence.is_qualified, row.where in (STRUCTURED, LINKS), page_path(row.url) != "/"

    matches = grouped(run.standing("match"), attrgetter("subject"))
    return {name: min(rows, key=rank).snippet.text for name, rows in matches.items()}


def questions_of(run: Run) -> Iterator[Question]:
    wordings = approved_wordings(run)
    for rows in grouped(
        (row for row in run.findings + run.doubtful if not row.judgement.is_decided), about_of
    ).values():
        places = [same[0] for same in grouped(rows, attrgetter("id")).values()]
        wording = when(rows[0].kind == "fact", wordings.get(rows[0].subject, ""))
        for start in range(0, len(places), MAX_IDS):
            yield Question(places[start : start + MAX_IDS], len({row.url for row in rows}), wording)


def place_cells(row: Finding) -> dict[str, str]:
    title = shortened(row.position.page_title, QUOTED_TEXT_LENGTH)
    return dict(zip(PLACE_COLUMNS, (row.snippet.text, row.url, title, row.position.heading, row.position.published)))


def question_cells(question: Question, config: Config) -> Json:
    first, fact = question.places[0], config.fact_of(question.places[0])
    return {
        "id": first.id,
        "fact": subject_name(first, config),
        "approved": fact.shown_value if fact else "",
        "found": first.snippet.match,
        "pages": question.pages,
        "doubt": when(first.judgement.standing == "doubtful", first.judgement.why),
        "approved_wording": question.approved_wording,
        "about": when(fact, about_of(first)),
    }


def question_line(question: Question, config: Config) -> Cells:
    first, *others = map(place_cells, question.places[:SHOWN_SENTENCES])
    places = [" · ".join(filter(None, each.values())).replace(PLACE_JOINT, " | ") for each in others]
    further = dict(zip_longest(("place_2", "place_3"), places[:2], fillvalue=""))
    further["more_places"] = PLACE_JOINT.join(places[2:])
    ids = " ".join(row.id for row in question.places)
    return {**question_cells(question, config), **first, **further, "ids": ids}


def closed(line: Row) -> Cells | None:
    """Return the new cells of a line that is no longer asked, or None if the line is to be deleted.

    A line in which someone wrote is kept, and waits for its value to return.
    """
    notes = (text for name, text in line.cells.items() if name == "reason" or name not in DECISIONS.columns)
    return {"id": "", "ids": "", "doubt": "no longer on the site"} if any(notes) or line.has_surplus else None


def with_questions(sheet: Sheet, questions: Iterable[Question], run: Run) -> bytes:
    """Return the decisions file with today's questions.

    An open line is brought up to date, or closed once its page was read without its finding. A decided line stays.
    """
    waiting = {row.number: row for row in sheet.rows if not row.cell("decision") and (ids_on(row) or row.cell("about"))}
    line_of = {name: row.number for row in waiting.values() for name in (row.cell("about"), *ids_on(row))}
    changes: list[tuple[Row, Cells | None]] = []
    added = []
    for question in questions:
        names = (*(row.id for row in question.places), about_of(question.places[0]))
        if numbers := [line_of[name] for name in names if line_of.get(name) in waiting]:
            changes.append((waiting.pop(numbers[0]), question_line(question, run.config)))
        else:
            added.append({**question_line(question, run.config), "added": run.config.today})
    changes += ((row, closed(row)) for row in waiting.values() if run.has_seen(row.cell("address")))
    has_more = any(cells and cells.get("more_places") for cells in (*added, *(cells for _, cells in changes)))
    is_too_old = "ids" not in sheet.columns or (has_more and "more_places" not in sheet.columns)
    if is_too_old and (changes or added):  # An earlier release made the file, with fewer columns.
        lacking = {name: name for name in FURTHER_COLUMNS if name not in sheet.columns}
        sheet = sheet._replace(columns=[*sheet.columns, *lacking])
        changes.append((sheet.header, lacking))
    return sheet.edited(changes, added)


# ==================================================================================================
# 24. Explanations
# ==================================================================================================
# This section takes one page. It returns each figure with its judgement, or with the reason why it is no mention.


class Explanation(NamedTuple):
    snippet: Snippet
    value: Decimal | None
    read_as: str
    line: int
    where: str
    outcome: str


def explain(page: Page, config: Config) -> Iterator[Explanation]:
    rows = [row for row in judge_alone(page, config).judged if row.kind == "fact"]
    judged, index = {(row.subject, row.position.line, row.snippet): row for row in rows}, index_of(tuple(config.facts))
    for _, figure in all_figures(page, config):
        outcomes = []
        for fact in index.candidates(figure):
            if row := judged.get((fact.id, figure.line, figure.snippet)):
                outcomes.append(judgement_in_words(row))
            elif tie := proposal(figure, fact):
                outcomes.append(f"not {fact.id}: {why_untied(tie, page)}")
        untied = f"read as {figure.kind}" if figure.kind else "no term is near it"
        read_as = shown_number(figure.value, figure.unit, figure.could_be_year)
        outcome = "; ".join(outcomes) or f"not tied: {untied}"
        yield Explanation(figure.snippet, figure.value, read_as, figure.line, figure.passage.where, outcome)
    for row in rows:
        if row.value is None:
            yield Explanation(
                row.snippet, None, row.snippet.match, row.position.line, row.where, judgement_in_words(row)
            )


def why_untied(tie: Tie, page: Page) -> str:
    if objection := objection_to(tie):
        return objection.reason
    return "another fact fits better" if tie.fact.scope.covers(page_path(page.url)) else "its pages exclude this one"


def judgement_in_words(row: Finding) -> str:
    """Return a row's judgement in words, with its rule and its signals."""
    signals = ", ".join(
        f"{points:+.1f} {reason}" for points, reason in sorted(row.evidence.signals, key=lambda s: -abs(s[0]))
    )
    told: dict[Standing, str] = {
        "match": "",
        "certain": f", a finding for certain: {row.judgement.why}",
        "likely": f", a finding at {row.evidence.weight:+.1f}: {signals}",
        "doubtful": f", doubtful at {row.evidence.weight:+.1f}: {signals}",
        "ignored": f", ignored: {row.judgement.why}",
    }
    outcome = told[row.judgement.standing].rstrip(": ")
    return f"{row.subject}: {row.status} by the rule “{row.evidence.rule}”{outcome}"


# ==================================================================================================
# 25. Discovery
# ==================================================================================================
# Discovery takes pages, and returns the figures that no fact covers as topics, best first. Each figure gets a subject
# from the words around it, and a trial fact, so that the check's own rules and signals can judge it. A topic holds the
# values of one subject, and a sighting is the StatedValue of one of them. A rival is a value that disagrees with the
# topic's best one.

MAX_TOPICS = 100  # A discovery reports at most this many topics.
MAX_DRAFTED = 6  # A drafted list has at most this many prices, and as many other figures.
MAX_RIVALS = 7  # A topic shows at most this many rivals beside its best value.
MAX_ALSO_STATED = 3  # A topic without rivals shows at most this many other values.
MAX_WEAK_FIGURES = 10_000  # Once this many values are kept, only strong ones are added.
MAX_WORDINGS = 4  # At most this many wordings of one value are weighed.
# These limit the pages that wait for their translation, and the figures that are kept of each.
MAX_VERSIONS, MAX_VERSION_FIGURES = 2000, 100
ENOUGH_PAGES = 6  # Further pages add no strength, so that a menu on every page does not outweigh all else.
STRONG_WEIGHT = 1  # A figure needs more than the absence of doubt to reach this weight.
CONTACT_SIGN = re.compile(rf"[\d@]|{MASKED_AT}")  # A passage without such a sign has no contact details.
FOUNDED, YEARS, RATING = "founded", "years", "rating"  # These subjects have one key, whatever their words.


class Subject(NamedTuple):
    """What a figure seems to count."""

    key: str  # Singular and plural have the same key.
    term: str
    is_before: bool = False  # The term stands before the number.
    near: str = ""  # For a price, this names what is sold.
    kind: str = ""  # The kind is the word before the noun: "service" of "service partners".
    is_price: bool = False

    @property
    def name(self) -> str:
        return self.near or self.term


class SubjectFigure(NamedTuple):
    """A figure with its subject and its weight."""

    subject: Subject
    figure: Figure
    mention: TieSummary
    weight: float  # The weight counts only the evidence that needs no other page.


@dataclass(eq=False)
class StatedValue:
    """One value of a topic, with its best sentence."""

    value: Decimal
    snippet: Snippet
    file: str  # With --root, this holds the file and the line of that sentence.
    urls: list[str]  # The page of that sentence comes first.
    weight: float = -math.inf
    subjects: Counter[Subject] = field(default_factory=Counter)
    mentions: list[TieSummary] = field(default_factory=list)

    def add(self, seen: SubjectFigure, page: Page) -> None:
        self.subjects[seen.subject] += 1
        if page.url not in (self.urls[0], self.urls[-1]):
            self.urls.append(page.url)
        is_best = seen.weight > self.weight
        if is_best:
            self.weight, self.snippet, self.file = seen.weight, seen.figure.snippet, place_in(page, seen.figure)
            self.urls.sort(key=lambda url: url != page.url)
            self.mentions.insert(0, seen.mention)
        elif all(seen.mention.frame != each.frame for each in self.mentions):
            self.mentions.append(seen.mention)
        del self.mentions[MAX_WORDINGS:]

    @property
    def subject(self) -> Subject:
        """Return the subject under which the value was first seen."""
        return next(iter(self.subjects))

    @property
    def strength(self) -> float:
        """Return the value's weight, with a bonus for standing on several pages and on the home page."""
        home_bonus = 1 if any(page_path(url) == "/" for url in self.urls[:2]) else 0
        return self.weight + math.log2(min(len(self.urls), ENOUGH_PAGES)) + home_bonus


def sighting_of(figure: Figure, page: Page) -> StatedValue:
    return StatedValue(figure.value, figure.snippet, place_in(page, figure), [page.url])


class Topic(NamedTuple):
    """The values that a site states for one subject, with the best one first."""

    term: str
    unit: str
    conflict: bool
    values: Sequence[StatedValue]
    subjects: Sequence[Subject]
    score: float


class Discovery(NamedTuple):
    config: Config
    coverage: Coverage
    topics: Sequence[Topic]
    contacts: Mapping[Kind, Mapping[str, StatedValue]]  # See `FigureCollector.contacts`.
    language: Language  # Most of the pages are in this language.
    reliability: Reliability = Reliability()


# --- What a figure counts ---


def opens_without_noun(words: Words, language: Language) -> bool:
    """Return whether a phrase starts with words before its real noun, as "number of clients" and "of our team" do."""
    if len(words) < 2:
        return False
    return words[0] in language.of | language.we or (words[0] in language.heads and words[1] in language.of)


def capital_noun(words: Words, nouns: Sequence[str], text: str, language: Language) -> str:
    """Return the first capitalised noun, or the last part of its compound: "Analysen" of "PCR-Analysen"."""
    nouns = [noun for noun in nouns if f" {noun}" not in text]
    opens_caption = len(nouns) > 1 and words[:2] == tuple(nouns[:2])
    if opens_caption and nouns[0].endswith(language.adjective):
        del nouns[0]
    compound = [*nouns[:1], *takewhile(lambda noun: f"-{noun}" in words, nouns[1:])]
    return next(reversed(compound), "")


def head_noun(words: Words, text: str, language: Language) -> str:
    """Return the noun of the phrase that the words start with: "clients" of "happy clients served"."""
    while opens_without_noun(words, language):
        words = words[1:]
    phrase = (word.lstrip("-") for word in noun_phrase(words, language)[: CLOSE_BY + 1])
    no_nouns = language.negation | language.extra | language.about | LEGAL_FORMS | PLUS
    nouns = [word for word in phrase if len(word) > 2 and word not in no_nouns]
    if language.head == "capital":
        return capital_noun(words, nouns, text, language)
    plurals = [noun for noun in nouns if is_plural(noun, language)]
    if plurals or language.head == "first":
        return next(iter(plurals or nouns), "")
    things = [noun for noun in nouns if not noun.endswith(language.participle[:1]) and noun not in language.heads]
    return next(reversed(things or nouns), "")


def founding_subject(figure: Figure) -> Subject | None:
    if has_cue(figure.before[-NEXT_TO:], COPYRIGHT):
        return None
    labels = words_of(" ".join(figure.passage.labels).replace("Date", " date"))
    around = (*labels, *clause_of(figure.before[::-1])[:CLOSE_BY], *clause_of(figure.after)[:CLOSE_BY])
    founding = (word for word in around if word in in_any_language("founding"))
    since = (word for word in (*labels, *figure.before)[-NEXT_TO:] if word in figure.language.since)
    word = next(chain(founding, since), "")
    return Subject(FOUNDED, word, is_before=True) if word else None


def rating_subject(figure: Figure) -> Subject | None:
    """Return the subject of a score. All scores are one topic: "rated 4.9", "4.8 stars", "4.7/5 on Google"."""
    is_score = figure.kind == "score" or figure.step < 1
    if not is_score or figure.unit or figure.value > LARGEST_SCORE:
        return None
    rating = in_any_language("rating")
    after = [word.lstrip("-") for word in figure.after[:CLOSE_BY]]
    if word := next(filter(rating.__contains__, (*after, *figure.label_words)), ""):
        return Subject(RATING, word)
    word = next(filter(rating.__contains__, figure.lead[-NEXT_TO:]), "")
    return Subject(RATING, word, is_before=True) if word else None


def tenure_subject(figure: Figure) -> Subject:
    """Return the subject of a span of years. All years in business are one topic, whatever they are years of."""
    words, tenure = clause_of(figure.after)[:NEXT_TO], figure.language.tenure - figure.language.small
    end = next((at for at, word in enumerate(words) if word in tenure), 0)
    return Subject(YEARS, " ".join(words[: end + 1]).lstrip("-"))


def name_in(text: str, language: Language) -> str:
    """Return the name as written, such as "Growth" of "The Growth plan costs", or "" if the text is no mere name."""
    before_name = language.the | language.we | language.offers
    after_name = language.sums | language.offers | language.copulas | language.under | STOPS
    tokens = dropwhile(lambda token: fold(token[0]) in before_name, TOKEN.finditer(text))
    name = list(takewhile(lambda token: fold(token[0]) not in after_name, tokens))
    words = [fold(token[0]) for token in name]
    if not 0 < len(words) <= LONGEST_NAME or not lead_ins().isdisjoint((words[0], words[-1])):
        return ""
    is_empty = (in_any_language("about", "now", "fillers", "total", "rates", "links") | CURRENCY_CODES).issuperset(
        words
    )
    return when(not is_empty and any(map(is_word, words)), text[name[0].start() : name[-1].end()])


def is_list_item(figure: Figure) -> bool:
    return figure.is_price_tag and not figure.passage.text.endswith((".", "?"))


def price_subject(figure: Figure) -> Subject | None:
    """Return a price's subject: the name that opens its line, or else its card's title, its row or its offer."""
    language, passage = figure.language, figure.passage
    if passage.role == "property" and passage.labels[0] != PRICE_PROPERTY:
        return None
    opening = figure.sentence.text[: figure.span[0]]
    is_named = has_cue(figure.before[-NEXT_TO:], language.copulas | language.sums | language.offers | SEPARATORS)
    is_item = is_list_item(figure)
    titles = passage.titles[:1] if passage.where == STRUCTURED else passage.titles
    places = [when(is_named or is_item, opening), *(titles if is_item else ())]
    name = next(filter(None, (name_in(text, language) for text in places)), "")
    in_label = (language.durations.get(word) for word in figure.label_words)
    period = period_of(figure.sentence, figure.amount) or next(filter(None, in_label), "")
    term = next((word for word, unit in language.durations.items() if unit == period), "")
    return Subject(f"{fold(name)}/{period}", term, near=name, is_price=True) if name else None


def key_of(noun: str) -> str:
    """Return a noun's key. Singular and plural share one key, and so do all the words for the staff."""
    return "staff" if noun in in_any_language("staff") - ANY_PEOPLE else stem(noun)


def noun_of(figure: Figure) -> str:
    language = figure.language
    if noun := head_noun(figure.after, figure.sentence.text, language):
        return noun
    if 0 < len(figure.label_words) <= CARD_WORDS:
        return head_noun(figure.label_words, "", language)
    if figure.unit and figure.passage.caption:  # The noun may end the caption, as in "€1m / for our clients saved".
        return next((word for word in clause_of(figure.after)[::-1] if word not in language.small), "")
    return ""


def word_before_noun(figure: Figure, noun: str) -> str:
    if noun not in figure.nouns or figure.language.head != "last":
        return ""
    leading = " ".join(figure.nouns[: figure.nouns.index(noun)])
    return leading.replace(" -", "-").rpartition(" ")[2]


def subject_of(figure: Figure) -> Subject | None:
    passage = figure.passage
    if figure.reads_as_year:
        return founding_subject(figure)
    if figure.is_price:
        return price_subject(figure)
    if passage.role == "property":
        meaning = SCHEMA_PROPERTIES.get(passage.labels[0].lower(), "").replace("staff", "employees")
        return Subject(key_of(meaning), meaning) if meaning else None
    if is_span_of_years(figure):
        return tenure_subject(figure)
    if rating := rating_subject(figure):
        return rating
    if figure.nouns and figure.nouns[0].lstrip("-") in figure.language.measures and not passage.caption:
        return None
    noun = noun_of(figure)
    return Subject(key_of(noun), noun, kind=word_before_noun(figure, noun)) if noun else None


@lru_cache(maxsize=1000)
def contact_spans(text: str) -> list[Span]:
    """Return the spans of a text that are written as a street or a phone number."""
    phones = (span for span in PHONE_KIND.spans(text, ()) if PHONE_LAYOUT.fullmatch(text[slice(*span)]))
    return [*(found.span() for found in STREET.finditer(text)), *phones]


def is_incidental_figure(figure: Figure) -> bool:
    """Return whether a figure is of no use to a list, as a count of two or a part of an address or phone number."""
    is_few = figure.is_count and figure.value <= 2 and not figure.passage.caption
    if is_few or figure.value <= 0 or not figure.is_quantity or is_postcode(figure):
        return True
    return any(start <= figure.span[0] < end for start, end in contact_spans(figure.sentence.text))


def trial_fact(subject: Subject, value: Decimal, unit: str, today: date) -> Fact:
    """Return the fact that a figure with this subject and value would state."""
    words = words_of(subject.term)
    fact = Fact(subject.key, "", value, today, unit_code(unit), accepted=[value])
    if subject.is_price:
        fact = replace(fact, near=[Term(words_of(subject.near))])
    return replace(fact, before=[words]) if subject.is_before else replace(fact, terms=[Term(words[:1])] * bool(words))


def subject_figure_of(figure: Figure, page: Page, today: date) -> SubjectFigure | None:
    """Return a figure with its subject and weight, or None if it has no subject or its trial fact does not tie it."""
    subject = None if is_incidental_figure(figure) else subject_of(figure)
    if not subject:
        return None
    fact = trial_fact(subject, figure.value, figure.unit, today)
    ties = ties_of(figure, [fact])
    if not ties:
        return None
    mention = summary_of(ties[0])._replace(status=MISMATCH, page_context=PageContext(page.url))
    weight = weight_of(weigh(mention, FactProfile(fact, fact.value, (), frozenset())))
    return SubjectFigure(subject, figure, mention, weight + prominence_of(figure, subject))


def prominence_of(figure: Figure, subject: Subject) -> float:
    """Return the weight to add to a figure's signals for how much it deserves a place in a list."""
    language = figure.language
    if subject.key == FOUNDED:
        return 0 if subject.term in language.since else 1
    if figure.is_price:
        return -2 if is_list_item(figure) else -3  # This offsets the weight that a price gets from its name alone.
    if figure.qualifier or not figure.is_count or figure.passage.role == "property":
        return 1 if is_prominent(figure) else 0
    is_counted = subject.key in ("staff", YEARS) or language.head == "capital" or is_plural(subject.term, language)
    # A badge is a small number after a label, as in a menu.
    is_badge = figure.passage.all_labels and not figure.passage.caption and figure.value < 100
    if is_badge or not is_counted or subject.term in language.durations.keys() - language.years:
        return -2
    if figure.value < 10:
        return 0 if is_prominent(figure) else -0.5
    return 1 if is_prominent(figure) else 0


# --- Translations ---


class TranslatedPage(NamedTuple):
    """A page's figures, to be compared with those of its translation."""

    sightings: Sequence[StatedValue]
    amounts: Sequence[tuple[Decimal, str]]
    places: Sequence[int]  # Each figure's passage has this index.


def should_survive_translation(figure: Figure) -> bool:
    """Return whether a translation should repeat a figure. A text's length and reading time need not agree."""
    around = (*figure.label_words, *figure.before[-NEXT_TO:], *figure.after[:NEXT_TO])
    return figure.is_quantity and figure.passage.where == PAGE_TEXT and not has_cue(around, in_any_language("reading"))


def version_of(page: Page, figures: Iterable[tuple[int, Figure]]) -> TranslatedPage:
    stated = (each for each in figures if should_survive_translation(each[1]))
    kept = list(islice(stated, MAX_VERSION_FIGURES))
    sightings = [sighting_of(figure, page) for _, figure in kept]
    for sighting, (_, figure) in zip(sightings, kept):
        sighting.subjects[subject_of(figure) or Subject("", "")] += 1
    amounts = [(figure.value, unit_for_translating(figure)) for _, figure in kept]
    return TranslatedPage(sightings, amounts, [at for at, _ in kept])


def unit_for_translating(figure: Figure) -> str:
    """Return a figure's unit, or "imperial" for a measure that a translation may have converted."""
    is_converted = has_cue(figure.after[:1], figure.language.imperial)
    return "imperial" if is_converted else unit_code(figure.unit)


def mistranslations(one: TranslatedPage, other: TranslatedPage) -> Iterator[tuple[int, int]]:
    """Yield the index pairs of figures that differ at one place in two versions that agree on most figures."""
    matcher = difflib.SequenceMatcher(None, one.amounts, other.amounts, autojunk=False)
    if matcher.ratio() < 0.5:
        return
    for change, start, end, other_start, other_end in matcher.get_opcodes():
        if change != "replace" or end - start != other_end - other_start:
            continue
        for ours, theirs in zip(range(start, end), range(other_start, other_end)):
            is_moved = one.amounts[ours] in other.amounts and other.amounts[theirs] in one.amounts
            is_comparable = one.amounts[ours][1] == other.amounts[theirs][1] and not is_moved
            if is_comparable and not steps_to_neighbours(one, ours).isdisjoint(steps_to_neighbours(other, theirs)):
                yield ours, theirs


def steps_to_neighbours(version: TranslatedPage, at: int) -> set[tuple[int, int]]:
    """Return how many passages away the figures before and after this one are, each with its side."""
    sides = (side for side in (-1, 1) if 0 <= at + side < len(version.places))
    return {(side, version.places[at + side] - version.places[at]) for side in sides}


class Translations:
    """Compares each page with the first one read of the pages that hreflang joins it to."""

    def __init__(self) -> None:
        self.first: dict[str, TranslatedPage] = {}  # A page waits here under the path of each of its translations.
        self.topics: dict[frozenset[Decimal], Topic] = {}

    def add(self, page: Page, figures: Iterable[tuple[int, Figure]]) -> None:
        here, version = page_path(page.url), version_of(page, figures)
        if original := self.first.pop(here, None):
            for ours, theirs in mistranslations(original, version):
                self.note(original.sightings[ours], version.sightings[theirs], version.amounts[theirs][1])
        elif len(self.first) < MAX_VERSIONS and len(version.amounts) > 1:
            others = {page_path(each) for each in page.translations}
            self.first.update(dict.fromkeys(others - {here}, version))

    def note(self, one: StatedValue, other: StatedValue, unit: str) -> None:
        subjects = [subject for subject in (*one.subjects, *other.subjects) if subject.term]
        term = subjects[0].name if subjects else "translation"
        topic = Topic(term, unit.replace("imperial", ""), True, [one, other], subjects, score=2)
        self.topics.setdefault(frozenset((one.value, other.value)), topic)


# --- Topics ---


def rivals_of(
    best: StatedValue, others: Sequence[StatedValue], unit: str, today: date, name: Cues
) -> list[StatedValue]:
    """Return the values that a check would report if the best one were approved."""
    fact = trial_fact(best.subject, best.value, unit, today)
    profile = FactProfile(fact, best.value, [mention for each in (best, *others) for mention in each.mentions], name)
    # Years need more weight, because they are the spans and starts of so many things.
    needed = STRONG_WEIGHT if fact.id in (YEARS, FOUNDED) else THRESHOLD

    def is_rival(summary: TieSummary) -> bool:
        is_alone = len(profile.values_by_frame[summary.frame]) < LONG_SERIES
        return is_alone and (speaks_plainly(summary, profile) or weight_of(weigh(summary, profile)) >= needed)

    return [each for each in others if any(map(is_rival, each.mentions))]


def subjects_by_use(sightings: Iterable[StatedValue]) -> list[Subject]:
    uses: Counter[Subject] = Counter()
    for sighting in sightings:
        uses.update(sighting.subjects)

    def rank(subject: Subject) -> tuple[bool, bool, bool, int]:
        is_vague = subject.term in in_any_language("since", "abbreviations")
        return subject.is_before, is_vague, " " not in subject.term, -uses[subject]

    return sorted(uses, key=rank)


def strongest_first(seen: Sequence[StatedValue]) -> list[StatedValue]:
    return sorted(seen, key=attrgetter("strength"), reverse=True)


def topic_name(subject: Subject, unit: str) -> str:
    """Return a topic's name. A share or a sum gets two words, as in "uptime guarantee", since one says little."""
    return f"{subject.kind} {subject.term}" if unit and subject.kind else subject.name


def topic_of(unit: str, seen: Sequence[StatedValue], today: date, name: Cues) -> Topic:
    """Return the topic of these values.

    If the best value has no rivals, other strong values are still reported, because it may count only a part.
    """
    best, *others = strongest_first(seen)
    rivals = rivals_of(best, others, unit, today, name)[:MAX_RIVALS]
    also_stated = [
        each for each in others if each.strength >= STRONG_WEIGHT and each.subject.kind in ("", best.subject.kind)
    ]
    subjects = subjects_by_use([best, *rivals])
    score = best.strength + (1 if rivals else 0)
    values = [best, *(rivals or also_stated[:MAX_ALSO_STATED])]
    return Topic(topic_name(subjects[0], unit), unit, bool(rivals), values, subjects, score)


def is_counted_apart(sighting: StatedValue, best: StatedValue) -> bool:
    """Return whether a page states a value beside the best as another kind: "OEM partners", "service partners"."""
    is_other_kind = sighting.subject.kind not in ("", best.subject.kind)
    return is_other_kind and not set(sighting.urls).isdisjoint(best.urls)


def topics_of(unit: str, seen: Sequence[StatedValue], today: date, name: Cues) -> Iterator[Topic]:
    """Yield the topic of one noun, and a topic for each kind of it that the site clearly counts apart."""
    best, *_ = strongest_first(seen)
    apart = {each.subject.kind for each in seen if is_counted_apart(each, best)}
    main = topic_of(unit, [each for each in seen if each.subject.kind not in apart], today, name)
    yield main
    told_kinds = {"", *(subject.kind for each in main.values for subject in each.subjects)}
    firm = (each for each in seen if each.weight >= STRONG_WEIGHT and each not in main.values)
    for kind, same in grouped(firm, lambda each: each.subject.kind).items():
        if kind not in told_kinds:
            topic = topic_of(unit, same, today, name)
            subject = topic.subjects[0]._replace(near=kind)
            yield topic._replace(term=f"{kind} {subject.term}", subjects=[subject], score=topic.score - 1)


class FigureCollector:
    """Collects a site's figures page by page."""

    def __init__(self, config: Config) -> None:
        self.config, self.finder = config, FactFinder(config)
        self.name, self.translations = SiteName(config.site), Translations()
        self.sightings: dict[tuple[str, str, Decimal], StatedValue] = {}
        # The keys are the kind, and then the `wording_key` of the value.
        self.contacts: dict[Kind, dict[str, StatedValue]] = defaultdict(dict)
        self.languages: Counter[Language] = Counter({DEFAULT_LANGUAGE: 0})

    def add_contacts(self, page: Page) -> None:
        """Collect a page's contact details. A long passage is skipped, because prose names other people's."""
        language = page_language(page, self.config.language)
        self.languages[language] += 1
        mail_links = [Passage(link.partition("?")[0], LINKS, 0) for link in page.shown if link.startswith("mailto:")]
        passages = [*page.passages, *mail_links]
        for at, passage in enumerate(passages):
            is_own = passage.owner == "firm" if passage.role == "contact" else not passage.role
            if is_own and len(passage.text) <= SHOWN_TEXT_LENGTH and CONTACT_SIGN.search(passage.text):
                excerpt = Excerpt(passages, at)
                for kind in KINDS:
                    for value in kind.offered(excerpt, language):
                        self.add_contact(kind, value, excerpt.passage, page)

    def add_contact(self, kind: Kind, value: str, passage: Passage, page: Page) -> None:
        """Record a contact detail. One in the firm's own data or in a link's text is likelier to be the main one."""
        if doubt_about((), passage):
            return
        snippet = marked_in(passage.text, value) if value in passage.text else Snippet("", value)
        sighting = self.contacts[kind].setdefault(wording_key(value), StatedValue(Decimal(0), snippet, "", [page.url]))
        is_linked = any(value in shown for shown in page.shown.values())
        sighting.weight = max(sighting.weight, (passage.role == "contact") + is_linked)
        if page.url != sighting.urls[-1]:
            sighting.urls.append(page.url)

    def add(self, page: Page) -> bool:
        """Collect a page's figures and contact details, and return whether it has a figure with a fact or subject."""
        figures = list(islice(all_figures(page, self.config), MAX_MENTIONS))
        self.name.learn(page)
        self.add_contacts(page)
        if page.translations:
            self.translations.add(page, figures)
        free = [figure for _, figure in figures if not ties_of(figure, self.finder.candidates(figure, page))]
        firms = {(each.value, each.after[:1]) for each in free if has_cue(each.after[:NEXT_TO], LEGAL_FORMS)}
        # A number in a firm's name, as in "247 Fixers Ltd", counts nothing.
        free = [each for each in free if (each.value, each.after[:1]) not in firms]
        seen = list(filter(None, (subject_figure_of(figure, page, self.config.today) for figure in free)))
        keyed = [((each.subject.key, each.figure.unit), each.mention) for each in seen]
        for each, mention in zip(seen, with_page_context(page, keyed)):
            self.remember(each._replace(mention=mention), page)
        return bool(seen) or len(free) < len(figures)

    def remember(self, seen: SubjectFigure, page: Page) -> None:
        key = seen.subject.key, seen.figure.unit, seen.figure.value
        if key not in self.sightings and (seen.weight >= STRONG_WEIGHT or len(self.sightings) < MAX_WEAK_FIGURES):
            self.sightings[key] = sighting_of(seen.figure, page)
        if key in self.sightings:
            self.sightings[key].add(seen, page)

    def topics(self) -> list[Topic]:
        name = self.name.words()
        topics: list[Topic] = []
        for (_, unit), same in grouped(self.sightings, lambda key: key[:2]).items():
            topics += topics_of(unit, [self.sightings[key] for key in same], self.config.today, name)
        return with_translations(list(filter(is_worth_reporting, topics)), self.translations.topics)


def is_worth_reporting(topic: Topic) -> bool:
    """Return whether to report a topic.

    A price that one page states in passing is no fact of the site, but one in a price list is.
    """
    best = topic.values[0]
    return not best.subject.is_price or topic.conflict or len(best.urls) > 1 or best.weight >= STRONG_WEIGHT


def with_translations(topics: Sequence[Topic], translated: Mapping[frozenset[Decimal], Topic]) -> list[Topic]:
    """Add the disagreements between translations to the topics.

    Each is reported once, and replaces the separate topics of its two values.
    """
    told = [{each.value for each in topic.values} for topic in topics if topic.conflict]
    new = [topic for values, topic in translated.items() if not any(values <= each for each in told)]
    halves = {(each.value, subject) for topic in new for each in topic.values for subject in each.subjects}
    rest = [each for each in topics if each.conflict or (each.values[0].value, each.subjects[0]) not in halves]
    return rest + new


# --- The discovery and its drafted list ---


def discover(config: Config, pages: Iterable[Page], coverage: Coverage) -> Discovery:
    """Return the figures that the site states and no fact covers, best first."""
    survey = FigureCollector(config)
    coverage.with_facts.update(page.url for page in pages if survey.add(page))
    topics = sorted(survey.topics(), key=lambda topic: -topic.score)
    if len(topics) > MAX_TOPICS:
        coverage.notes.append(f"{len(topics) - MAX_TOPICS:,} weaker figures are not listed.")
    return Discovery(config, coverage, topics[:MAX_TOPICS], survey.contacts, survey.languages.most_common(1)[0][0])


def drafted_terms(subjects: Sequence[Subject]) -> list[str]:
    """Return the terms for a drafted fact. Of "client" and "clients", the shorter is enough."""
    terms = [word for each in subjects if not each.is_before for word in each.term.split()[:1]]
    return [term for term in dict.fromkeys(terms) if not any(term[:-1].startswith(other) for other in terms)]


def seen_json(value: object, sighting: StatedValue) -> Json:
    return {"value": value, "pages": len(sighting.urls), "example": sighting.snippet.text}


def drafted_contacts(discovery: Discovery) -> Iterator[Json]:
    """Yield a drafted fact for each kind of contact detail that the site states and the list lacks."""
    listed = {entry.kind for fact in discovery.config.facts for entry in listed_values(fact)}
    for kind in sorted(discovery.contacts, key=attrgetter("drafted_as"), reverse=True):
        if kind in listed or kind.drafted_as in discovery.config.fact_by_id:
            continue
        seen = sorted(discovery.contacts[kind].values(), key=lambda each: (-each.strength, -len(each.urls)))
        fact: Json = {"id": kind.drafted_as, "label": kind.name.capitalize()}
        fact["phone" if kind == PHONE_KIND else "text"] = None
        if terms := kind.drafted_terms(discovery.language):
            fact["terms"] = list(terms)
        yield {**fact, "_seen": [seen_json(each.snippet.match, each) for each in seen[:MAX_ALSO_STATED]]}


def drafted_fact(topic: Topic, name: str) -> Json:
    fact = {
        "id": name,
        "label": topic.term[0].upper() + topic.term[1:],
        "value": None,
        "unit": unit_code(topic.unit),
        "terms": drafted_terms(topic.subjects),
        "before": [subject.term for subject in topic.subjects if subject.is_before],
        "near": [subject.near for subject in topic.subjects[:1] if subject.near],
        "_seen": [seen_json(plain_number(each.value), each) for each in topic.values],
    }
    return {key: value for key, value in fact.items() if value or key == "value"}


def worth_listing(topics: Iterable[Topic]) -> Iterator[Topic]:
    """Yield the topics to draft: what the site boasts of, disputes or states plainly, and each price once."""
    priced: set[object] = set()
    for topic in (each for each in topics if each.values[0].mentions):
        best = topic.values[0]
        if not best.subject.is_price:
            is_boast = best.weight >= STRONG_WEIGHT and best.strength > STRONG_WEIGHT
            is_disputed = topic.conflict and len(best.urls) > 1 and not best.mentions[0].is_headline
            yield from [topic] if is_boast or is_disputed or best.mentions[0].is_plain else []
        # One plan has only a few prices.
        elif len(topic.values) < LONG_SERIES and priced.isdisjoint((best.value, topic.term)):
            priced.update((best.value, topic.term))
            yield topic


def drafted_list(discovery: Discovery, site: str, crawled: bool) -> Json:
    """Return a facts file in which only the values are left to fill in, because people decide what is true."""
    facts = {fact["id"]: fact for fact in drafted_contacts(discovery)}
    worthy = grouped(worth_listing(discovery.topics), lambda topic: topic.subjects[0].is_price)
    for topic in chain(*(same[:MAX_DRAFTED] for same in worthy.values())):
        name = re.sub(r"\W+", "_", topic.term.lower())
        while name in facts or name in discovery.config.fact_by_id:
            name += "_2"
        facts[name] = drafted_fact(topic, name)
    advice = "Fill in each value with the person who owns the fact, and delete the facts you do not need."
    listed: Json = {"_help": advice, "site": site}
    if crawled:
        listed["crawl"] = True
    return {**listed, "facts": list(facts.values())}


# ==================================================================================================
# 26. Claims
# ==================================================================================================
# This section turns drafts into a Review, which holds each claim and what the list says about it. A claim is a sentence
# that asserts something. Nothing here opens a source.
# A root is the shortened form of a word that `root_of` gives; small words such as "the" have none.

# The verdict "drift" means that the value is right, but its meaning is overstated or has shifted.
Verdict = Literal["verified", "contradicted", "drift", "inconclusive", "unverified", "unverifiable", "not-a-claim"]
VERDICTS: Sequence[Verdict] = get_args(Verdict)
VERIFIED, CONTRADICTED, DRIFT, INCONCLUSIVE, UNVERIFIED, UNVERIFIABLE, NOT_A_CLAIM = VERDICTS
DECISIVE = (VERIFIED, CONTRADICTED, DRIFT)  # An assistant may give these verdicts only with evidence.
# An Authority says who or what gave a verdict. It is empty while a claim is not checked.
Authority = Literal["", "list", "link", "wording", "assistant"]
AUTHORITIES: Sequence[Authority] = get_args(Authority)
NOBODY, BY_LIST, BY_LINK, BY_WORDING, BY_ASSISTANT = AUTHORITIES
CONFIDENCES = ("low", "medium", "high")
BODY = "body"
UNPUBLISHED = "/(draft)"  # Drafts are judged at this address, which no list names.
LONGEST_QUOTE = 480  # The length is in characters.


class Location(NamedTuple):
    """A place in a draft where a claim or a remark stands."""

    file: str
    line: int
    where: str = BODY  # The value is BODY, or else the name of a field of the front matter.
    wording: str = ""  # The wording at this place is kept if it differs from the claim's.
    is_shared: bool = False  # A shared text is shown without its page, as on a social network.


class Quotation(NamedTuple):
    """A quote from a source, given as evidence for a verdict."""

    source: str
    quote: str
    primary: bool = False
    checked: bool = True  # The script looks for the quote in the source, which it cannot do for a command.


class ClaimJudgement(NamedTuple):
    """The verdict on a claim, with who gave it and on what evidence."""

    verdict: Verdict = UNVERIFIED
    judge: Authority = NOBODY
    reason: str = "It links to no source, and no facts list covers it."
    evidence: Sequence[Quotation] = ()
    confidence: str = "low"
    correction: str = ""
    framing: str = ""  # For a drift, the assistant says here how the meaning has shifted.
    searched: Sequence[str] = ()
    audit: Sequence[str] = ()  # These notes say what the script lowered or set aside, and why.
    overruled: str = ""  # The script's own correction is kept here if an answer replaced it.
    date: str = ""


NOT_JUDGED = ClaimJudgement()


class Claim(NamedTuple):
    """A sentence that asserts something, with every place where it stands and the verdict on it."""

    id: str
    text: str
    locations: Sequence[Location]
    types: Sequence[str] = ()  # `types_of` says what kinds of assertion the claim makes.
    flags: Sequence[str] = ()  # `flags_of` says what makes its wording suspect.
    links: Sequence[str] = ()
    look_in: Sequence[str] = ()  # An assistant should look for evidence in these places.
    judgement: ClaimJudgement = NOT_JUDGED
    part_of: str = ""  # A claim that the assistant added has the id of the most similar sentence here.
    is_told_by_part: bool = False  # The claim's fault is reported with a part that was split off it.


class Remark(NamedTuple):
    """A fault in a draft that is not a verdict on a claim."""

    kind: str  # The kinds are "retired phrase", "dead link", "navigation" and "heading".
    location: Location
    text: str
    must_fix: bool = True


class Statement(NamedTuple):
    """A sentence of a draft or a source."""

    text: str
    prose: str  # The prose is the sentence with its code blanked out by underscores.
    figures: Sequence[Figure]
    language: Language
    links: Sequence[str]
    lines: range
    passage: Passage
    span: range  # The offsets count from the start of the whole text; see Passage.start.


@dataclass(frozen=True)
class Draft:
    """A text under review, with its sentences and its mentions of the list."""

    file: str
    page: Page
    statements: Sequence[Statement]
    added: Collection[int] | None = None  # These are the lines that a diff adds. None stands for all lines.
    repository: str = ""  # The path names the root of the repository that holds the draft.
    own_name: Cues = frozenset()  # These roots of the site's name occur in the draft.
    judged: Sequence[Finding] = ()  # The mentions of the list's facts and phrases are in the order of the text.

    @cached_property
    def starts(self) -> list[int]:
        """Return the offset of each mention in `judged`."""
        return [row.position.offset for row in self.judged]

    @cached_property
    def cells(self) -> dict[int, list[Passage]]:
        """Return the table cells, grouped by the line of their row."""
        return grouped((passage for passage in self.page.passages if passage.role == "cell"), attrgetter("line"))

    def is_reviewed(self, lines: Iterable[int]) -> bool:
        """Return whether any of the lines is under review. With a diff, only added lines are."""
        return self.added is None or any(line in self.added for line in lines)


@dataclass
class Review:
    """The result of checking drafts, or the list's own sources."""

    today: date
    files: Sequence[str]
    claims: list[Claim] = field(default_factory=list)
    stances: list[tuple[Location, str]] = field(default_factory=list)  # A stance is an opinion, and gets no verdict.
    remarks: list[Remark] = field(default_factory=list)
    siblings: dict[str, list[str]] = field(default_factory=dict)  # Each draft's file maps to its parallel guides.
    notes: list[str] = field(default_factory=list)

    @property
    def has_faults(self) -> bool:
        return any(map(must_fix, self.claims)) or any(remark.must_fix for remark in self.remarks)


def must_fix(claim: Claim) -> bool:
    """Return whether a claim has to be fixed.

    A contradiction always has to. A drift has to if the confidence is high, or if the sentence is shown without its
    page.
    """
    verdict, is_social = claim.judgement.verdict, any(place.is_shared for place in claim.locations)
    return verdict == CONTRADICTED or (verdict == DRIFT and (is_social or claim.judgement.confidence == "high"))


# --- What a draft asserts ---

PRODUCT_NAME = r"[A-Z][\w.+#]{0,30}"
NO_AMOUNT_FOLLOWS = r"(?! ?%| (?:per|[mbt]r?illion))"
VERSION_PARTS = (
    r"\b[vV]\d+(?:\.\d+)*\b",  # v2.1
    r"\b\d+\.\d+\.(?:\d{1,2}|x)\b(?!\.?\d)|\b\d+\.x\b",  # 2.1.3 or 2.x
    r"\b(?i:version|release) \d+(?:\.\d+)*",  # version 2
    rf"(?<=\w )(?!EUR|USD|GBP|CHF)[a-z]{{0,9}}{PRODUCT_NAME} \d+\.\d+\b{NO_AMOUNT_FOLLOWS}",  # on Go 1.2
    rf"^{PRODUCT_NAME} \d+\.\d+(?= [a-z]+(?:s|ed)\b)",  # Go 1.2 adds
)
VERSION = re.compile("|".join(VERSION_PARTS))
# An arrow parts the steps of a menu path, and NAVIGATION matches a whole path such as "Settings > Billing".
ARROW = r"(?: ?(?:→|->|›|▸) ?| [>»] )"
NAVIGATION = re.compile(
    rf"\b[^\W\d]\w*(?:{ARROW}[A-ZÄÖÜ]\w*(?: [\w&]+){{0,3}}?(?={ARROW})){{0,8}}{ARROW}[A-ZÄÖÜ]\w*(?: [A-Z]\w*){{0,3}}"
)
FILE_NAME = re.compile(r"(?i).*\.(?:png|jpe?g|gif|svg|webp|avif)|[\w@.-]+")
# FLAG_OR_COMMAND matches code that starts like a flag, an endpoint, a variable, a call or a command.
FLAG_OR_COMMAND = re.compile(r"--?[a-zA-Z]|/\w|[A-Z][A-Z\d_]{2}|[a-zA-Z][\w-]*(?:[_.][a-zA-Z]|\(| +[a-z-]|[a-z][A-Z])")
BARE_FLAG = re.compile(r"(?<!\S)--[a-z]{2}")
HUNK = re.compile(r"@@ -\d+(?:,(?P<old>\d{1,9}))? \+(?P<start>\d{1,9})(?:,(?P<new>\d{1,9}))? @@")
COLOUR = re.compile(r"\x1b\[[\d;]*m")  # A diff may hold a terminal's colour codes.
DIFF_START = re.compile(r"\s*(?:diff -|(?:commit|From) [0-9a-f]{40}|--- .*\n\+\+\+ )")
MAX_PLACES_TO_LOOK = 3  # A claim names at most this many places to look in.
FEWEST_WORDS = 3  # A sentence needs this many words to assert anything.
LONGEST_POINTER = 8  # A sentence such as "See the price list" has at most this many words.
VERB_WITHIN = 3  # A verb is sought within this many words, counting its subject.
# A heading or menu path is usual if FEWEST_GUIDES parallel guides have it. A menu path must also stand in the share
# USUAL_PATH_SHARE of them.
FEWEST_GUIDES, USUAL_PATH_SHARE = 3, 0.75
LARGE_MONEY = 100_000  # A sum of money is a statistic from this amount on.
# A round count is a multiple of 50. A round multiplier is a multiple of 5, or of 0.5 up to SMALL_MULTIPLE.
ROUND_COUNTS, ROUND_MULTIPLES, SMALL_MULTIPLE = 50, 5, 12
# A restatement may replace one root in six, and the shorter claim must have this share of the longer one's roots.
WORDS_PER_REPLACED, KEPT_SHARE = 6, 0.6
MAX_COMPARED_CLAIMS = 300  # A claim in the front matter is compared with at most this many others.


class Sense(NamedTuple):
    """Whether a sentence is negated, and which way it says that something moves."""

    negates: bool
    trends: Collection[str]  # The collection holds "rising", "falling", both or neither.

    def opposes(self, other: Sense) -> bool:
        is_reversed = self.trends and other.trends and set(self.trends).isdisjoint(other.trends)
        return self.negates != other.negates or bool(is_reversed)


def sense_of(statement: Statement) -> Sense:
    """Return a sentence's negation and trends. A bound such as "more than 5" does not count as a rise."""
    language = statement.language
    bounds = {word for figure in statement.figures for word in figure.before[len(figure.lead) :]}
    words = [word for word in words_of(statement.text) if word not in bounds]
    trends = {name for name in ("rising", "falling") if has_cue(words, getattr(language, name))}
    return Sense(has_cue(words, language.negation), trends)


def without_code(passage: Passage) -> str:
    """Return the passage's text with its code spans blanked, except those that are a number or a menu path."""
    text = passage.text
    edges = [at for at, mark in passage.marks if mark == CODE]
    for start, end in zip(edges[::2], edges[1::2]):
        code = text[start:end]
        if not re.fullmatch(r"\d+(?:[.,]\d+)?%?", code) and not NAVIGATION.search(code):
            text = text[:start] + "_" * len(code) + text[end:]
    return text


def spans_with_citations(text: str, language: Language) -> list[tuple[int, int]]:
    """Return the spans of the sentences. A "(Source)" after a full stop stays with the sentence before it."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text, language):
        citation = CITATION.match(text, start, end) if spans else None
        if citation:
            spans[-1] = spans[-1][0], citation.end()
        rest = citation.end() + 1 if citation else start
        if rest < end:
            spans.append((rest, end))
    return spans


def statement_of(passage: Passage, prose: str, start: int, end: int, language: Language) -> Statement:
    notation = language_named(passage.lang) or language
    sentence = read_sentence(passage._replace(text=prose), start, end, notation)
    links = [target for _, target in passage.links_in(start, end)]
    lines = range(passage.line_at(start), passage.line_at(end - 1) + 1)
    text = " ".join(filter(None, (passage.text[start:end], passage.caption.partition(CARD_LINE)[0])))
    figures = list(figures_of(sentence))
    span = range(passage.start + start, passage.start + end)
    return Statement(text, prose[start:end], figures, sentence.language, links, lines, passage, span)


def is_running_text(passage: Passage) -> bool:
    """Return whether a passage was written to be read, unlike code, a menu, a file name or a setting."""
    if passage.role in ("code", "address", "property", "option", "step", "furniture", "cell"):
        return False
    if passage.where == ALT_TEXT:
        return not FILE_NAME.fullmatch(passage.text)
    return passage.where != STRUCTURED or passage.text.count(" ") >= CARD_WORDS


def statements_in(page: Page, listed_language: str = "") -> list[Statement]:
    language = page_language(page, listed_language)
    statements = []
    for at, passage in enumerate(page.passages):
        if is_running_text(passage):
            titled, prose = with_titles(page.passages, at), without_code(passage)
            spans = spans_with_citations(passage.text, language)
            statements += [statement_of(titled, prose, *span, language) for span in spans]
    return statements


def lone_statement(text: str, expected: Language = DEFAULT_LANGUAGE) -> Statement:
    """Return a Statement for a text that stands on no page, such as a claim or a quote."""
    text = text[:MAX_SENTENCE]
    return statement_of(Passage(text, PAGE_TEXT, 0), text, 0, len(text), likeliest_language(words_of(text), expected))


def is_version(figure: Figure) -> bool:
    start = figure.span[0]
    return any(found.start() <= start < found.end() for found in VERSION.finditer(figure.sentence.text))


def is_quantity(figure: Figure) -> bool:
    """Return whether a figure is a quantity. Dates and years are; "Step 2", "Python 3.12" and phone numbers are not."""
    is_name = is_numbering(figure) and not figure.could_be_year
    return figure.kind not in ("identifier", "scale") and not is_version(figure) and not is_name


def is_checkable(figure: Figure) -> bool:
    """Return whether a figure is a quantity, or the number of a standard such as "ISO 27001"."""
    name = figure.sentence.written(figure.amount.first - 1)
    return is_quantity(figure) or (len(name) > 2 and name.isupper() and not is_version(figure))


def code_in(statement: Statement) -> list[str]:
    spans = (statement.text[slice(*blank.span())] for blank in re.finditer("_{2,}", statement.prose))
    return [code for code in spans if code.strip("_")]


def describes_behaviour(statement: Statement) -> bool:
    """Return whether a sentence says what a flag, a setting, a command or an endpoint does."""
    words, code = words_of(statement.prose), code_in(statement)
    if len(words) < FEWEST_WORDS or statement.passage.role == "heading":
        return False
    if code and has_cue(words, statement.language.controls):
        return True
    return any(map(FLAG_OR_COMMAND.match, code)) or bool(BARE_FLAG.search(statement.prose))


def is_hearsay(statement: Statement) -> bool:
    """Return whether a sentence passes on a rumour, as in "I heard" or "a friend said"."""
    language, words = statement.language, words_of(statement.prose)
    told = (words[at : at + VERB_WITHIN] for at, word in enumerate(words) if word in language.acquaintances)
    return has_cue(words, language.hearsay) or any(has_cue(each, language.attribution) for each in told)


def is_pointer(statement: Statement) -> bool:
    """Return whether a sentence only points elsewhere, as "More details here" and "See the price list" do."""
    language, words = statement.language, words_of(statement.prose)
    if words[:1] and words[0] in language.pointing:
        return len(words) <= LONGEST_POINTER
    return roots_of(words, language) <= roots_of(language.pointing | language.pointed_at, language)


def is_mere_praise(statement: Statement) -> bool:
    """Return whether hardly more than a subject is left of a sentence once its praise is taken out."""
    language, words = statement.language, words_of(statement.prose)
    praise = chain.from_iterable(map(str.split, language.boilerplate | language.stances))
    return len(roots_of(words, language) - roots_of(praise, language)) < FEWEST_WORDS


def types_of(statement: Statement) -> list[str]:
    """Return the kinds of checkable assertion that a sentence makes, such as "number" or "version"."""
    language, words = statement.language, words_of(MISLEADING_CUES.sub("", statement.prose))
    tests = {
        "number": any(map(is_checkable, statement.figures)) or has_cue(words, language.amounts),
        "version": VERSION.search(statement.prose),
        "temporal": has_cue(words, language.timely),
        "attribution": has_cue(words, language.attribution | language.hearsay),
        "citation": any(map(is_web_address, statement.links)),
        "navigation": NAVIGATION.search(statement.prose),
        "behaviour": describes_behaviour(statement),
    }
    types = [name for name, holds in tests.items() if holds]
    if statement.passage.role == "links":
        return []
    if types:
        is_only_a_link = set(types) <= {"citation", "attribution"} and "citation" in types
        return [] if is_only_a_link and is_pointer(statement) else types
    is_listed = statement.passage.role == "listed" and len(words) >= FEWEST_WORDS
    is_praised = has_cue(words, language.boilerplate) and not is_mere_praise(statement)
    return ["statement"] if is_listed or is_praised else []


def is_unrounded(figure: Figure) -> bool:
    """Return whether a figure is more exact than a writer would be without a source, like 37.4%, 41x or 2,347."""
    value = figure.value
    if figure.kind == "multiplier":
        step = ROUND_MULTIPLES if value > SMALL_MULTIPLE else Decimal("0.5")
        return value % step != 0
    if figure.unit == "%":
        return value % 1 != 0
    if figure.kind or figure.could_be_year:
        return False
    return value >= LARGE_COUNT and value % ROUND_COUNTS != 0


def is_statistic(figure: Figure) -> bool:
    """Return whether a figure is a percentage, a multiplier, a score or a large amount."""
    if figure.unit == "%" or figure.kind in ("multiplier", "score"):
        return True
    large = LARGE_MONEY if figure.is_money else LARGE_COUNT
    return figure.value >= large and not figure.could_be_year and not figure.kind


def flags_of(statement: Statement, types: Collection[str]) -> list[str]:
    """Return what makes a sentence suspect: stock praise, or an exact figure or a statistic without a source."""
    words = words_of(statement.prose)
    is_sourced = "citation" in types or has_cue(words, statement.language.attribution)
    figures = list(filter(is_quantity, statement.figures))
    tests = {
        "unrounded": not is_sourced and any(map(is_unrounded, figures)),
        "boilerplate": has_cue(words, statement.language.boilerplate),
        "uncited": not is_sourced and any(map(is_statistic, figures)),
    }
    return [name for name, holds in tests.items() if holds]


def asserts_nothing(statement: Statement) -> bool:
    """Return whether a sentence is a question, or is hedged by a word such as "maybe"."""
    words = words_of(MONTH_OF_MAY.sub("", statement.prose))
    return statement.text.rstrip("\"'”)").endswith("?") or has_cue(words, statement.language.hedges)


def is_stance(statement: Statement) -> bool:
    """Return whether a sentence states an opinion, such as "the best"."""
    words = words_of(NO_STANCE.sub("", statement.prose))
    return has_cue(words, statement.language.stances) and not statement.text.endswith("?")


def claim_id(text: str) -> str:
    return "c" + hashlib.sha256(fold(text).encode()).hexdigest()[:8]


def places_to_look(statement: Statement, routes: Iterable[Route], repository: str) -> list[str]:
    """Return where to seek evidence: the list's sources for the sentence's keywords, the repository, or the web."""
    words = words_of(statement.text)
    places = [route.source for route in routes if names(route.keywords, words)]
    if repository and (code_in(statement) or BARE_FLAG.search(statement.prose)):
        places.append(repository)
    return list(dict.fromkeys(places))[:MAX_PLACES_TO_LOOK] or ["web"]


def claim_of(statement: Statement, draft: Draft, config: Config) -> Claim | None:
    """Return the claim that a sentence makes, judged by the list or by its wording, or None if it makes none."""
    types = types_of(statement)
    flags = flags_of(statement, types)
    links = list(dict.fromkeys(filter(is_web_address, statement.links)))
    judgement = judged_by_list(statement, draft, config)
    is_asserted = (types or flags) and not asserts_nothing(statement)
    # A sentence that the list has judged is a claim despite a hedge: "Our 95 clients may …" does not hedge its figure.
    if not (is_asserted or "citation" in types or judgement.judge):
        return None
    if judgement.judge and not types:  # The list has judged a phone number or a name.
        types = ["statement"]
    if not types:
        judgement = ClaimJudgement(
            UNVERIFIABLE, BY_WORDING, "Praise states nothing that could be checked.", (), "medium"
        )
    elif is_hearsay(statement) and not links:
        judgement = ClaimJudgement(UNVERIFIABLE, BY_WORDING, "Hearsay names no source to check.", (), "medium")
    text, look_in = statement.text, places_to_look(statement, config.routes, draft.repository)
    return Claim(claim_id(text), text, [location_of(draft, statement)], types, flags, links, look_in, judgement)


def approved(fact: Fact) -> str:
    """Return a fact's label with its approved value."""
    return f"{fact.label}: {fact.shown_value}"


def has_another_subject(figure: Figure, own_name: Cues) -> bool:
    """Return whether a figure is said of someone other than the site's owner.

    An example is "Brindle Freight serves 95 clients" in a text that calls the owner by another name.
    """
    language = figure.language
    if not own_name or says_we(figure.before, language) or own_name & roots_of(figure.before, language):
        return False
    sentence, verbs = figure.sentence, language.having | language.founding
    for at, word in enumerate(figure.before, figure.amount.first - len(figure.before)):
        is_name = sentence.written(at).istitle() and word not in language.small | language.now | verbs
        if is_name and language.head != "capital" and has_cue(sentence.words[at + 1 : at + VERB_WITHIN], verbs):
            return True
    return False


def with_passage_offsets(page: Page) -> Page:
    """Return the page with each passage's offset in the whole text, so that mentions can be matched to sentences.

    A cell gets the offset at which its text stands in its row.
    """
    passages: list[Passage] = []
    row, end = Passage("", "", 0), 0
    for passage in page.passages:
        if passage.role == "cell":
            start = row.start + max(0, row.text.find(passage.text))
            row = row._replace(text=row.text.replace(passage.text, " " * len(passage.text), 1))
        else:
            start, end = end, end + len(passage.text) + 1
            row = passage._replace(start=start)
        passages.append(passage._replace(start=start))
    return page._replace(passages=passages)


def judged_draft(file: str, page: Page, config: Config) -> Draft:
    """Judge a page against the list, and return it as a Draft.

    A draft has no address yet. So facts that are limited to certain pages do not apply to it, and every retired phrase
    does.
    """
    page = with_passage_offsets(page)._replace(url=UNPUBLISHED, source="")
    phrases = [phrase._replace(scope=EVERYWHERE) for phrase in config.phrases]
    judged = judge_alone(page, replace(config, phrases=phrases, positioning=None)).judged
    words = words_of(" ".join(passage.text for passage in page.passages))
    own_name = SiteName(config.site).words() & roots_of(words, DEFAULT_LANGUAGE)
    statements = statements_in(page, config.language)
    return Draft(file, page, statements, own_name=own_name, judged=sorted(judged, key=attrgetter("position.offset")))


def mentions_in(statement: Statement, draft: Draft) -> list[Finding]:
    """Return the mentions of facts in a sentence, outside its code.

    A correct name is left out, because it verifies nothing.
    """
    span = statement.span
    rows = draft.judged[bisect_left(draft.starts, span.start) : bisect_left(draft.starts, span.stop)]
    rows = [row for row in rows if row.kind == "fact" and row.where != LINKS]
    in_prose = (row for row in rows if statement.prose[row.position.offset - span.start] != "_")
    return [row for row in in_prose if row.status != OK or row.value is not None or DIGIT.search(row.snippet.match)]


def says_more(statement: Statement, draft: Draft, facts: Collection[Fact]) -> bool:
    """Return whether a sentence says more than the list covers.

    The list covers its values, the facts' own words, the firm's name and the words that only join these. A negation, an
    opinion or a word such as "only" always says more.
    """
    language, span = statement.language, statement.span
    rows = draft.judged[bisect_left(draft.starts, span.start) : bisect_left(draft.starts, span.stop)]
    listed = (row.snippet.match for row in rows if row.status == OK)
    named = (f"{fact.label} {' '.join(own_words_of(fact))}" for fact in facts)
    known = roots_of(words_of(" ".join((*listed, *named))), language) | draft.own_name | joining_roots(language)
    words = words_of(CITED_AT_END.sub("", statement.text))
    unknown = (word for word in words if root_of(word, language) not in {"", *known})
    is_stronger = has_cue(words, language.negation | language.absolutes | language.stances)
    return is_stronger or any(not names(chain(*(fact.all_terms for fact in facts)), (word,)) for word in unknown)


@cache
def joining_roots(language: Language) -> Cues:
    """Return the roots of the words that state a figure and add nothing to it, such as "serves", "now" and "costs"."""
    fields = ("we", "having", "stating", "now", "copulas", "links", "total", "offers", "since", "founding", "calling")
    words = chain(*(getattr(language, name) for name in fields), language.durations, language.rates, LEGAL_FORMS)
    return roots_of(words_of(" ".join(words)), language)


def judged_by_list(statement: Statement, draft: Draft, config: Config) -> ClaimJudgement:
    """Return the list's verdict on a sentence. The sentence is verified only if the list covers all that it says."""
    rows = mentions_in(statement, draft)
    if not rows:
        return NOT_JUDGED
    facts = dict.fromkeys(config.fact_by_id[row.subject] for row in rows)
    evidence = [Quotation("the facts list", approved(fact), primary=True) for fact in facts]
    hedged = {each.at for each in statement.figures if has_cue(each.before, statement.language.hedges)}
    hedged |= {each.at for each in statement.figures if has_another_subject(each, draft.own_name)}
    if wrong := [row for row in rows if row.is_raised and row.position.offset not in hedged]:
        correction = "; ".join(f"{approved(config.fact_by_id[row.subject])}, not {row.snippet.match}" for row in wrong)
        reason = 'It rounds a fact that has no "rounding" in the list.'
        reason = reason if all(row.evidence.is_rounding for row in wrong) else "It differs from the facts list."
        return ClaimJudgement(CONTRADICTED, BY_LIST, reason, evidence, "high", correction)
    if any(row.status != OK or row.evidence.is_qualified or row.position.offset in hedged for row in rows):
        reason = "The facts list bears on it, but the sentence may mean something else."
        return ClaimJudgement(INCONCLUSIVE, NOBODY, reason, evidence)
    covered = {at for row in rows for at in range(row.position.offset, row.position.offset + len(row.snippet.match))}
    if rest := ", ".join(each.written for each in statement.figures if is_quantity(each) and each.at not in covered):
        return ClaimJudgement(INCONCLUSIVE, NOBODY, f"The facts list bears on it, but does not cover {rest}.", evidence)
    if says_more(statement, draft, facts):
        return ClaimJudgement(
            INCONCLUSIVE, NOBODY, "Its figures agree with the facts list, but it says more.", evidence
        )
    return ClaimJudgement(VERIFIED, BY_LIST, "Its figures agree with the facts list.", evidence, "high")


# --- Merging repeated claims ---


@lru_cache(maxsize=1000)
def figures_and_roots_of(text: str) -> tuple[object, Cues]:
    statement = lone_statement(text)
    figures = {(figure.value, figure.unit, figure.qualifier) for figure in statement.figures}
    return (figures, sense_of(statement)), roots_of(words_of(text), statement.language)


def is_restatement(one: Claim, other: Claim) -> bool:
    """Return whether two claims state the same figures in the same sense, and in nearly the same words.

    A few words may be added or left out, but hardly any may be replaced.
    """
    (point, roots), (other_point, other_roots) = figures_and_roots_of(one.text), figures_and_roots_of(other.text)
    fewer, more = sorted((roots, other_roots), key=len)
    replaced_allowed = len(fewer) // WORDS_PER_REPLACED
    return point == other_point and len(fewer - more) <= replaced_allowed and len(fewer) >= KEPT_SHARE * len(more)


def claim_repeated_by(claim: Claim, kept: Mapping[str, Claim]) -> Claim | None:
    """Return the kept claim that this one repeats, if any.

    The repeat must be word for word, except that a claim in the front matter may be a restatement.
    """
    place, same = claim.locations[0], kept.get(claim.id)
    if same or place.where == BODY or claim.links:
        return same
    in_file = (other for other in kept.values() if other.locations[0].file == place.file)
    return next((other for other in islice(in_file, MAX_COMPARED_CLAIMS) if is_restatement(claim, other)), None)


def merged(claims: Iterable[Claim]) -> list[Claim]:
    """Merge repeated claims into one with several locations. A repeat that cites other links gets its own id."""
    kept: dict[str, Claim] = {}
    for claim in sorted(claims, key=lambda claim: claim.locations[0].where != BODY):
        cites_another = claim.id in kept and claim.links and kept[claim.id].links != claim.links
        new = claim._replace(id=claim_id(" ".join((claim.text, *claim.links)))) if cites_another else claim
        if twin := claim_repeated_by(new, kept):
            flags = list(dict.fromkeys((*twin.flags, *{"boilerplate"}.intersection(new.flags))))
            place = new.locations[0]._replace(wording="" if new.text == twin.text else new.text)
            new = twin._replace(locations=[*twin.locations, place], flags=flags)
        kept[new.id] = new
    return list(kept.values())


# --- Reviewing drafts ---


def location_of(draft: Draft, statement: Statement) -> Location:
    """Return where a sentence stands. For a table row, the wording names each cell with its header."""
    passage = statement.passage
    where = BODY if passage.where == PAGE_TEXT else passage.where
    cells = draft.cells.get(passage.line, ()) if passage.role == "row" else ()
    with_heads = ", ".join(f"{cell.titles[-1]}: {cell.text}" for cell in cells if cell.titles)
    return Location(draft.file, statement.lines[0], where, with_heads, passage.role == "shared")


def review_drafts(drafts: Sequence[Draft], config: Config) -> Review:
    """Return a Review of everything that can be said about the drafts without opening a source."""
    review = Review(config.today, [draft.file for draft in drafts])
    claims = []
    for draft in drafts:
        for statement in (each for each in draft.statements if draft.is_reviewed(each.lines)):
            if claim := claim_of(statement, draft, config):
                claims.append(claim)
            if is_stance(statement):
                review.stances.append((location_of(draft, statement), statement.text))
        review.remarks += retired_in(draft, config.phrases)
    order = {file: at for at, file in enumerate(review.files)}
    review.claims = sorted(merged(claims), key=lambda c: (order[c.locations[0].file], c.locations[0].line))
    return review


def retired_in(draft: Draft, phrases: Sequence[Phrase]) -> Iterator[Remark]:
    """Yield a remark for each retired phrase in the lines under review."""
    notes = {phrase.text: phrase.note for phrase in phrases}
    for row in draft.judged:
        if row.kind == "phrase" and row.judgement.standing != "ignored" and draft.is_reviewed([row.position.line]):
            note = f" ({notes[row.subject]})" if notes[row.subject] else ""
            text = f"“{row.subject}” is retired{note}: {row.snippet.text}"
            yield Remark("retired phrase", Location(draft.file, row.position.line), text, must_fix=row.is_raised)


# --- Reading a diff ---


class FileChange(NamedTuple):
    """The lines that a diff adds to one file."""

    paths: Sequence[str]  # The path is given as the diff spells it, and also without a prefix such as "b/".
    added: dict[int, str]  # Each line number maps to the text of the added line.


def diff_path(header: str) -> str:
    """Return the path in a "---" or "+++" line. Git quotes a name beyond ASCII, and spells its bytes in octal."""
    name = header[len("+++ ") :].partition("\t")[0].strip()
    if not name.startswith('"'):
        return name.replace("\\", "/")
    escaped = name.strip('"').replace("%", "%25")
    escaped = re.sub(r"\\([0-3][0-7]{2})", lambda octal: f"%{int(octal[1], 8):02x}", escaped)
    return unquote(re.sub(r"\\(.)", r"\1", escaped))


def file_change(old_header: str, new_header: str) -> FileChange:
    old, new = diff_path(old_header), diff_path(new_header)
    (old_prefix, _, _), (prefix, _, rest) = old.partition("/"), new.partition("/")
    has_prefix = len(prefix) == 1 if old == "/dev/null" else prefix != old_prefix
    return FileChange([new, rest] if has_prefix and rest else [new], {})


def read_hunk(header: str, lines: Iterator[str], change: FileChange) -> None:
    """Consume the lines of one hunk, and record the added ones in `change`."""
    sizes = HUNK.match(header)
    if not sizes:
        raise ValueError(f"“{shortened(header, QUOTED_WORD_LENGTH)}” starts no plain hunk")
    number, old_left, new_left = int(sizes["start"]), int(sizes["old"] or 1), int(sizes["new"] or 1)
    while (old_left > 0 or new_left > 0) and (line := next(lines, None)) is not None:
        mark = line[:1]
        if mark not in "+- \\":
            raise ValueError(f"“{shortened(line, QUOTED_WORD_LENGTH)}” stands inside a hunk")
        if mark == "+":
            change.added[number] = line[1:].strip()
        if mark in ("", " ", "-"):
            old_left -= 1
        if mark in ("", " ", "+"):
            number, new_left = number + 1, new_left - 1


def read_diff(diff: str) -> list[FileChange]:
    """Return what a unified diff adds to each file. A ValueError says what is not understood."""
    changes: list[FileChange] = []
    lines, previous = iter(COLOUR.sub("", diff).split("\n")), ""
    for line in lines:
        if line.startswith("+++ "):
            changes.append(file_change(previous, line))
        elif line.startswith("@@") and changes:
            read_hunk(line, lines, changes[-1])
        elif line.startswith("@@") or (line.startswith("+") and changes):
            raise ValueError(f"“{shortened(line, QUOTED_WORD_LENGTH)}” belongs to no hunk of a file")
        previous = line
    if diff.strip() and not changes and "diff --git " not in diff:
        raise ValueError("it names no file")
    return changes


# --- Parallel guides: files beside a draft that share its structure ---


def headings_of(page: Page) -> dict[Words, str]:
    """Return the text of each heading, keyed by its words."""
    texts = [passage.text for passage in page.passages if passage.role == "heading"]
    return {tuple(filter(is_word, words_of(text))): text for text in texts}


def menu_paths(page: Page) -> dict[Words, tuple[str, int]]:
    """Return the wording and line of each menu path, keyed by its steps."""
    paths = {}
    for passage in page.passages:
        for found in NAVIGATION.finditer(passage.text[:MAX_SENTENCE]):
            steps = tuple(re.split(ARROW, fold(found[0])))
            paths[steps] = found[0], passage.line_at(found.start())
    return paths


def parallel_guides(draft: Draft, beside: Mapping[str, Page]) -> dict[str, Page]:
    """Return the files beside a draft that have mostly the same headings, if the draft has some of those too."""
    headings = {file: headings_of(page).keys() for file, page in beside.items()}
    uses = Counter(chain.from_iterable(headings.values()))
    common = {heading for heading, count in uses.items() if count >= FEWEST_GUIDES}
    ours = headings_of(draft.page).keys()

    def is_parallel(theirs: Collection[Words]) -> bool:
        shared = common.intersection(theirs)
        is_mostly_common = len(shared) >= max(1, (len(theirs) - 1) / 2)  # The title is left out, as each has its own.
        return is_mostly_common and len(shared.intersection(ours)) >= max(1, len(shared) / 3)

    guides = {file: beside[file] for file in beside if is_parallel(headings[file])}
    return guides if len(guides) >= FEWEST_GUIDES else {}


def other_menu_paths(draft: Draft, guides: Collection[Page]) -> Iterator[Remark]:
    """Yield a remark for each menu path of a draft that differs from the one that most parallel guides give."""
    theirs, ours = [menu_paths(page) for page in guides], menu_paths(draft.page)
    uses = Counter(chain.from_iterable(theirs))
    needed = max(FEWEST_GUIDES, USUAL_PATH_SHARE * len(guides))
    shared = [path for path, count in uses.items() if count >= needed and path not in ours]
    for path, (wording, line) in ours.items():
        usual = max(shared, key=lambda other: len({*other} & {*path}), default=())
        is_rival = {*usual} & {*path} or (usual and len(ours) == len(shared) == 1)
        if is_rival and uses[path] < 2 and draft.is_reviewed([line]):
            said, _ = next(paths[usual] for paths in theirs if usual in paths)
            text = f"It says “{wording}”, where {uses[usual]} parallel guides say “{said}”."
            yield Remark("navigation", Location(draft.file, line), text)


def differences_from_guides(draft: Draft, guides: Collection[Page]) -> Iterator[Remark]:
    """Yield a remark wherever a draft differs from what its parallel guides have in common."""
    yield from other_menu_paths(draft, guides)
    first, *others = map(headings_of, guides)
    for key, text in first.items():
        if all(key in each for each in others) and key not in headings_of(draft.page):
            question = f"Its parallel guides all have a section “{text}”. Should this one?"
            yield Remark("heading", Location(draft.file, 1), question, must_fix=False)


# ==================================================================================================
# 27. Citations
# ==================================================================================================
# This section compares a claim with the page that it cites, and returns the closest passage. It verifies or contradicts
# the claim only if the page has the very same sentence or clearly another figure. Similar wording verifies nothing,
# because the same words may say the opposite.
# In the code, `ours` is a figure of the claim and `theirs` is a figure of the source. An echo is a figure of the source
# that supports ours, and a rival is one that gives another value for the same thing.

# These thresholds were chosen on labelled claims, above all to keep wrong verdicts few. A share is a part of the
# claim's weighted words.
# A rival's affinity must exceed the echo's by this much. The second value applies if the claim's figure has a
# qualifier, or if the page has that figure too.
RIVAL_LEAD, CONTESTED_RIVAL_LEAD = 0.15, 0.45
RIVAL_SHARE_NEAR, RIVAL_SHARE_ON_PAGE, SAME_SENTENCE_SHARE = 0.3, 0.65, 0.9
NEIGHBOURS_WEIGHT, FIGURES_WEIGHT, OTHER_FIGURES_WEIGHT = 0.3, 0.6, 0.2
CLOSENESS_DECAY = 0.8  # A word's closeness to a figure is multiplied by this for each word with a root between them.
PUNCTUATION_DISTANCE = {",": 3, ";": 3, ".": 9}  # Each mark counts as this many words.
SLIPPED_YEARS = 30  # One year may be a mistake for another that is at most this far away.
QUOTE_STEP = 8  # The starts that are tried for a quote are this many words apart.
CONTEXT_SENTENCES = 3  # A quote may take in this many sentences on either side.
MONTH_LETTERS = 3  # Months are compared by their first letters.
SORT_OF_KIND = {"range": "", "score": "", "date": "day"}


def sort_of(figure: Figure) -> str:
    """Return a figure's sort: "year", its unit or its kind. Only figures of one sort are compared."""
    if figure.could_be_year and not figure.qualifier:
        return "year"
    if figure.unit:
        return figure.unit.replace("USD", "$")
    return SORT_OF_KIND.get(figure.kind, figure.kind)


def counted_things(figure: Figure) -> Cues:
    """Return the roots of what a figure counts, or else of its label or the word before it. A day gives its month."""
    language = figure.language
    if sort_of(figure) == "day":
        around = (*figure.before[-1:], *figure.after[:NEXT_TO])
        return frozenset(word[:MONTH_LETTERS] for word in around if word in language.months)
    after = figure.after[1:] if figure.kind == "ordinal" else figure.after
    nouns = noun_phrase(after, language)[:NEXT_TO]
    return roots_of(nouns or figure.label_words or figure.lead[-1:], language)


def is_same_thing(ours: Figure, theirs: Figure) -> bool | None:
    """Return whether two figures are of one sort and count the same thing, or None if the text does not say."""
    if sort_of(ours) != sort_of(theirs):
        return False
    if sort_of(ours) == "year" or ours.unit or counted_things(ours) & counted_things(theirs):
        return True
    both_say = ours.nouns and theirs.nouns and not ours.kind
    if both_say or sort_of(ours) == "day":
        return False
    return None


def is_value_or_rounding(figure: Figure, exact: Decimal) -> bool:
    """Return whether a figure is the exact value, an honest rounding of it, or its decade or century."""
    if figure.kind == "decade":
        is_century = figure.value % 100 == 0 and figure.value < MILLENNIUM  # "the 1800s"
        return 0 <= exact - figure.value < (100 if is_century else 10)
    if figure.value == exact:
        return True
    return not figure.kind and not figure.could_be_year and is_honest_rounding(figure, exact)


def bears_out(theirs: Figure, ours: Figure) -> bool:
    """Return whether a figure of the source supports a figure of the claim."""
    if {ours.qualifier, theirs.qualifier} in ({"over", "under"}, {"over", "nearly"}):
        return False
    is_only_a_limit = theirs.qualifier == "under" and ours.qualifier != "under"
    if is_only_a_limit or (theirs.kind == "range" and not ours.kind):
        return False
    return is_value_or_rounding(ours, theirs.value) and is_same_thing(ours, theirs) is not False


def is_rival(theirs: Figure, ours: Figure) -> bool:
    """Return whether the source's figure gives the same thing another value, which no rounding or bound explains."""
    if {ours.kind, theirs.kind} & {"range", "decade"} or not is_same_thing(ours, theirs):
        return False
    low, high = sorted((ours, theirs), key=attrgetter("value"))
    if low.qualifier == "over" or high.qualifier == "under":
        return False
    if is_value_or_rounding(low, high.value) or is_value_or_rounding(high, low.value):
        return False
    if ours.kind != "identifier":
        return True
    name = ours.before[-1:]
    return name == theirs.before[-1:] and ours.language.the.isdisjoint(name)


def closeness(figure: Figure) -> dict[str, float]:
    """Return a weight for the root of each word around a figure. A nearer word weighs more."""
    near: dict[str, float] = {}
    for side in (figure.after, figure.before[::-1], figure.label_words):
        distance = 0
        for word in side:
            distance += PUNCTUATION_DISTANCE.get(word, 0)
            if root := root_of(word, figure.language):
                near[root] = max(near.get(root, 0), CLOSENESS_DECAY**distance)
                distance += 1
    return near


class CitedPage:
    """A cited page, ready to be searched for the passage that a claim rests on."""

    def __init__(self, page: Page) -> None:
        shown = [each for each in page.passages if each.where in (PAGE_TEXT, LLMS) and each.role != "cell"]
        shown = shown or list(page.passages)
        self.text = " ".join(passage.text for passage in shown)
        self.language = page_language(page)
        self.statements = statements_in(page._replace(passages=shown))
        self.roots = list(map(self.roots_in, self.statements))
        self.figures = [(at, figure) for at, each in enumerate(self.statements) for figure in each.figures]
        self.title = roots_of(words_of(f"{page.title} {page.h1}"), self.language)
        self.frequency = Counter(chain(self.title, *self.roots))

    @staticmethod
    def roots_in(statement: Statement) -> Cues:
        words = words_of(re.sub(WEB_ADDRESS, "", statement.text))
        if statement.figures:
            words += statement.figures[0].label_words
        return roots_of(words, statement.language)

    def weight(self, root: str) -> float:
        """Return the weight of a root. Rare roots weigh most, and one that the page lacks counts as rare."""
        return math.log(2 + len(self.roots) / max(1, self.frequency[root]))


class Match(NamedTuple):
    """A figure of the source, with a score for how surely it is about the same thing as a figure of the claim."""

    affinity: float
    at: int  # The index is that of the figure's sentence in the source.
    figure: Figure


class ClaimComparison:
    """The comparison of one claim with one source."""

    def __init__(self, text: str, source: CitedPage) -> None:
        self.source, self.claim = source, lone_statement(text, source.language)
        self.weights = {root: source.weight(root) for root in sorted(roots_of(words_of(text), self.claim.language))}
        self.total_weight = sum(self.weights.values()) or 1
        self.figures = [figure for figure in self.claim.figures if figure.kind not in ("scale", "time")]
        self.echoes = [self.best(ours, bears_out) for ours in self.figures]
        self.rivals = [self.best(ours, self.is_unmatched_rival) for ours in self.figures]

    def share(self, *places: Collection[str]) -> float:
        """Return the share of the claim's weighted words that stand in any of these collections of roots."""
        found = sorted(set().union(*(self.weights.keys() & place for place in places)))
        return sum(map(self.weights.__getitem__, found)) / self.total_weight

    def share_near(self, at: int, reach: int) -> float:
        """Return the share of the claim's words in the page's title and within `reach` sentences of sentence `at`."""
        return self.share(self.source.title, *self.source.roots[max(0, at - reach) : at + reach + 1])

    def share_of_figures(self, figures: Sequence[Figure], at: int) -> float:
        """Return the share of the figures that sentence `at` of the source supports."""
        here = self.source.statements[at].figures
        borne_out = [ours for ours in figures if any(bears_out(theirs, ours) for theirs in here)]
        return len(borne_out) / (len(figures) or 1)

    def likeness(self, at: int) -> float:
        """Score how like the claim a sentence is, by its words, its neighbours' words and its figures."""
        figures = self.share_of_figures(self.figures, at)
        return self.share(self.source.roots[at]) + NEIGHBOURS_WEIGHT * self.share_near(at, 1) + FIGURES_WEIGHT * figures

    def affinity(self, ours: Figure, theirs: Figure, at: int) -> float:
        """Score how surely two figures are about the same thing.

        The score rests on the two sentences, the words next to the two figures, and the claim's other figures.
        """
        mine = {root: self.weights.get(root, 0) * near for root, near in closeness(ours).items()}
        other = closeness(theirs)
        local = sum(weight * other.get(root, 0) for root, weight in mine.items()) / (sum(mine.values()) or 1)
        company = self.share_of_figures([figure for figure in self.figures if figure is not ours], at)
        return (self.share_near(at, 0) + local) / 2 + OTHER_FIGURES_WEIGHT * company

    def is_unmatched_rival(self, theirs: Figure, ours: Figure) -> bool:
        """Return whether a figure of the source is a rival of ours and supports no figure of the claim."""
        return is_rival(theirs, ours) and not any(bears_out(theirs, figure) for figure in self.figures)

    def best(self, ours: Figure, relation: Callable[[Figure, Figure], bool]) -> Match | None:
        """Return the source's figure with the highest affinity among those that stand in this relation to ours."""
        matches = (
            Match(self.affinity(ours, theirs, at), at, theirs)
            for at, theirs in self.source.figures
            if relation(theirs, ours)
        )
        return max(matches, key=attrgetter("affinity"), default=None)

    def leads(self) -> list[float]:
        """Return, for each figure of the claim, how far its best echo is ahead of its best rival in affinity."""

        def affinity(match: Match | None) -> float:
            return match.affinity if match else 0

        return [affinity(echo) - affinity(rival) for echo, rival in zip(self.echoes, self.rivals)]

    def source_has_claims_names(self) -> bool:
        """Return whether the source has every name in the claim. A language that capitalises nouns always passes."""
        language = self.claim.language
        names = set(words_of(" ".join(re.findall(r"(?<=. )[\"“(]?[A-Z]\w+", self.claim.text)))) - language.months
        return language.head == "capital" or all(self.source.frequency[root] for root in roots_of(names, language))

    def has_same_sense(self, at: int) -> bool:
        return not sense_of(self.claim).opposes(sense_of(self.source.statements[at]))

    def contradiction(self) -> tuple[Figure, Match] | None:
        """Return the one figure of the claim for which the source clearly has another, with that rival, or None."""
        if (
            not self.figures
            or self.share(self.source.frequency) < RIVAL_SHARE_ON_PAGE
            or not self.source_has_claims_names()
        ):
            return None
        lead, weakest = min((lead, at) for at, lead in enumerate(self.leads()))
        ours, rival = self.figures[weakest], self.rivals[weakest]
        if not rival or not all(echo for at, echo in enumerate(self.echoes) if at != weakest):
            return None
        is_contested = ours.qualifier or any(theirs.value == ours.value for _, theirs in self.source.figures)
        needed = CONTESTED_RIVAL_LEAD if is_contested else RIVAL_LEAD
        if -lead < needed or self.share_near(rival.at, 1) < RIVAL_SHARE_NEAR or not self.has_same_sense(rival.at):
            return None
        is_same_sentence = not is_contested and self.share_near(rival.at, 0) > SAME_SENTENCE_SHARE
        return (ours, rival) if is_same_sentence or is_likely_slip(ours, rival.figure) else None

    def quote(self, at: int, with_context: bool = False) -> str:
        """Return a sentence of the source, or the part of a long one that shares most with the claim."""
        text, language = self.source.statements[at].text, self.source.language
        if len(text) <= LONGEST_QUOTE:
            return self.in_context(at) if with_context else text
        latest = len(text) - LONGEST_QUOTE + NEARBY_TEXT
        starts = [0, *(space.end() for space in re.finditer(" ", text[:latest]))]
        parts = (shortened(text[start:], LONGEST_QUOTE).rstrip("…") for start in starts[::QUOTE_STEP])
        return max(parts, key=lambda part: self.share(roots_of(words_of(part), language)))

    def bears_on_claim(self, at: int) -> bool:
        if not 0 <= at < len(self.source.statements):
            return False
        return bool(self.share(self.source.roots[at]) or self.share_of_figures(self.figures, at))

    def in_context(self, at: int) -> str:
        """Return a sentence with its neighbours, as far as they bear on the claim and fit into a quote."""
        quote, first, last = self.source.statements[at].text, at, at
        neighbours = (at + side * step for step in range(1, CONTEXT_SENTENCES + 1) for side in (1, -1))
        for other in filter(self.bears_on_claim, neighbours):
            start, end = min(first, other), max(last, other)
            text = " ".join(each.text for each in self.source.statements[start : end + 1])
            if len(text) <= LONGEST_QUOTE and text in self.source.text:
                quote, first, last = text, start, end
        return quote


def is_likely_slip(ours: Figure, theirs: Figure) -> bool:
    """Return whether the claim's figure may be a mistake for the source's.

    The two must be of similar size. Ours must not be a bound ("after 1921"), and theirs must not be a part ("the last
    four years").
    """
    language = ours.language
    low, high = sorted((abs(ours.value), abs(theirs.value)))
    is_of_a_size = high - low <= SLIPPED_YEARS if sort_of(ours) == "year" else high <= 10 * low
    is_part = cue_at_end(theirs.lead, language.part) and theirs.lead[-1] not in ours.lead
    return is_of_a_size and not is_part and not cue_at_end(ours.lead, language.absolutes)


def same_sentence(text: str, source: CitedPage) -> str:
    """Return the sentence of the source that equals the claim word for word, or an empty string.

    A part of a sentence is not enough, because the rest may deny it.
    """
    wanted = fold(CITED_AT_END.sub("", text)).rstrip(". ")
    if len(words_of(wanted)) <= FEWEST_WORDS:
        return ""
    stated = (each.text for each in source.statements if each.passage.role != "quote")
    return next((sentence for sentence in stated if fold(sentence).rstrip(". ") == wanted), "")


def spot_check(text: str, address: str, source: CitedPage) -> ClaimJudgement:
    """Judge a claim by a page that it cites.

    A wrong verdict is far worse than none, so most claims come out inconclusive.
    """
    if not source.statements:
        return ClaimJudgement(UNVERIFIED, BY_LINK, f"{address} has no text to check it against.")
    if sentence := same_sentence(text, source):
        evidence = [Quotation(address, shortened(sentence, LONGEST_QUOTE).rstrip("…"))]
        return ClaimJudgement(VERIFIED, BY_LINK, "Its source has this very sentence.", evidence, "medium")
    comparison = ClaimComparison(text, source)
    closest = max(range(len(source.statements)), key=comparison.likeness)
    if contradiction := comparison.contradiction():
        ours, rival = contradiction
        evidence = [Quotation(address, comparison.quote(rival.at))]
        correction = f"The source has {rival.figure.written}, not {ours.written}."
        return ClaimJudgement(CONTRADICTED, BY_LINK, "Its source gives another figure.", evidence, "medium", correction)
    reason = "Someone has to judge whether its source bears it out; this is the closest passage."
    return ClaimJudgement(
        INCONCLUSIVE, BY_LINK, reason, [Quotation(address, comparison.quote(closest, with_context=True))]
    )


def unreadable(address: str, page: Unread) -> ClaimJudgement:
    return ClaimJudgement(UNVERIFIED, BY_LINK, f"{address} could not be read: {page.why}.")


def source_check(fact: Fact, page: Page | Unread, config: Config) -> ClaimJudgement:
    """Judge whether the page that a fact names as its source still states the approved value."""
    if isinstance(page, Unread):
        return unreadable(fact.source, page)
    run = judge_alone(page, replace(config, facts=[replace(fact, scope=EVERYWHERE)], phrases=(), positioning=None))
    if not run.judged:
        near = [Quotation(fact.source, miss.snippet.text) for miss in run.near_misses.get(fact.id, ())]
        return ClaimJudgement(INCONCLUSIVE, BY_LINK, "Its source has no figure beside the fact's terms.", near)
    best = max(run.judged, key=lambda row: (row.status == OK, row.evidence.is_rounding, row.is_raised))
    evidence, found = [Quotation(fact.source, best.snippet.text)], best.snippet.match
    if best.status == OK:
        return ClaimJudgement(VERIFIED, BY_LINK, "Its source still states it.", evidence, "high")
    if best.evidence.is_rounding or not best.is_raised:
        doubt = "a rounding" if best.evidence.is_rounding else best.judgement.why
        return ClaimJudgement(INCONCLUSIVE, BY_LINK, f"Its source has {found}: {doubt}.", evidence)
    correction = f"The source has {found}; ask {fact.owner or 'its owner'} which is right."
    return ClaimJudgement(CONTRADICTED, BY_LINK, "Its source gives another figure.", evidence, "medium", correction)


# ==================================================================================================
# 28. Audit
# ==================================================================================================
# This section checks an assistant's answers against the sources that they name. A verdict stands only if its quotes are
# in those sources and state the figures at issue. Otherwise it is lowered to a weaker verdict. That catches mistakes
# but not lies: rules that guess at a quote's meaning lower more honest answers than dishonest ones.

# COMMAND matches a source that the script cannot open: a command or a calculation.
COMMAND = re.compile(
    r"(?i)\$ |`|(?:command|cmd|shell|(?:re)?comput[a-z]*|calculat[a-z]*)(?::| |$)"
    r"|(?:git|gh|grep|rg|ls|wc|curl|python3?|node|npm|pip|kubectl|docker) "
)
SECOND_LEVELS = cues("co com org net gov ac edu")  # as in .co.uk
# OWN_REPORT matches the opening of a report that this script wrote, which is no evidence.
OWN_REPORT = re.compile(r'\d{4}-\d\d-\d\d · (?:read )?[\d,]+ (?:claim|page)|^\{ ?"format": \d+, "(?:date|site|memory)"')
MAX_SAMPLED = 40  # At most this many sentences of a draft are sought in a page that may be a copy.
MAX_CANDIDATES = 300  # An added claim is placed at the best of at most this many sentences.
COPIED_SENTENCES = 4  # A page that has much other text must repeat this many sentences to be a copy.
MAX_STATED = 6  # The two ends of a difference are sought among this many figures of a claim.
LONG_QUOTE = 5  # A quote of this many words may be about the claim in another language.
# ONE_NUMBER matches digits whose commas belong to one number, as opposed to parting the cells of a CSV line.
ONE_NUMBER = re.compile(r"[\d.]+(?:,\d{1,3})?|\d{1,3}(?:,\d\d\d?)*,\d{3}(?:\.\d+)?")
ANSWER_KEYS = "id text verdict confidence framing evidence correction searched reason"


# --- Reading the evidence file ---


class Answer(NamedTuple):
    """One entry of an assistant's evidence file."""

    text: str  # The text is given for a claim that the assistant adds or splits off.
    judgement: ClaimJudgement


def read_evidence(fields: Fields) -> Quotation:
    fields.require("source", 'give an address, a file path, or "command: ..."')
    source = fields.text("source")
    return Quotation(source, fields.text("quote"), fields.flag("primary"), checked=not COMMAND.match(source))


def read_judgement(fields: Fields) -> ClaimJudgement:
    fields.require("verdict", f"use one of: {', '.join(VERDICTS)}")
    verdict = fields.choice("verdict", VERDICTS)
    return ClaimJudgement(
        verdict=next((known for known in VERDICTS if known == verdict), UNVERIFIED),
        judge=BY_ASSISTANT,
        reason=fields.text("reason"),
        evidence=list(map(read_evidence, fields.objects("evidence", "source quote primary"))),
        confidence=fields.choice("confidence", CONFIDENCES) or "medium",
        correction=fields.text("correction"),
        framing=fields.text("framing"),
        searched=fields.texts("searched"),
    )


def read_answers(text: str, name: str, ids: Collection[str]) -> dict[str, Answer]:
    """Return the answers in an evidence file, keyed by the id of the claim that each one answers."""
    top = Fields(parse_json(text, name), "", "claims", [])
    if not isinstance(top.data.get("claims"), list):
        top.complain("claims", 'must be a list: {"claims": [{"id": "...", "verdict": "..."}]}')
    answers: dict[str, Answer] = {}
    for fields in top.objects("claims", ANSWER_KEYS):
        given, added = fields.text("id"), fields.text("text")
        key = given if given in ids else claim_id(added)
        if given not in ids and not added:
            problem = "no claim has this id, as ids follow the sentences" if given else "is missing"
            fields.complain("id", f'{problem}; copy it from a new run of --claims, or give "text" to add a claim')
        elif key in answers:
            fields.complain("id", 'this claim is answered twice; to split it, give each part a "text" and no id')
        answers[key] = Answer(added, read_judgement(fields))
    top.raise_if_problems(name)
    return answers


# --- Claims that the assistant adds ---


class DraftSentences:
    """The sentences and code blocks of the drafts, at which added claims are placed."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self.all = [(draft, each) for draft in drafts for each in (*draft.statements, *code_blocks(draft.page))]
        self.all = self.all or [(drafts[0], lone_statement("")._replace(lines=range(1, 2)))]
        self.texts = {claim_id(each.text): each.text for _, each in self.all}
        self.words = [set(words_of(each.text)) for _, each in self.all]
        self.by_word = indexed(range(len(self.all)), self.words.__getitem__)

    def closest(self, text: str) -> tuple[Draft, Statement]:
        """Return the sentence or code block that shares most words with a text, and its draft."""
        words = set(words_of(text))
        rarest_first = sorted((self.by_word.get(word, []) for word in sorted(words)), key=len)
        candidates = islice(chain(*rarest_first), MAX_CANDIDATES)
        return self.all[max(candidates, key=lambda at: (len(words & self.words[at]), -at), default=0)]

    def still_make_claim(self, text: str, earlier: Claim | None) -> bool:
        """Return whether the drafts still make an added claim.

        An answer lapses when its sentence or block changes, unless the edit left the claim's words and figures
        standing.
        """
        _, place = self.closest(text)
        if roots_of(words_of(text), place.language) <= roots_of(words_of(place.text), place.language):
            return not unstated(text, [f"{place.passage.heading} {place.text}"])
        return not earlier or (earlier.part_of or earlier.id) in self.texts


def code_blocks(page: Page) -> Iterator[Statement]:
    for role, run in groupby(page.passages, attrgetter("role")):
        if role == "code":
            lines = list(run)
            block = lone_statement(" ".join(each.text for each in lines))
            yield block._replace(lines=range(lines[0].line, lines[-1].line + 1))


def added_claim(text: str, places: DraftSentences, config: Config) -> Claim:
    """Return a claim that the assistant added or split off, placed at the sentence or code block most like it."""
    draft, closest = places.closest(text)
    alone = judged_draft(draft.file, Page([Passage(text, PAGE_TEXT, 0)], {}), config)
    alone = replace(alone, repository=draft.repository, own_name=draft.own_name)
    claim = claim_of(lone_statement(text), alone, config) or Claim("", text, [])
    return claim._replace(id=claim_id(text), locations=[location_of(draft, closest)], part_of=claim_id(closest.text))


def is_split_off(part: Claim, whole: Claim) -> bool:
    """Return whether an added claim is a part of a sentence, and not a separate claim that merely stands near it."""
    language = lone_statement(whole.text).language
    ours, theirs = (roots_of(words_of(each.text), language) for each in (part, whole))
    return part.id != whole.id and len(ours & theirs) > len(ours) / 2


def with_weakest_parts(claims: Sequence[Claim]) -> Iterator[Claim]:
    """Yield the claims, each with a verdict no better than that of the weakest part split off it."""
    parts = grouped((claim for claim in claims if claim.judgement.judge), lambda claim: claim.part_of)
    for claim in claims:
        own = [part for part in parts.get(claim.id, ()) if is_split_off(part, claim)]
        weakest = min(own, key=verdict_rank, default=claim)
        # A claim that has a fault of its own is always reported itself.
        if must_fix(weakest) and own and not must_fix(claim):
            claim = claim._replace(is_told_by_part=True)
        if verdict_rank(weakest) < verdict_rank(claim):
            why = f"its part “{shortened(weakest.text, QUOTED_TEXT_LENGTH)}” is {weakest.judgement.verdict}"
            judgement = lowered(claim.judgement, weakest.judgement.verdict, why)
            correction = weakest.judgement.correction or claim.judgement.correction
            claim = claim._replace(judgement=judgement._replace(judge=BY_ASSISTANT, correction=correction))
        yield claim


def verdict_rank(claim: Claim) -> int:
    """Return the rank of a claim's verdict, from 0 for contradicted to 3 for verified."""
    weakest_first = ((CONTRADICTED,), (DRIFT,), (UNVERIFIED, INCONCLUSIVE, UNVERIFIABLE), (VERIFIED, NOT_A_CLAIM))
    return next(at for at, verdicts in enumerate(weakest_first) if claim.judgement.verdict in verdicts)


# --- Helpers of Auditor ---


def site_of(address: str) -> str:
    """Return an address's domain without its subdomains. Addresses that share it count as one source."""
    if not is_web_address(address):
        return "local"
    parts = urlsplit(address)
    labels = str(parts.hostname).split(".")
    if len(labels) == 1 or labels[-1].isdecimal():
        return parts.netloc
    has_long_ending = len(labels[-1]) == 2 and labels[-2] in SECOND_LEVELS
    return ".".join(labels[-3:] if has_long_ending else labels[-2:])


@lru_cache(maxsize=100)
def without_marks(text: str) -> str:
    """Return the folded text with plain hyphens, and without Markdown's asterisks and backticks."""
    return re.sub("[*`]", "", re.sub("[–—−]", "-", fold(text)))


def why_not_quoted(quote: str, text: str) -> str:
    """Return why a quote does not count as standing in a text, or an empty string if it does.

    A quote must run from word to word, so "20 clients" is not in "120 clients". The marks of Markdown are ignored.
    """
    wanted, text = without_marks(quote).strip("….'\" "), without_marks(text)
    if not wanted or wanted not in text:
        return f"the quote “{shortened(quote, QUOTED_TEXT_LENGTH)}” is not in it"
    starts_whole = when(wanted[0].isalnum(), rf"(?<!\w.{{{len(wanted)}}})(?<!\d[.,].{{{len(wanted)}}})")
    ends_whole = when(wanted[-1].isalnum(), r"(?!\w|[.,]\d)")
    is_whole = re.search(re.escape(wanted) + starts_whole + ends_whole, text)
    return when(
        not is_whole, f"the quote “{shortened(quote, QUOTED_TEXT_LENGTH)}” starts or ends inside a word or a number"
    )


def bears_on(quote: str, claim: str) -> bool:
    """Return whether a quote has a figure or a word of the claim, or is long enough to be a translation.

    A short quote with neither, such as a bare setting, must not count as a second source.
    """
    states_a_figure = len(unstated(claim, [quote])) < len(unstated(claim, []))
    return states_a_figure or shares_a_root(quote, claim) or len(words_of(quote)) >= LONG_QUOTE


def says_the_opposite(quote: str, claim: str) -> bool:
    """Return whether a clause of the quote has exactly the claim's words, but denies it or reverses its trend."""
    ours = lone_statement(claim)
    language = ours.language
    turning = roots_of(language.rising | language.falling | language.negation, language)
    wanted = roots_of(words_of(claim), language) - turning
    clauses = map(lone_statement, re.split("[.,;:!?] ", quote))
    senses = [sense_of(each) for each in clauses if wanted == roots_of(words_of(each.text), language) - turning]
    return bool(senses) and all(map(sense_of(ours).opposes, senses))


def shares_a_root(quote: str, claim: str) -> bool:
    """Return whether a quote and a claim have a root in common."""
    language = lone_statement(claim).language
    return not roots_of(words_of(as_prose(quote)), language).isdisjoint(roots_of(words_of(as_prose(claim)), language))


def as_prose(code: str) -> str:
    """Rewrite code so that maxRedirects=30_000 reads as "max Redirects 30000", and a CSV line as separate numbers."""

    def parted(digits: re.Match[str]) -> str:
        return digits[0] if ONE_NUMBER.fullmatch(digits[0]) else digits[0].replace(",", " ; ")

    code = re.sub(r"\d[\d.,]*\d", parted, re.sub(r"(?<=\d)_(?=\d{3})", "", code))
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[_=]", " ", code)


def quoted_figures(quote: str) -> list[Figure]:
    passage = Passage(tidy(as_prose(quote)), PAGE_TEXT, 0)
    return list(figures_in(passage, lone_statement(passage.text).language))


def measure_of(figure: Figure) -> str:
    """Return the measure after a figure, such as the "GB" of "50 GB" or the "month" of "£9 per month"."""
    language = figure.language
    first = next((word for word in figure.after[:2] if word != "/" and word not in language.per), "").lstrip("-")
    return language.durations.get(first) or when(first in language.measures, first)


def is_other_measure(theirs: Figure, ours: Figure) -> bool:
    """Return whether two figures differ in unit or measure, or the quote's is a date or time and ours is not."""
    if ours.unit and theirs.unit and sort_of(ours) != sort_of(theirs):
        return True
    if theirs.kind in ("date", "day", "time") and not ours.kind:
        return True
    # Only initials are compared, so that "s", "sec" and "seconds" agree.
    initials = {measure_of(figure)[:1] for figure in (ours, theirs)}
    return len(initials - {""}) > 1


def states_value(theirs: Figure, ours: Figure) -> bool:
    """Return whether a quoted figure states the claim's value in any notation.

    It may be 0.5 for 50%, 2 days for 48 hours, or a figure of which the claim's is a rounding.
    """
    readings = [converted(theirs.value, theirs.duration, ours.duration)]
    if not is_other_measure(theirs, ours):
        readings += [theirs.value, theirs.other]
    if ours.unit == "%" and not theirs.unit and abs(theirs.value) < 1:
        readings.append(theirs.value * 100)
    positive = ours._replace(value=abs(ours.value))
    return any(
        value == ours.other or is_value_or_rounding(positive, abs(value)) for value in readings if value is not None
    )


def states_version(quotes: str, version: str) -> bool:
    parts = re.findall(r"\d+", version)
    pattern = r"(?:\.|, ?)".join(parts)
    return bool(re.search(rf"(?<!\d)(?<!\d\.){pattern}(?!\d)", quotes))


def figures_and_versions(text: str) -> tuple[list[Figure], list[str]]:
    """Return the figures and versions of a text that a quote has to state.

    A small number that only names a step or an item is left out.
    """
    figures = [figure for figure in lone_statement(text).figures if not is_version(figure)]
    versions = [
        found[0] for version in VERSION.finditer(text) for found in re.finditer(r"\d[\d.]*$|\d[\d.]*(?=x)", version[0])
    ]
    needed = [each for each in figures if is_quantity(each) or (each.kind != "scale" and each.value >= 100)]
    return needed, versions


def is_difference(figure: Figure, stated: Sequence[Figure]) -> bool:
    """Return whether a figure is the difference between two stated ones.

    Examples are the 30 and the 33% in "it rose by 30, or 33%, from 90 to 120".
    """
    for one, other in combinations(stated[:MAX_STATED], 2):
        difference = abs(one.value - other.value)
        if sort_of(one) != sort_of(other) or not one.value:
            continue
        if figure.unit in ("", one.unit) and is_value_or_rounding(figure, difference):
            return True
        if figure.unit == "%" and is_value_or_rounding(figure, 100 * difference / abs(one.value)):
            return True
    return False


def unstated(text: str, quotes: Sequence[str]) -> list[str]:
    """Return the figures and versions of a text that none of the quotes states."""
    figures, versions = figures_and_versions(text)
    theirs, together = [figure for quote in quotes for figure in quoted_figures(quote)], "\n".join(quotes)
    says_one = any(spelled_value(word, language) == 1 for word in words_of(together) for language in BASE_LANGUAGES)
    stated = [ours for ours in figures if any(states_value(other, ours) for other in theirs)]
    lacking = (ours for ours in figures if ours not in stated and not is_difference(ours, stated))
    missing = [ours.written for ours in lacking if not (ours.value == 1 and says_one)]
    return missing + [version for version in versions if not states_version(together, version)]


def gives_noun_another_figure(text: str, quotes: Sequence[str]) -> bool:
    """Return whether the quotes give the claim's own noun another figure.

    The claim's figure may still stand in the quotes, but then it belongs to something else.
    """
    theirs = [figure for quote in quotes for figure in quoted_figures(quote)]
    for ours in figures_and_versions(text)[0]:
        things = roots_of(ours.nouns[-1:], ours.language) if ours.is_count and sort_of(ours) != "year" else set()
        alike = (each for each in theirs if sort_of(each) == sort_of(ours))
        named = [each for each in alike if things & roots_of((*each.lead[-1:], *each.nouns[:2]), ours.language)]
        if named and not any(states_value(each, ours) for each in named):
            return True
    return False


def why_not_verified(text: str, quotes: Sequence[str]) -> str:
    if missing := unstated(text, quotes):
        return f'no quote states {", ".join(missing)}; give a figure that follows by arithmetic as "recomputed: …"'
    if any(says_the_opposite(quote, text) for quote in quotes):
        return "its quote says the opposite"
    return when(gives_noun_another_figure(text, quotes), "its quote gives another figure")


def why_not_contradicted(text: str, correction: str, quotes: Sequence[str]) -> str:
    if not correction:
        return "contradicted needs a correction"
    missing = ", ".join(unstated(f"{text} ; {correction}", [text, *quotes]))
    return when(missing, f"no quote states the correction's {missing}")


def is_copy(page: Page, draft: Draft, site: str) -> bool:
    """Return whether a page is the draft itself, or repeats at least half of it.

    A true source may share a sentence or two with the draft.
    """
    if page.file == draft.file:
        return True
    body = (each.text for each in draft.statements if each.passage.where == PAGE_TEXT)
    sentences = set(islice((fold(text) for text in body if text.count(" ") >= CARD_WORDS), MAX_SAMPLED))
    text = fold(page.text_of(PAGE_TEXT))
    repeated = [sentence for sentence in sentences if sentence in text]
    if not repeated or len(repeated) < len(sentences) / 2:
        return False
    slug = re.sub(r".*[/\\]|\.\w+$", "", draft.file)
    if page_path(page.url).endswith(f"/{slug}") or (site and site_of(page.url) == site_of(site)):
        return True
    fills_the_page = sum(map(len, repeated)) > len(text) / 2
    return len(repeated) >= (2 if fills_the_page else COPIED_SENTENCES)


def lowered(judgement: ClaimJudgement, verdict: Verdict, why: str) -> ClaimJudgement:
    """Return the judgement with a weaker verdict, low confidence and a note that says why."""
    note = f"Lowered from {judgement.verdict} to {verdict}: {why}."
    return judgement._replace(verdict=verdict, confidence="low", reason=note, audit=[*judgement.audit, note])


def unanswered(script_verdict: ClaimJudgement) -> ClaimJudgement:
    """Return the judgement on a claim that has no usable answer.

    What the script or an earlier audit decided stands, and any other claim counts as not checked.
    """
    if script_verdict.judge == BY_LINK and script_verdict.verdict not in (VERIFIED, CONTRADICTED):
        script_verdict = script_verdict._replace(judge=NOBODY)
    return (
        script_verdict
        if script_verdict.judge
        else script_verdict._replace(reason=f"The evidence file has no answer. {script_verdict.reason}")
    )


def outlasts_run(judgement: ClaimJudgement) -> bool:
    """Return whether a later run keeps this judgement when it cannot check the claim again."""
    return judgement.judge == BY_ASSISTANT or (judgement.judge, judgement.verdict) == (BY_LINK, CONTRADICTED)


def quotable_lines(page: Page) -> list[str]:
    """Return the lines of a page that may be quoted.

    A file may be quoted with its markup. Of a web page, only the text that it shows counts.
    """
    verbatim = page.source.split("\n") if page.file or not page.has_served_places else []
    return [*(passage.text for passage in page.passages), *filter(None, map(tidy, verbatim))]


# --- Auditing the answers ---


class Auditor:
    """Decides claims by the sources that were opened for them, and lowers verdicts that lack evidence."""

    def __init__(self, opened: Mapping[str, Page | Unread], drafts: Sequence[Draft], site: str) -> None:
        self.opened, self.drafts, self.site = opened, drafts, site
        self.searchable = lru_cache(maxsize=32)(self.make_searchable)
        self.quotable = lru_cache(maxsize=32)(self.make_quotable)

    def make_quotable(self, source: str) -> tuple[str, str]:
        """Return all the text of a source, and the reason why it is no evidence, if there is one."""
        page = self.opened[source]
        if isinstance(page, Unread):
            return "", f"it could not be read ({page.why})"
        if any(is_copy(page, draft, self.site) for draft in self.drafts):
            return "", "it is the text under review, or a copy of it"
        text = " ".join((page.text_of(PAGE_TEXT), *quotable_lines(page)))
        return text, when(OWN_REPORT.search(text, 0, 2 * SHOWN_TEXT_LENGTH), "it is an earlier report")

    def make_searchable(self, address: str) -> CitedPage | ClaimJudgement:
        page = self.opened[address]
        return unreadable(address, page) if isinstance(page, Unread) else CitedPage(page)

    def by_links(self, claim: Claim) -> ClaimJudgement:
        """Judge a claim by the pages that it links to. The most decisive result counts, unless two disagree."""
        results: dict[str, ClaimJudgement] = {}
        for address in claim.links:
            source = self.searchable(address)
            result = spot_check(claim.text, address, source) if isinstance(source, CitedPage) else source
            results.setdefault(result.verdict, result)
        if VERIFIED in results and CONTRADICTED in results:
            both = [*results[VERIFIED].evidence, *results[CONTRADICTED].evidence]
            return ClaimJudgement(INCONCLUSIVE, BY_LINK, "Its sources disagree.", both)
        return results[min(results, key=VERDICTS.index)]

    def objection(self, evidence: Quotation, claim: str) -> str:
        """Return why a quotation is no evidence, or an empty string if it is sound."""
        if not evidence.quote:
            return "it has no quote"
        if not evidence.checked:
            names_draft = any(draft.file.rpartition("/")[2] in evidence.source for draft in self.drafts)
            return when(names_draft and fold(claim) in fold(evidence.quote), "it prints the text under review")
        text, objection = self.quotable(evidence.source)
        return objection or why_not_quoted(evidence.quote, text)

    def sites_of(self, evidence: Iterable[Quotation]) -> set[str]:
        pages = (self.opened.get(each.source) for each in evidence)
        return {site_of(page.final_url or page.url) if isinstance(page, Page) else site_of("") for page in pages}

    def is_whole_line(self, evidence: Quotation) -> bool:
        page = self.opened[evidence.source]
        return isinstance(page, Page) and evidence.quote in quotable_lines(page)

    def is_enough(self, evidence: Sequence[Quotation], claim: str) -> bool:
        """Return whether the quotes that bear on a claim include a primary source, or come from two sites."""
        bearing = [each for each in evidence if not each.checked or bears_on(each.quote, claim)]
        others = (each for each in evidence if each not in bearing and not unstated(claim, [each.quote]))
        has_primary = any(each.primary for each in (*bearing, *filter(self.is_whole_line, others)))
        return has_primary or len(self.sites_of(bearing)) > 1

    def shortfall(self, text: str, answer: ClaimJudgement) -> str:
        """Return why a decisive verdict with sound quotes is still only inconclusive, or an empty string."""
        quotes = [evidence.quote for evidence in answer.evidence]
        if answer.verdict == CONTRADICTED:
            if self.site and self.sites_of(answer.evidence) == {site_of(self.site)}:
                return "pages of the owner's own site alone never contradict a text"
            return why_not_contradicted(text, answer.correction, quotes)
        if answer.verdict != VERIFIED:
            return ""
        if self.is_enough(answer.evidence, text):
            return why_not_verified(text, quotes)
        if any(each.primary for each in answer.evidence) or len(self.sites_of(answer.evidence)) > 1:
            return "a quote is too short to bear on the claim; quote the whole line or sentence"
        return "verified needs one primary source, or two on different sites"

    def with_due_confidence(self, text: str, answer: ClaimJudgement) -> ClaimJudgement:
        """Lower an answer's confidence if it rests on unchecked evidence, or if no quote has a word of the claim."""
        seen = [evidence for evidence in answer.evidence if evidence.checked]
        quotes = [evidence.quote for evidence in seen]
        if len(seen) < len(answer.evidence):
            rests_on_seen = self.is_enough(seen, text) and not unstated(answer.correction or text, quotes)
            if answer.confidence != "high" or rests_on_seen:
                return answer
            confidence, why = "medium", "the script cannot check a command or a recomputation"
        elif not any(shares_a_root(quote, text) for quote in quotes):
            confidence, why = "low", "no quote has a word of the claim"
        else:
            return answer
        notes = dict.fromkeys((*answer.audit, f"Confidence lowered: {why}."))
        return answer._replace(confidence=confidence, audit=list(notes))

    def weighed(self, text: str, answer: ClaimJudgement) -> ClaimJudgement:
        """Return an answer without its unsound evidence, and lowered as far as the remaining evidence requires."""
        objections = {evidence: self.objection(evidence, text) for evidence in answer.evidence}
        sound = [evidence for evidence, why in objections.items() if not why]
        audit = [f"{evidence.source} is no evidence: {why}." for evidence, why in objections.items() if why]
        answer = answer._replace(evidence=sound, audit=audit)
        is_decisive = answer.verdict in DECISIVE
        if not sound and (is_decisive or (audit and answer.verdict == INCONCLUSIVE)):
            return lowered(answer, UNVERIFIED, "no evidence is left")
        if not is_decisive:
            return answer
        if shortfall := self.shortfall(text, answer):
            return lowered(answer, INCONCLUSIVE, shortfall)
        return self.with_due_confidence(text, answer)

    def audited(self, text: str, script_verdict: ClaimJudgement, answer: ClaimJudgement) -> ClaimJudgement:
        """Return the judgement that results from an answer and the script's own verdict.

        Only an answer that passes the audit and gives a reason replaces a contradiction that the script found.
        """
        if answer.verdict == UNVERIFIED and not answer.searched:
            return unanswered(script_verdict)._replace(audit=['The answer is set aside: unverified needs "searched".'])
        if answer.verdict == NOT_A_CLAIM and not answer.reason:
            return unanswered(script_verdict)._replace(audit=['The answer is set aside: not-a-claim needs a "reason".'])
        result = self.weighed(text, answer)
        if script_verdict.verdict != CONTRADICTED:
            return result
        if result.verdict == CONTRADICTED:  # An answer that agrees must not make the contradiction less sure.
            return result._replace(confidence="high") if script_verdict.confidence == "high" else result
        is_on_trust = result.verdict == VERIFIED and not any(each.checked for each in result.evidence)
        if answer.reason and result.verdict == answer.verdict and not is_on_trust:
            return result._replace(overruled=script_verdict.correction)
        note = "The script's contradiction stands: only an answer that holds and gives a reason replaces it."
        return script_verdict._replace(audit=[*result.audit, note])

    def standing(self, claim: Claim) -> ClaimJudgement:
        """Return the judgement that holds without a new answer.

        An earlier answer holds as long as its quotes are still in their sources.
        """
        judgement = claim.judgement
        if judgement.judge == BY_ASSISTANT and judgement.verdict in DECISIVE:
            return self.weighed(claim.text, judgement)
        return self.by_links(claim) if claim.links and not judgement.judge else judgement

    def decide(
        self, claim: Claim, answers: Mapping[str, Answer] | None, earlier: ClaimJudgement
    ) -> ClaimJudgement | None:
        """Check a claim against its links, and then audit its answer.

        Return None if the run did not reach the claim's sources, or if one failed to load and the earlier judgement can
        be kept.
        """
        pages = [self.opened.get(source) for source in sources_needed(claim, answers or {})]
        is_down = any(isinstance(page, Unread) and page.cause == "failed" for page in pages)
        if None in pages or (is_down and outlasts_run(earlier)):
            return None
        script_verdict = self.standing(claim)
        if answers is None:
            return script_verdict
        if claim.id not in answers:
            return unanswered(script_verdict)
        return self.audited(claim.text, script_verdict, answers[claim.id].judgement)


def sources_needed(claim: Claim, answers: Mapping[str, Answer]) -> list[str]:
    """Return the sources that have to be opened to decide a claim."""
    answer = answers[claim.id].judgement if claim.id in answers else claim.judgement
    quoted = [each.source for each in answer.evidence if each.checked and answer.judge == BY_ASSISTANT]
    return quoted if claim.judgement.judge else [*claim.links, *quoted]


def judged_before(claim: Claim, earlier: Mapping[str, Claim]) -> ClaimJudgement:
    """Return an earlier run's judgement on a claim, unless its links have changed and so need a new check."""
    old = earlier.get(claim.id)
    return old.judgement if old and old.links == list(claim.links) else NOT_JUDGED


def store_judgements(
    review: Review, judgements: Sequence[ClaimJudgement | None], earlier: Mapping[str, Claim], is_audit: bool
) -> None:
    """Store the judgements in the review, and note how many claims were not checked.

    A claim that the run did not reach keeps the list's contradiction, or what an earlier run proved.
    """
    claims, unreached = [], 0
    for claim, judgement in zip_longest(review.claims, judgements):
        old = judged_before(claim, earlier)
        if not judgement and outlasts_run(old) and (claim.judgement.verdict != CONTRADICTED or claim.judgement == old):
            judgement = old._replace(audit=["Kept from the run before: this one did not read its sources."])
        if not judgement and not claim.judgement.judge:
            judgement = ClaimJudgement(reason="The run ended before it.")
            unreached += 1
        claims.append(claim._replace(judgement=judgement or claim.judgement))
    review.claims = list(with_weakest_parts(claims))
    if unreached:
        review.notes.append(f"{counted(unreached, 'claim')} not checked: --max-claims or --budget ended the run.")
    open_claims = [claim for claim in review.claims if not claim.judgement.judge]
    if is_audit and (lacking := len(open_claims) - unreached) > 0:
        review.notes.append(f"{counted(lacking, 'claim')} not checked: no answer that holds was given.")


# --- Answers from an earlier run ---


def earlier_judgement(row: Json) -> ClaimJudgement:
    texts: Json = {
        key: tidy(row[key]) for key in ClaimJudgement._fields if key not in ("evidence", "searched", "audit")
    }
    texts.update(verdict=checked_choice(row["verdict"], VERDICTS), judge=checked_choice(row["judge"], AUTHORITIES))
    evidence = [
        Quotation(tidy(e["source"]), tidy(e["quote"]), e["primary"] is True, e["checked"] is True)
        for e in row["evidence"]
    ]
    return ClaimJudgement(
        evidence=evidence, searched=list(map(tidy, row["searched"])), audit=list(map(tidy, row["audit"])), **texts
    )


def read_earlier_claims(data: Any) -> dict[str, Claim]:
    """Return the claims in the JSON result of an earlier run, keyed by id."""
    claims = (
        Claim(
            tidy(row["id"]),
            tidy(row["text"]),
            [],
            links=[*map(tidy, row["links"])],
            judgement=earlier_judgement(row),
            part_of=tidy(row["part_of"]),
        )
        for row in checked_result(data, "claims")["claims"]
    )
    return {claim.id: claim for claim in claims}


def with_answered_lines(draft: Draft, earlier: Mapping[str, Claim]) -> Draft:
    """Return the draft with the lines of claims that were proved earlier under review too.

    A diff narrows what is asked, but must not drop anything that was proved.
    """
    proved = {claim.id for claim in earlier.values() if outlasts_run(claim.judgement)}
    lines = (line for each in draft.statements if claim_id(each.text) in proved for line in each.lines)
    return draft if draft.added is None else replace(draft, added={*draft.added, *lines})


def with_earlier_verdict(claim: Claim, earlier: Mapping[str, Claim]) -> Claim:
    """Return the claim with the answer that an assistant gave in an earlier run, if there is one.

    No other verdict is kept, because links are read again. A contradiction by the list wins, unless that answer
    overruled it.
    """
    old, new = judged_before(claim, earlier), claim.judgement
    is_superseded = new.verdict == CONTRADICTED and old.overruled != new.correction
    return claim._replace(judgement=old) if old.judge == BY_ASSISTANT and not is_superseded else claim


def dated(claim: Claim, earlier: Mapping[str, Claim], today: date) -> Claim:
    """Return the claim with the date of its verdict. An unchanged verdict on unchanged evidence keeps its old date."""
    old, new = judged_before(claim, earlier), claim.judgement
    is_same = old.date and (old.verdict, [*old.evidence]) == (new.verdict, [*new.evidence])
    day = old.date if is_same else when(new.judge, str(today))
    return claim._replace(judgement=new._replace(date=day))


# ==================================================================================================
# 29. Outline
# ==================================================================================================
# This section turns a run, a discovery or a review into nodes, such as headings, tables and entries. All grouping,
# sorting and wording of a report happens here.


class Strong(NamedTuple):
    text: str


class Code(NamedTuple):
    text: str


class Link(NamedTuple):
    url: str
    text: str = ""  # A file and line may be shown in place of the address.
    passage: str = ""  # HTML adds this text fragment to the link, so that a browser scrolls to the passage.


SHOWN_PLACES = 4
SHOWN_REASONS = 3  # A count of places is followed by at most this many reasons why files were not searched.
KNOWN_FINDINGS = "Known"  # This heading stands over the findings that an earlier run has told.
SET_ASIDE_HINT = "To set one aside, check with --keep DIR, and then run --review DIR/decisions.csv."
SURFACE_NAMES = {"title": "Title", "desc": "Description", "h1": "Heading or intro", "body": "Text"}
Inline = Union[str, Strong, Code, Link]
Line = Sequence[Inline]


class Heading(NamedTuple):
    level: int
    text: str
    is_news: bool = False  # The summary in the terminal includes this section.


class Paragraph(NamedTuple):
    line: Line


class Count(NamedTuple):
    number: int
    label: str
    is_bad: bool


class Counts(NamedTuple):
    items: Sequence[Count]


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[int | str]]


class Fold(NamedTuple):
    """Lines that HTML shows on a click. Markdown shows only the caption."""

    caption: str
    lines: Sequence[Line]


class Entry(NamedTuple):
    """An item of a list."""

    line: Line
    details: Sequence[Line] = ()
    more: Fold | None = None  # A short format only counts these further details.
    facets: Mapping[str, str] | None = None  # A reader may filter the entries by these values.


class Trend(NamedTuple):
    points: Sequence[tuple[str, int]]  # Each point is a run's date and its number of findings.


Node = Union[Heading, Paragraph, Counts, Table, Entry, Trend]


def count(number: int, noun: str, plural: str = "", is_bad: bool = True) -> Count:
    return Count(number, noun_for(number, noun, plural), is_bad and number > 0)


def section(title: str, nodes: Iterable[Node], intro: str = "", is_news: bool = False) -> Iterator[Node]:
    """Yield a heading, its intro and its nodes. A section without nodes is left out."""
    rest = iter(nodes)
    for first in rest:
        yield Heading(2, title, is_news)
        if intro:
            yield Paragraph([intro])
        yield first
        yield from rest


# --- The report on a site ---


def quoted(snippet: Snippet) -> list[Inline]:
    return [snippet.before, Strong(snippet.match), snippet.after]


def text_fragment(finding: Finding) -> str:
    """Return the text fragment that makes a browser scroll to a finding.

    Only the fragment's context, before and after its text, may stand in another block.
    """

    def escaped(text: str) -> str:
        return quote(text.strip(" …"), safe="").replace("-", "%2D")

    if finding.where != PAGE_TEXT:
        return ""
    if finding.position.anchor:
        before, text, after = map(escaped, finding.position.anchor)
        return when(before, f"{before}-,") + text + when(after, f",-{after}")
    before, match, after = finding.snippet
    return escaped(" ".join(before.split(" ")[-CLOSE_BY:]) + match + " ".join(after.split(" ")[:CLOSE_BY]))


def place_of(finding: Finding) -> list[Inline]:
    """Return the line that links to a finding's place, with remarks such as "new"."""
    file = when(finding.position.file, f"{finding.position.file}:{finding.position.line}")
    remarks = (
        finding.where,
        when(finding.evidence.is_rounding, "a rounding"),
        when(finding.position.origin == ELSEWHERE, "not your site"),
        when(finding.position.final_url, f"redirects to {finding.position.final_url}"),
        when(finding.history.change == "known", f"first seen {finding.history.first_seen}"),
    )
    line: list[Inline] = [Link(finding.url, file, text_fragment(finding))]
    line += [f" · {remark}" for remark in remarks if remark]
    return [*line, " · ", Strong("new")] if finding.history.change == "new" else line


def listing_entry(line: Line, places: Sequence[Line], noun: str = "page") -> Entry:
    """Return an entry that lists places. A long list is folded after the first few."""
    if len(places) <= SHOWN_PLACES + 1:
        return Entry(line, places)
    rest = places[SHOWN_PLACES:]
    return Entry(line, places[:SHOWN_PLACES], Fold(f"and {counted(len(rest), f'more {noun}')}", rest))


def sentence_line(row: Finding) -> Line:
    """Return a finding's sentence, or the positioning that its page lacks, with the reason unless that is evident."""
    lacks = [
        f"{SURFACE_NAMES[surface]} wants {wanted}; now: {now or '(nothing)'}"
        for surface, wanted, now in row.unmet
        if wanted
    ]
    is_evident = row.is_raised and not row.judgement.is_decided and (row.evidence.is_plain or row.status == OUTDATED)
    why = when(row.judgement.why and not is_evident, f" ({row.judgement.why})")
    return [*quoted(Snippet(" · ".join(lacks)) if lacks else row.snippet), why]


def finding_entry(rows: Sequence[Finding], run: Run, status: str) -> Entry:
    """Return the entry for a fact and a value, with each sentence that states it and that sentence's first places."""
    config = run.config
    first, fact = rows[0], config.fact_of(rows[0])
    questions = dict.fromkeys(run.asked[row.id] for row in rows if row.id in run.asked)
    details: list[Line] = []
    further: list[Line] = []
    sentences = grouped(rows, id_of).values()
    shown = max(1, SHOWN_PLACES // len(sentences))
    for same in sentences:
        details += [sentence_line(same[0]), *map(place_of, same[:shown])]
        further += map(place_of, same[shown:])
    details += ([Strong("Question:"), f" {question}"] for question in questions)
    standings, pages = {row.judgement.standing for row in rows}, len({row.url for row in rows})
    notes = {phrase.text: phrase.note for phrase in config.phrases} if first.kind == "phrase" else {}
    remarks = (
        notes.get(first.subject) or when(first.status == LOST, first.subject),
        when(not status, "certain" if "certain" in standings else "needs a look"),
        when(first.is_by_value_alone, "found by its amount alone"),
        when(pages > 1, f"on {pages:,} pages"),
        *(f"{name}: {getattr(fact, name)}" for name in ("owner", "source", "checked") if getattr(fact, name, "")),
    )
    value: Line = (
        [": ", Strong(first.snippet.match), when(not fact.is_sought, f", approved {fact.shown_value}")] if fact else []
    )
    line = [subject_name(first, config), *value, *(f" · {remark}" for remark in remarks if remark)]
    more = Fold(f"and {counted(len(further), 'more place')}", further) if further else None
    status = status or ("positioning" if first.status == LOST else first.status.lower())
    return Entry(line, details, more, {"status": status, "owner": fact.owner if fact else ""})


def finding_entries(findings: Iterable[Finding], run: Run, status: str = "") -> Iterator[Entry]:
    return (finding_entry(rows, run, status) for rows in grouped(findings, about_of).values())


def finding_sections(run: Run) -> Iterator[Node]:
    """Yield the sections of findings. Each fact and value appears once, and those with anything new come first."""
    fresh = {about_of(row) for row in run.findings if row.history.change != "known"}
    new = sorted((row for row in run.findings if about_of(row) in fresh), key=lambda row: row.history.change == "known")
    known = (row for row in run.findings if about_of(row) not in fresh)
    yield from section("New" if run.since else "To fix", finding_entries(new, run), is_news=True)
    yield from section(KNOWN_FINDINGS, finding_entries(known, run))
    if run.findings and not any(fact.is_sought for fact in run.config.facts):
        yield Paragraph([SET_ASIDE_HINT])


def positioning_nodes(run: Run) -> Iterator[Node]:
    lost = [row for row in run.rows if row.status == LOST]
    if run.placements.covered:
        pages = Counter(each.audience for each in run.placements.covered)
        short = Counter(row.subject for row in lost)
        rows: list[list[int | str]] = [[name or "(none)", pages[name], short[name]] for name in pages]
        yield Table(["Audience", "Pages", "Lost their term"], rows)
    if run.placements.uncovered:
        warning = f"Warning: no rule covers {counted(len(run.placements.uncovered), 'page')}."
        yield listing_entry([warning], [[Link(url)] for url in run.placements.uncovered])
    if run.placements.redirected:
        moves: list[Line] = [[Link(url), " → ", Link(final)] for url, final in run.placements.redirected]
        yield listing_entry(["Warning: these lead to another path, so their rule was not applied."], moves)


def fact_table(run: Run) -> Iterator[Node]:
    tally = Counter((row.subject, row.judgement.standing) for row in run.judged if row.kind == "fact")
    rows: list[list[int | str]] = []
    for fact in run.config.facts:
        counts = (
            tally[fact.id, "certain"] + tally[fact.id, "likely"],
            tally[fact.id, "doubtful"],
            tally[fact.id, "match"],
        )
        rows.append([fact.label, fact.shown_value, understood_as(fact), *counts])
    if rows:
        yield Table(["Fact", "Approved", "Read as", "Findings", "Doubtful", "Matches"], rows)


def unnamed_facts(run: Run) -> Iterator[Node]:
    """Yield an entry for each fact that no page states, with its near misses."""
    for fact in run.config.facts:
        if fact.id not in run.stated and not fact.is_sought:
            misses = run.near_misses.get(fact.id, ())
            lines: list[Line] = [
                ["Near miss: ", *quoted(said), " ", Link(url, file), f" {hint}"] for url, file, said, hint in misses
            ]
            yield Entry([approved(fact)], lines)


def unsearched_text(same: Sequence[Unsearched]) -> str:
    _, noun, why = same[0]
    return f"{counted(len(same), noun)} not searched, as {why}"


def gaps(coverage: Coverage) -> Iterator[Node]:
    """Yield entries for what was not read or searched, and for the other notes on coverage."""
    for why, pages in grouped(coverage.unread, lambda page: page.why).items():
        links: list[Line] = [[Link(page.url), when(page.origin == ELSEWHERE, " · not your site")] for page in pages]
        yield listing_entry([f"{counted(len(pages), 'page')}: {why}"], links)
    for message, same in grouped(coverage.gaps, lambda gap: gap.message).items():
        places: list[Line] = [[Link(gap.url)] for gap in same if gap.url]
        yield listing_entry([f"{counted(len(places), 'page')}: {message}" if places else message], places)
    for files in grouped(coverage.unsearched, attrgetter("noun", "why")).values():
        yield listing_entry([unsearched_text(files)], [[Link(each.url)] for each in files], "file")
    yield from (Entry([note]) for note in coverage.notes)


def limits_of_the_count(run: Run) -> list[str]:
    """Return a phrase for each thing that the count of places left does not cover."""
    coverage = run.coverage
    unread = len([page for page in coverage.unread if page.cause != "gone"]) + coverage.over_limit
    in_part = [
        url
        for url, kinds in run.reliability.gaps_by_page.items()
        if url and not {"no content", "part"}.isdisjoint(kinds)
    ]
    reasons = list(grouped(coverage.unsearched, attrgetter("noun", "why")).values())
    others = sum(map(len, reasons[SHOWN_REASONS:]))
    limits = (
        when(unread, f"{counted(unread, 'page')} not read"),
        when(in_part, f"{counted(len(in_part), 'page')} read only in part"),
        *map(unsearched_text, reasons[:SHOWN_REASONS]),
        when(others, f"{counted(others, 'more file')} not searched"),
        when(coverage.selection, f"only the pages of {coverage.selection}"),
        when(any(gap.kind == "unlisted" for gap in coverage.gaps), "pages may be missing from the sitemap"),
    )
    return list(filter(None, limits))


def former_values_of(fact: Fact) -> str:
    numbers = (shown_number(value, fact.unit, fact.is_year) for value in sorted(fact.retired))
    return shortened(" or ".join(dict.fromkeys(fact.wording.retired if fact.wording else numbers)), SHOWN_TEXT_LENGTH)


def progress_on(fact: Fact, run: Run) -> str:
    """Say how many places still have a fact's former value. The result is empty if there is nothing to report."""
    left, fixed, doubtful = (
        [row for row in rows if row.status == OUTDATED and row.subject == fact.id]
        for rows in (run.findings + run.carried, run.fixed, run.doubtful)
    )
    if not (left or fixed or fact.is_sought or fact.id in run.changed or run.coverage.unsearched):
        return ""
    loose = sum(row.is_by_value_alone and not row.judgement.is_decided for row in left)
    apart = when(loose, f" ({len(left) - loose:,} certain, {loose:,} by the amount alone)")
    since = when(run.since, f", {len(fixed):,} fixed since last time")
    return f"{counted(len(left), 'place')} left{apart}{since}" + when(doubtful, f"; {len(doubtful):,} more in doubt")


def changed_fact_lines(run: Run) -> Iterator[Node]:
    """Yield a line for each fact that has changed, on the day of the change and for as long as work may be left."""
    limits = limits_of_the_count(run)
    for fact in run.config.facts:
        if (was := former_values_of(fact)) and (progress := progress_on(fact, run)):
            change = f"{fact.label}:" if fact.is_sought else f"{fact.label}: was {was}, now {fact.shown_value}."
            yield Paragraph([Strong(change), f" {'; '.join([progress, *limits])}."])


def site_name(config: Config, coverage: Coverage) -> str:
    return coverage.source if config.site == NAMELESS_SITE else config.site


def opening(title: str, today: date, coverage: Coverage, reliability: Reliability) -> Iterator[Node]:
    """Yield a report's title, what was read, and any failure or alerts."""
    yield Heading(1, title)
    has_llms = any(url.endswith("/llms.txt") for url in coverage.also_read)
    files = len(coverage.also_read) - has_llms
    also = when(has_llms, ", llms.txt" if files else " and llms.txt")
    also += when(files, f" and {counted(files, 'other file')}")
    source = f" from {coverage.source}" if coverage.source else ""
    yield Paragraph([f"{today} · read {counted(len(coverage.read), 'page')}{also}{source}"])
    if reliability.failure:
        yield Paragraph([Strong("Nothing was checked:"), f" {reliability.failure}"])
    yield from (Paragraph([Strong(alert)]) for alert in reliability.messages)


def workload(run: Run) -> Iterator[Node]:
    """Yield the number of places to fix, and how it has changed since the last run.

    That number is the report's only measure of work, and each place is one row of the CSV work list.
    """
    places = len(run.findings) + len(run.carried)
    yield Counts([count(places, "place to fix", "places to fix")])
    if run.since:
        new = sum(row.history.change == "new" for row in run.findings)
        rest = f", {len(run.fixed):,} fixed, {places - new:,} known."
        yield Paragraph([f"Since {run.since}: ", Strong(f"{new:,} new"), rest])
    if run.coverage.not_read and not run.reliability.alerts:
        yield Paragraph([f"{counted(run.coverage.not_read, 'page')} could not be read."])


def run_counts(run: Run) -> Counts:
    total = totals(run)
    items = [
        count(run.things_to_fix, "different sentence"),
        count(total.mismatches, "mismatch", "mismatches"),
        count(total.outdated, "outdated value"),
        count(total.retired_phrases, "retired phrase"),
    ]
    if run.config.positioning:
        items.append(count(total.positioning_lost, "page lost positioning", "pages lost positioning"))
    items.append(count(total.matches, "match", "matches", is_bad=False))
    items.append(count(len(run.doubtful), "doubtful", "doubtful", is_bad=False))
    items.append(count(total.pages_not_read, "page not read", "pages not read"))
    if run.ignored:
        items.append(count(len(run.ignored), "ignored", "ignored", is_bad=False))
    return Counts(items)


def outline(run: Run, trend: Sequence[tuple[str, int]] = ()) -> Iterator[Node]:
    """Yield the nodes of the report on a site."""
    config = run.config
    yield from opening(f"Facts check: {site_name(config, run.coverage)}", config.today, run.coverage, run.reliability)
    if not run.reliability.failure:
        yield from workload(run)
        yield from changed_fact_lines(run)
        yield from finding_sections(run)
    yield from section("Not read again, so not known to be fixed", finding_entries(run.carried, run, "not read"))
    if not run.reliability.failure:
        yield from section("Fixed", finding_entries(run.fixed, run, "fixed"))
        yield from section("Totals", [run_counts(run)])
        yield from section("Facts", chain(fact_table(run), [Trend(trend)] if len(trend) > 1 else ()))
        yield from section("Positioning", positioning_nodes(run))
        yield from section("Facts no page names", unnamed_facts(run))
    yield from section("Not checked, and other notes", gaps(run.coverage))
    intro = "Probably about something else. These fail a run only with --strict."
    yield from section("Doubtful", finding_entries(run.doubtful, run, "doubtful"), intro)
    yield from section("Ignored", finding_entries(run.ignored, run, "ignored"))


# --- The reports on a discovery and on explanations ---


def topic_entry(topic: Topic) -> Entry:
    is_year = any(subject.key == FOUNDED for subject in topic.subjects)
    values = (
        f"{shown_number(each.value, topic.unit, is_year)} on {counted(len(each.urls), 'page')}" for each in topic.values
    )
    examples = [[*quoted(each.snippet), " ", Link(each.urls[0], each.file)] for each in topic.values]
    return Entry([Strong(topic.term), f": {', '.join(values)}"], examples)


def discovery_outline(discovery: Discovery) -> Iterator[Node]:
    config, coverage, topics, reliability = (
        discovery.config,
        discovery.coverage,
        discovery.topics,
        discovery.reliability,
    )
    conflicts = [topic for topic in topics if topic.conflict]
    yield from opening(f"Figures on {site_name(config, coverage)}", config.today, coverage, reliability)
    uncovered = " that no fact covers" if config.facts else ""
    yield Counts([
        count(len(topics), f"figure{uncovered}", f"figures{uncovered}", is_bad=False),
        count(len(conflicts), "disagreement"),
        count(coverage.not_read, "page not read", "pages not read"),
    ])  # fmt: skip
    intro = "Questions for the owner: is this one thing, and which value is right?"
    yield from section("Where the pages disagree", map(topic_entry, conflicts), intro)
    intro = "Where one has several values, they seem to be about different things."
    yield from section("Other figures", (topic_entry(t) for t in topics if not t.conflict), intro)
    yield from section("Not checked, and other notes", gaps(coverage))


def explanation_entry(each: Explanation) -> Entry:
    return Entry(quoted(each.snippet), [[f"line {each.line} · {each.where} · {each.read_as} · {each.outcome}"]])


def explanation_outline(page: Page, figures: Sequence[Explanation], config: Config) -> Iterator[Node]:
    yield Heading(1, f"Figures on {page.file or page.url}")
    rule = f"One that differs is a finding if its signs add up to {THRESHOLD:+.1f} or more."
    yield Paragraph([f"{counted(len(figures), 'figure')}. {rule}"])
    yield Paragraph(["The page is judged as if it were the whole site; other pages may change the sums."])
    yield from map(explanation_entry, figures)
    readings = (Entry([f"{approved(fact)} · read as {understood_as(fact)}"]) for fact in config.facts)
    yield from section("How the list was understood", readings)
    yield from section("Not checked", (Entry([gap.message]) for gap in page.gaps))


# --- The report on claims ---


# The author is asked one of these questions, by verdict. The empty key gives the default.
QUESTIONS = {
    DRIFT: "Does the source really say this much?",
    "": "Where does this come from, and does that source state it?",
}


def shown_place(location: Location) -> str:
    return f"{location.file}:{location.line}" + ("" if location.where == BODY else f" ({location.where})")


def shown_verdict(claim: Claim) -> str:
    """Return a claim's verdict in words. A verified claim about a time or a version also gets its date."""
    judgement = claim.judgement
    if not judgement.judge:
        return "not checked"
    is_time_bound = judgement.verdict == VERIFIED and {"temporal", "version"}.intersection(claim.types)
    return judgement.verdict + when(is_time_bound, f" as of {judgement.date}")


def claim_details(claim: Claim) -> Iterator[Line]:
    judgement = claim.judgement
    confidence = when(judgement.judge, f", {judgement.confidence} confidence")
    yield [Strong(shown_verdict(claim)), f"{confidence}. {judgement.reason}"]
    question = QUESTIONS.get(judgement.verdict, QUESTIONS[""])
    labelled = {
        "Correction": judgement.correction,
        "This overrules the script, which found": judgement.overruled,
        "Also worded": " · ".join(place.wording for place in claim.locations if place.wording),
        "Framing": judgement.framing,
        "Searched": ", ".join(judgement.searched),
        "Shape": ", ".join(claim.flags),
        "Question for the author": when(claim.locations and tier_of(claim) == "ask", question),
    }
    yield from ([f"{label}: {text}"] for label, text in labelled.items() if text)
    for each in judgement.evidence:
        yield [f"“{each.quote}” · ", Link(each.source), when(not each.checked, " · not checked by the script")]
    yield from ([f"Audit: {note}"] for note in judgement.audit if note != judgement.reason)


def claim_entry(claim: Claim) -> Entry:
    places = ", ".join(map(shown_place, claim.locations))
    line: Line = [Code(places), f" {claim.text}"] if places else [claim.text]
    status = claim.judgement.verdict if claim.judgement.judge else "not checked"
    return Entry(line, list(claim_details(claim)), facets={"status": status})


def tier_of(claim: Claim) -> str:
    """Return the group in which a claim is reported: "fix", "ask", "open", "verified" or "trail".

    The trail is the closing table of all claims, and a claim in that group appears only there.
    """
    judgement = claim.judgement
    if claim.is_told_by_part:
        return "trail"
    if must_fix(claim):
        return "fix"
    if judgement.verdict == NOT_A_CLAIM and not judgement.overruled:
        return "trail"
    is_shaky = judgement.verdict in (DRIFT, INCONCLUSIVE, UNVERIFIED) or judgement.confidence == "low"
    if judgement.judge and (is_shaky or judgement.overruled):
        return "ask"
    return "verified" if judgement.verdict == VERIFIED else "open"


def remark_entry(remark: Remark) -> Entry:
    return Entry([Code(shown_place(remark.location)), f" {remark.text}"], facets={"status": remark.kind})


def review_outline(review: Review, title: str) -> Iterator[Node]:
    tiers: dict[str, list[Entry]] = defaultdict(list)
    for claim in review.claims:
        tiers[tier_of(claim)].append(claim_entry(claim))
    for remark in review.remarks:
        tiers["fix" if remark.must_fix else "ask"].append(remark_entry(remark))
    yield Heading(1, title)
    yield Paragraph(
        [f"{review.today} · {counted(len(review.claims), 'claim') if review.claims else 'No claims found.'}"]
    )
    labels = {"fix": "to fix", "ask": "with low confidence", "open": "suspect or undecided", "verified": "verified"}
    yield Counts([count(len(tiers[tier]), label, label, is_bad=tier == "fix") for tier, label in labels.items()])
    yield from (Paragraph([note]) for note in review.notes)
    yield from section("To fix", tiers["fix"])
    yield from section("Low confidence", tiers["ask"])
    yield from section("Suspect in shape, and undecided", tiers["open"])
    yield from section("Verified", tiers["verified"])
    stances = (Entry([Code(shown_place(location)), f" {text}"]) for location, text in review.stances)
    yield from section("Stances", stances, "Opinions get no verdict.")
    guides = (Entry([f"{file}: {', '.join(others)}"]) for file, others in review.siblings.items())
    yield from section("Parallel guides", guides)
    rows = list(map(trail_row, review.claims))
    yield from section("Trail", [Table(["Id", "Place", "Claim", "Verdict"], rows)] if rows else [])


def trail_row(claim: Claim) -> list[str]:
    reason = f": {claim.judgement.reason}" if claim.judgement.verdict == NOT_A_CLAIM else ""
    return [
        claim.id,
        "".join(map(shown_place, claim.locations[:1])),
        shortened(claim.text, QUOTED_TEXT_LENGTH),
        shown_verdict(claim) + reason,
    ]


def review_digest(review: Review) -> Iterator[str]:
    """Yield a digest for an assistant, with a line for each claim, remark and set of parallel guides.

    A claim that the assistant has settled is left out, unless it is wrong, has an audit note or overrules the script.
    """
    for claim in review.claims:
        judgement = claim.judgement
        is_fault = judgement.verdict in (CONTRADICTED, DRIFT)
        if judgement.judge == BY_ASSISTANT and not (is_fault or judgement.audit or judgement.overruled):
            continue
        places = [*claim.links, *(place for place in claim.look_in if place != "web")]
        overruled = when(judgement.overruled, f"overrules: {judgement.overruled}")
        notes = (
            claim.locations[0].wording,
            judgement.correction or judgement.framing,
            when(judgement.evidence and not judgement.judge, judgement.reason),
            overruled,
            *judgement.audit,
            when(places, f"look in: {', '.join(places)}"),
        )
        start = f"{claim.id} {', '.join(map(shown_place, claim.locations))} [{shown_verdict(claim)}] {claim.text}"
        yield " · ".join(filter(None, (start, *notes)))
    yield from (f"{shown_place(remark.location)} {remark.text}" for remark in review.remarks)
    yield from (f"Parallel guides of {file}: {', '.join(others)}" for file, others in review.siblings.items())


# ==================================================================================================
# 30. Writers
# ==================================================================================================
# This section turns nodes and results into Markdown, HTML, JSON or CSV, and yields the output in pieces. Text from
# outside is escaped here, so that it stays text in every format.

CHARTED_RUNS, SHORT_TREND = 52, 8  # A chart shows at most 52 runs, and a line of text at most 8.
SUMMARY_NODES = 16
HIGHLIGHT = "\x1b[1;7m[{}]\x1b[0m"  # A terminal shows the figure in bold, inverted and in brackets.
MARKDOWN_SPECIALS = re.compile(r"[\\`*\[\]<>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
BARE_ADDRESS = re.compile(r"((?:https?://|www\.)[^\s`|]*[^\s`|.,;:)”])")


def safe_address(url: str) -> str:
    """Return an address escaped for use in a link, or an empty string unless it is http or https."""
    return quote(printable(url), safe="%/:=&?#+!$,;'@()*~") if is_web_address(url) else ""


# --- Markdown and the plain summary ---


def markdown_text(text: str) -> str:
    """Escape a text so that nothing in it is markup. Bare addresses become code, or they would turn into links."""
    pieces = BARE_ADDRESS.split(printable(text))
    return "".join(
        f"`{piece}`" if at % 2 else MARKDOWN_SPECIALS.sub(r"\\\g<0>", piece) for at, piece in enumerate(pieces)
    )


def markdown_code(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest + 1), when(longest, " ")
    return fence + padding + printable(text) + padding + fence


def markdown_span(span: Inline) -> str:
    if isinstance(span, Strong):
        return when(span.text, f"**{markdown_text(span.text)}**")
    if isinstance(span, Code):
        return markdown_code(span.text)
    if not isinstance(span, Link):
        return markdown_text(span)
    if not span.text and (address := safe_address(span.url)):
        return f"<{address}>"
    return markdown_code(span.text or span.url)


def markdown_line(line: Line) -> str:
    """Return a line as Markdown. A start that looks like a heading or a list item is escaped."""
    text = "".join(map(markdown_span, line)).strip()
    return re.sub(r"^(\d+)?((?(1)[.)](?= |$)|[#+=-]))", lambda start: f"{start[1] or ''}\\{start[2]}", text)


def cell_text(cell: int | str) -> str:
    return f"{cell:,}" if isinstance(cell, int) else cell


def counts_text(counts: Counts) -> str:
    return ", ".join(f"{each.number:,} {each.label}" for each in counts.items)


def markdown_node(node: Node) -> Iterator[str]:
    if isinstance(node, Heading):
        yield f"{'#' * node.level} {markdown_text(node.text)}"
    elif isinstance(node, Paragraph):
        yield markdown_line(node.line)
    elif isinstance(node, Counts):
        yield f"**{counts_text(node)}**"
    elif isinstance(node, Trend):
        yield "Findings in the last runs: " + ", ".join(f"{total:,}" for _, total in node.points[-SHORT_TREND:])
    elif isinstance(node, Table):
        rule = ["--:" if isinstance(cell, int) else "---" for cell in node.rows[0]]
        rows = ([markdown_text(cell_text(cell)) for cell in row] for row in node.rows)
        yield from (f"| {' | '.join(row)} |" for row in chain([node.head, rule], rows))
    else:
        yield f"- {markdown_line(node.line)}"
        yield from (f"  - {markdown_line(line)}" for line in node.details)
        if node.more:
            yield f"  - {node.more.caption}"


def as_markdown(nodes: Iterable[Node]) -> Iterator[str]:
    previous: Node | None = None
    for node in nodes:
        if previous and not (isinstance(previous, Entry) and isinstance(node, Entry)):
            yield "\n"
        yield from (line + "\n" for line in markdown_node(node))
        previous = node


def as_summary(nodes: Iterable[Node], digest: Iterable[str], written: Iterable[str], with_known: bool) -> Iterator[str]:
    """Yield a plain-text summary: the report's opening, and its first findings with a sentence and a place each.

    Known findings are left out unless `with_known` is set. The digest and the names of the written files follow.
    """

    def plain(line: Line) -> str:
        return "".join(span if isinstance(span, str) else span.text or getattr(span, "url", "") for span in line)

    def belongs(node: Node) -> bool:
        if not isinstance(node, Heading):
            return True
        return node.level == 1 or node.is_news or (with_known and node.text == KNOWN_FINDINGS)

    lines = []
    for node in islice(takewhile(belongs, nodes), SUMMARY_NODES):
        if isinstance(node, (Paragraph, Entry)):
            details = getattr(node, "details", ())
            lines += [plain(node.line), *(f"  {plain(line)}" for line in details[:2])]
            lines += ["  and more, in the report"] if details[2:] else []
        elif isinstance(node, Counts):
            lines.append(counts_text(node))
    return (printable(line) + "\n" for line in (*lines, *digest, f"Written: {', '.join(written)}"))


# --- HTML ---


HTML_STYLE = """
:root{color-scheme:light dark;--ink:#1d2430;--soft:#5b6575;--paper:#fff;--card:#f5f6f8;
--rule:#d9dde3;--bad:#b42318;--link:#175cd3;--mark:#ffe9a8}
@media screen and (prefers-color-scheme:dark){:root{--ink:#e6e9ee;--soft:#a3adbd;--paper:#14181f;
--card:#1e242e;--rule:#343c49;--bad:#ff9b8f;--link:#8ab8ff;--mark:#5a4700}}
*{box-sizing:border-box}[hidden]{display:none!important}
body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:60rem;
margin:0 auto;padding:1rem 1rem 4rem;overflow-wrap:anywhere}
h1{font-size:1.6rem;margin:1rem 0 0}h3{font-size:1.05rem;margin:1.5rem 0 .25rem}
h2{font-size:1.25rem;margin:2.25rem 0 .5rem;border-bottom:1px solid var(--rule)}
p{margin:.25rem 0 .5rem}section>p,article ul,summary,figcaption,article>p code{color:var(--soft)}
a{color:var(--link)}code{font-size:.85em}
.counts{display:grid;grid-template-columns:repeat(auto-fit,minmax(6.5rem,1fr));gap:.5rem;
list-style:none;padding:0;margin:1rem 0}
.counts li{background:var(--card);border-radius:.5rem;padding:.6rem .75rem;font-size:.85rem}
.counts b{display:block;font-size:1.4rem;line-height:1.3;white-space:nowrap}.bad b{color:var(--bad)}
article{background:var(--card);border-left:3px solid var(--rule);border-radius:.25rem;
padding:.5rem .9rem;margin:.5rem 0;content-visibility:auto;contain-intrinsic-size:auto 6rem}
article:is([data-status=mismatch],[data-status=outdated],[data-status=retired],
[data-status=positioning],[data-status=contradicted]){border-color:var(--bad)}
article strong{background:var(--mark);padding:0 .15em;border-radius:.2em}
article ul{list-style:none;margin:0;padding:0;font-size:.9rem}article li:has(>a:first-child){margin:0 0 .2rem 1rem}
summary{cursor:pointer;font-size:.85rem}
.wide{overflow-x:auto}table{border-collapse:collapse;width:100%}
th,td{text-align:left;padding:.3rem .6rem;border-bottom:1px solid var(--rule)}th,.n{overflow-wrap:normal}
.n{text-align:right;font-variant-numeric:tabular-nums}figure{margin:1rem 0}
svg{width:100%;height:5rem;display:block}rect{fill:var(--link)}figcaption{font-size:.85rem}
form{position:sticky;top:0;z-index:1;display:flex;flex-wrap:wrap;gap:.25rem 1rem;align-items:center;
padding:.5rem 0;background:var(--paper);font-size:.9rem}select,input{font:inherit;max-width:11rem}
@media (max-width:32rem){h1{font-size:1.2rem}table{font-size:.7rem}th,td{padding:.3rem .15rem}
body{font-size:.9rem;padding-top:0}h2{margin-top:.75rem}form{font-size:.75rem;gap:.25rem .5rem}input{width:5rem}
.counts{display:flex;flex-wrap:wrap;gap:.25rem;margin:.5rem 0}.counts li{padding:.1rem .4rem;font-size:.75rem}
.counts b{display:inline;font-size:inherit}}
@media print{form{display:none}article{content-visibility:visible;break-inside:avoid}
h2,h3{break-after:avoid}details::details-content{content-visibility:visible}}
"""
HTML_SCRIPT = """
const form = document.forms[0], items = [...document.querySelectorAll("article[data-status]")];
for (const menu of form.querySelectorAll("select")) {
  const values = [...new Set(items.map(item => item.dataset[menu.name]))].filter(Boolean).sort();
  for (const value of values) menu.add(new Option(value));
  menu.parentNode.hidden = !values.length;
}
form.hidden = !items.length;
form.onsubmit = event => event.preventDefault();
form.oninput = () => {
  const {status, owner, page, shown} = form.elements, text = page.value.trim().toLowerCase();
  const active = Boolean(status.value || owner.value || text);
  const onPage = place => ((place.href || "").split("#")[0] + place.textContent).toLowerCase().includes(text);
  for (const item of items) {
    item.hidden = [status, owner].some(menu => menu.value && menu.value !== item.dataset[menu.name])
      || Boolean(text) && ![...item.querySelectorAll("a, p > code")].some(onPage);
  }
  for (const part of document.querySelectorAll("section section")) {
    part.hidden = active && !part.querySelector("article[data-status]:not([hidden])");
  }
  shown.value = active ? `${items.filter(item => !item.hidden).length} of ${items.length} shown` : "";
};
"""
HTML_FILTERS = """<form hidden><label>Status <select name="status"><option value="">all</select></label>
<label>Owner <select name="owner"><option value="">all</select></label>
<label>Page <input name="page" type="search" placeholder="/about"></label>
<output name="shown"></output></form>"""


def html_text(text: str) -> str:
    return html.escape(printable(text))


def html_span(span: Inline) -> str:
    if isinstance(span, Link):
        address, text = safe_address(span.url), html_text(span.text or unquote(span.url))
        fragment = f"#:~:text={span.passage}" if span.passage else ""
        return f'<a href="{html.escape(address + fragment)}">{text}</a>' if address else text
    if isinstance(span, str):
        return html_text(span)
    tag = "strong" if isinstance(span, Strong) else "code"
    return f"<{tag}>{html_text(span.text)}</{tag}>" if span.text else ""


def html_line(line: Line) -> str:
    return "".join(map(html_span, line))


def html_list(lines: Iterable[Line]) -> str:
    return "<ul>" + "".join(f"<li>{html_line(line)}</li>" for line in lines) + "</ul>"


def html_entry(entry: Entry) -> str:
    facets = "".join(f' data-{name}="{html_text(text)}"' for name, text in (entry.facets or {}).items())
    shown = f"<p>{html_line(entry.line)}</p>{html_list(entry.details)}"
    if entry.more:
        shown += f"<details><summary>{html_text(entry.more.caption)}</summary>{html_list(entry.more.lines)}</details>"
    return f"<article{facets}>{shown}</article>"


def html_table(table: Table) -> str:
    styles = [when(isinstance(cell, int), ' class="n"') for cell in table.rows[0]]

    def row(cells: Sequence[int | str], tag: str) -> str:
        texts = (html_text(cell_text(cell)) for cell in cells)
        inner = "".join(f"<{tag}{style}>{text}</{tag}>" for style, text in zip(styles, texts))
        return f"<tr>{inner}</tr>"

    body = "\n".join(row(cells, "td") for cells in table.rows)
    return f'<div class="wide"><table><thead>{row(table.head, "th")}</thead>\n{body}</table></div>'


def html_trend(trend: Trend) -> str:
    """Return a chart with a bar for each run. The chart is 100 units high, and each run takes 10 units of width."""
    points = trend.points[-CHARTED_RUNS:]
    top = max(1, *(total for _, total in points))
    bars = []
    for at, (day, total) in enumerate(points):
        height = max(1, 100 * total // top)
        title = f"<title>{html_text(day)}: {total:,}</title>"
        bars.append(f'<rect x="{at * 10}" y="{100 - height}" width="8" height="{height}">{title}</rect>')
    (first_day, first), (last_day, last) = points[0], points[-1]
    span = f"from {first:,} on {first_day} to {last:,} on {last_day}"
    caption = html_text(f"Findings in the last {len(points)} runs: {span}")
    size = f'viewBox="0 0 {10 * max(len(points), CHARTED_RUNS // 2)} 100" preserveAspectRatio="none"'
    chart = f'<svg {size} role="img" aria-label="{caption}">{"".join(bars)}</svg>'
    return f"<figure>{chart}<figcaption>{caption}</figcaption></figure>"


def html_node(node: Node) -> str:
    if isinstance(node, Heading):
        return f"<section><h{node.level}>{html_text(node.text)}</h{node.level}>"
    if isinstance(node, Paragraph):
        return f"<p>{html_line(node.line)}</p>"
    if isinstance(node, Counts):
        tiles = (f'<li class="{when(bad, "bad")}"><b>{n:,}</b> {html_text(label)}</li>' for n, label, bad in node.items)
        return f'<ul class="counts">{"".join(tiles)}</ul>'
    if isinstance(node, Table):
        return html_table(node)
    return html_trend(node) if isinstance(node, Trend) else html_entry(node)


def as_html(nodes: Iterable[Node]) -> Iterator[str]:
    """Yield one HTML page that loads nothing else. Its security policy lets only its own script run."""
    digest = base64.b64encode(hashlib.sha256(HTML_SCRIPT.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    depth, filters = 0, HTML_FILTERS
    for node in nodes:
        if isinstance(node, Heading) and not depth:
            yield (
                '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
                '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
                f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
                f"<title>{html_text(node.text)}</title><style>{HTML_STYLE}</style></head><body>\n"
            )
        elif isinstance(node, Heading):
            yield "</section>" * (depth - node.level + 1) + filters
            filters = ""
        depth = node.level if isinstance(node, Heading) else depth
        yield html_node(node) + "\n"
    yield f"{filters}{'</section>' * depth}<script>{HTML_SCRIPT}</script></body></html>\n"


# --- JSON ---


def as_json(result: Json) -> Iterator[str]:
    """Yield a result as JSON with one entry per line. That diffs well, and a long list is never held as one string."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for at, (key, value) in enumerate(result.items()):
        yield f"{',' if at else '{'}\n  {encode(key)}: "
        if isinstance(value, (list, Iterator)):
            yield "["
            yield from (f"{when(n, ',')}\n    {encode(item)}" for n, item in enumerate(value))
            yield "]"
        else:
            yield encode(value)
    yield "\n}\n"


def row_json(finding: Finding) -> Json:
    row = {
        "kind": finding.kind,
        "status": finding.status,
        "audience" if finding.status == LOST else finding.kind: finding.subject,
        "url": finding.url,
        "where": finding.where,
        "origin": finding.position.origin,
        "found": finding.snippet.match,
        "found_value": None if finding.value is None else plain_number(finding.value),
        "snippet": finding.snippet.text,
    }
    optional = {
        "id": finding.id,
        "final_url": finding.position.final_url,
        "file": finding.position.file,
        "line": finding.position.line if finding.position.file else 0,
        "rule": finding.evidence.rule,
        "rounding": finding.evidence.is_rounding,
        "item": when(finding.where == STRUCTURED, finding.position.heading),
        "context": finding.position.context,
        "why": when(finding.judgement.standing == "doubtful", finding.judgement.why),
        "reason": when(finding.judgement.standing == "ignored", finding.judgement.why),
        "despite": finding.history.voided_rulings,
        "matched_before": finding.history.matched_before,
        "change": finding.history.change,
        "first_seen": finding.history.first_seen,
    }
    return {**row, **{key: value for key, value in optional.items() if value}}


def placement_json(placement: Placement, lost: Finding | None) -> Json:
    page = {**placement._asdict(), "missing": [], "unmet": []}
    if lost:
        page["missing"] = [each.surface for each in lost.unmet]
        page["unmet"] = [each._asdict() for each in lost.unmet]
        shared = ("id", "snippet", "file", "line", "change", "first_seen")
        page.update((key, value) for key, value in row_json(lost).items() if key in shared)
    return page


def positioning_json(run: Run) -> Json:
    lost = {row.url: row for row in run.rows if row.status == LOST}
    return {
        "pages": [placement_json(each, lost.get(each.url)) for each in run.placements.covered],
        "uncovered": run.placements.uncovered,
        "redirected": [{"url": url, "final": final} for url, final in run.placements.redirected],
    }


def coverage_json(config: Config, coverage: Coverage, reliability: Reliability) -> Json:
    def unread(skipped: bool) -> list[Json]:
        return [{"url": u.url, "origin": u.origin, "why": u.why} for u in coverage.unread if u.skipped == skipped]

    return {
        "format": RESULT_FORMAT,
        "site": config.site,
        "date": str(config.today),
        "source": coverage.source,
        "pages_listed": coverage.listed,
        "read": ({"url": visit.url, "origin": visit.origin} for visit in coverage.read),
        "also_read": coverage.also_read,
        "failed": unread(skipped=False),
        "skipped": unread(skipped=True),
        "notes": [*filter(None, [reliability.failure]), *reliability.messages, *coverage.remarks],
        "alerts": reliability.messages,
    }


def fact_json(fact: Fact) -> Json:
    named = {key: getattr(fact, key) for key in ("id", "label", "unit", "source", "owner", "checked", "definition")}
    if fact.wording:
        return {**named, "value": None, fact.sort: fact.shown_value}
    return {**named, "value": plain_number(fact.value)}


def question_json(question: Question, config: Config) -> Json:
    places = list(map(place_cells, question.places[:SHOWN_SENTENCES]))
    return {**question_cells(question, config), "places": places, "ids": [row.id for row in question.places]}


def run_json(run: Run) -> Json:
    return {
        "format": RESULT_FORMAT,
        "memory": run.is_memory,
        **coverage_json(run.config, run.coverage, run.reliability),
        "totals": totals(run)._asdict(),
        "places_to_fix": len(run.findings) + len(run.carried),
        "things_to_fix": run.things_to_fix,
        "facts": map(fact_json, run.config.facts),
        "retired_phrases": [{"text": each.text, "note": each.note} for each in run.config.phrases],
        "rows": (row_json(row) for row in run.rows if row.status != LOST),
        "doubtful": map(row_json, run.doubtful),
        "ignored": map(row_json, run.ignored),
        "questions": (question_json(each, run.config) for each in questions_of(run)),
        "ignore_entries": [entry.name for entry in run.config.ignore],
        "positioning": positioning_json(run) if run.config.positioning else None,
        "fixed": map(row_json, run.fixed),
        "carried": map(row_json, run.carried),
        "unread_matches": map(row_json, run.unread_matches),
        "root": run.coverage.root,
        "crawled": run.coverage.was_crawled,
        "approvals": (each._asdict() for each in run.approvals),
        "baselines": {selection: baseline._asdict() for selection, baseline in run.baselines.items()},
        "unchecked": run.unchecked,
        "sketches": run.coverage.fingerprints,
    }


def discovery_json(discovery: Discovery) -> Json:
    def topic_json(topic: Topic) -> Json:
        values = [{"value": plain_number(v.value), "urls": v.urls, "snippet": v.snippet.text} for v in topic.values]
        return {
            "term": topic.term,
            "unit": unit_code(topic.unit),
            "conflict": topic.conflict,
            "values": values,
        }

    return {
        **coverage_json(discovery.config, discovery.coverage, discovery.reliability),
        "figures": map(topic_json, discovery.topics),
    }


def explanation_json(explanations: Iterable[Explanation]) -> Json:
    explained = (
        {
            "found": each.snippet.match,
            "found_value": None if each.value is None else plain_number(each.value),
            "line": each.line,
            "snippet": each.snippet.text,
            "outcome": each.outcome,
        }
        for each in explanations
    )
    return {"format": RESULT_FORMAT, "explained": explained}


def claim_json(claim: Claim) -> Json:
    judgement = claim.judgement
    return {
        "id": claim.id,
        "file": claim.locations[0].file if claim.locations else None,
        "line": claim.locations[0].line if claim.locations else None,
        **{key: getattr(claim, key) for key in ("text", "types", "flags", "links", "look_in", "part_of")},
        "locations": [location._asdict() for location in claim.locations],
        "checked": bool(judgement.judge),
        **judgement._asdict(),
        "evidence": [evidence._asdict() for evidence in judgement.evidence],
    }


def review_json(review: Review) -> Json:
    return {
        "format": RESULT_FORMAT,
        "date": str(review.today),
        "files": review.files,
        "claims": map(claim_json, review.claims),
        "stances": [{"file": at.file, "line": at.line, "text": text} for at, text in review.stances],
        "remarks": [
            {"kind": r.kind, "file": r.location.file, "line": r.location.line, "text": r.text, "must_fix": r.must_fix}
            for r in review.remarks
        ],
        "siblings": sorted(set(chain(*review.siblings.values()))),
        "notes": review.notes,
    }


# --- The CSV work list ---


def work_list_row(row: Finding, config: Config) -> dict[str, object]:
    fact = config.fact_of(row)
    cells: dict[str, object] = {
        "status": "DOUBTFUL" if row.judgement.standing == "doubtful" else row.status,
        "subject": row.subject,
        "found": row.snippet.match,
        "page": row.url,
        "where": row.where,
        "sentence": row.snippet.text,
        "change": row.history.change,
        "first_seen": row.history.first_seen,
        "file": row.position.file,
        "line": row.position.line if row.position.file else "",
        "id": row.id,
        "context": row.position.context,
    }
    if fact:
        cells.update(subject=fact.label, approved=fact.shown_value, owner=fact.owner, source=fact.source)
    return cells


WORK_LIST_HEAD = "status subject approved found page where sentence owner source change first_seen file line id context"


def as_csv(run: Run, strict: bool) -> Iterator[str]:
    """Yield the work list, which has a row for each place to fix. With `strict` it has the doubtful ones too."""
    columns = WORK_LIST_HEAD.split()
    yield BYTE_ORDER_MARK + csv_line(columns)
    for row in run.findings + run.carried + (run.doubtful if strict else []):
        cells = work_list_row(row, run.config)
        yield csv_line(cells.get(column, "") for column in columns)


# --- Questions and annotations for the terminal ---


def shown_fact(row: Row) -> str:
    """Return the fact that a line of the decisions file is about, and how the site words its approved value."""
    approved = when(row.cell("approved"), f" (approved: {row.cell('approved')})")
    return row.cell("fact") + approved + when(row.cell("approved_wording"), f" · as in: {row.cell('approved_wording')}")


def shown_question(row: Row, highlight: str) -> list[str]:
    """Return the lines that a person needs to decide a question.

    The cells have passed through `tidy`, so no control character from a page reaches the terminal.
    """

    def marked(place: str) -> str:
        before, figure, after = marked_in(place, row.cell("found"))
        return before + when(figure, highlight.format(figure)) + after

    first = " · ".join(filter(None, map(row.cell, PLACE_COLUMNS)))
    others = (row.cell("place_2"), row.cell("place_3"), *row.cell("more_places").split(PLACE_JOINT))
    places = list(filter(None, (first, *others)))
    remarks = (
        f"{row.cell('id')} {row.cell('found')}".strip(),
        when(row.cell("about").endswith(BY_VALUE_ALONE), "found by its amount alone"),
        when(row.cell("pages") not in ("", "1"), f"on {row.cell('pages')} pages"),
        when(row.cell("doubt"), f"doubt: {row.cell('doubt')}"),
        when(row.cell("reason"), f"question: {row.cell('reason')}"),
    )
    rest = len(set(ids_on(row))) - len(places)
    more = [f"and {counted(rest, 'more sentence')}, in the report"] if rest > 0 else []
    return [" · ".join(filter(None, remarks)), *map(marked, places), *more]


def review_listing(rows: Sequence[Row]) -> Iterator[str]:
    """Yield the questions that await a decision, grouped by fact."""
    for same in grouped(rows, lambda row: row.cell("fact")).values():
        yield f"{shown_fact(same[0])}\n"
        yield from ("  " + "\n    ".join(shown_question(row, "**{}**")) + "\n" for row in same)


def annotation(finding: Finding, config: Config, for_github: bool) -> str:
    """Return a finding as a "file:line: message" line, or as an error annotation for GitHub Actions."""
    fact = config.fact_of(finding)
    subject = subject_name(finding, config) + (f" (approved: {fact.shown_value})" if fact else "")
    message, file = printable(f"{finding.status} {subject}: {finding.snippet.text}"), printable(finding.position.file)
    if not for_github:
        return f"{file}:{finding.position.line}: {message}\n"
    file = file.replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    return f"::error file={file},line={finding.position.line}::{message.replace('%', '%25')}\n"


# --- The history sheet ---


HISTORY = SheetLayout("history", ("date", "site", *Totals._fields), needed=("date", "site", "mismatches"))
FINDING_COLUMNS = ("mismatches", "outdated", "retired_phrases", "positioning_lost")


def history_row(run: Run) -> dict[str, str]:
    row = {"date": run.config.today, "site": run.config.site, **totals(run)._asdict()}
    return {column: str(value) for column, value in row.items()}


def findings_in(row: Mapping[str, str]) -> int:
    """Return the number of findings in a row of the history. A spreadsheet may have written "1,200" or "3.00"."""
    numbers = (re.sub(r"[.,]0{1,2}$|\D", "", row.get(column, "")) for column in FINDING_COLUMNS)
    return sum(int(number[:MAX_DIGITS] or 0) for number in numbers)


def history_rows_of(history: Sheet, site: str) -> list[Mapping[str, str]]:
    """Return the dated rows of the history that belong to a site."""
    return [row.cells for row in history.rows if row.cell("date") and row.cell("site").rstrip("/") == site.rstrip("/")]


def trend_of(history: Sheet, run: Run) -> list[tuple[str, int]]:
    """Return the date and number of findings of each run on the site, ending with this run."""
    return [(row["date"], findings_in(row)) for row in (*history_rows_of(history, run.config.site), history_row(run))]


# ==================================================================================================
# 31. Robots and sitemaps
# ==================================================================================================
# This section parses addresses, robots.txt files and sitemaps, to learn which pages may be requested and how.

USUAL_SITEMAPS = ("/sitemap.xml", "/sitemap-index.xml", "/sitemap_index.xml", "/wp-sitemap.xml")
URL_SAFE = "%/:=&?+!$,;'@()*~[]|^"  # These characters are not percent-encoded in an address.


DEFAULT_PORTS = {"http": 80, "https": 443}
HAS_HOST = re.compile(r"(?:[a-zA-Z]+:)?[/\\]{2}")
EMPTY_SEGMENT = "\ue000"  # This private-use character keeps urljoin from dropping an empty path segment.
# An escape of one of these characters equals the character. * and $ are included, because a robots.txt rule writes %2A
# and %24 to mean them literally.
UNRESERVED = re.compile(r"[\w.~*$-]", re.ASCII)


def joined_address(base: str, reference: str) -> SplitResult:
    """Resolve a reference against a base as browsers do: a backslash is a slash, and an empty segment stays."""

    def guarded(address: str) -> str:
        path, rest = re.split(r"(?=[?#]|\Z)", address, maxsplit=1)
        start, path = re.split(r"(?<=//)", path.replace("\\", "/"), maxsplit=1) if HAS_HOST.match(path) else ("", path)
        return start + re.sub("/(?=/)", f"/{EMPTY_SEGMENT}", path.replace("\\", "/")) + rest

    parts = urlsplit(urljoin(guarded(base), guarded(reference)))
    path = parts.path
    if "/." in path:  # urljoin resolves "." and ".." only in a relative reference.
        path = urlsplit(urljoin("http://host/", f"/.{path}")).path
    return parts._replace(path=path.replace(EMPTY_SEGMENT, ""))


def ascii_host(host: str) -> str:
    """Return the host as it is written in an ASCII address.

    Python's idna codec is not used: it follows an old rule that turns ß into ss, which names another domain.
    """
    if ":" in host:
        return f"[{host}]"
    labels = unicodedata.normalize("NFKC", host).split(".")
    return ".".join(each if each.isascii() else "xn--" + each.encode("punycode").decode() for each in labels)


def web_address(text: str, base: str = "") -> str:
    """Return the address as a browser would send it, or "" if it is not http(s) or is too long."""
    if len(text) > MAX_ADDRESS_BYTES:
        return ""
    try:
        parts = joined_address(base, re.sub("[\t\n\r]", "", text.strip()))
        host = ascii_host(parts.hostname or "")
        port = when(parts.port not in (None, DEFAULT_PORTS.get(parts.scheme)), f":{parts.port}")
        path = quote(parts.path or "/", URL_SAFE, errors="surrogateescape")
        query = quote(parts.query, URL_SAFE + "{}", errors="surrogateescape")
    except ValueError:
        return ""
    url = f"{parts.scheme}://{host}{port}{path}{when(query, '?')}{query}"
    is_sound = parts.scheme in DEFAULT_PORTS and re.fullmatch(r"[\w.:\[\]-]+", host)
    return url if is_sound and len(url) <= MAX_ADDRESS_BYTES else ""


def robots_spelling(path: str) -> str:
    """Normalise the percent-escapes of a path or a rule, so that the two can be compared (RFC 9309, 2.2.2)."""

    def respelled(escape: re.Match[str]) -> str:
        letter = chr(int(escape[1], 16))
        return letter if UNRESERVED.match(letter) else escape[0].upper()

    return re.sub("%([0-9a-fA-F]{2})", respelled, quote(path.encode("latin-1"), URL_SAFE))


# --- Parsing robots.txt ---


class RobotsRule(NamedTuple):
    """One Allow or Disallow line of a robots.txt."""

    length: int
    allows: bool
    parts: Words  # These are the pieces of the pattern between its wildcards.


class Robots(NamedTuple):
    """What a host's robots.txt says to this program."""

    rules: Sequence[RobotsRule] = ()  # The longest rule comes first. At equal length, Allow precedes Disallow.
    delay: float = 0
    sitemaps: Sequence[str] = ()
    url: str = ""  # The file was read from this address, after redirects.
    text: str = ""
    barred: str = ""  # If the whole host is off limits, this says why.

    def allows(self, url: str) -> bool:
        path = robots_spelling(target_of(url)) if self.rules else ""
        matching = (rule.allows for rule in self.rules if fits_wildcards(rule.parts, path))
        return path == "/robots.txt" or next(matching, True)


def robots_rule(pattern: str, allows: bool) -> RobotsRule:
    parts = tuple(map(robots_spelling, pattern.removesuffix("$").split("*")))
    length = len("*".join(parts))
    if pattern.endswith("$"):
        return RobotsRule(length + 1, allows, parts)
    return RobotsRule(length, allows, (*parts, ""))


def robots_lines(data: bytes) -> Iterator[tuple[str, str]]:
    """Yield the key, in lower case, and the value of each line of a robots.txt."""
    text = re.sub("^\xef\xbb?\xbf?", "", data.decode("latin-1"))  # Latin-1 keeps one character per byte.
    for line in re.split("[\r\n]", text):
        key, colon, value = line.partition("#")[0].partition(":")
        if colon:
            yield key.strip(" \t").lower(), value.strip(" \t")


def robots_groups(data: bytes) -> Iterator[tuple[set[str], str, str]]:
    """Yield the agents, key and value of each line. Only the agents facts-check and "*" are kept."""
    agents: set[str] = set()
    has_rules = False
    for key, value in robots_lines(data):
        if key == "user-agent":
            if has_rules:  # A User-agent line after a rule starts a new group.
                agents, has_rules = set(), False
            name = re.split("[^a-z_-]", value.lower())[0] or value.partition(" ")[0]
            agents |= {name} & {NAME, "*"}
        elif key in ("allow", "disallow"):
            has_rules = True
        yield agents, key, value


def parse_robots(data: bytes) -> Robots:
    """Return the rules for facts-check if it has a group, or else those for "*" (RFC 9309, 2.2.1)."""
    rules: dict[str, list[RobotsRule]] = {}
    delays: dict[str, float] = {}
    sitemaps = []
    for agents, key, value in robots_groups(data):
        if key == "sitemap" and value:
            sitemaps.append(decoded(value.encode("latin-1")))
        for agent in agents:
            rules.setdefault(agent, [])
            if key in ("allow", "disallow") and value:
                rules[agent].append(robots_rule(value, allows=key == "allow"))
            elif key == "crawl-delay" and re.fullmatch(r"[0-9]*\.?[0-9]+", value[:MAX_DIGITS]):
                delays.setdefault(agent, float(value[:MAX_DIGITS]))
    agent = NAME if NAME in rules else "*"
    return Robots(sorted(rules.get(agent, []), reverse=True), delays.get(agent, 0), sitemaps)


# --- Parsing sitemaps ---


# The pattern captures the prefix, name, attributes, CDATA and text of a tag in a sitemap or a feed.
SITEMAP_TAG = re.compile(
    r"<([\w.-]{1,20}:)?(url|sitemap|item|entry|loc|link)(?![^\s/>])([^<>]*)>"
    r"(?:\s*<!\[CDATA\[([^<]*?)\]\]>\s*(?=</)|([^<]*)(?=</))?"
)


# An XML sitemap or feed without one of these closing tags was cut short.
SITEMAP_END = re.compile(r"</(?:[\w.-]+:)?(?:urlset|sitemapindex|rss|feed|RDF)")


def without_comments(xml: str) -> str:
    first, *rest = xml.split("<!--")
    return "".join([first, *(part.partition("-->")[2] if "-->" in part else part for part in rest)])


def sitemap_entries(text: str) -> Iterator[tuple[bool, str]]:
    """Yield, for each entry, whether it names a further sitemap, and its address.

    No XML parser is used, because malformed markup must not cost any entry.
    """
    if "<" not in text and re.search("(?m)^https?://", text):
        yield from ((False, line) for line in map(str.strip, text.split("\n")) if line and line[0] != "#")
    parent = parent_prefix = None
    for found in SITEMAP_TAG.finditer(without_comments(text)):
        prefix, tag, attrs, cdata, content = found.groups()
        if tag not in ("loc", "link"):
            parent, parent_prefix = tag, prefix
        elif parent and prefix == parent_prefix and (tag == "loc") == (parent in ("url", "sitemap")):
            address = (atom_link(attrs) if parent == "entry" else cdata or unescaped(content or "")).strip()
            if address:
                yield parent == "sitemap", address


def atom_link(attrs: str) -> str:
    """Return the address in an Atom <link>, or "" if the link leads to something other than the entry's page."""
    named = attributes(attrs)
    return named.get("href", "") if named.get("rel", "alternate") == "alternate" else ""


# --- Choosing the links that a crawl follows ---


# These query parameters track a visitor or a session, and do not change the page.
TRACKING = re.compile(r"(?i)(?:utm_\w*|\w*clid|mc_\w+|_ga|_gl|_hs\w+|replytocom|share|\w*sess(?:ion)?_?id)(?:=|$)")
NOT_A_PAGE = re.compile(
    r"(?i)\.(?:jpe?g|png|gif|svg|webp|avif|ico|pdf|css|js|json|xml|rss|txt|zip|gz|mp[34]|webm|mov|ics|vcf"
    r"|woff2?|exe|dmg)$|/feed/?$|/(?:cdn-cgi|wp-json|wp-admin|wp-login\.php)(?:/|$)"
)
# An address with a date in it may belong to a calendar, whose pages never end.
CALENDAR = re.compile(r"(?i)(?:19|20)\d\d(?:[/-]\d\d?){1,2}/?(?:$|[&?])|[?&](?:date|day|week|month|year)=")
MAX_CALENDAR_PAGES, MAX_QUERY_VARIANTS, MAX_PATH_DEPTH = 3, 50, 12


def crawlable(link: str, base: str) -> str:
    """Return the full address of a link, or "" if the link does not lead to a web page."""
    url = web_address(link, base)
    return "" if NOT_A_PAGE.search(url.partition("?")[0]) else url


def is_tracked(url: str) -> bool:
    return any(map(TRACKING.match, url.partition("?")[2].split("&")))


def page_identity(url: str) -> str:
    """Return a key that ignores the scheme, www, a final slash, index.html, tracking and the order of the query."""
    path, _, query = target_of(url).partition("?")
    pairs = sorted(pair for pair in query.split("&") if pair and not TRACKING.match(pair))
    return host_of(url) + re.sub(r"/(?:index\.\w+)?$", "", path) + "?" + "&".join(pairs)


def family_of(url: str) -> tuple[str, float]:
    """Return the key of an address's family, and how many members of that family a crawl follows.

    A family is a set of addresses that may have no end: the pages of a calendar, or the queries of one path.
    """
    if url.count("/") > MAX_PATH_DEPTH + 2:
        return "", 0
    if CALENDAR.search(url):
        return re.sub(r"\d+|=[^&]*", "", url), MAX_CALENDAR_PAGES
    return (url.partition("?")[0], MAX_QUERY_VARIANTS) if "?" in url else ("", math.inf)


# ==================================================================================================
# 32. Fetcher
# ==================================================================================================
# The Fetcher turns a Request into a Response, or raises a FetchError. Worker threads share one Host for each
# scheme, host and port, and the Host paces them. Every redirect passes the address and robots.txt checks again.

USER_AGENT = f"Mozilla/5.0 (compatible; {NAME}/{__version__})"
REDIRECTS, BUSY = (301, 302, 303, 307, 308), (429, 502, 503, 504)
FIRST_NON_SUCCESS, FIRST_SERVER_ERROR = 300, 500
GZIP_MARK, GZIP_WINDOW = b"\x1f\x8b", 31
BUFFER_BYTES = 65536
STATUS_HINTS = {401: "; pass credentials with --headers", 429: "; raise --delay"}
META_REFRESH = re.compile(rb"-(?i:equiv\s{0,9}=\W{0,9}refresh)")
LOGIN = re.compile(r"(?i)/(?:wp-)?(?:log-?in|sign[-_]?in|sso|oauth2?|authorize)(?:[/.?]|$)")
FIRST_PAUSE = 0.5  # This is the first pause between tries, in seconds. Later pauses are longer.


MAX_BUSY_ANSWERS = 10 * MAX_TRIES  # A host is given up after this many busy answers in a row.
INTERRUPT_POLL_SECONDS = 0.2  # A wait wakes up after this many seconds, because an endless wait may miss Ctrl-C.
# An IPv6 address in one of these networks holds an IPv4 address in its last four bytes.
ENDS_IN_IPV4 = [ipaddress.ip_network(each) for each in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]
LOCAL_NAT64 = ipaddress.ip_network("64:ff9b:1::/48")


class FetchError(Exception):
    """An address could not be read. The message says why, in words for the report."""

    def __init__(self, why: str, skipped: bool = False, status: int = 0) -> None:
        super().__init__(tidy(why))
        self.skipped, self.status = skipped, status


class Validators(NamedTuple):
    """The ETag and Last-Modified date of a cached page, with which a server can answer "304 Not Modified"."""

    url: str  # This is the address after redirects.
    etag: str
    modified: str


class Request(NamedTuple):
    url: str
    via: str = ""  # The address was found at this other address. The field is empty if the user gave it.
    origin: Origin = OWN
    limit: int = MAX_PAGE_BYTES
    is_page: bool = True  # It is False for robots.txt and sitemaps, which are read whatever robots.txt says.
    is_file: bool = False  # A file that a page names is read from the site's own host only.
    known: Validators | None = None  # The cache supplies these if it holds the page.


class Response(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]  # Names are in lower case. A repeated header has one line for each value.
    body: bytes = b""
    over_limit: bool = False
    cut_off: bool = False

    def header(self, name: str) -> str:
        """Return the first value of a header, or "" if the header is absent."""
        return self.headers.get(name, "").partition("\n")[0]

    def info(self) -> Message:
        """Return the Set-Cookie headers in the form that http.cookiejar asks for."""
        from email.message import Message

        message = Message()
        for line in self.headers["set-cookie"].split("\n"):
            message["Set-Cookie"] = line
        return message


# --- HTTP connections and their helpers ---


class Connection(io.RawIOBase):
    """One kept-alive HTTP/1.1 connection, with a deadline for each whole answer.

    http.client is not used: it has no such deadline, fails on 103 Early Hints and refuses over 100 headers.
    """

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self.sock, self.deadline = sock, deadline
        self.stream = io.BufferedReader(self, BUFFER_BYTES)
        self.is_reusable = False

    def readable(self) -> bool:
        return True

    def update_timeout(self) -> None:
        """Set the socket's timeout to the time that is left until the deadline."""
        left = time_left(self.deadline)
        # Each change costs a system call, so a difference of up to 1% is left alone.
        if abs(left - (self.sock.gettimeout() or 0)) > left / 100:
            self.sock.settimeout(left)

    def readinto(self, buffer: Any) -> int:
        self.update_timeout()
        return self.sock.recv_into(buffer)

    def close(self) -> None:
        self.sock.close()

    def send(self, line: str, headers: Mapping[str, str]) -> None:
        lines = [f"{line} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        self.is_reusable = False
        self.update_timeout()
        self.sock.sendall("\r\n".join([*lines, "", ""]).encode("latin-1", "replace"))

    def read_head(self) -> tuple[int, dict[str, str]]:
        """Return the status and headers of the final answer, skipping any 1xx answers (RFC 9110, 15.2)."""
        while True:
            line = self.stream.readline(MAX_HEADER_BYTES)
            if not line:
                raise ConnectionResetError("the server closed the connection without an answer")
            if line.isspace():  # A blank line may be left over from the previous answer.
                continue
            start = re.match(rb"HTTP/1\.(?P<minor>[01]) +(?P<status>\d{3})", line)
            if not start:
                # The previous answer may also have been longer than it declared.
                raise ConnectionError("the answer is not HTTP")
            status, headers = int(start["status"]), self.read_headers()
            if start["minor"] == b"0":
                headers.setdefault("connection", "close")
            if status >= HTTPStatus.OK:
                return status, headers

    def read_headers(self) -> dict[str, str]:
        headers: dict[str, str] = {}
        room, name = MAX_HEADER_BYTES, ""
        while (line := self.stream.readline(room).decode("latin-1")).strip():
            room -= len(line)
            if room <= 0:
                raise FetchError(f"its headers are over {MAX_HEADER_BYTES // 1024} kB")
            line = line.replace("\r", "").rstrip(" \t\n")
            if line.startswith((" ", "\t")) and name:  # An indented line continues the previous header.
                headers[name] += " " + line.lstrip(" \t")
                continue
            name, _, value = line.partition(":")
            name, value = name.strip().lower(), value.lstrip(" \t")
            headers[name] = f"{headers[name]}\n{value}" if name in headers else value
        return headers

    def read_body(self, status: int, headers: Mapping[str, str], limit: int) -> tuple[bytes, bool]:
        """Return the body, up to one byte more than `limit`, and whether the server broke off."""
        if status in (HTTPStatus.NO_CONTENT, HTTPStatus.NOT_MODIFIED):
            body, is_whole = b"", True
        elif "chunked" in headers.get("transfer-encoding", "").lower():
            body, is_whole = self.read_chunks(limit)
        elif (length := content_length(headers)) is not None:
            body = self.stream.read(min(length, limit + 1))
            is_whole = len(body) == length
        else:
            return self.stream.read(limit + 1), False
        self.is_reusable = is_whole and "close" not in headers.get("connection", "").lower()
        return body, not is_whole and len(body) <= limit

    def read_chunks(self, limit: int) -> tuple[bytes, bool]:
        """Return a chunked body, up to one byte more than `limit`, and whether its last chunk was reached."""
        body = bytearray()
        while len(body) <= limit and (size := re.match(b"[0-9a-fA-F]+", self.stream.readline(MAX_HEADER_BYTES))):
            if not int(size[0], 16):
                self.read_headers()  # The trailer is read and discarded.
                return bytes(body), True
            body += self.stream.read(min(int(size[0], 16), limit + 1 - len(body)))
            self.stream.readline(2)
        return bytes(body), False


def content_length(headers: Mapping[str, str]) -> int | None:
    lengths = set(map(int, re.findall("[0-9]{1,18}", headers.get("content-length", ""))))
    if len(lengths) > 1:
        raise FetchError("the answer gives two different lengths")
    return lengths.pop() if lengths else None


def time_left(deadline: float) -> float:
    """Return the seconds until the deadline, or raise socket.timeout if it has passed."""
    left = deadline - time.monotonic()
    if left <= 0:
        raise socket.timeout
    return left


def inflated(data: bytes, window_bits: int, limit: int) -> tuple[bytes, bool]:
    """Return the decompressed data, up to one byte more than `limit`, and whether the stream was complete."""
    unpacker = zlib.decompressobj(window_bits)
    body = unpacker.decompress(data, limit + 1)
    for _ in range(1000):  # A gzip file may have several members.
        if not unpacker.unused_data.startswith(GZIP_MARK) or len(body) > limit:
            break
        rest, unpacker = unpacker.unused_data, zlib.decompressobj(window_bits)
        body += unpacker.decompress(rest, limit + 1 - len(body))
    return body, unpacker.eof and not unpacker.unused_data.startswith(GZIP_MARK)


def deflate_window(body: bytes) -> int:
    """Return zlib's `wbits` for a "deflate" body, which may or may not have the zlib header (RFC 1950, 2.2)."""
    method, check = 8, 31
    has_header = body[:1] and body[0] % 16 == method and int.from_bytes(body[:2], "big") % check == 0
    return zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS


def unpacked(answer: Response, limit: int) -> Response:
    """Return the answer with its body decompressed and cut to `limit`.

    Gzip is recognised by its content, because servers mislabel it both ways and compress .gz files twice.
    """
    body, coding, is_whole = answer.body, answer.header("content-encoding").lower(), True
    if re.search("br|zstd|compress", coding):
        raise FetchError(f"it is packed as {coding}, which was not asked for and cannot be read")
    try:
        if "deflate" in coding and not body.lstrip().startswith((b"<", GZIP_MARK)):
            body, is_whole = inflated(body, deflate_window(body), limit)
        for _ in range(2):
            if body.startswith(GZIP_MARK):
                body, is_whole = inflated(body, GZIP_WINDOW, limit)
    except zlib.error:
        raise FetchError("its packed body is damaged") from None
    over_limit = max(len(answer.body), len(body)) > limit
    cut_off = not over_limit and (answer.cut_off or not is_whole)
    return answer._replace(body=body[:limit], over_limit=over_limit, cut_off=cut_off)


def proxy_for(parts: SplitResult) -> SplitResult | None:
    """Return the proxy that the environment sets for an address, or None."""
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return None
    import urllib.request  # The module is slow to load, and few runs need it.

    proxies = urllib.request.getproxies_environment()
    scheme = parts.scheme if parts.scheme in proxies else "all"
    if scheme not in proxies or urllib.request.proxy_bypass(parts.netloc):
        return None
    proxy = proxies[scheme].strip()
    if "://" not in proxy:
        proxy = f"http://{proxy}"
    if not is_web_address(proxy) or not proxy.startswith("http:"):
        advice = "correct it, or unset it for this run"
        raise UsageError(f"the variable {scheme}_proxy must look like http://host:port; {advice}")
    return urlsplit(proxy)


def proxy_headers(proxy: SplitResult) -> dict[str, str]:
    credentials = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
    return {"Proxy-Authorization": f"Basic {base64.b64encode(credentials).decode()}"} if proxy.username else {}


def resolve(host: str) -> list[str]:
    """Return the IP addresses of a host, or an empty list if the lookup fails."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_private(address: str) -> bool:
    """Return whether an IP address is not public. An IPv6 address that wraps an IPv4 one is judged by the latter."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv4Address):
        return not ip.is_global
    if any(ip in network for network in ENDS_IN_IPV4):
        return not ipaddress.IPv4Address(ip.packed[-4:]).is_global
    return not (ip.sixtofour or ip).is_global or ip in LOCAL_NAT64


@cache
def tls_context() -> ssl.SSLContext:
    import ssl  # The module is slow to load, and not every run needs it.

    return ssl.create_default_context()


def is_dropped(error: OSError) -> bool:
    """Return whether the connection was made and then broke, in which case another try may work."""
    if isinstance(error, ConnectionRefusedError):
        return False
    return isinstance(error, ConnectionError) or type(error).__name__ == "SSLEOFError"


def failure_text(error: OSError, timeout: float) -> str:
    if isinstance(error, socket.timeout):
        return f"no complete answer within {timeout:g} s; raise --timeout if the site is slow"
    if hasattr(error, "verify_message"):
        return (
            f"its TLS certificate is not trusted ({error.verify_message}); if a browser accepts it, "
            "give Python its root certificates: on a Mac run “Install Certificates.command”, "
            "elsewhere set SSL_CERT_FILE"
        )
    return f"the connection failed ({error.strerror or error})"


def retry_pause(answer: Response, tries: int) -> float:
    """Return the seconds to wait after a busy answer: its Retry-After, or else a pause that doubles with each try."""
    asked = answer.header("retry-after")
    if asked.isascii() and asked.isdecimal():
        return int(asked[:MAX_DIGITS])
    from email.utils import mktime_tz, parsedate_tz  # The module is slow to load, and few runs need it.

    with contextlib.suppress(ValueError, OverflowError, IndexError):
        moment = parsedate_tz(asked)
        if moment:
            return max(0, mktime_tz(moment) - time.time())
    return FIRST_PAUSE * 2.0**tries


# --- The Fetcher and the state that it keeps ---


class Cookies:
    """The cookies of one chain of redirects. Pages share no cookies, so the order of fetching cannot matter."""

    def __init__(self) -> None:
        self.answers: list[Response] = []

    def remember(self, answer: Response) -> None:
        if "set-cookie" in answer.headers:
            self.answers.append(answer)

    def header(self, url: str) -> dict[str, str]:
        if not self.answers:
            return {}
        import http.cookiejar  # The module is slow to load, and few runs need it.
        import urllib.request

        jar = http.cookiejar.CookieJar()
        for answer in self.answers:
            jar.extract_cookies(answer, urllib.request.Request(answer.url))  # type: ignore[arg-type]
        request = urllib.request.Request(url)
        jar.add_cookie_header(request)
        return dict(request.header_items())


class Host:
    """The connections, pacing and robots.txt that the workers share for one scheme, host and port."""

    def __init__(self, origin: str, delay: float) -> None:
        self.parts, self.delay = urlsplit(origin), delay
        self.proxy = proxy_for(self.parts)
        self.idle: deque[Connection] = deque()
        self.is_done = False  # The end of the run sets this. A worker may finish later, as when --budget runs out.
        self.robots: Robots | None = None
        self.robots_lock, self.turn_lock = threading.Lock(), threading.Lock()
        self.last_start = self.paused_until = -math.inf
        self.busy_answers = 0  # Only busy answers in a row are counted.
        self.given_up = ""  # Once the host is given up, this says why.

    @cached_property
    def addresses(self) -> list[str]:
        """Return the host's public IP addresses, or its private ones if it has no others.

        They are looked up only once, so that the connection goes to an address that was checked.
        """
        found = resolve(str(self.parts.hostname))
        return [address for address in found if not is_private(address)] or found

    @property
    def is_private(self) -> bool:
        return any(map(is_private, self.addresses))

    def wait_turn(self) -> None:
        """Sleep until the next request may start. Raises a FetchError if the host was given up."""
        with self.turn_lock:
            while not self.given_up:
                pause = max(self.last_start + self.delay, self.paused_until) - time.monotonic()
                if pause <= 0:
                    self.last_start = time.monotonic()
                    return
                time.sleep(pause)
        raise FetchError(self.given_up)

    def back_off_if_busy(self, answer: Response, tries: int) -> None:
        """Pause all requests to the host after a busy answer, or give the host up if that would take too long."""
        if answer.status not in BUSY:
            self.busy_answers = 0
            return
        self.busy_answers += 1
        pause, said = retry_pause(answer, tries), f"HTTP {answer.status}"
        if pause > MAX_WAIT_SECONDS:
            self.given_up = (
                f"{said}: the host asks for a pause of over {MAX_WAIT_SECONDS} s; try later, or raise --delay"
            )
        elif self.busy_answers >= MAX_BUSY_ANSWERS:
            self.given_up = f"{said}: the host stays busy, and was given up; try later, or raise --delay"
        elif tries < MAX_TRIES - 1 or answer.header("retry-after"):
            self.paused_until = max(self.paused_until, time.monotonic() + pause)

    def open_socket(self, deadline: float) -> socket.socket:
        if self.proxy:
            return socket.create_connection(
                (self.proxy.hostname, self.proxy.port or DEFAULT_PORTS["http"]), time_left(deadline)
            )
        port = self.parts.port or DEFAULT_PORTS[self.parts.scheme]
        if not self.addresses:
            raise FetchError(f"the host {self.parts.hostname} is not known; check the address")
        for address in self.addresses[:-1]:
            with contextlib.suppress(OSError):
                return socket.create_connection((address, port), time_left(deadline) / 3)
        return socket.create_connection((self.addresses[-1], port), time_left(deadline))


class Fetcher:
    """Fetches addresses from any number of threads, obeying robots.txt and pacing the requests to each host."""

    def __init__(
        self,
        delay: float,
        timeout: float,
        site: str = "",
        headers: Mapping[str, str] | None = None,
        ignores_robots: bool = False,
    ) -> None:
        self.delay, self.timeout, self.ignores_robots = delay, timeout, ignores_robots
        self.site, self.site_headers = origin_of(site), headers or {}
        self.own_hosts = {host_of(site)}  # The set is complete before the workers start.
        self.hosts: dict[str, Host] = {}

    def close(self) -> None:
        for host in list(self.hosts.values()):
            host.is_done = True
            while host.idle:
                host.idle.pop().close()

    def host(self, url: str) -> Host:
        origin = origin_of(url)
        return self.hosts.get(origin) or self.hosts.setdefault(origin, Host(origin, self.delay))

    def fetch(self, request: Request) -> Response:
        """Return the answer at the end of all redirects, each of which is checked like the first address."""
        url, via, cookies = request.url, request.via, Cookies()
        for _ in range(MAX_REDIRECTS + 1):
            self.check_allowed(url, via, request)
            answer = self.ask_with_retries(url, request, cookies)
            target = redirect_target(answer, request)
            if not target:
                return checked_answer(answer, request)
            url, via = web_address(target, url), url
            if not url:
                raise FetchError(f"it redirects to {shortened(target, SHOWN_TEXT_LENGTH)}, which is not http(s)")
        raise FetchError(f"it redirects in a loop, or more than {MAX_REDIRECTS} times")

    def check_allowed(self, url: str, via: str, request: Request) -> None:
        """Raise a FetchError if the address, which was reached from `via`, must not be requested."""
        led = "" if url == request.url else f"it redirects to {url}, and "
        is_led_away = via and origin_of(url) not in (origin_of(via), self.site)
        if is_led_away and not self.host(via).is_private and self.host(url).is_private:
            raise FetchError(f"{led}a public site may not lead to a private address", skipped=True)
        if request.is_file and host_of(url) not in self.own_hosts:
            raise FetchError(f"{led}that is another host", skipped=True)
        if request.is_page and not (request.origin == OWN and self.is_exempt(url)):
            robots = self.robots(url)
            if robots.barred or not robots.allows(url):
                raise FetchError(led + (robots.barred or "robots.txt disallows it"), skipped=True)

    def is_exempt(self, url: str) -> bool:
        """Return whether --ignore-robots applies to the address."""
        return self.ignores_robots and host_of(url) in self.own_hosts

    def robots(self, url: str) -> Robots:
        host = self.host(url)
        with host.robots_lock:
            if host.robots is None:
                host.robots = self.read_robots(origin_of(url))
                if not self.is_exempt(url) and not host.robots.barred:
                    host.delay = max(host.delay, host.robots.delay)
            return host.robots

    def read_robots(self, origin: str) -> Robots:
        """Fetch and parses a host's robots.txt (RFC 9309, 2.3.1).

        A final 3xx or 4xx answer other than 429 means that there are no rules. Any other failure bars the whole host.
        """
        try:
            answer = self.fetch(Request(f"{origin}/robots.txt", limit=MAX_ROBOTS_BYTES, is_page=False))
            if answer.cut_off:
                raise FetchError("the answer broke off before its end")
        except FetchError as error:
            has_no_rules = error.status in range(FIRST_NON_SUCCESS, FIRST_SERVER_ERROR) and error.status not in BUSY
            return Robots(
                barred="" if has_no_rules else f"robots.txt could not be read, which keeps the host out: {error}"
            )
        whole_lines = answer.body.rpartition(b"\n")[0] if answer.over_limit else answer.body
        robots = parse_robots(whole_lines)._replace(url=answer.url, text=decoded(whole_lines))
        if robots.delay > MAX_WAIT_SECONDS:
            return robots._replace(barred=f"robots.txt asks for a Crawl-delay of {robots.delay:g} s, too long to wait")
        return robots

    def pacing_notes(self) -> list[str]:
        return [
            f"robots.txt of {origin} asks for a Crawl-delay of {host.delay:g} s, which is kept."
            for origin, host in sorted(self.hosts.items())
            if host.delay > self.delay
        ]

    def headers_for(self, url: str, request: Request, cookies: Cookies) -> dict[str, str]:
        headers = {
            "Host": origin_of(url).partition("//")[2],
            "User-Agent": USER_AGENT,
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate",
            **cookies.header(url),
        }
        if request.known and request.known.url == url:
            validators = {"If-None-Match": request.known.etag, "If-Modified-Since": request.known.modified}
            headers.update({name: value for name, value in validators.items() if value})
        if origin_of(url) == self.site:
            both = "; ".join(filter(None, (self.site_headers.get("Cookie"), headers.get("Cookie"))))
            headers.update({**self.site_headers, **({"Cookie": both} if both else {})})
        return headers

    def ask_with_retries(self, url: str, request: Request, cookies: Cookies) -> Response:
        """Send a request, and tries again after a busy, timed-out (408) or cut-off answer or a broken connection."""
        host = self.host(url)
        for tries in range(MAX_TRIES):
            host.wait_turn()
            try:
                answer = self.ask(host, url, self.headers_for(url, request, cookies), request.limit)
            except OSError as error:
                if tries == MAX_TRIES - 1 or host.is_done or not is_dropped(error):
                    raise FetchError(failure_text(error, self.timeout)) from None
                time.sleep(FIRST_PAUSE * tries)
                continue
            cookies.remember(answer)
            host.back_off_if_busy(answer, tries)
            if answer.status not in (*BUSY, HTTPStatus.REQUEST_TIMEOUT) and not answer.cut_off:
                break
        return answer

    def ask(self, host: Host, url: str, headers: dict[str, str], limit: int) -> Response:
        """Send a request on an idle connection if one works, or else on a new one."""
        deadline = time.monotonic() + self.timeout
        # No connection may be idle, or the idle one may have gone stale.
        with contextlib.suppress(IndexError, ConnectionError):
            return exchange(host.idle.pop(), host, url, headers, limit, deadline)
        return exchange(self.connect(host, deadline), host, url, headers, limit, deadline)

    def connect(self, host: Host, deadline: float) -> Connection:
        connection = Connection(host.open_socket(deadline), deadline)
        if host.parts.scheme == "http":
            return connection
        with contextlib.closing(connection):  # TLS takes the socket over, so it is closed here only on failure.
            if host.proxy:
                authority = host.parts.netloc if host.parts.port else f"{host.parts.netloc}:443"
                connection.send(f"CONNECT {authority}", {"Host": authority, **proxy_headers(host.proxy)})
                if (status := connection.read_head()[0]) != HTTPStatus.OK:
                    raise FetchError(f"the proxy refused the connection with HTTP {status}")
            return Connection(tls_context().wrap_socket(connection.sock, server_hostname=host.parts.hostname), deadline)


# --- Helpers of Fetcher ---


def is_partial(status: int, headers: Mapping[str, str]) -> bool:
    """Return whether an answer is a 206 whose range does not run from the first byte to the last."""
    if status != HTTPStatus.PARTIAL_CONTENT:
        return False
    span = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", headers.get("content-range", ""))
    return not span or int(span[1]) + 1 < int(span[2])


def exchange(
    connection: Connection, host: Host, url: str, headers: dict[str, str], limit: int, deadline: float
) -> Response:
    """Send one request and return its answer. The connection is then left idle or closed."""
    connection.deadline = deadline
    try:
        if host.proxy and host.parts.scheme == "http":
            connection.send(f"GET {url}", {**headers, **proxy_headers(host.proxy)})
        else:
            connection.send(f"GET {target_of(url)}", headers)
        status, received = connection.read_head()
        body, cut_off = connection.read_body(status, received, limit)
    finally:
        if connection.is_reusable and not host.is_done:
            host.idle.append(connection)
        else:
            connection.close()
    answer = Response(url, status, received, body, cut_off=cut_off or is_partial(status, received))
    return unpacked(answer, limit) if status < FIRST_NON_SUCCESS else answer._replace(cut_off=False)


def redirect_target(answer: Response, request: Request) -> str:
    """Return where an answer redirects to, by its status, a Refresh header or a meta refresh, or else ""."""
    if answer.status in REDIRECTS:
        return answer.header("location").encode("latin-1").decode("utf-8", "surrogateescape")
    if not request.is_page or request.is_file or answer.status != HTTPStatus.OK:
        return ""
    if not answer.header("refresh") and not META_REFRESH.search(answer.body):
        return ""
    text = decoded_page(answer.body, answer.header("content-type"))
    target = read_html(text, refresh_header=answer.header("refresh")).refresh
    return "" if web_address(target, answer.url) == answer.url else target


def checked_answer(answer: Response, request: Request) -> Response:
    """Return the answer, or raise a FetchError for an error status, a redirect to a login or a cut-off page."""
    is_unchanged = answer.status == HTTPStatus.NOT_MODIFIED and request.known and request.known.url == answer.url
    if answer.status >= FIRST_NON_SUCCESS and not is_unchanged:
        hint = ", a bot challenge" if "cf-mitigated" in answer.headers else STATUS_HINTS.get(answer.status, "")
        raise FetchError(f"HTTP {answer.status}{hint}", status=answer.status)
    if not request.is_page:
        return answer
    if LOGIN.search(target_of(answer.url)) and not LOGIN.search(target_of(request.url)):
        raise FetchError(f"it redirects to a login, {answer.url.partition('?')[0]}; pass credentials with --headers")
    if answer.cut_off:
        raise FetchError("the answer broke off before its end")
    return answer


# --- Worker threads ---


class Crash(NamedTuple):
    """Carries an exception from a worker to the main thread."""

    error: Exception


Task = tuple[T, "queue.SimpleQueue[R | Crash]"]  # A task pairs an item with the queue that receives its result.


def serve(work: Callable[[T], R], tasks: queue.SimpleQueue[Task[T, R] | None]) -> None:
    """Run one worker, which takes tasks from the queue until it receives None."""
    while task := tasks.get():
        try:
            task[1].put(work(task[0]))
        except Exception as error:
            task[1].put(Crash(error))


def wait_for_result(outbox: queue.SimpleQueue[R], deadline: float) -> R:
    """Wait for a result, and raise queue.Empty if there is none by the deadline."""
    while (left := deadline - time.monotonic()) > INTERRUPT_POLL_SECONDS:
        with contextlib.suppress(queue.Empty):
            return outbox.get(timeout=INTERRUPT_POLL_SECONDS)
    return outbox.get(timeout=max(0, left))


def map_in_order(
    work: Callable[[T], R], next_item: Callable[[], T | None], jobs: int, deadline: float
) -> Iterator[tuple[T, R]]:
    """Run `work` on a few items at once, and yield each with its result, in order, until items or time run out.

    `next_item` is called again after each result, so the caller may add items as it goes.
    """
    tasks: queue.SimpleQueue[Task[T, R] | None] = queue.SimpleQueue()
    pending: deque[Task[T, R]] = deque()
    for _ in range(jobs):  # Daemon threads do not hold up Ctrl-C, as an executor's threads would.
        threading.Thread(target=serve, args=(work, tasks), daemon=True).start()
    try:
        while True:
            while len(pending) < 3 * jobs and time.monotonic() < deadline and (item := next_item()):
                pending.append((item, queue.SimpleQueue()))
                tasks.put(pending[-1])
            if not pending:
                return
            item, outbox = pending.popleft()
            result = wait_for_result(outbox, deadline)
            if isinstance(result, Crash):
                raise result.error
            yield item, result
    except queue.Empty:
        return
    finally:
        for _ in range(jobs):
            tasks.put(None)


# --- The page cache ---


class Cache:
    """An SQLite file of parsed pages. It holds no findings, so a changed list needs no new download."""

    SCHEMA = "CREATE TABLE facts_check_pages (url TEXT PRIMARY KEY, final, etag, modified, page, stored)"
    SQLITE_MARK = b"SQLite format 3\0"
    APPLICATION_ID, ID_IN_HEADER = b"fchk", slice(68, 72)
    PAGES_PER_COMMIT = 200
    TRUSTED_SECONDS = 20 * 24 * 3600

    def __init__(self, path: str) -> None:
        self.path, self.note = path, ""
        self.database: sqlite3.Connection | None = None
        self.unsaved = 0
        if os.path.exists(path) and not os.path.isfile(path):
            self.give_up("it is not a plain file")
        elif path:
            self.check_is_ours()
            self.query("SELECT 1")

    def check_is_ours(self) -> None:
        """Raise a UsageError if the file is not a cache of this program, so that no other file is overwritten."""
        try:
            with open(self.path, "rb") as file:
                start = file.read(BUFFER_BYTES)
        except OSError:  # Either the file is new, or the first query will report the problem.
            return
        is_marked = start[self.ID_IN_HEADER] == self.APPLICATION_ID or (
            b"\0" in start and self.SCHEMA.encode() in start
        )
        is_begun = len(start) < self.ID_IN_HEADER.stop and self.SQLITE_MARK.startswith(start[: len(self.SQLITE_MARK)])
        if not is_marked and not is_begun:
            raise UsageError(f"{self.path} is not a facts-check cache, and was left alone; name a new file")

    def connect(self) -> sqlite3.Connection:
        """Open the database, and empty it if another version of the script wrote it.

        Any change to the script may change how pages are read, so the script's checksum serves as the version.
        """
        with open(__file__, "rb") as script:
            version = zlib.crc32(script.read()) >> 1
        self.database = database = sqlite3.connect(self.path, timeout=2)
        database.execute("PRAGMA locking_mode = EXCLUSIVE")  # One lock then serves the whole run, not just one page.
        if database.execute("PRAGMA user_version").fetchone()[0] != version:
            mark = int.from_bytes(self.APPLICATION_ID, "big")
            database.executescript(
                f"BEGIN; PRAGMA application_id = {mark}; PRAGMA user_version = {version};"
                f"DROP TABLE IF EXISTS facts_check_pages; {self.SCHEMA}; COMMIT"
            )
        return database

    def query(self, sql: str, *values: object) -> Any:
        """Run a statement and return its first row, or None on failure. A faulty cache must cost only time."""
        if not self.path:
            return None
        try:
            return (self.database or self.connect()).execute(sql, values).fetchone()
        except (sqlite3.Error, ValueError, OSError) as error:
            self.recover(error)
            return None

    def recover(self, error: Exception) -> None:
        """Empty a damaged cache, once per run. After any other error, the run goes on without the cache."""
        if self.database:
            self.database.close()
        self.database = None
        is_damaged = not isinstance(error, (sqlite3.OperationalError, OSError))  # A lock or a full disk is not damage.
        if is_damaged and not self.note:
            with contextlib.suppress(OSError):
                os.truncate(self.path, 0)
                self.note = f"The cache {self.path} was damaged, and is being rebuilt."
                return
        self.give_up(str(error))

    def give_up(self, reason: str) -> None:
        self.note = f"The cache {self.path} could not be used ({reason})."
        self.path = ""

    def recall(self, url: str) -> tuple[Validators, bytes] | None:
        """Return the validators and the stored page for an address, or None if there is no recent entry.

        Entries expire because a server may keep a page's date or ETag through an edit.
        """
        columns = "final, etag, modified, page"
        oldest = time.time() - self.TRUSTED_SECONDS
        row = self.query(f"SELECT {columns} FROM facts_check_pages WHERE url = ? AND stored > ?", url, oldest)
        with contextlib.suppress(zlib.error, TypeError):  # The row may be missing or damaged.
            return Validators(*map(str, row[:3])), zlib.decompress(row[3])
        return None

    def store(self, url: str, answer: Response, page: Page) -> None:
        validators = Validators(answer.url, answer.header("etag"), answer.header("last-modified"))
        if "no-store" in answer.headers.get("cache-control", "").lower():
            self.query("DELETE FROM facts_check_pages WHERE url = ?", url)
        elif self.path and (validators.etag or validators.modified):
            packed = zlib.compress(serialised_page(page))
            self.query(
                "REPLACE INTO facts_check_pages VALUES (?, ?, ?, ?, ?, ?)", url, *validators, packed, time.time()
            )
            self.unsaved += 1
            if self.unsaved % self.PAGES_PER_COMMIT == 0:
                self.query("COMMIT")

    def close(self) -> None:
        if self.database and self.database.in_transaction:
            self.query("COMMIT")
        if self.database:
            self.database.close()


def serialised_page(page: Page) -> bytes:
    """Serialise a page for the cache. Passages are stored by column, which loads several times faster than by row."""
    return json.dumps([list(zip(*page.passages)), *page[1:]], separators=(",", ":")).encode()


def deserialised_page(stored: bytes) -> Page:
    """Rebuild a page from the bytes that `serialised_page` returned."""
    columns, *rest = json.loads(stored)
    page = Page(list(map(Passage._make, zip(*columns))), *rest)
    return page._replace(gaps=list(map(Gap._make, page.gaps)))


# ==================================================================================================
# 33. Sources
# ==================================================================================================
# This section reads a site, a folder or the files around a draft. It yields pages in a fixed order, and records
# in the Coverage everything that was not read.

PAGE_TYPES = ("", "text/html", "application/xhtml+xml", "application/octet-stream")
ABSENT = (400, 403, 404, 410)  # Storage buckets answer 400 or 403 for a file that is not there.


GONE = (404, 410)
MAX_GUIDES, MAX_GUIDE_BYTES = 200, MB // 4  # These limit the files beside a draft that are compared with it.
MAX_LANGUAGE_NOTES = 4
NO_PDFTOTEXT, FILE_TOO_LARGE = "pdftotext is missing", f"it is over {MAX_FILE_BYTES // MB} MB"
SHORT_PAGE_PASSAGES = 40  # A page with fewer passages than this counts as short.
MIN_DISTINCT_PATH_CHARS = 4  # A path of at least this many characters is unlikely to appear in a text by chance.
WHOLE_PAGE = re.compile("(?i)<(?:!doctype|html|head|body|title)")
# The pattern matches a serial number or a time of day, which may differ between copies of one page.
SERIAL = re.compile(r"\b(?:(?=(?:[a-zA-Z.-]{0,9}\d){6})[\w.-]{6,40}|\d\d?:\d\d[\d:]*)")
PDF_LINK = re.compile(r"(?im)^[^\n?#]*\.pdf(?=[?#]|$)")
TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "application/json", "text/csv")


class Selection(NamedTuple):
    """The options that choose which of a site's pages a run reads."""

    only: Sequence[str] = ()
    exclude: Sequence[str] = ()
    max_pages: int = 1000

    def admits(self, url: str) -> bool:
        spellings = f"{url}\n{unquote(url)}"
        wanted = not self.only or any(text in spellings for text in self.only)
        return wanted and not any(text in spellings for text in self.exclude)


def is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def read_document(url: str, data: bytes, content_type: str, is_cut: bool = False) -> Page | Unread:
    """Parse bytes into a Page, or return an Unread that says why they are not a readable page."""
    is_llms = url.endswith("/llms.txt")
    kind = "text/plain" if is_llms else tidy(content_type.partition(";")[0]).lower()
    if data.startswith(b"%PDF"):
        kind = "a PDF"
    if kind not in PAGE_TYPES + TEXT_TYPES:
        return Unread(url, f"it is {kind}, not a web page", cause="no page")
    text = decoded_page(data, content_type)
    if text.count("\0", 0, FILE_START_LENGTH) > 20:
        return Unread(url, "it is binary data, not a web page", cause="no page")
    if kind in PAGE_TYPES and is_json(text):
        return Unread(url, "it is JSON data, not a web page", cause="no page")
    is_html = WHOLE_PAGE.search(text, 0, FILE_START_LENGTH) if is_llms else looks_like_html(text)
    if kind in PAGE_TYPES or is_html:
        page = read_html(text)
    else:
        page = read_markdown(text, LLMS if is_llms else PAGE_TEXT, flavour="plain")
        page = page._replace(format="llms.txt" if is_llms else "markdown", source=text)
    if is_cut:
        page = page._replace(gaps=[*page.gaps, Gap("part", f"only its first {MAX_PAGE_BYTES // MB} MB were read")])
    why = why_unreadable(page)
    return Unread(url, why) if why and not page.refresh else page._replace(url=url)


def answered(fetcher: Fetcher, request: Request) -> Response | FetchError:
    """Fetch a request, and return any FetchError instead of raising it."""
    try:
        return fetcher.fetch(request)
    except FetchError as error:
        return error


def page_of(request: Request, answer: Response | FetchError) -> Page | Unread:
    if isinstance(answer, FetchError):
        cause: Cause = "gone" if answer.status in GONE else "failed"
        return Unread(request.url, str(answer), request.origin, answer.skipped, cause)
    page = read_document(request.url, answer.body, answer.header("content-type"), answer.over_limit)
    if isinstance(page, Unread):
        return page._replace(origin=request.origin)
    return page._replace(
        origin=request.origin,
        final_url=when(answer.url != request.url, answer.url),
        lang=page.lang or answer.header("content-language").partition(",")[0],
    )


def fetched_page(fetcher: Fetcher, request: Request) -> Page | Unread:
    return page_of(request, answered(fetcher, request))


def fetched_pages(
    fetcher: Fetcher, waiting: deque[Request], jobs: int, cache: Cache, deadline: float = math.inf
) -> Iterator[Page | Unread]:
    """Fetch the waiting requests and yield their pages in order. `waiting` may grow meanwhile.

    The workers only fetch. Parsing and the cache stay on the calling thread.
    """

    def next_request() -> tuple[Request, bytes] | None:
        if not waiting:
            return None
        known, stored = cache.recall(waiting[0].url) or (None, b"")
        return waiting.popleft()._replace(known=known), stored

    for (request, stored), answer in map_in_order(
        lambda task: answered(fetcher, task[0]), next_request, jobs, deadline
    ):
        if isinstance(answer, Response) and answer.status == HTTPStatus.NOT_MODIFIED:
            yield deserialised_page(stored)._replace(origin=request.origin)
            continue
        page = page_of(request, answer)
        if isinstance(answer, Response) and isinstance(page, Page):
            cache.store(request.url, answer, page)
        yield page


def content_hash(page: Page) -> int:
    """Return a hash that is the same for copies of one page, or 0 for a page that only redirects.

    On a short page, the hash ignores times, serial numbers and the page's own path.
    """
    if page.refresh and page.final_url:
        return 0
    texts = [passage.text for passage in page.passages if passage.where in (PAGE_TEXT, TITLE)]
    if len(texts) < SHORT_PAGE_PASSAGES:
        path = page_path(page.url) if len(page_path(page.url)) >= MIN_DISTINCT_PATH_CHARS else "\0"
        texts = [SERIAL.sub("", text.replace(path, "")) for text in texts]
    return hash(tuple(texts))


class CoverageRecorder:
    """Passes on the pages that were read, and records in the Coverage what was and was not read."""

    def __init__(self, coverage: Coverage, site: str) -> None:
        self.coverage, self.site = coverage, site
        self.languages: Counter[str] = Counter()  # Pages are counted here for each language that is not supported.
        self.documents: set[str] = set()
        self.frames: set[str] = set()

    def own_addresses(self, links: Iterable[str], page: Page) -> Iterator[str]:
        """Return the full addresses of the links that stay on the page's host, if the page is the site's own."""
        here = page.final_url or page.url
        urls = (web_address(link, web_address(page.base, here)) for link in links)
        return (url for url in urls if page.origin == OWN and host_of(url) == host_of(here))

    def record(self, page: Page) -> None:
        if not page.is_web_page:
            self.coverage.also_read.append(page.url)
        else:
            self.coverage.read.append(Visit(page.url, page.origin, content_hash(page), page.final_url))
        if page.is_web_page and not page.refresh:
            self.coverage.fingerprints[page_key(page.url, self.site)] = fingerprint_of(page)
        if page.lang and not language_named(page.lang):
            self.languages[tidy(page.lang)[:QUOTED_WORD_LENGTH]] += 1
        self.coverage.gaps += [gap._replace(url=page.url) for gap in page.gaps]
        documents = "\n".join([link for link in page.links if ".pdf" in link.lower()])
        self.documents.update(self.own_addresses(PDF_LINK.findall(documents), page))
        self.frames.update(self.own_addresses(page.frames, page))

    def record_unread(self, urls: Collection[str], noun: str) -> None:
        if urls:
            message = f"Not read: {counted(len(urls), noun)} of the site's own, like {min(urls)}."
            self.coverage.gaps.append(Gap("aside", message))

    def pages(self, results: Iterable[Page | Unread]) -> Iterator[Page]:
        for result in results:
            if isinstance(result, Unread):
                self.coverage.unread.append(result)
            else:
                self.record(result)
                yield result
        for code, number in self.languages.most_common(MAX_LANGUAGE_NOTES):
            note = f"In a language that is not read ({code}): {counted(number, 'page')}. Add its words to the terms."
            self.coverage.notes.append(note)
        if self.coverage.named_files is None:  # Otherwise each PDF was searched, or is reported on its own.
            self.record_unread(self.documents, "linked PDF")
        read = {page_identity(url) for url in self.coverage.urls_read} if self.frames else set()
        self.record_unread([url for url in self.frames if page_identity(url) not in read], "frame")


# --- Listing the pages of a run ---


@dataclass
class Listing:
    """The queue of a run's requests, which takes each address once, within the selection and the page limit."""

    config: Config
    selection: Selection
    coverage: Coverage
    moved_from: str = ""  # This holds the list's own `site` when --site replaces it.
    memory: Memory = field(default_factory=Memory)
    waiting: deque[Request] = field(default_factory=deque)
    seen: set[int] = field(default_factory=set)  # Only hashes are kept, as a sitemap may list millions of addresses.
    left_out: Counter[str] = field(default_factory=Counter)
    seeks_files: bool = False  # It is True if the list has former values, which are sought in the site's files too.
    indexes: list[Page] = field(default_factory=list)  # robots.txt and the sitemaps are kept here for that search.

    def keep_index(self, url: str, text: str, file: str = "") -> None:
        """Keep the text of robots.txt or a sitemap, without its comments, for the search for former values."""
        if self.seeks_files and text and not looks_like_html(text) and not self.selection.only:
            uncommented = re.sub(r"(?s)<!--.*?-->|(?m:^#[^\n]*)", lambda each: "\n" * each[0].count("\n"), text)
            self.indexes.append(Page([], {}, url=url, file=file, format="lines", source=uncommented))

    def address(self, text: str, base: str = "") -> str:
        """Return the full address, moved to the host of --site if it names the list's own host.

        With --site, the list and a staging site's sitemaps may still name the live host.
        """
        url = web_address(text, base or self.config.site)
        if url and self.moved_from and host_of(url) == host_of(web_address(self.moved_from)):
            return origin_of(web_address(self.config.site)) + target_of(url)
        return url

    def add(self, request: Request) -> None:
        if hash(request.url) in self.seen or not self.selection.admits(request.url):
            return
        self.seen.add(hash(request.url))
        if request.origin == OWN:
            self.coverage.listed += 1
            if self.coverage.listed > self.selection.max_pages:
                self.coverage.over_limit += 1
                return
        self.waiting.append(request)

    def add_given(self, texts: Iterable[str], origin: Origin) -> None:
        """Add addresses that the list gives, and record each invalid one as unread."""
        for text in texts:
            if url := self.address(text) if origin == OWN else web_address(text):
                self.add(Request(url, origin=origin))
            else:
                why = f"it is not an http(s) address of at most {MAX_ADDRESS_BYTES:,} bytes"
                self.coverage.unread.append(Unread(shortened(text, SHOWN_TEXT_LENGTH), why, origin))

    def record_left_out(self) -> None:
        self.coverage.gaps += [Gap("aside", f"{what}: {number:,}.") for what, number in self.left_out.items()]

    def llms_txt(self, url: str, read: Callable[[Request], Page | Unread]) -> Iterator[Page]:
        """Yield the site's llms.txt if it has one and the run is not limited to certain pages.

        Most sites have none, so neither its absence nor a web page in its place is reported.
        """
        is_part = self.config.pages or self.selection.only
        if is_part or not self.selection.admits(url) or hash(url) in self.seen:
            return
        page = read(Request(url))
        if isinstance(page, Page) and not page.is_web_page:
            yield page
        elif isinstance(page, Unread) and page.cause == "failed":
            self.coverage.unsearched.append(Unsearched(url, "file", f"it could not be read: {page.why}"))

    def unlisted_pages(self) -> list[str]:
        """Return the addresses of pages that stated a fact or had a finding in the memory, and are no longer listed.

        If a large share of the remembered pages has left the listing, all of those are returned too.
        """
        site, memory = self.config.site, self.memory
        known = chain(self.coverage.urls_read, self.coverage.gone, (page.url for page in self.coverage.unread))
        keys = {page_key(url, site) for url in known} if memory.site and not self.config.pages else set()
        left = {page: url for page, url in memory.pages.items() if page not in keys}
        has_shrunk = len(left) > LARGE_SHARE * len(memory.pages)
        pages = {**(left if has_shrunk else {}), **memory.watched_pages()} if keys else {}
        targets = (target_of(url) for page, url in pages.items() if page.startswith("/") and page not in keys)
        return list(filter(None, (web_address(origin_of(site) + target) for target in targets)))

    def still_online(self, read_waiting: Callable[[], Iterable[Page | Unread]]) -> Iterator[Page | Unread]:
        """Yield the pages that have left the listing but are still served.

        Such a page is checked until it answers 404 or 410, or redirects.
        """
        for url in self.unlisted_pages():
            self.add(Request(url))
        read = {page_identity(url) for url in self.coverage.urls_read} if self.waiting else set()
        for page in read_waiting():
            has_moved = isinstance(page, Page) and page_identity(page.final_url or page.url) != page_identity(page.url)
            if not has_moved and not (isinstance(page, Unread) and page.cause == "gone"):
                yield page
                continue
            self.coverage.gone.append(page.url)
            self.coverage.listed -= 1
            if isinstance(page, Page) and not page.refresh and host_of(page.final_url) == host_of(page.url):
                if page_identity(page.final_url) not in read:  # The page's findings may have moved to the new address.
                    yield page._replace(url=page.final_url, final_url="")
                read.add(page_identity(page.final_url))


# --- Scripts, PDFs and other files that pages name ---


class Download(NamedTuple):
    """The content of a file that a page names."""

    data: bytes
    content_type: str = ""
    path: str = ""  # The path is set only with --root.


Downloader = Callable[[Sequence[Request]], Iterable[Union[Download, Unread]]]


def pdf_text(data: bytes) -> str:
    """Return the text of a PDF, or raise a FetchError that says why it cannot be extracted."""
    import subprocess  # The module is slow to load, and few runs need it.

    try:
        command = ["pdftotext", "-enc", "UTF-8", "-", "-"]
        done = subprocess.run(command, input=data, capture_output=True, timeout=PDF_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise FetchError(f"pdftotext took over {PDF_SECONDS} s") from None
    except OSError:
        raise FetchError(NO_PDFTOTEXT) from None
    if done.returncode:
        raise FetchError("pdftotext cannot open it")
    if not done.stdout.strip():
        raise FetchError("it holds only pictures")
    return decoded(done.stdout, "utf-8")


def file_text(download: Download, format: Format) -> str:
    if format == "pdf":
        return pdf_text(download.data)
    text = decoded(download.data, encoding_in(download.content_type))
    return unfolded(text) if text.lstrip().startswith("BEGIN:V") else text


def unfolded(card: str) -> str:
    """Join each indented line of a vCard or iCalendar file to the line before. Empty lines keep the line numbers."""

    def joined(lines: re.Match[str]) -> str:
        return re.sub(r"\n[ \t]", "", lines[0]) + "\n" * lines[0].count("\n")

    return re.sub(r"(?:\n[ \t].*)+", joined, card)


def folder_of_chunk(written: str, script: str) -> str:
    """Return the address against which a script's name for a further script is resolved.

    A bundler names its files from the top of its own folder, so "assets/b.js" in /x/assets/a.js is /x/assets/b.js.
    """
    top, found, _ = script.rpartition(f"/{written.partition('/')[0]}/")
    return f"{top}/" if found and not written.startswith((".", "/")) else script


class OwnFiles:
    """Reads the site's own files that its pages and scripts name, each once, after the last page."""

    def __init__(self, listing: Listing, hosts: Collection[str], download: Downloader) -> None:
        self.listing, self.coverage, self.hosts, self.download = listing, listing.coverage, hosts, download
        self.bases: dict[str, str] = {}  # Each file's address maps to the base address of the first page that named it.
        self.resolved: set[tuple[str, str]] = set()
        self.waiting: list[Request] = []
        self.queued = 0

    def note(self, page: Page, base: str) -> None:
        """Queue the files that a page or a script names.

        A script's data files are relative to the page that loads it. Further scripts are relative to the script itself.
        """
        if page.format == "script" and BUILT_SCRIPT_NAME.search(page.source):
            self.coverage.unsearched.append(Unsearched(page.url, "set of scripts", "a script builds their names"))
        named = () if self.coverage.has_too_many_files else source_of(page.source, page.format).named_files()
        for written in takewhile(lambda _: not self.coverage.has_too_many_files, named):
            start = folder_of_chunk(written, page.url) if page.format == "script" == file_format(written) else base
            key = written, origin_of(start) if written.startswith(("/", "http")) else start.rpartition("/")[0]
            if key not in self.resolved:
                self.resolved.add(key)
                self.add(self.listing.address(written, start), base)

    def add(self, url: str, base: str) -> None:
        """Queue one of the site's own files. The query seldom names more than a version, so it makes no new file."""
        format, name = file_format(url), url.partition("?")[0]
        is_known = name in self.bases or hash(url) in self.listing.seen or url.endswith("/llms.txt")
        if not format or is_known or host_of(url) not in self.hosts:
            return
        if any(text in unquote(url) for text in self.listing.selection.exclude):
            return
        self.bases[name] = base
        if format == "pdf" and not shutil.which("pdftotext"):
            self.record_unsearched(url, NO_PDFTOTEXT)
        elif self.queued == MAX_FILES:
            self.coverage.has_too_many_files = True
            self.record_unsearched(url, f"the limit of {MAX_FILES} files is reached, and no more are sought")
        else:
            self.queued += 1
            self.waiting.append(Request(url, base, limit=MAX_FILE_BYTES, is_file=True))

    def record_unsearched(self, url: str, why: str) -> None:
        noun = "PDF" if file_format(url) == "pdf" else "file"
        self.coverage.unsearched.append(Unsearched(url.partition("?")[0], noun, why))

    def page_of(self, url: str, download: Download | Unread) -> Page | None:
        """Return a downloaded file as a Page, or record why it cannot be searched and return None.

        A missing file serves no former value. HTML counts as missing, because some hosts send their home page instead.
        """
        format = file_format(url) or "text"
        if isinstance(download, Unread) and download.cause == "failed":
            self.record_unsearched(url, download.why)
        elif isinstance(download, Unread) or looks_like_html(download.data[:FILE_START_LENGTH].decode("latin-1")):
            self.coverage.gone.append(url)
            if format == "pdf":
                self.coverage.gaps.append(Gap("aside", "a link leads to this PDF, but it is not there", url))
        else:
            try:
                return Page([], {}, url=url, file=download.path, format=format, source=file_text(download, format))
            except FetchError as error:
                self.record_unsearched(url, str(error))
        return None

    def after(self, pages: Iterable[Page | Unread]) -> Iterator[Page | Unread]:
        """Yield the pages, then robots.txt and the sitemaps, and then the files that the pages name."""
        for page in pages:
            if isinstance(page, Page) and page.origin == OWN and page.has_served_places:
                here = page.final_url or page.url
                self.note(page, web_address(page.base, here) if page.base else here)
            yield page
        yield from self.listing.indexes
        while self.waiting:
            requests, self.waiting = self.waiting, []
            for request, download in zip(requests, self.download(requests)):
                if file := self.page_of(request.url.partition("?")[0], download):
                    if file.format == "script":
                        self.note(file, request.via)
                    yield file
        self.coverage.named_files = set(self.bases)


def fetched_files(fetcher: Fetcher, jobs: int, requests: Sequence[Request]) -> Iterator[Download | Unread]:
    waiting = iter(requests)
    for request, answer in map_in_order(partial(answered, fetcher), lambda: next(waiting, None), jobs, math.inf):
        if isinstance(answer, FetchError):
            why = f"the answer is {answer}" if answer.status else str(answer)
            yield Unread(request.url, why, cause="gone" if answer.status in GONE else "failed")
        elif answer.over_limit:
            yield Unread(request.url, FILE_TOO_LARGE)
        else:
            yield Download(answer.body, answer.header("content-type"))


def file_in_folder(root: str, site: str, url: str) -> Download | Unread:
    """Return the file that a server of the folder would send. An address with a ".." segment counts as missing."""
    inside = unquote(target_of(url).partition("?")[0].removeprefix(target_of(site).rstrip("/") + "/"))
    path = os.path.normpath(os.path.join(root, inside.lstrip("/")))
    if ".." in re.split(r"[/\\]", inside) or not os.path.isfile(path):
        return Unread(url, "there is no such file", cause="gone")
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        return Unread(url, f"it cannot be opened ({error.strerror})")
    return Download(data, path=printable(path)) if len(data) <= MAX_FILE_BYTES else Unread(url, FILE_TOO_LARGE)


# --- Reading a live site by its sitemaps and links ---


class EmptySitemap(FetchError):
    """The sitemap is valid but has no entry, as opposed to an error page in its place."""


class SitemapWalk:
    """Adds the pages of a site's sitemaps to a listing."""

    def __init__(self, listing: Listing, fetcher: Fetcher) -> None:
        self.listing, self.fetcher, self.coverage = listing, fetcher, listing.coverage
        self.seen: set[str] = set()
        self.found_pages = False

    def read(self, url: str, via: str) -> list[tuple[str, str]]:
        """Add a sitemap's pages to the listing, and return each further sitemap with the address that named it."""
        answer = self.fetcher.fetch(Request(url, via, limit=MAX_SITEMAP_BYTES, is_page=False))
        if host_of(url) in self.fetcher.own_hosts:
            self.fetcher.own_hosts.add(host_of(answer.url))
        text = decoded_page(answer.body, answer.header("content-type"))
        entries = sitemap_entries(text)
        first = next(entries, None)
        if not first:
            empty = EmptySitemap if re.search("<(?:urlset|sitemapindex)", text) else FetchError
            raise empty("it lists no addresses", status=HTTPStatus.NOT_FOUND)
        self.listing.keep_index(url, text)
        further = []
        for is_sitemap, entry in chain([first], entries):
            address = self.listing.address(entry, answer.url)
            if not address:
                self.listing.left_out[
                    f"Sitemap entries left out as not http(s) or over {MAX_ADDRESS_BYTES:,} bytes"
                ] += 1
            elif is_sitemap:
                further.append((address, answer.url))
            else:
                self.found_pages = True
                self.listing.add(Request(address, answer.url))
        if answer.over_limit or answer.cut_off or ("<" in text and not SITEMAP_END.search(text)):
            end = f"is over {MAX_SITEMAP_BYTES // MB} MB" if answer.over_limit else "breaks off"
            self.coverage.gaps.append(Gap("unlisted", f"The sitemap {url} {end}; the entries up to there were read."))
        return further

    def record_unread(self, url: str, error: FetchError, is_promised: bool = False) -> None:
        """Record a sitemap that could not be read as a gap.

        An empty sitemap hides no page. Nor does a missing one, unless an index names it or others named with it work,
        which `is_promised` says.
        """
        is_harmless = isinstance(error, EmptySitemap) or (error.status in GONE and not is_promised)
        kind: GapKind = "aside" if is_harmless else "unlisted"
        self.coverage.gaps.append(Gap(kind, f"The sitemap {url} could not be read: {error}."))

    def walk(self, root: str, via: str) -> FetchError | None:
        """Read a sitemap and all those that it names.

        A failure of `root` itself is returned and not recorded, because that address may be only a guess.
        """
        waiting = deque([(root, via)])
        while waiting:
            url, found_at = waiting.popleft()
            is_new = url not in self.seen
            self.seen.add(url)
            if is_new and len(self.seen) > MAX_SITEMAPS:
                continue
            if is_new:
                try:
                    waiting += self.read(url, found_at)
                except FetchError as error:
                    if url == root:
                        return error
                    self.record_unread(url, error, is_promised=True)
        self.coverage.source = self.coverage.source or (root if self.found_pages else "")
        return None

    def walk_named(self, names: Iterable[str], via: str) -> None:
        """Read the sitemaps that the list or robots.txt names, and record those that fail."""
        failures = {}
        for name in names:
            url = self.listing.address(name, via)
            if failure := self.walk(url, via) if url else FetchError("it is not an http(s) address"):
                failures[url or name] = failure
        for url, failure in failures.items():
            self.record_unread(url, failure, is_promised=self.found_pages)

    def walk_guesses(self, is_needed: bool) -> None:
        """Try the usual sitemap addresses until one lists pages.

        A failed guess is not reported if another works, or if the file is merely absent and a crawl follows.
        """
        folder, failures = target_of(self.listing.config.site).rstrip("/"), {}
        for url in dict.fromkeys(map(self.listing.address, (f"{folder}/sitemap.xml", *USUAL_SITEMAPS))):
            failures[url] = self.walk(url, "")
            if self.found_pages:
                return
        for url, failure in failures.items():
            if failure and (is_needed or failure.status not in ABSENT):
                self.record_unread(url, failure)


class Crawl:
    """Adds the pages that a site's own pages link to, and drops those that repeat a page under a second address."""

    def __init__(self, listing: Listing, hosts: Iterable[str]) -> None:
        self.listing, self.hosts = listing, set(hosts)
        self.home = web_address(listing.config.site)
        self.known = {page_identity(request.url) for request in listing.waiting}
        self.tracked: set[str] = set()
        self.linked: set[str] = set()  # These addresses came from links, not from a sitemap or the list.
        self.families: Counter[str] = Counter()
        self.contents: set[int] = set()

    def is_inside(self, url: str) -> bool:
        folder = target_of(self.home).partition("?")[0].rstrip("/") + "/"
        return host_of(url) in self.hosts and f"{target_of(url).partition('?')[0]}/".startswith(folder)

    def add(self, url: str, via: str = "") -> None:
        """Add an address exactly as it was linked, if it is new and inside the site.

        An address without tracking parameters is added even if the same page was already added with them.
        """
        identity = page_identity(url)
        if not self.is_inside(url) or identity in self.known:
            return
        met = self.tracked if is_tracked(url) else self.known
        if identity in met:
            return
        met.add(identity)
        family, limit = family_of(url)
        self.families[family] += 1
        if self.families[family] <= limit:
            self.linked.add(url)
            self.listing.add(Request(url, via))
        else:
            self.listing.left_out["Links not followed, into calendars or endless variants of one address"] += 1

    def follow_links(self, page: Page | Unread) -> None:
        if isinstance(page, Page) and page.origin == OWN:
            here = page.final_url or page.url
            self.hosts.update([host_of(here)] if page.url == self.home else [])
            base = web_address(page.base, here) or here
            for url in filter(None, (crawlable(link, base) for link in (*page.links, *page.frames))):
                self.add(self.listing.address(url), here)

    def under_final_address(self, page: Page) -> Page | Unread | None:
        """Return a linked page that redirects under its target's address, or None if the target is read anyway."""
        if page.url not in self.linked or page_identity(page.final_url or page.url) == page_identity(page.url):
            return page
        if host_of(page.final_url) not in self.hosts:
            return Unread(page.url, f"it leaves the site, to {page.final_url}", skipped=True, cause="no page")
        is_known = page_identity(page.final_url) in self.known
        self.known.add(page_identity(page.final_url))
        return None if is_known else page._replace(url=page.final_url, final_url="")

    def excuse_skipped_link(self, page: Unread) -> Unread:
        """Keep a skipped address from counting as an unread page, if the crawl found it and no sitemap lists it.

        An example is a shopping cart that robots.txt bars.
        """
        return page._replace(cause="no page") if page.skipped and page.url in self.linked else page

    def is_variant(self, page: Page) -> bool:
        """Return whether a linked page has the path, text and links of an earlier one, as under "?print=1"."""
        content = hash((page_path(page.url), *(passage.text for passage in page.passages), *page.links))
        is_seen = content in self.contents and page.url in self.linked
        self.contents.add(content)
        return is_seen

    def pages(self, fetched: Iterable[Page | Unread]) -> Iterator[Page | Unread]:
        for result in fetched:
            self.follow_links(result)
            page = self.under_final_address(result) if isinstance(result, Page) else self.excuse_skipped_link(result)
            if isinstance(page, Unread) and page.cause == "gone" and self.home != page.url in self.linked:
                self.listing.coverage.gone.append(page.url)
                self.listing.coverage.gaps.append(Gap("aside", f"a link leads here, but it gives {page.why}", page.url))
            elif page is None or (isinstance(page, Page) and self.is_variant(page)):
                self.listing.left_out["Addresses passed over as the same page as another"] += 1
            else:
                yield page


def list_pages(listing: Listing, fetcher: Fetcher, may_crawl: bool) -> None:
    """Fill the listing from the list's `pages`, or else from the sitemaps."""
    config, coverage = listing.config, listing.coverage
    if config.pages:
        coverage.source = "the list's pages"
        listing.add_given(config.pages, OWN)
        return
    robots, walk = fetcher.robots(fetcher.site), SitemapWalk(listing, fetcher)
    fetcher.own_hosts.add(host_of(robots.url or fetcher.site))
    if robots.barred and not fetcher.ignores_robots:
        coverage.failure = f"{robots.barred}."
        return
    listing.keep_index(f"{fetcher.site}/robots.txt", robots.text)
    walk.walk_named(config.sitemaps or robots.sitemaps, "" if config.sitemaps else robots.url)
    if not walk.found_pages and not config.sitemaps:
        walk.walk_guesses(is_needed=not may_crawl)
    hosts = {host_of(request.url) for request in listing.waiting}
    if hosts and hosts.isdisjoint(fetcher.own_hosts):
        coverage.gaps.append(Gap("unlisted", f"The sitemap lists only pages of another host, {min(hosts)}."))
    if (beyond := len(walk.seen) - MAX_SITEMAPS) > 0:
        coverage.gaps.append(
            Gap("unlisted", f"Sitemap files not read, beyond the limit of {MAX_SITEMAPS}: {beyond:,}.")
        )
    if not walk.found_pages and not may_crawl:
        coverage.failure = 'no sitemap was found; pass --crawl to follow links, or set "sitemap" or "pages".'


def optional_text(fetcher: Fetcher, request: Request) -> Page | Unread:
    """Fetch a text file that may be absent. An ABSENT status or unreadable markup marks the file as gone."""
    answer = answered(fetcher, request)
    page = page_of(request, answer)
    is_absent = answer.status in ABSENT or (isinstance(answer, Response) and answer.body.lstrip().startswith(b"<"))
    return page._replace(cause="gone") if is_absent and isinstance(page, Unread) else page


def live_pages(
    listing: Listing, fetcher: Fetcher, cache: Cache, jobs: int, crawls_if_needed: bool
) -> Iterator[Page | Unread]:
    """List and fetch a live site, and yield its pages and files."""
    config, coverage = listing.config, listing.coverage
    list_pages(listing, fetcher, may_crawl=config.crawl or crawls_if_needed)
    if coverage.failure:
        return
    pages = fetched_pages(fetcher, listing.waiting, jobs, cache)
    if config.crawl or not coverage.source:
        coverage.source, coverage.was_crawled = f"{coverage.source} and its links".removeprefix(" and "), True
        crawl = Crawl(listing, fetcher.own_hosts)
        crawl.add(crawl.home)
        if not listing.selection.admits(crawl.home):  # A home page outside the selection is read only for its links.
            crawl.follow_links(fetched_page(fetcher, Request(crawl.home)))
        pages = crawl.pages(pages)
    listing.add_given(config.extra_urls, ELSEWHERE)
    pages = chain(pages, listing.still_online(lambda: fetched_pages(fetcher, listing.waiting, jobs, cache)))
    files = OwnFiles(listing, fetcher.own_hosts, partial(fetched_files, fetcher, jobs))
    yield from files.after(pages) if listing.seeks_files else pages
    yield from listing.llms_txt(f"{fetcher.site}/llms.txt", partial(optional_text, fetcher))
    listing.record_left_out()
    coverage.notes += [*fetcher.pacing_notes(), *filter(None, [cache.note])]


# --- Reading a folder of built HTML ---


def file_page(path: str, url: str) -> Page | Unread:
    if os.path.isdir(path):
        return Unread(url, "it is a folder")
    if not os.path.isfile(path):
        return Unread(url, "there is no such file", cause="gone")
    try:
        with open(path, "rb") as file:
            data, is_cut = file.read(MAX_PAGE_BYTES), bool(file.read(1))
    except OSError as error:
        return Unread(url, f"{path} cannot be opened ({error.strerror})")
    kind = "text/html" if path.lower().endswith((".html", ".htm")) else "text/plain"
    page = read_document(url, data, kind, is_cut)
    if isinstance(page, Unread):
        return page
    leads_to = web_address(page.refresh, url) if page.refresh else url
    return page._replace(file=printable(path), final_url=when(leads_to != url, leads_to))


def relative_path(path: str, start: str = ".") -> str:
    """Return the path relative to `start`, or unchanged if it is on another Windows drive."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return path


def html_files(root: str, coverage: Coverage) -> Iterator[str]:
    def tell(error: OSError) -> None:
        coverage.gaps.append(Gap("unlisted", f"{error.filename} cannot be opened ({error.strerror})."))

    visited = set()
    for folder, folders, files in os.walk(root, onerror=tell, followlinks=True):
        if os.path.realpath(folder) in visited:  # Symbolic links may form a loop.
            folders.clear()
            continue
        visited.add(os.path.realpath(folder))
        folders[:] = sorted(set(folders) - {".git", "node_modules"})
        pages = [name for name in files if name.lower().endswith((".html", ".htm"))]
        for name in sorted(pages, key=lambda name: (not name.startswith("index."), name)):
            yield os.path.normpath(os.path.join(folder, name))


def file_address(path: str, root: str, site: str) -> str:
    """Return the address at which the site would serve a file under `root`."""
    relative = re.sub(r"(?:^|(?<=/))index\.html$", "", relative_path(path, root).replace(os.sep, "/"))
    return f"{site.rstrip('/')}/{quote(relative, errors='surrogateescape')}"


def own_files_in_folder(root: str, listing: Listing) -> OwnFiles:
    """Return an OwnFiles that reads from a folder.

    No page names robots.txt or the sitemaps, so they are found here by their file names.
    """
    site = web_address(listing.config.site)
    for name in sorted(name for name in os.listdir(root) if re.fullmatch(r"robots\.txt|.*sitemap.*\.xml", name)):
        url = file_address(os.path.join(root, name), root, site)
        if isinstance(download := file_in_folder(root, site, url), Download):
            listing.keep_index(url, decoded(download.data), download.path)
    return OwnFiles(listing, {host_of(site)}, lambda asked: (file_in_folder(root, site, each.url) for each in asked))


def folder_pages(root: str, listing: Listing) -> Iterator[Page | Unread]:
    """Yield the pages of a folder of built HTML, as if it were served at the site's address."""
    config, coverage = listing.config, listing.coverage
    site, coverage.source = web_address(config.site), root
    files = {file_address(path, root, site): path for path in html_files(root, coverage)}
    if not files:
        coverage.failure = f"{root} holds no .html file; give --root the folder that the site is built into."
    by_key = {page_key(url, site): path for url, path in files.items()}

    def read(request: Request) -> Page | Unread:
        path = files.get(request.url) or by_key.get(page_key(request.url.partition("?")[0], site), "")
        return file_page(path, request.url)

    listing.add_given(config.pages, OWN)
    if not config.pages:
        for url in files:
            listing.add(Request(url))
    pages = map(read, listing.waiting)
    yield from own_files_in_folder(root, listing).after(pages) if listing.seeks_files else pages
    yield from (Unread(url, "--root makes no request", ELSEWHERE, skipped=True) for url in config.extra_urls)
    llms = os.path.normpath(os.path.join(root, "llms.txt"))
    yield from listing.llms_txt(file_address(llms, root, site), lambda request: file_page(llms, request.url))
    if coverage.knows_all_pages:
        coverage.gone += listing.unlisted_pages()


# --- Drafts, their links and their sources ---


def read_draft(text: str, file: str) -> Page:
    ending = os.path.splitext(file)[1].lower()
    if ending in (".md", ".markdown", ".mdx"):
        return read_markdown(text, flavour="mdx" if ending == ".mdx" else "markdown")
    if ending == ".rst":
        return read_markdown("\n".join(rst_as_markdown(text.split("\n"))))
    if ending in (".html", ".htm") or looks_like_html(text):
        return read_html(text, is_draft=True)
    return read_markdown(text, flavour="plain")


def folders_up_from(folder: str) -> list[str]:
    folders = [os.path.abspath(folder)]
    while folders[-1] != os.path.dirname(folders[-1]):
        folders.append(os.path.dirname(folders[-1]))
    return folders


def repository_of(file: str) -> str:
    """Return the root of the Git checkout that holds a file, or else the working folder."""
    roots = (each for each in folders_up_from(os.path.dirname(file)) if os.path.exists(os.path.join(each, ".git")))
    return relative_path(next(roots, "."))


def files_beside(file: str) -> dict[str, Page]:
    """Return the other files in a draft's folder that have the same extension, each read as a draft."""
    folder, ending = os.path.dirname(file), os.path.splitext(file)[1]
    pages = {}
    with contextlib.suppress(OSError):
        names = sorted(name for name in os.listdir(folder or ".") if ending and name.endswith(ending))
        for name in names[:MAX_GUIDES]:
            path = os.path.join(folder, name)
            if name != os.path.basename(file) and os.path.isfile(path) and os.path.getsize(path) < MAX_GUIDE_BYTES:
                with open(path, "rb") as beside:
                    pages[path] = read_draft(decoded(beside.read()), path)
    return pages


def is_page_in(folders: Iterable[str], path: str) -> bool:
    """Return whether one of the folders holds a file that a site generator would serve at this path."""
    bare = re.sub(r"\.html?$", "", path.strip("/"))
    spellings = [path.strip("/"), *(bare + ending for ending in (".md", ".mdx", ".html"))]
    return any(os.path.exists(os.path.normpath(os.path.join(*each))) for each in product(folders, spellings))


def dead_link(link: str, file: str) -> tuple[str, bool] | None:
    """Return the link as written and whether it is certainly dead, or None if it works or is not a local path.

    A link from the site's root is never certainly dead, because it may be served from anywhere.
    """
    folders = folders_up_from(os.path.dirname(file))
    path = unquote(re.sub("[?#].*", "", link.removeprefix(HUGO_REF))).replace("\0", "")
    if not path or re.match(r"[a-zA-Z][\w+.-]*:|//|\{", path):
        return None
    if link.startswith(HUGO_REF):  # Hugo also finds a page by its name alone.
        content = [folder for folder in folders if os.path.basename(folder) == "content"][:1]
        below = (folder for root in content for folder, _, _ in os.walk(root))
        return None if is_page_in(chain(folders, below), path) else (path, bool(content))
    if path.startswith("/"):
        return None if is_page_in(folders, path) else (link, False)
    served_as_folder = os.path.splitext(os.path.abspath(file))[0]  # A generator may serve team.md as team/.
    bases = folders[:1] if path.endswith((".md", ".mdx")) else [folders[0], served_as_folder]
    return None if is_page_in(bases, path) else (link, True)


def dead_links(draft: Draft) -> Iterator[Remark]:
    for link, line in draft.page.links.items():
        if draft.is_reviewed([line]) and (dead := dead_link(link, draft.file)):
            written, is_sure = dead
            yield Remark("dead link", Location(draft.file, line), f"The link {written} leads to no file.", is_sure)


def is_same_path(one: str | None, other: str | None) -> bool:
    return bool(one and other and os.path.realpath(one) == os.path.realpath(other))


def evidence_file(
    source: str, config: Config, drafts: Sequence[Draft], own_files: Iterable[str | None]
) -> Page | Unread:
    """Read a file that an assistant's answer names, if it lies under the working folder or a folder of `routes`."""
    name = os.path.expanduser(re.sub(r"^file:(?://)?\s*|(?::\d+(?:-\d+)?|#L\d+(?:-L?\d+)?)$", "", source))
    folders = [os.path.realpath(os.path.expanduser(each)) for each in (".", *(route.source for route in config.routes))]
    paths = [os.path.realpath(os.path.join(folder, name)) for folder in folders]
    path = next(filter(os.path.isfile, paths), paths[0])
    if not any(path.startswith(os.path.join(folder, "")) for folder in folders):
        return Unread(source, "it lies outside the working folder and the folders in routes", cause="no page")
    if any(is_same_path(path, other) for other in own_files):
        return Unread(source, "it is the evidence file or a report of this review", cause="no page")
    page = file_page(path, source)
    if isinstance(page, Unread):
        return page
    same = next((draft.file for draft in drafts if is_same_path(draft.file, path)), path)
    return page._replace(file=same)


def fetched_by_address(
    addresses: Iterable[str], fetcher: Fetcher, jobs: int, deadline: float = math.inf
) -> dict[str, Page | Unread]:
    """Fetch pages and return them by their addresses as given. Those not fetched by the deadline are left out."""
    urls = {address: web_address(address) for address in addresses}
    waiting = deque(
        Request(url, origin=OWN if host_of(url) in fetcher.own_hosts else ELSEWHERE)
        for url in dict.fromkeys(urls.values())
        if url
    )
    pages = {page.url: page for page in fetched_pages(fetcher, waiting, jobs, Cache(""), deadline)}
    pages[""] = Unread("", "it is no http(s) address")
    return {address: pages[url] for address, url in urls.items() if url in pages}


# ==================================================================================================
# 34. Files
# ==================================================================================================
# This section reads files within the size limits, and writes each file either whole or not at all.

DESCRIPTOR = re.compile(r"/dev/(?:std|fd/)|/proc/\w+/fd/")
LOCK_SECONDS = 10  # A run waits this long for another program's lock.


def warn(*lines: str) -> bool:
    """Print a message to stderr, and return whether it was delivered."""
    with contextlib.suppress(OSError):
        if sys.stderr:
            print(f"{NAME}:", "\n  ".join(map(tidy, lines)), file=sys.stderr, flush=True)
            return True
    return False


def is_stream(path: str) -> bool:
    """Return whether the path is "-", a device, a pipe or a file descriptor, which must never be replaced."""
    target = os.readlink(path) if os.path.islink(path) else os.path.abspath(path)
    if path == "-" or DESCRIPTOR.match(os.path.abspath(path)) or DESCRIPTOR.match(target):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextlib.contextmanager
def reporting_write_errors(name: str) -> Iterator[None]:
    """Turn an OSError inside the block into a UsageError that names the file."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write {name}: {error.strerror}; make room, or choose another place") from None


def copy_ownership(source: str, target: str) -> None:
    """Give `target` the owner, group and mode of `source`.

    A scheduled run may be root, and people must still be able to edit their files afterwards.
    """
    status = os.stat(source)
    if hasattr(os, "chown"):
        with contextlib.suppress(OSError):  # Only root may give a file away, but anyone may keep its group.
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)
    os.chmod(target, status.st_mode)


@contextlib.contextmanager
def writing(path: str, keeps: bool = True) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` once it is complete, so that no run leaves half a report.

    If `keeps` is False, the temporary file is discarded instead.
    """
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".{NAME}-{os.urandom(6).hex()}.tmp")
    try:
        with reporting_write_errors(path):
            with open(temporary, "xb") as file:
                yield file
            if os.path.exists(target):
                copy_ownership(target, temporary)
            if keeps:
                os.replace(temporary, target)
    finally:
        with contextlib.suppress(OSError):
            os.remove(temporary)


def check_writable(path: str) -> None:
    if os.path.isdir(path) or path.endswith(("/", os.sep)):
        raise UsageError(f"cannot write {path}: it is a folder; add a file name")
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise UsageError(f"cannot write {path}: its folder does not exist; create it first")
    if os.name == "nt" and os.path.exists(path):  # Windows cannot replace a file while Excel has it open.
        try:
            os.close(os.open(path, os.O_RDWR))
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}; close it where it is open") from None
    with writing(path, keeps=False):
        pass


def write_pieces(file: BinaryIO, pieces: Iterable[str]) -> None:
    file.writelines(piece.encode("utf-8", "replace") for piece in pieces)
    file.flush()


def write_stdout(pieces: Iterable[str]) -> None:
    """Write to stdout, in UTF-8 for a file or a pipe, and in its own character set for a terminal."""
    if not sys.stdout:
        raise UsageError("stdout is closed, so the result was not delivered")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=sys.stdout.encoding if sys.stdout.isatty() else "utf-8", errors="replace")
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Without this, Python fails again as it exits.
        raise UsageError(f"cannot write to stdout ({error.strerror}), so the result was not delivered") from None


def write_out(path: str, pieces: Iterable[str]) -> None:
    if path == "-":
        write_stdout(pieces)
    elif is_stream(path):
        with reporting_write_errors(path), open(path, "ab") as stream:
            write_pieces(stream, pieces)
    else:
        with writing(path) as file:
            write_pieces(file, pieces)


def try_lock(file: BinaryIO, path: str) -> bool:
    """Try to lock the open file, and return whether that worked and no other run has replaced the file."""
    try:
        os.lockf(file.fileno(), os.F_TLOCK, 0)
    except OSError as error:  # Some network drives have no locks, and there the run goes on without one.
        return not isinstance(error, (BlockingIOError, PermissionError))
    return os.path.samestat(os.fstat(file.fileno()), os.stat(path))


@contextlib.contextmanager
def locked(path: str) -> Iterator[bytes]:
    """Yield the file's content, and hold a lock so that no other run changes the file during the block."""
    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        with reporting_write_errors(path), open(path, "a+b") as file:
            file.seek(0)
            if not hasattr(os, "lockf") or try_lock(file, path):
                content = file.read()
                if os.name == "nt":  # Windows cannot replace an open file.
                    file.close()
                yield content
                return
        time.sleep(LOCK_SECONDS / 200)
    raise UsageError(f"another program holds a lock on {path}; close it there, and run again")


def read_bytes(path: str, limit: int = MAX_INPUT_BYTES) -> bytes:
    try:
        if path == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with open(path, "rb") as file:
                data = b"".join(islice(iter(lambda: file.read(MB), b""), limit // MB + 1))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}; check the path") from None
    if len(data) > limit:
        raise UsageError(f"{path} is over the limit of {limit // MB} MB; split it, or name another file")
    return data


def read_plain_file(path: str, limit: int = MAX_INPUT_BYTES) -> bytes:
    data = read_bytes(path, limit)
    if data.startswith((b"PK\3\4", b"%PDF", b"{\\rtf")) or "\0" in decoded(data[:FILE_START_LENGTH]):
        raise UsageError(f"{path} is not a text file; save it as plain text or CSV, in UTF-8")
    return data


def read_text(path: str, limit: int = MAX_INPUT_BYTES) -> str:
    return decoded(read_plain_file(path, limit))


def load_sheet(path: str, layout: SheetLayout) -> Sheet:
    exists = os.path.exists(path) and not is_stream(path)
    return layout.read(read_bytes(path, MAX_SHEET_BYTES) if exists else b"", path)


@contextlib.contextmanager
def changing(path: str, layout: SheetLayout, change: Callable[[Sheet], bytes]) -> Iterator[None]:
    """Write the changed sheet to a temporary file, which replaces `path` if the block ends without an error."""
    if is_stream(path):
        write_out(path, [change(layout.read(b"", path)).decode()])
        yield
        return
    with locked(path) as content, writing(path) as file:
        file.write(change(layout.read(content, path)))
        file.flush()
        yield


def start_of(path: str) -> str:
    """Return enough of a file's text to recognise what it is, or "" if the file cannot be read."""
    try:
        with open(path, "rb") as file:
            return decoded(file.read(MAX_INPUT_BYTES))
    except OSError:
        return ""


def serves_as_memory(path: str | None) -> bool:
    """Return whether the file is a check's result that later runs compare with.

    Results of older releases have no "memory" key, so they are recognised by what they remember.
    """
    if not path or not os.path.isfile(path) or is_stream(path):
        return False
    text = start_of(path)
    if re.match(r'\s*\{\s*"format": \d+,\s*"site"', text):
        return bool(re.search(r'"first_seen"|"ever_approved": \["[^"]*",', text))
    return bool(re.match(r'\s*\{\s*"format": \d+,\s*"memory": true', text))


def irreplaceable_kind(path: str) -> str:
    """Return what kind of file this is if it holds work that no run can make again, or else "".

    A facts list counts even if it has errors.
    """
    text = start_of(path)
    for layout in (DECISIONS, HISTORY):
        if header_of(text, layout.needed):
            return f"a {layout.name}"
    if is_sheet(path):
        is_work_list = header_of(text, ("status", "subject", "found", "page", "where", "sentence"))
        is_list = not is_work_list and any(header_of(text, [column]) for column in KEY_COLUMNS)
    else:  # A JSON list is recognised by its keys, because its parser cannot tell broken JSON from other text.
        is_object = re.match(r"(?:\s|```\w*|//.*)*\{", text) and not re.match(r'\s*\{\s*"format"', text)
        is_list = bool(is_object and re.search(rf"\b(?:{'|'.join(LIST_KEYS.split())})\W\s*:", text))
    return when(is_list, "a facts list")


def check_new_list(path: str) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} exists already, and was left alone; choose another name")
    if path.lower().endswith((".xlsx", ".xls", ".ods")):
        raise UsageError(f"cannot write {path}; for a spreadsheet, end its name in .csv")


def is_sheet(path: str) -> bool:
    return path.lower().endswith((".csv", ".tsv"))


def write_facts_file(path: str, listed: Json) -> None:
    check_new_list(path)
    if is_sheet(path):
        write_out(path, as_facts_sheet(listed, "\t" if path.lower().endswith(".tsv") else ","))
    else:
        write_out(path, [json.dumps(listed, indent=2, ensure_ascii=False), "\n"])


def read_headers(path: str) -> dict[str, str]:
    """Parse the --headers file. An error gives the line's number and never its text, which may hold a secret."""
    headers = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        pair = re.fullmatch(r"([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*([ -~\t\xa0-\xff]*)", line.strip(), re.ASCII)
        if line.strip() and not line.lstrip().startswith("#"):
            if not pair:
                raise UsageError(f"{path}, line {number}: write each header as Name: value, in plain letters")
            headers[pair[1].title()] = pair[2]
    return headers


def read_since(path: str | None, reader: Callable[[Any], T]) -> T | None:
    """Return an earlier JSON result as `reader` parses it, or None on a first run (a missing or empty file)."""
    if not path or not os.path.exists(path) or not (text := read_text(path, MAX_RESULT_BYTES)).strip():
        return None
    try:
        return reader(json.loads(text, parse_float=Decimal))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise UsageError(
            f"--since {path} is no result of this task ({error}); name a file that --json wrote, or a new one"
        ) from None


# ==================================================================================================
# 35. Flags
# ==================================================================================================
# This section parses the command line, and refuses with advice any flags that do not suit the task or each other.

CLEAN, FINDINGS, NOT_CHECKED, INTERRUPTED = 0, 1, 2, 130  # These are the exit codes.

USAGE_EXAMPLES = """examples:
  list every place of an old phone number, price or address:
    %(prog)s --find "020 7946 0018" --site https://example.com
  find a site's figures, see where they disagree, and draft a list:
    %(prog)s --discover https://example.com --draft facts.json
  check the live site, or a folder of built HTML, against the list:
    %(prog)s facts.json
    %(prog)s facts.json --root public
  keep the results, and decide once which findings are real:
    %(prog)s facts.json --keep .
    %(prog)s --review decisions.csv
  every week, tell only what is new:
    %(prog)s facts.json --weekly
  check the claims in a text:
    %(prog)s facts.json --claims draft.md

Reports every figure that differs from your approved facts, every retired phrase, and every page
that lost its positioning term. It edits nothing.

exit codes: 0 checked and clean, 1 findings or an alert, 2 nothing was checked"""
Options = argparse.Namespace


def bounded(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    """Return an argparse type that accepts a number from `low` to `high`."""

    def convert(text: str) -> float:
        with contextlib.suppress(ValueError):
            if low <= kind(text) <= high:
                return kind(text)
        whole = "whole " if kind is int else ""
        raise argparse.ArgumentTypeError(f"needs a {whole}number from {low:,} to {high:,}, not {text!r}")

    return convert


def add_task_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("other tasks").add_mutually_exclusive_group().add_argument
    add("--find", metavar="VALUE", action="append", help="list every place of a value, with no list (may be repeated)")
    add("--init", metavar="FILE", help="write a starter facts file")
    add("--discover", action="store_true", help="list the site's figures, and where they disagree")
    add("--review", metavar="FILE", help="go through the undecided lines of a decisions file")
    add("--explain", metavar="URL-or-FILE", help="show how each figure on one page is read")
    add("--claims", metavar="FILE", nargs="+", help="check the claims in drafts (- is stdin)")
    add("--sources", action="store_true", help="check each fact against its source address")
    add = parser.add_argument_group("with --discover, --review or --claims").add_argument
    add("--answers", metavar="FILE", help="decide by lines of: id fix|ignore|ask reason (- is stdin)")
    add("--draft", metavar="FILE", help="write the discovered figures as a facts file to fill in")
    add("--evidence", metavar="FILE", help="audit an assistant's answers to the claims")
    add("--diff", metavar="FILE", help="only the lines that this unified diff adds")
    add("--max-claims", metavar="N", type=bounded(int, 1, 10**6), help="check only the first N")
    add("--budget", metavar="SECONDS", type=bounded(float, 0, 10**6), help="stop fetching after this")


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("memory").add_argument
    add("--keep", metavar="DIR", help="keep the memory, the decisions and all reports in this folder")
    add("--weekly", action="store_true", help="--keep in the list's folder, with --quiet --fail-on new")
    add("--accept", action="store_true", help="end the alerts that the last run told, as the site is as it should be")
    add = parser.add_argument_group("output (- is stdout)").add_argument
    add("--out", metavar="FILE", help="the report as Markdown (default: stdout)")
    add("--html", metavar="FILE", help="the report as one self-contained page")
    add("--json", metavar="FILE", help="the whole result, for scripts and --since")
    add("--csv", metavar="FILE", help="a work list, one line per finding")
    add("--history", metavar="FILE", help="a CSV file that gains one line per run")
    add("--decisions", metavar="FILE", help="a CSV file of findings to mark fix or ignore")
    add("--annotate", action="store_true", help="with --root: print file:line: message")
    add("--since", metavar="FILE", help="an earlier JSON result to compare with")
    add("--fail-on", choices=("any", "new"), help="which findings give exit 1 (default: any)")
    add("--min-read", metavar="PERCENT", type=bounded(float, 0, 100), help="exit 2 if less of the site was read")
    add("--strict", action="store_true", help="doubtful ties give exit 1 too")
    add("--quiet", action="store_true", help="print only findings and alerts")


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the site").add_argument
    add("--root", metavar="DIR", help="read a folder of built HTML, with no request")
    add("--site", metavar="URL", help="check the list against this address instead")
    add("--crawl", action="store_true", help="follow the site's links, besides any sitemap")
    add("--only", metavar="TEXT", action="append", default=[], help="only addresses that contain it")
    add("--exclude", metavar="TEXT", action="append", default=[], help="no addresses that contain it")
    add("--max-pages", metavar="N", type=bounded(int, 1, 10**7), default=1000, help="default: 1000")
    add(
        "--delay",
        metavar="SECONDS",
        type=bounded(float, 0, 3600),
        default=0.5,
        help="between requests to one host (default: 0.5)",
    )
    add(
        "--timeout",
        metavar="SECONDS",
        type=bounded(float, 0.01, 3600),
        default=20,
        help="for one whole answer (default: 20)",
    )
    add("--jobs", metavar="N", type=bounded(int, 1, 64), default=4, help="requests at once (default: 4)")
    add("--cache", metavar="FILE", help="remember pages, so that an unchanged one costs a 304")
    add("--headers", metavar="FILE", help="Name: value lines, sent to the site's own origin only")
    add("--ignore-robots", action="store_true", help="disregard robots.txt on your own site")


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [FACTS] [options]",
        description=USAGE_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "facts", metavar="FACTS", nargs="?", help="the facts file; with --discover, also a site's address"
    )
    parser.add_argument("--version", action="version", version=f"{NAME} {__version__}")
    for add_flags in (add_output_flags, add_reading_flags, add_task_flags):
        add_flags(parser)
    return parser


def refuse_unknown_arguments(unknown: Sequence[str], parser: argparse.ArgumentParser) -> None:
    """Exit with the likely cure for an argument that no flag took: the nearest flag, or quotation marks."""
    if not unknown:
        return
    cure = "put a value that has spaces in quotation marks"
    if unknown[0].startswith("-"):
        flags = re.findall(r"--[a-z-]+", parser.format_help())
        close = difflib.get_close_matches(unknown[0].partition("=")[0], flags, 1)
        cure = f"did you mean {close[0]}?" if close else "--help lists the flags"
    parser.error(f"unrecognized arguments: {' '.join(unknown)}; {cure}")


REPORT_FLAGS = ("out", "html", "json", "csv")
READING_TASKS = ("check", "find", "discover", "explain", "claims", "sources")
# Each of these flags may be used only with the tasks listed for it.
TASKS_OF_FLAG = {
    **dict.fromkeys(("history", "decisions", "fail_on", "accept", "weekly"), ("check",)),
    **dict.fromkeys(("csv", "annotate", "strict"), ("check", "find")),
    **dict.fromkeys(("since", "keep"), ("check", "claims")),
    **dict.fromkeys(("evidence", "diff", "max_claims", "budget"), ("claims",)),
    **dict.fromkeys(("only", "exclude", "crawl", "cache", "min_read", "max_pages"), ("check", "find", "discover")),
    **dict.fromkeys(("out", "html", "json", "site", "headers", "ignore_robots"), READING_TASKS),
    "root": ("check", "find", "discover", "explain"),
    "answers": ("review",),
    "draft": ("discover",),
}
# --keep gives these file names to the output flags of a site check.
KEPT_FILES = {
    **{"json": "last.json", "history": "history.csv", "decisions": "decisions.csv"},
    **{"out": "report.md", "html": "report.html", "csv": "todo.csv"},
}


def refuse_inapplicable_flags(options: Options, task: str, parser: argparse.ArgumentParser) -> None:
    """Refuse any flag that has no meaning for the task."""
    for name, tasks in TASKS_OF_FLAG.items():
        if task not in tasks and getattr(options, name) != parser.get_default(name):
            where = " or ".join("the site check" if each == "check" else f"--{each}" for each in tasks)
            raise UsageError(f"--{name.replace('_', '-')} works only with {where}")


def files_for_drafts(drafts: Sequence[str], folder: str) -> dict[str, str]:
    """Return the file names that --keep uses with --claims.

    They are named after the first draft. A checksum of the paths keeps drafts of the same name apart.
    """
    if "-" in drafts:
        raise UsageError("--keep names its files after the draft, so save the text in a file, or leave --keep out")
    paths = sorted({relative_path(draft, folder).replace(os.sep, "/") for draft in drafts})
    name = f"{os.path.splitext(os.path.basename(drafts[0]))[0]}-{checksum(paths)}.claims"
    return {"json": f"{name}.json", "out": f"{name}.md"}


def expand_keep(options: Options) -> None:
    """Turn --weekly and --keep into the flags that they stand for. A flag that the user gave keeps its value."""
    if options.weekly:
        options.keep = options.keep or os.path.dirname(options.facts or "") or "."
        options.quiet, options.fail_on = True, options.fail_on or "new"
    if not options.keep:
        return
    names = files_for_drafts(options.claims, options.keep) if options.claims else KEPT_FILES
    if not options.claims and not os.path.isfile(options.facts or ""):
        raise UsageError(f"cannot read {options.facts or 'a list'}; name the facts file before --keep or --weekly")
    with reporting_write_errors(options.keep):
        os.makedirs(options.keep, exist_ok=True)
    kept = {flag: os.path.normpath(os.path.join(options.keep, name)) for flag, name in names.items()}
    options.json = options.json or options.since
    for flag, path in kept.items():
        setattr(options, flag, getattr(options, flag) or path)
    options.since = options.since or (kept["json"] if is_stream(options.json) else options.json)


def check_flags(options: Options) -> None:
    if options.annotate and not options.root:
        raise UsageError("--annotate names files and lines, so it needs --root DIR")
    if options.fail_on == "new" and not options.since:
        raise UsageError("--fail-on new needs a result to compare with; add --keep DIR or --since FILE")
    if options.accept and not (options.since and options.json):
        raise UsageError("--accept is remembered in the result, so add it to a run with --weekly or --keep")
    if options.root and not os.path.isdir(options.root):
        raise UsageError(f"--root {options.root} is not a folder; name the one the site is built into")
    if [getattr(options, name) for name in REPORT_FLAGS].count("-") + options.annotate > 1:
        raise UsageError("only one output can go to stdout; give the others a file name")


def check_outputs(options: Options, task: str) -> None:
    """Refuse outputs that cannot be written or would overwrite a needed file, before any page is fetched."""
    taken = [options.facts, options.evidence, options.diff, options.headers, options.explain, *(options.claims or ())]
    for name in (*REPORT_FLAGS, "history", "decisions", "cache", "draft"):
        path = getattr(options, name)
        if path == "-" and name not in REPORT_FLAGS:
            raise UsageError(f"--{name} needs a file name, not -")
        if not path or is_stream(path):
            continue
        others = taken if name == "json" else [*taken, options.since]
        if any(is_same_path(path, other) for other in others):
            raise UsageError(f"--{name} {path} would overwrite another file of this run; choose another name")
        if name in REPORT_FLAGS and (kind := irreplaceable_kind(path)):
            raise UsageError(f"--{name} {path} would overwrite {kind}; choose another name")
        if (task, name) != ("check", "json") and serves_as_memory(path):
            raise UsageError(f"--{name} {path} would overwrite the memory of a site's checks; choose another name")
        if name != "cache":  # A cache that cannot be written causes only a note.
            check_writable(path)
        taken.append(path)


# ==================================================================================================
# 36. Terminal review
# ==================================================================================================
# A person answers the lines of a decisions file by pressing keys. Each answer is saved at once.

TYPING_PAUSE = 3  # A pause of this many tenths of a second ends an answer.
MAX_TYPED = 40  # The terminal waits for at most this many bytes as one answer.
REVIEW_KEYS = {key: word for word in (FIX, IGNORE, "skip", "back", "quit") for key in (word, word[0])} | {"\4": "quit"}


def read_keys() -> str:
    """Return all that is typed up to a pause, without waiting for Enter: a key, a word or an arrow key's codes."""
    if sys.platform == "win32":
        import msvcrt

        typed = msvcrt.getwch()
        time.sleep(TYPING_PAUSE / 10)
        while msvcrt.kbhit():
            typed += msvcrt.getwch()
            time.sleep(TYPING_PAUSE / 10)
        return typed.replace("\3", "q")
    import termios  # Windows has no such module.

    terminal = sys.stdin.fileno()
    settings, unbuffered = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
    unbuffered[3] &= ~(termios.ICANON | termios.ECHO)
    unbuffered[6][termios.VMIN], unbuffered[6][termios.VTIME] = MAX_TYPED, TYPING_PAUSE
    try:
        termios.tcsetattr(terminal, termios.TCSANOW, unbuffered)
        return os.read(terminal, BUFFER_BYTES).decode("latin-1") or "q"
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, settings)


def read_line() -> str:
    """Read one line without buffering, so that the keys typed after it are left for `read_keys`."""
    if sys.platform == "win32":
        return tidy(sys.stdin.readline())
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as terminal:
        return tidy(terminal.readline().decode(sys.stdin.encoding, "replace"))


def save_answer(path: str, answered: Row, cells: Cells) -> None:
    """Write cells to one row of the decisions file. The file is read again, as a run may have changed it."""

    def change(sheet: Sheet) -> bytes:
        rows = [row for row in sheet.rows if ids_on(row) == ids_on(answered)]
        if not rows:
            raise UsageError(f"a check has changed the line {answered.cell('id')} of {path}; start the review again")
        return sheet.edited([(rows[-1], cells)])

    with changing(path, DECISIONS, change):
        pass


def asked_action() -> str:
    write_stdout(["\n[f]ix, [i]gnore, [s]kip, [b]ack or [q]uit? "])
    while not (action := REVIEW_KEYS.get(read_keys().strip().lower())):
        write_stdout(["\nPress one of f, i, s, b and q, and wait for the answer: "])
    write_stdout([action, "\n"])
    return action


def review_in_terminal(path: str, rows: Sequence[Row]) -> None:
    """Show each undecided row in the terminal, and save the decision and reason that the person gives."""
    at = 0
    while at < len(rows):
        is_new_fact = at == 0 or rows[at].cell("fact") != rows[at - 1].cell("fact")
        lines = [shown_fact(rows[at]) if is_new_fact else rows[at].cell("fact"), *shown_question(rows[at], HIGHLIGHT)]
        write_stdout([f"\n{at + 1} of {len(rows)} · ", "\n  ".join(lines), "\n"])
        action = asked_action()
        if action == "quit":
            return
        if action in (FIX, IGNORE):
            save_answer(path, rows[at], {"decision": action})
            write_stdout(["Reason (Enter for none): "])
            if reason := read_line():
                save_answer(path, rows[at], {"reason": reason})
        at = max(0, at - 1) if action == "back" else at + 1


def run_review(options: Options) -> int:
    path = options.review
    if not os.path.isfile(path):
        raise UsageError(f"there is no file {path}; a check with --decisions {path} makes it")
    by_fact = grouped(undecided(load_sheet(path, DECISIONS), path), lambda row: row.cell("fact"))
    rows = list(chain.from_iterable(by_fact.values()))
    if options.answers:
        answers = read_text(options.answers)
        with changing(path, DECISIONS, lambda sheet: with_answers(sheet, answers, options.answers)):
            pass
    elif sys.stdin and sys.stdin.isatty() and sys.stdout and sys.stdout.isatty():
        review_in_terminal(path, rows)
    elif rows:
        write_stdout(review_listing(rows))
        write_stdout(['Answer in a terminal, or with --answers FILE and lines of "id fix|ignore|ask reason".\n'])
    left = len(undecided(load_sheet(path, DECISIONS), path))
    write_stdout([printable(f"{counted(left, 'line awaits', 'lines await')} a decision in {path}.") + "\n"])
    return CLEAN


# ==================================================================================================
# 37. Tasks
# ==================================================================================================
# Each task turns its options into reports, messages and an exit code. Sections 1 to 34 never see the options.


def today() -> date:
    return date.today()


def load_config(options: Options, is_optional: bool = False) -> Config:
    if not options.facts and not is_optional:
        raise UsageError("name a facts file. To make one, use --discover URL --draft FILE or --init FILE; see --help")
    if options.facts and is_web_address(options.facts) and not (options.discover or options.find):
        raise UsageError("the check needs a facts file; to look at a site without one, add --discover")
    if not options.facts:
        return Config(today())
    if is_web_address(options.facts):
        return Config(today(), options.facts)
    if os.path.isdir(options.facts):
        raise UsageError(f"{options.facts} is a folder; to read a built site, pass it with --root")
    if options.discover and not os.path.exists(options.facts) and not options.facts.endswith((".json", ".csv")):
        raise UsageError(f"{options.facts} is neither a file nor an address; did you mean https://{options.facts}?")
    if options.facts.lower().endswith((".md", ".mdx", ".html")) and "{" not in read_text(options.facts)[:NEARBY_TEXT]:
        raise UsageError(f"{options.facts} is no facts file; to check a draft, put --claims before it")
    if is_sheet(options.facts):
        return read_facts_sheet(read_plain_file(options.facts), options.facts, today())
    return read_config(read_text(options.facts), options.facts, today())


def with_site(config: Config, options: Options) -> Config:
    """Return the config with the site and the crawl setting that the options give. Refuses an unusable site."""
    site = options.site or config.site or when(options.root, NAMELESS_SITE)
    if not site:
        raise UsageError(
            'name the site: --site URL, --root DIR for a folder, "site" in a JSON list, '
            "or the --keep DIR of an earlier run, which remembers it"
        )
    if site_problem(site) or not web_address(site):
        raise UsageError(f"the site {site_problem(site) or 'is no web address'}")
    if host_of(site) == host_of(PLACEHOLDER_SITE) and not options.root:
        raise UsageError(f'"site" is still the placeholder {PLACEHOLDER_SITE}; write your own address there')
    return replace(config, site=site, crawl=config.crawl or options.crawl)


def fetcher_for(config: Config, options: Options) -> contextlib.closing[Fetcher]:
    headers = read_headers(options.headers) if options.headers else {}
    site = web_address(options.site or config.site)
    return contextlib.closing(Fetcher(options.delay, options.timeout, site, headers, options.ignore_robots))


def show_progress(text: str) -> None:
    print(f"\r{text:45}", end="\r", file=sys.stderr, flush=True)


def with_progress(pages: Iterable[T], coverage: Coverage) -> Iterator[T]:
    show_progress("Listing the pages…")
    start = time.monotonic()
    try:
        for done, page in enumerate(pages, 1):
            total = max(done, coverage.listed - coverage.over_limit)
            left = round((time.monotonic() - start) / done * (total - done))
            show_progress(f"{done:,} of {total:,} pages, {left // 60}:{left % 60:02} left")
            yield page
    finally:
        show_progress("")


def site_pages(
    config: Config, listed_site: str, options: Options, coverage: Coverage, memory: Memory
) -> Iterator[Page]:
    selection = Selection(options.only, options.exclude, options.max_pages)
    listing = Listing(config, selection, coverage, when(options.site, listed_site), memory)
    listing.seeks_files = config.has_former_values and not options.discover
    coverage.selection = " ".join(
        f"--{name} {text}" for name in ("only", "exclude") for text in sorted(getattr(options, name))
    )
    with contextlib.ExitStack() as stack:
        if options.root:
            pages = folder_pages(options.root, listing)
        else:
            fetcher = stack.enter_context(fetcher_for(config, options))
            cache = stack.enter_context(contextlib.closing(Cache(options.cache or "")))
            pages = live_pages(
                listing, fetcher, cache, options.jobs, crawls_if_needed=bool(options.discover or options.find)
            )
        if sys.stderr and sys.stderr.isatty() and not options.quiet:
            pages = with_progress(pages, coverage)
        yield from CoverageRecorder(coverage, config.site).pages(pages)


def publish(
    options: Options,
    nodes: Callable[[], Iterable[Node]],
    result: Json,
    code: int,
    work_list: Iterable[str] = (),
    digest: Iterable[str] = (),
    changes: Iterable[contextlib.AbstractContextManager[None]] = (),
    has_only_alerts: bool = False,
) -> int:
    """Write each format that was asked for, and return `code`. Stdout gets the report, or a summary with --out.

    The files that the next run relies on are replaced last, so that a failed write loses no new finding.
    """
    formats = {"out": as_markdown(nodes()), "html": as_html(nodes()), "csv": work_list, "json": as_json(result)}
    outputs = {getattr(options, name): pieces for name, pieces in formats.items() if getattr(options, name)}
    is_baseline = is_same_path(options.json, options.since) and not is_stream(options.json)
    if is_baseline:
        del outputs[options.json]
    written = [*outputs, options.json] if is_baseline and code != NOT_CHECKED else list(outputs)
    is_silent = options.annotate or (options.quiet and (code == CLEAN or has_only_alerts))
    if "-" not in outputs and not is_silent:
        summary = partial(as_summary, digest=digest, written=written, with_known=options.fail_on != "new")
        outputs["-"] = summary(nodes()) if options.out else formats["out"]
    for path in sorted(outputs, key=lambda path: path == "-"):  # Stdout comes last, because a pipe may close.
        write_out(path, outputs[path])
    if code == NOT_CHECKED:
        return code
    with contextlib.ExitStack() as stack:
        if is_baseline:
            write_pieces(stack.enter_context(writing(options.json)), formats["json"])
        for change in changes:
            stack.enter_context(change)
    return code


def exit_code(reliability: Reliability, has_findings: bool) -> int:
    """Return the exit code, after printing any reasons to distrust the run."""
    if reliability.failure:
        warn(f"nothing was checked: {reliability.failure}")
    elif reliability.messages and not warn(*reliability.messages):
        return NOT_CHECKED  # Nothing is then stored, so the next run reports the same messages.
    if not reliability.holds:
        return NOT_CHECKED
    return FINDINGS if has_findings else CLEAN


def failing_findings(run: Run, options: Options) -> list[Finding]:
    """Return the findings that cause exit code 1 under --strict and --fail-on."""
    findings = run.findings + (run.doubtful if options.strict else [])
    return [each for each in findings if options.fail_on != "new" or each.history.change == "new"]


# --- The site check and --find ---


def run_find(options: Options) -> int:
    """List every place of the --find values. A list, if one is given, only says which pages the site has."""
    values = list(dict.fromkeys(map(tidy, options.find)))
    if not all(re.search(r"[^\W_]", value) for value in values):
        raise UsageError("--find needs a value with a letter or a digit; put one with a $ in 'single quotes'")
    facts = [sought_fact(value, today()) for value in values]
    listed = load_config(options, is_optional=True)
    return check_site(options, replace(listed, facts=facts, phrases=(), positioning=None, ignore=(), notes=()))


def run_check(options: Options) -> int:
    return check_site(options, load_config(options))


def load_memory(options: Options) -> Memory | None:
    """Return the memory that the check compares with, or None if the check uses no memory.

    A result that serves as memory is carried forward by any check that writes to it, with or without --since.
    """
    is_carried = serves_as_memory(options.json) and not is_same_path(options.json, options.since)
    if is_carried and not options.since:
        options.since = options.json
    if not options.since:
        return None
    memory = read_since(options.since, read_memory) or Memory()
    if is_carried and options.since != options.json and (replaced := read_since(options.json, read_memory)):
        return with_approvals_of(replaced, memory)
    return memory


def recall_site(options: Options, listed: Config, memory: Memory) -> None:
    """With --keep, fills in missing options from the memory: where the site is, and whether it must be crawled."""
    if not options.keep or not memory.site:
        return
    if not (options.site or listed.site):
        options.site = when(memory.site != NAMELESS_SITE, memory.site)
        if memory.root and not options.root:
            options.root = os.path.normpath(os.path.join(os.path.dirname(options.since), memory.root))
            check_flags(options)
    options.crawl = options.crawl or memory.was_crawled


def guard_memory(options: Options, memory: Memory, site: str, is_compared: bool) -> Iterator[str]:
    """Keep a run on another site, such as staging, from overwriting the memory, and yield a remark to say so.

    The run may read the memory, but the JSON result and the files of --keep are not written.
    """
    is_at_risk = is_same_path(options.since, options.json) and memory.is_of_another_site(site, options.root)
    if not is_at_risk or options.accept:
        return
    whose = f"{options.json} is the memory of {memory.root or memory.site}"
    if not is_compared:
        raise UsageError(f"{whose}; give --json another name")
    for flag, name in KEPT_FILES.items():
        is_kept = options.keep and is_same_path(getattr(options, flag), os.path.join(options.keep, name))
        if is_kept or flag == "json":
            setattr(options, flag, None)
    yield f"{whose}, and was left as it is. If the site has moved, run this once with --accept."


def lost_memory(options: Options, memory: Memory | None, history: Sheet | None, site: str) -> Iterator[Alert]:
    """Yield an alert if the memory is missing or empty although the history shows earlier runs."""
    is_missing = memory and not memory.date and is_same_path(options.since, options.json)
    if is_missing and history and (weeks := len(history_rows_of(history, site))):
        loss = f"{options.since} was missing or empty, though the history has {counted(weeks, 'earlier run')}"
        yield Alert("memory lost", "", message=f"{loss}. Restore it, or type the old values under retired.")


def check_site(options: Options, listed: Config) -> int:
    is_compared = bool(options.since)
    memory = load_memory(options)
    recall_site(options, listed, memory or Memory())
    config = with_site(listed, options)
    sheet = load_sheet(options.decisions, DECISIONS) if options.decisions else DECISIONS.read(b"", "")
    decisions = read_decisions(sheet, options.decisions)
    remarks = list(guard_memory(options, memory or Memory(), config.site, is_compared))
    if not (config.facts or config.phrases or config.positioning):
        raise UsageError(f'{options.facts} has nothing to check; add "facts", "retired_phrases" or "positioning"')
    # A faulty history file is refused here, before the crawl.
    history = load_sheet(options.history, HISTORY) if options.history else None
    config, coverage = with_memory(config, with_new_ids(memory or Memory(), config)), Coverage()
    if options.root:
        coverage.root = relative_path(options.root, os.path.dirname(options.json or "") or ".")
    pages = site_pages(config, listed.site, options, coverage, memory or Memory())
    run = judge(config, pages, coverage, memory, decisions, options.min_read or 0, options.accept)
    run.asked = owners_questions(sheet)
    alerts = [*lost_memory(options, memory, history, config.site), *run.reliability.alerts]
    run.reliability = run.reliability._replace(alerts=alerts, remarks=[*run.reliability.remarks, *remarks])
    return publish_check(options, run, None if coverage.selection else history)


def publish_check(options: Options, run: Run, history: Sheet | None) -> int:
    failing = failing_findings(run, options)
    code = exit_code(run.reliability, bool(failing or run.reliability.alerts))
    if options.annotate and not (options.quiet and code == CLEAN):
        annotate(failing, run)
    questions = list(questions_of(run)) if options.decisions else []
    changes = []
    if options.decisions:
        changes.append(changing(options.decisions, DECISIONS, lambda sheet: with_questions(sheet, questions, run)))
    if history and options.history:
        changes.append(changing(options.history, HISTORY, lambda sheet: sheet.edited(added=[history_row(run)])))
    nodes = partial(outline, run, trend_of(history, run) if history and run.reliability.holds else [])
    has_only_alerts = code == FINDINGS and not failing
    publish(options, nodes, run_json(run), code, as_csv(run, options.strict), (), changes, has_only_alerts)
    # A quiet run with only doubtful findings prints nothing here, so that a scheduler sends no mail.
    if questions and code != NOT_CHECKED and (code == FINDINGS or not options.quiet):
        waiting = counted(len(questions), "line awaits", "lines await")
        warn(f"{waiting} a decision; go on with --review {options.decisions}")
    return code


def annotate(findings: Iterable[Finding], run: Run) -> None:
    for_github = os.environ.get("GITHUB_ACTIONS") == "true"
    write_stdout(annotation(finding, run.config, for_github) for finding in findings)
    for page in run.coverage.unread:
        warn(f"{page.url} was not read: {page.why}")
    for remark in run.coverage.remarks:
        warn(remark)


# --- --discover and --explain ---


def drafted_note(options: Options, coverage: Coverage) -> str:
    note = f"A list was drafted; fill in its values, then check the site against {options.draft}"
    if options.root:
        return f"{note}, with --root {options.root}."
    if is_sheet(options.draft):
        return f"{note}, with --site and its address{when(coverage.was_crawled, ', and --crawl')}."
    return f"{note}."


def run_discovery(options: Options) -> int:
    listed = load_config(options, is_optional=True)
    if not (options.facts or options.root or options.site):
        raise UsageError("--discover needs a site: --discover https://example.com, or --root DIR")
    config = with_site(listed, options)
    if options.draft:
        check_new_list(options.draft)
    coverage = Coverage()
    discovery = discover(config, site_pages(config, listed.site, options, coverage, Memory()), coverage)
    discovery = discovery._replace(reliability=judge_coverage(coverage, options.min_read or 0))
    if options.draft and discovery.reliability.holds:
        site = PLACEHOLDER_SITE if config.site == NAMELESS_SITE else config.site
        write_facts_file(options.draft, drafted_list(discovery, site, coverage.was_crawled))
        coverage.notes.append(drafted_note(options, coverage))
    code = exit_code(discovery.reliability, has_findings=False)
    return publish(options, partial(discovery_outline, discovery), discovery_json(discovery), code)


def run_explain(options: Options) -> int:
    config, name = load_config(options, is_optional=True), options.explain
    if is_web_address(name) and not options.root:
        with fetcher_for(config, options) as fetcher:
            page = fetched_by_address([name], fetcher, jobs=1)[name]
    else:
        built = html_files(options.root, Coverage()) if options.root and not os.path.isfile(name) else ()
        path = next(
            (each for each in built if page_path(file_address(each, options.root, "")) == page_path(name)), name
        )
        page = file_page(path, file_address(path, options.root or ".", config.site))
    if isinstance(page, Unread):
        raise UsageError(f"{name} could not be read: {page.why}")
    figures = list(explain(page, config))
    return publish(options, partial(explanation_outline, page, figures, config), explanation_json(figures), CLEAN)


# --- --claims ---


def load_diff(path: str) -> list[FileChange]:
    try:
        return read_diff(read_text(path))
    except ValueError as error:
        raise UsageError(f"{path} is no unified diff ({error}); make one with git diff A B, or diff -u") from None


def read_draft_text(file: str) -> str:
    if file.endswith(".json") or (is_sheet(file) and irreplaceable_kind(file)):
        raise UsageError(f"{file} is no draft; a facts file goes before --claims")
    text = read_text(file)
    if not tidy(text):
        raise UsageError(f"{file} is empty, so nothing was checked; name the draft, or pipe it in")
    if file.endswith((".diff", ".patch")) or DIFF_START.match(COLOUR.sub("", text[:FILE_START_LENGTH])):
        raise UsageError(f"{file} is a diff; name the changed file after --claims, and the diff with --diff")
    return text


def load_drafts(options: Options, config: Config) -> list[Draft]:
    changes = load_diff(options.diff) if options.diff else []
    drafts = []
    for file in dict.fromkeys(options.claims):
        text = read_draft_text(file)
        draft = judged_draft(printable(file), read_draft(text, file), config)
        lines = lines_added_to(text, change_of(file, changes, options.diff)) if options.diff else None
        drafts.append(replace(draft, added=lines, repository=repository_of(file)))
    return drafts


def change_of(file: str, changes: Sequence[FileChange], diff: str) -> FileChange | None:
    """Return the part of the diff that changes a file, or None. Stdin gets the part that adds the most lines.

    A diff names a file by its whole path, from the repository's root or from the folder where the diff was made.
    """
    if file == "-":
        return max(changes, key=lambda change: len(change.added), default=None)
    roots = (repository_of(file), *folders_up_from("."), os.path.dirname(diff))
    for root, change in product(roots, changes):
        if any(is_same_path(os.path.join(root, path), file) for path in change.paths):
            return change
    return None


def lines_added_to(text: str, change: FileChange | None) -> set[int]:
    """Return the numbers of the lines that a diff adds, including where those lines have moved since."""
    added = change.added if change else {}
    now = dict(enumerate(map(str.strip, text.split("\n")), 1))
    # These lines were moved or edited after the diff was made.
    moved = {line for number, line in added.items() if now.get(number) != line}
    return {*added, *(number for number, line in now.items() if line in moved)}


def review_without_sources(drafts: Sequence[Draft], config: Config) -> Review:
    review = review_drafts(drafts, config)
    for draft in drafts:
        review.remarks += dead_links(draft)
        guides = parallel_guides(draft, files_beside(draft.file)) if headings_of(draft.page) else {}
        if guides:
            review.siblings[draft.file] = list(guides)
            review.remarks += differences_from_guides(draft, list(guides.values()))
        if draft.added is not None and not draft.added:
            review.notes.append(f"The diff adds no line to {draft.file}, so nothing in it was checked.")
    return review


def opened_sources(
    sources: Collection[str], drafts: Sequence[Draft], config: Config, options: Options
) -> dict[str, Page | Unread]:
    deadline = time.monotonic() + (math.inf if options.budget is None else options.budget)
    with fetcher_for(config, options) as fetcher:
        opened = fetched_by_address(filter(is_web_address, sources), fetcher, options.jobs, deadline)
    own_files = [getattr(options, name) for name in ("evidence", "diff", "since", *REPORT_FLAGS)]
    return {
        **opened,
        **{name: evidence_file(name, config, drafts, own_files) for name in sources if not is_web_address(name)},
    }


def earlier_review(options: Options) -> dict[str, Claim]:
    """Return the claims of the --since result, or else of the result for these drafts that this run replaces.

    They are carried forward so that no answer and no contradiction is lost.
    """
    path = options.since or when(is_result_for(options.json, options.claims), options.json)
    earlier = read_since(path, read_earlier_claims) or {}
    is_contradicted = any(claim.judgement[:2] == (CONTRADICTED, BY_LIST) for claim in earlier.values())
    if not options.facts and (is_contradicted or (path and '"kind": "retired phrase"' in start_of(path))):
        raise UsageError(f"{path} holds faults that the facts list found; name that list before --claims again")
    return earlier


def is_result_for(path: str | None, drafts: Sequence[str]) -> bool:
    """Return whether the file is a --claims result for exactly these drafts."""
    if not path or is_stream(path) or "-" in drafts:
        return False
    with contextlib.suppress(UsageError):
        files = read_since(path, lambda data: checked_result(data, "claims")["files"])
        return bool(files == list(dict.fromkeys(drafts)))
    return False


def add_claims(
    review: Review, drafts: Sequence[Draft], earlier: Mapping[str, Claim], config: Config, path: str | None
) -> dict[str, Answer]:
    """Add to the review the claims that an assistant adds now or added earlier, and return its answers.

    An added claim is kept only as long as the drafts still make it.
    """
    places, ids = DraftSentences(drafts), {claim.id: claim.text for claim in review.claims}
    added = {key: claim.text for key, claim in earlier.items() if claim.part_of}
    # Any sentence may be answered, because an earlier release may have asked about it.
    texts = {**places.texts, **added, **ids}
    answers = read_answers(read_text(path), path, texts) if path else {}
    added.update((key, texts.get(key, answer.text)) for key, answer in answers.items())
    for key in (key for key in added if key not in ids):
        if places.still_make_claim(added[key], earlier.get(key)):
            review.claims.append(added_claim(added[key], places, config))
        elif key in answers:
            review.notes.append(
                f"The answer to “{shortened(added[key], QUOTED_TEXT_LENGTH)}” is set aside: the text has changed."
            )
    return answers


def run_claims(options: Options) -> int:
    config = load_config(options, is_optional=True)
    earlier = earlier_review(options)
    drafts = [with_answered_lines(draft, earlier) for draft in load_drafts(options, config)]
    review = review_without_sources(drafts, config)
    answers = add_claims(review, drafts, earlier, config, options.evidence)
    review.claims = [claim if claim.id in answers else with_earlier_verdict(claim, earlier) for claim in review.claims]
    chosen = review.claims[: options.max_claims]
    sources = dict.fromkeys(source for claim in chosen for source in sources_needed(claim, answers))
    auditor = Auditor(opened_sources(sources, drafts, config, options), drafts, options.site or config.site)
    given = answers if options.evidence else None
    judgements = [auditor.decide(claim, given, judged_before(claim, earlier)) for claim in chosen]
    store_judgements(review, judgements, earlier, is_audit=bool(options.evidence))
    review.claims = [dated(claim, earlier, config.today) for claim in review.claims]
    nodes = partial(review_outline, review, f"Claims in {shortened(', '.join(review.files), 100)}")
    code = FINDINGS if review.has_faults else CLEAN
    return publish(options, nodes, review_json(review), code, digest=review_digest(review))


# --- --sources, --init and the entry point ---


def sources_exit_code(verdicts: set[Verdict]) -> int:
    if verdicts == {UNVERIFIED}:
        return NOT_CHECKED
    return CLEAN if verdicts == {VERIFIED} else FINDINGS


def run_sources(options: Options) -> int:
    config = load_config(options)
    facts = [fact for fact in config.facts if is_web_address(fact.source)]
    if not facts:
        raise UsageError(f'no fact in {options.facts} has a web address as its "source"; add some first')
    with fetcher_for(config, options) as fetcher:
        opened = fetched_by_address((fact.source for fact in facts), fetcher, options.jobs)
    review = Review(config.today, [options.facts])
    for fact in facts:
        judgement = source_check(fact, opened[fact.source], config)._replace(date=str(config.today))
        review.claims.append(Claim(fact.id, approved(fact), [], ["number"], links=[fact.source], judgement=judgement))
    if others := [fact.id for fact in config.facts if fact not in facts]:
        review.notes.append(f"Not checked, as their source is no web address: {', '.join(others)}.")
    verdicts = {claim.judgement.verdict for claim in review.claims}
    code = sources_exit_code(verdicts)
    return publish(options, partial(review_outline, review, f"Sources of {options.facts}"), review_json(review), code)


def run_init(options: Options) -> int:
    write_facts_file(options.init, STARTER)
    flags = when(is_sheet(options.init), " --site URL")
    if options.init != "-" and not options.quiet:
        write_out("-", [f"Wrote {options.init}. Fill it in, then run: {NAME} {options.init}{flags}\n"])
    return CLEAN


TASKS = {
    "find": run_find,
    "init": run_init,
    "discover": run_discovery,
    "review": run_review,
    "explain": run_explain,
    "claims": run_claims,
    "sources": run_sources,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return the exit code."""
    gc.set_threshold(50_000)  # Pages make many small tuples and few cycles, so garbage collection can be rare.
    if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        # Exiting by an exception lets the run remove its temporary files.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        parser = argument_parser()
        options, unknown = parser.parse_known_intermixed_args(argv)
        refuse_unknown_arguments(unknown, parser)
        task = next((name for name in TASKS if getattr(options, name)), "check")
        refuse_inapplicable_flags(options, task, parser)
        expand_keep(options)
        check_flags(options)
        check_outputs(options, task)
        return TASKS.get(task, run_check)(options)
    except UsageError as error:
        warn(*str(error).split("\n"))
        return NOT_CHECKED
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:  # Python would exit with 1, which here means findings.
        sys.excepthook(*sys.exc_info())
        return NOT_CHECKED


if __name__ == "__main__":
    sys.exit(main())
