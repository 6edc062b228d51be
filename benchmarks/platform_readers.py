"""Reading a translation as its platform does, and formatting each of its texts with real arguments.

Each reader takes a translation's file and its source's, and gives every text of the source's keys, with its
fault if it has one. They need aapt2, java, ruby and resgen, and i18next and @fluent/bundle on NODE_PATH.
Linux has no reader of Apple's, so a string catalogue is only parsed as JSON.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

FORMS = ("zero", "one", "two", "few", "many", "other")


class Text(NamedTuple):
    text: str
    fault: str = ""


def output(*command, stdin=None):
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"{command[0]} refuses {command[-1]}:\n{done.stdout}{done.stderr}")
    return done.stdout


def compared(translations, sources):
    """Both map a key to its formatted text, in which each argument shows as ⟦name⟧. A form ends its key."""
    found = {}
    for key in {*translations, *sources}:
        stem, _, form = key.rpartition(" ")
        model = sources.get(key, sources.get(f"{stem} other") if form in FORMS else None)
        if model is None or (
            key not in translations
            and form in FORMS
            and any(f"{stem} {one}" in translations for one in FORMS)
        ):
            continue
        text = translations.get(key, "")
        shown = [{*re.findall(r"⟦\w+⟧", one)} for one in (text, model, sources.get(f"{stem} other", model))]
        fault = "" if shown[0] in shown[1:] and "ERROR" not in text else f"{text!r} for {model!r}"
        found[key] = Text(text, "missing" if model and not text else fault)
    return found


JAVA = """
import java.util.*;
public class Format { public static void main(String[] a) {
  var in = new Scanner(System.in, "UTF-8");
  var out = new java.io.PrintStream(System.out, true, java.nio.charset.StandardCharsets.UTF_8);
  while (in.hasNextLine()) {
    var line = in.nextLine().replaceAll("%(\\\\d\\\\$)?[,.\\\\d]*[df]", "%$1s");
    var values = "1 2 3 4".replaceAll("\\\\d", "\\u27e6$0\\u27e7").split(" ");
    try { out.println(String.format(line, (Object[]) values)); }
    catch (IllegalFormatException e) { out.println("ERROR " + line); }
} } }
"""


def android(path, source):
    def texts(file):
        with tempfile.TemporaryDirectory() as folder:
            output("aapt2", "compile", "-o", folder, file)
            dump = output("aapt2", "dump", "apc", next(Path(folder).iterdir()))
            found = {}
            for name, body in re.findall(
                r"(?s)resource \w+ (?:string|plurals)/(\w+)(.*?)(?=\n +(?:resource|type) |\Z)", dump
            ):
                for form, text in re.findall(
                    r'(?s)(?:(\w+)=|\) )"(.*?)"(?= src=|\n +\w+=|\s*\Z| \w+:\d)', body
                ):
                    found[f"{name} {form}".strip()] = " ".join(text.split())
            Path(folder, "Format.java").write_text(JAVA)
            lines = output(
                "java", Path(folder, "Format.java"), stdin="".join(f"{one}\n" for one in found.values())
            )
        return dict(zip(found, lines.split("\n"), strict=False))

    locked = re.findall(r'name="(\w+)"[^>]*translatable="false"', source.read_text(encoding="utf-8"))
    return compared(texts(path), {key: text for key, text in texts(source).items() if key not in locked})


I18NEXT = """
const i18next = require("i18next"), messages = require(process.argv[1]), found = {};
const missingInterpolationHandler = (_, name) => `⟦${name[1].trim()}⟧`;
i18next.init({lng: "en", resources: {en: {translation: messages}}, missingInterpolationHandler});
const walk = (value, key) => typeof value == "string" ? found[key] = value && i18next.t(key)
  : Object.entries(value).forEach(([name, inner]) => walk(inner, key ? `${key}.${name}` : name));
walk(messages, "");
console.log(JSON.stringify(found));
"""
FLUENT = """
const {FluentBundle, FluentResource} = require("@fluent/bundle"), found = {};
const text = require("fs").readFileSync(process.argv[1], "utf8");
const resource = new FluentResource(text), bundle = new FluentBundle("en", {useIsolating: false});
bundle.addResource(resource);
const values = Object.fromEntries([...text.matchAll(/\\$(\\w+)/g)].map(([, name]) => [name, `⟦${name}⟧`]));
for (const {id} of resource.body.filter(({id}) => id[0] != "-")) {
  const errors = [], shown = bundle.formatPattern(bundle.getMessage(id).value, values, errors);
  found[id] = errors.length ? `ERROR ${errors[0]}` : shown;
}
console.log(JSON.stringify(found));
"""
RUBY = """
found = {}
walk = ->(value, key) do
  if value.is_a?(Hash) then value.each { |name, inner| walk.(inner, "#{key} #{name}") }
  elsif value.is_a?(String) then found[key] = value.gsub(/%\\{(\\w+)\\}/) { "⟦#{$1}⟧" } end
end
walk.(YAML.unsafe_load_file(ARGV[0]).fetch(File.basename(ARGV[0], ".yml")), "")
puts JSON.dump(found)
"""


def i18next(*files):
    return compared(*(json.loads(output("node", "-e", I18NEXT, file).splitlines()[-1]) for file in files))


def fluent(*files):
    from fluent.syntax import ast, parse

    assert not [
        entry for entry in parse(files[0].read_text(encoding="utf-8")).body if isinstance(entry, ast.Junk)
    ]
    return compared(*(json.loads(output("node", "-e", FLUENT, file)) for file in files))


def rails(*files):
    return compared(
        *(json.loads(output("ruby", "-Ku", "-ryaml", "-rjson", "-e", RUBY, file)) for file in files)
    )


def resx(*files):
    def texts(file):
        with tempfile.TemporaryDirectory() as folder:
            output("resgen", file, Path(folder, "a.txt"))
            lines = Path(folder, "a.txt").read_text(encoding="utf-8-sig").splitlines()
        return dict(re.sub(r"\{(\d+)\}", r"⟦\1⟧", line).split("=", 1) for line in lines)

    return compared(*map(texts, files))


def xcstrings(path, _source):
    def texts(value, key):
        if "stringUnit" in value:
            found = re.findall(r"%(?:\d\$)?(#@\w+@|arg|lld|@)", text := value["stringUnit"]["value"])
            yield (
                key,
                text
                and text
                + "".join(
                    f"⟦{re.sub(r'[^a-z]', '_', one)}{found[:at].count(one)}⟧" for at, one in enumerate(found)
                ),
            )
        for name, inner in value.items():
            yield from (
                texts(inner, f"{key} {name}") if isinstance(inner, dict) and name != "stringUnit" else ()
            )

    strings = json.loads(path.read_bytes())["strings"]
    languages = {code for one in strings.values() for code in one.get("localizations", ())} - {"en", "en-GB"}
    sides = {}, {}
    for key, string in strings.items():
        own = string.get("localizations", {})
        for code in languages if string.get("extractionState") != "stale" else ():
            ours, theirs = (
                dict(texts(one, f"{code} {key}"))
                for one in (own.get("en", {"stringUnit": {"value": key}}), own.get(code, {}))
            )
            has_other_shape = theirs and not ours.keys() <= theirs.keys()
            sides[0].update(theirs)
            sides[1].update(theirs if has_other_shape else ours)
    return compared(*sides)


def markdown(path, source):
    """A page's one text is all of it. Its fault is another structure, code or link than its source's."""
    parser = MarkdownIt("commonmark").enable("table").use(front_matter_plugin)
    parser.use(container_plugin, "box", validate=lambda *_: True)

    def outline(file):
        blocks = []
        for token in parser.parse(file.read_text(encoding="utf-8")):
            inner = (
                one for one in token.children or () if one.type not in ("text", "softbreak", "html_inline")
            )
            marks = sorted(
                (one.type, one.attrGet("href") or "", one.content * (one.type == "code_inline"))
                for one in inner
            )
            blocks.append((token.type, token.content * (token.type in ("fence", "front_matter")), marks))
        return blocks

    ours, theirs = outline(source / path.parent.name / path.name), outline(path)
    odd = next(
        (pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]), len(ours) - len(theirs)
    )
    return {"page": Text(path.read_text(encoding="utf-8"), str(odd) if odd else "")}
