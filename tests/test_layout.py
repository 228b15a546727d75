import ast
import re
import unittest
from bisect import bisect

import facts_check as fc
from tests.support import SCRIPT

SOURCE = SCRIPT.read_text("utf-8")
TREE = ast.parse(SOURCE)
BANNERS = {SOURCE.count("\n", 0, found.start()): found[1] for found in re.finditer(r"# =+\n# (\d+\. .*)", SOURCE)}
FIRST_WITH_IO = next(at for at, name in enumerate(BANNERS.values(), 1) if name.endswith("Fetcher"))
IO_NAMES = {"open", "print", "input", "os", "sys", "socket", "ssl", "sqlite3", "time", "threading", "argparse"}


def section_of(node):
    return bisect(list(BANNERS), node.lineno)


def names_in(node, context):
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}


def defined_by(node):
    targets = getattr(node, "targets", ())
    return {node.name} if hasattr(node, "name") else set().union(*(names_in(each, ast.Store) for each in targets))


def used_by(node):
    parameters = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    inner = {each.name for each in ast.walk(node) if isinstance(each, ast.FunctionDef) and each is not node}
    return names_in(node, ast.Load) - names_in(node, ast.Store) - parameters - inner


class Layout(unittest.TestCase):
    def test_the_docstring_lists_the_sections(self):
        self.assertEqual(re.findall(r"(?m)^ ?(\d+\. .*?):", fc.__doc__), list(BANNERS.values()))

    def test_a_section_uses_only_those_above_it(self):
        home = {name: section_of(node) for node in TREE.body for name in defined_by(node)}
        early = [
            (name, node.lineno) for node in TREE.body for name in used_by(node) if home.get(name, 0) > section_of(node)
        ]
        self.assertEqual(early, [])

    def test_only_the_last_sections_do_input_and_output(self):
        pure = [node for node in TREE.body if 0 < section_of(node) < FIRST_WITH_IO]
        self.assertEqual([(name, node.lineno) for node in pure for name in used_by(node) & IO_NAMES], [])
        self.assertNotIn("date.today(", "\n".join(SOURCE.split("\n")[: list(BANNERS)[FIRST_WITH_IO - 1]]))

    def test_every_name_is_defined_once_and_used(self):
        defined = [name for node in TREE.body for name in defined_by(node)]
        self.assertEqual([name for name in defined if defined.count(name) > 1], [])
        registered = {type(kind).__name__ for kind in fc.KINDS}
        self.assertEqual(set(defined) - names_in(TREE, ast.Load) - registered, {"__all__"})

    def test_every_field_of_a_language_is_read(self):
        rules = SOURCE
        self.assertEqual([name for name in fc.Language.__annotations__ if not re.search(rf'[."]{name}\b', rules)], [])
