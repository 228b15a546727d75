"""Times the script on a generated folder of pages: python3 -m tests.benchmark [PAGES]

The yardstick is html.parser with no handlers on the same pages, so that the ratio says more about
the script than about the machine. Reading from a folder leaves the network out. Needs POSIX.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from html.parser import HTMLParser
from pathlib import Path

from tests.support import SCRIPT, SITE

NOUNS = ["clients", "ports", "vessels", "employees", "routes", "awards", "cranes", "partners", "berths", "tugs"]
FILLER = [
    "the",
    "of",
    "and",
    "to",
    "with",
    "harbour",
    "cargo",
    "tide",
    "crew",
    "schedule",
    "coastal",
    "freight",
    "service",
    "weather",
    "chart",
    "anchor",
]


FOOTER = '<footer><a href="tel:+442079460018" aria-label="Ring 020 7946 0018">Ring</a> 4 Quay Road</footer>'
CHANGED = [
    {"id": "phone", "phone": "020 7946 0730", "retired": ["020 7946 0018"]},
    {"id": "mail", "text": "desk@quay.example", "retired": ["post@quay.example"]},
    {"id": "address", "text": "4 Quay Road", "retired": ["9 Dock Street"]},
    {"id": "hours", "text": "Mon-Fri 9-5", "retired": ["Mon-Fri 8-4"]},
    {"id": "link", "text": "social.example/quay", "retired": ["social.example/millbrook"]},
    {"id": "name", "text": "Quay Works", "retired": ["Millbrook Haulage"]},
    {"id": "price", "value": 59, "unit": "GBP", "near": ["Growth"], "retired": [49]},
    {"id": "tonnes", "value": 3100, "terms": ["tonnes"], "retired": [2740]},
]
CASES = {"check": "facts.json", "check with eight former values": "changed.json", "discovery": "--discover"}


def generated_page(rng):
    """About 70 kB: a large menu, teasers, and an article with 30 numbers of which 4 state facts."""

    def words(count):
        return " ".join(rng.choices(FILLER, k=count)).capitalize()

    def element(tag, content):
        return f'<{tag} class="block block--{words(1)} theme-light" data-id="{words(6)}">{content}</{tag}>\n'

    menu = "".join(element("li", f'<a href="/{rng.getrandbits(64):x}/">{words(2)}</a>') for _ in range(140))
    teasers = "".join(element("div", element("h3", words(4)) + element("p", words(12))) * 2 for _ in range(40))
    prose = "".join(f"<p>{words(15)} {rng.randrange(2, 900)} {words(14).lower()}.</p>\n" for _ in range(26))
    facts = "".join(f"<p>We have {rng.choice([500, 500, 500, 450])} {noun}.</p>\n" for noun in rng.sample(NOUNS, 4))
    script = f"<script>{'track(1);' * 1000}</script>"
    body = f"<ul>{menu}</ul><main>{prose}{facts}</main>{teasers}{FOOTER}"
    return f'<html lang="en"><title>{words(5)}</title>{script}{body}'


def bare_seconds(source):
    start = time.process_time()
    parser = HTMLParser()
    parser.feed(source)
    parser.close()
    return time.process_time() - start


def cost(folder, *args):
    """CPU seconds and peak megabytes of one run."""
    command = [sys.executable, SCRIPT, *args, "--root", "site", "--max-pages", "1000000", "--json", "result.json"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"the run failed with exit {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(count):
    rng, bare = random.Random(1), 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "site").mkdir()
        for number in range(count):
            source = generated_page(rng)
            Path(folder, "site", f"{number}.html").write_text(source)
            bare += bare_seconds(source)
        facts = [{"id": noun, "value": 500, "terms": [noun]} for noun in NOUNS]
        Path(folder, "facts.json").write_text(json.dumps({"site": SITE, "facts": facts}))
        Path(folder, "changed.json").write_text(json.dumps({"site": SITE, "facts": facts + CHANGED}))
        print(f"{count:,} pages of {len(source) // 1000} kB; html.parser alone: {bare:.1f} s")
        for name, argument in CASES.items():
            seconds, megabytes = cost(folder, argument)
            print(f"{name}: {seconds:.1f} s of CPU ({seconds / bare:.2f} times html.parser), {megabytes:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
