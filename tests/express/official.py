"""Easel beside the official agent SDK. `cargo xtask interop express` installs that and runs this.

Each block of Express is shown twice: as it is, and as the JSON that the SDK compiles it to.
The two outlines must be equal.
"""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path
from typing import Any

from a2ui.core import Catalog
from a2ui.core.basic_catalog import BasicCatalog
from a2ui.inference_formats._shared import CatalogSchemaHelper, to_message_models
from a2ui.inference_formats.express import ExpressFormat
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

CASES = Path(__file__).parent
OFFICIAL = Path(os.environ.get("EASEL_SHARED", "../shared")) / "a2ui/data/v1.0"


def easel(*arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run([os.environ["EASEL_BIN"], *arguments], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def render(text: str) -> subprocess.CompletedProcess[str]:
    return easel("render", "-", "--locale=en-US", "--time-zone=UTC", stdin=text)


def compile_to_json(express: ExpressFormat, block: str) -> str:
    messages = express.parser.compile(block)
    return json.dumps([message.model_dump(mode="json", by_alias=True, exclude_unset=True) for message in messages])


def with_ids_of(ours: str, official: str) -> str:
    """The SDK numbers the inline components inside a map, and Easel names them by their place."""
    for own, theirs in zip(ours.splitlines(), official.splitlines()):
        if numbered := re.search(r"#_inline_\d+$", theirs):
            official = re.sub(rf"{numbered[0]}(?!\d)", "#" + own.rsplit("#", 1)[-1], official)
    return official


BASIC = BasicCatalog("v1.0")
CATALOG_FILE = json.loads(easel("prompt", "--catalog-json").stdout)
EASEL = Catalog.from_json(CATALOG_FILE)


class BesideTheSdk(unittest.TestCase):
    maxDiff = None

    def assert_same_outline(self, express: ExpressFormat, block: str) -> subprocess.CompletedProcess[str]:
        ours = render(block)
        self.assertEqual(ours.stdout, with_ids_of(ours.stdout, render(compile_to_json(express, block)).stdout))
        self.assertGreater(len(ours.stdout.splitlines()), 1)
        return ours

    def assert_cases_agree(self, catalog: Any, folder: str) -> str:
        """Gives all their text."""
        cases = sorted((CASES / folder).glob("*.express"))
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case.name):
                self.assertEqual(self.assert_same_outline(ExpressFormat([catalog]), case.read_text()).stderr, "")
        return "".join(case.read_text() for case in cases)

    def test_the_official_examples_as_the_sdk_writes_them(self) -> None:
        express, examples = ExpressFormat([BASIC]), sorted((OFFICIAL / "examples/basic").glob("*.json"))
        self.assertEqual(len(examples), 43)
        for example in examples:
            with self.subTest(example.name):
                messages = [{**message, "version": "v1.0"} for message in json.loads(example.read_text())["messages"]]
                block = express.parser.decompile(to_message_models(messages))
                self.assert_same_outline(express, f"<a2ui>\n{block}\n</a2ui>")

    def test_our_cases_for_the_basic_catalog(self) -> None:
        for catalog in [BASIC, EASEL]:
            self.assert_cases_agree(catalog, "basic")

    def test_our_cases_for_easels_catalog(self) -> None:
        self.assert_cases_agree(EASEL, "easel")

    def test_easels_catalog_keeps_the_position_of_each_basic_argument(self) -> None:
        basic, ours = CatalogSchemaHelper(BASIC), CatalogSchemaHelper(EASEL)
        for name in basic.components:
            official = [key for key in basic.get_component_properties(name) if key != "checks"]
            self.assertEqual(ours.get_component_properties(name)[: len(official)], official)
            self.assertEqual(ours.is_checkable(name), basic.is_checkable(name))
        for name in basic.functions:
            self.assertEqual(ours.get_function_properties(name), basic.get_function_properties(name))

    def test_easels_catalog_is_a_valid_catalog_file(self) -> None:
        schemas = [json.loads(file.read_text()) for file in (OFFICIAL / "schema").glob("*.json")]
        resources = [(own["$id"], Resource.from_contents(own)) for own in schemas if "$id" in own]
        definition = json.loads((OFFICIAL / "schema/catalog_definition.json").read_text())
        Draft202012Validator(definition, registry=Registry().with_resources(resources)).validate(CATALOG_FILE)

    def test_the_sdk_prompts_for_easels_catalog(self) -> None:
        prompt = ExpressFormat([EASEL]).prompt_generator.generate()
        for signature in ["Chart(type", "Table(columns, rows", "sum(items", "TextField(label"]:
            self.assertIn(signature, prompt)


if __name__ == "__main__":
    unittest.main()
