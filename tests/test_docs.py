"""The commands and examples of README.md and SKILL.md work as written."""

import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

import facts_check as fc
from tests.support import CLIENTS, EXAMPLE_LIST, EXAMPLE_SITE, ROOT, STALE, TODAY, CommandTest, reply

README, SKILL = ((ROOT / name).read_text("utf-8") for name in ("README.md", "SKILL.md"))


def blocks(text, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


class Docs(CommandTest):
    def setUp(self):
        super().setUp()
        self.site = self.publish({"/": STALE})
        shutil.copytree(EXAMPLE_SITE, "tests/site")
        shutil.copy(EXAMPLE_LIST, ".")
        shutil.copy(ROOT / "tests/draft.md", "tests")
        shutil.copy(ROOT / "tests/draft.md", ".")
        self.write("evidence.json", {"claims": []})

    def test_every_command_runs(self):
        script = "".join(blocks(README + SKILL, "sh")).replace("\\\n", "").replace("https://example.com", self.site.url)
        commands = re.findall(r"(?m)(?:python3 facts_check.py|^facts-check) (.*)", script)
        self.assertGreater(len(commands), 8)
        for command in commands:
            with self.subTest(command):
                self.write("facts.json", {"site": self.site.url, "facts": [CLIENTS]})
                self.write("facts.csv", "id,value,terms\nclients,120,client")
                if "--draft facts.csv" in command:
                    os.remove("facts.csv")
                if "--answers" in command:
                    first_id = Path("decisions.csv").read_text("utf-8").splitlines()[1].partition(",")[0]
                    self.write("answers.txt", f"{first_id} fix")
                outcome = self.run_command(*shlex.split(command, comments=True), "--delay", "0")
                self.assertEqual((outcome.code < 2, re.sub(".* a decision; .*\n", "", outcome.err)), (True, ""))

    def test_the_samples_are_real_output(self):
        commands = (
            "facts.example.json --root tests/site",
            "facts.example.json --claims tests/draft.md --keep checks",
        )
        printed = [line for command in commands for line in self.run_command(*command.split()).out.splitlines()]
        self.site.publish({f"/{size}": f"<p>{'x' * size}" if size < 4 else reply(status=403) for size in range(1, 21)})
        printed += self.check(self.site, "--quiet").err.splitlines()
        samples = "".join(blocks(README, "markdown") + blocks(README, "text")).splitlines()
        self.assertEqual([line for line in samples if line not in printed], [])

    def test_the_json_examples_are_accepted(self):
        facts, evidence = blocks(SKILL, "json")
        self.assertEqual(len(fc.read_config(facts, "SKILL.md", TODAY).phrases), 1)
        self.assertEqual(len(fc.read_answers(evidence, "SKILL.md", [json.loads(evidence)["claims"][0]["id"]])), 2)

    def test_the_sheet_example_is_accepted(self):
        facts = fc.read_facts_sheet(blocks(README, "csv")[0].encode(), "README.md", TODAY).facts
        shown = [fact.shown_value for fact in facts]
        self.assertEqual(shown, ["1,200", "49 GBP", "+44 20 7946 0730", "Mon-Fri 9:00-17:30, Sat 9-1"])

    def test_flags_and_keys_are_real_and_documented(self):
        usage = self.run_command("--help").out
        self.assertEqual(
            {flag for flag in re.findall(r"--[a-z][a-z-]+", README + SKILL) if flag not in usage}, {"--now", "--cached"}
        )
        self.assertEqual([key for key in fc.FACT_KEYS.split() if f"`{key}`" not in README], [])

    def test_the_launchd_recipe_is_a_property_list(self):
        self.assertEqual(plistlib.loads(blocks(README, "xml")[0].encode())["Label"], "facts-check")

    @unittest.skipUnless(shutil.which("systemd-analyze"), "needs systemd")
    def test_the_systemd_recipe_verifies(self):
        units = [self.write(f"./{unit.split()[1]}", unit) for unit in blocks(README, "ini")]
        done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
