"""What a translation must keep of its source's markup."""

import re
import shutil
import subprocess

import pytest

from phraseloom.formats.base import Request
from phraseloom.formats.corpora.reading import read_units
from phraseloom.text.markup.compare import markup_difference, placeholder_difference

MESSAGE = "{n, plural, one {a file} other {# files}} in {folder}"


@pytest.mark.parametrize(
    ("source", "target", "difference"),
    [
        ("%(count)s files", "%(anzahl)s Dateien", "placeholder %(count)s changed to %(anzahl)s"),
        ("%s in %s", "%s darin", "placeholder %s lost"),
        ("%s has %d", "%d hat %s", "placeholder %s changed to %d"),
        ("Open", "%1$s öffnen", "placeholder %1$s added"),
        ("%1 of %2", "%1 von %1", "placeholder %2 lost"),
        ("%1 file", "1 Datei", "placeholder %1 lost"),
        ("100%% sure", "100 % sicher", "lone % added"),
        ("Hi {name}", "Hallo {Name}", "placeholder {name} changed to {Name}"),
        ("Hi {{name}}", "Hallo {name}", "placeholder {{name}} changed to {name}"),
        ("Hi %{name}", "Hallo", "placeholder %{name} lost"),
        ("The :field is empty", "Das :feld ist leer", "placeholder :field changed to :feld"),
        ("<code>%s</code>", "<code>s</code>", "placeholder %s lost"),
        ("%d%% done", "%d % fertig", "lone % added"),
        (MESSAGE, "{n, plural, other {# Dateien}}", "placeholder {folder} lost"),
        (MESSAGE, MESSAGE.replace("{n,", "{z,"), "placeholder {n} changed to {z}"),
        (MESSAGE, MESSAGE.replace("plural", "Mehrzahl"), "placeholder {n} lost"),
        (MESSAGE, MESSAGE.replace("}}", "}"), "ICU message malformed"),
    ],
)
def test_a_changed_placeholder_is_named(source, target, difference):
    assert placeholder_difference(source, target) == markup_difference(source, target) == difference


@pytest.mark.parametrize(
    ("source", "target", "difference"),
    [
        ("[Help](help.md)", "[Hilfe](hilfe.md)", "link target help.md changed to hilfe.md"),
        ("[Help][help]", "[Hilfe][hilfe]", "link target help changed to hilfe"),
        ('<a href="/a">x</a>', '<a href="/b">y</a>', "link target /a changed to /b"),
        ("`Help <help>`_", "`Hilfe <hilfe>`_", "link target help changed to hilfe"),
        ("See https://example.org/a.", "Siehe dort.", "link target https://example.org/a lost"),
        ("Help", "[Hilfe](javascript:go())", "link target javascript:go() added"),
        ("Help", "Hilfe<script>go()</script>", "tag <script> added"),
        ("Help", "Hilfe<SCRIPT", "tag <SCRIPT added"),
        ("Help", "Hilfe<x onclick=go()>", "tag <x onclick=go()> added"),
        ("<b>Help</b>", '<b onclick="go()">Hilfe</b>', 'tag <b> changed to <b onclick="go()">'),
        ("<0>Help</0>", "<0>Hilfe", "tag </0> lost"),
        ("[X0X]Help[X1X]", "[X0X]Hilfe", "tag [X1X] lost"),
    ],
)
def test_a_changed_link_or_tag_is_named(source, target, difference):
    assert (placeholder_difference(source, target), markup_difference(source, target)) == ("", difference)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("%s has %d", "%2$d hat %1$s"),
        ("{} of {}", "{1} hat {0}"),
        ("%1 of %2", "%2 hat %L1"),
        ("{{ name }} and {{name}}", "{{name}}"),
        ("Step 1 of %1", "Erster von %1 Schritten"),
        ("%1h %2m, %n left", "Noch %Ln: %1 Std. %2 Min."),
        ("%.1f MB", "%.2f Mo"),
        ("50% done", "%50 bitti"),
        ("100% sure", "100 %-ig sicher"),
        ("From $5 to $30,000", "Von 5 $ bis 30.000 $"),
        ("%b %d, %Y", "%d.%m.%Y"),
        ('Set it to "true"', 'Aseta se "true":ksi'),
        ("<none>, <address>", "<keine>, <Adresse>"),
        ("a < b", "b > a"),
        ("One<br>two", "Eins zwei"),
        ('<img src="a.png" alt="Dog"/>', "<img alt='Hund' src='a.png'>"),
        ('[Help](help.md "Help")', '[Hilfe](help.md "Hilfe")'),
        ("See https://example.org/a%20b.", "https://example.org/a%20bを参照。"),
        (MESSAGE, "{folder}: {n, plural, one {plik} few {# pliki} many {# plików} other {# pliku}}"),
        (MESSAGE, "{folder}に{n}個"),
    ],
)
def test_what_a_translator_may_do(source, target):
    assert markup_difference(source, target) == ""


@pytest.mark.parametrize(
    ("source", "target", "form", "language", "is_fine"),
    [
        ("%d file", "Eine Datei", "one", "de", True),
        ("%d file", "Eine Datei", "", "de", False),
        ("%d files", "Dateien", "other", "de", False),
        ("%d files", "ملفان", "two", "ar", True),
        ("%d files", "Один файл", "one", "ru", False),
        ("One file", "%d 个文件", "one", "zh", True),
        ("One file in %(place)s", "%(count)s Datei in %(place)s", "one", "de", True),
        ("%(count)s file", "%(anzahl)s Datei", "one", "de", False),
        ("%(count)s file", "%(count)s %(sum)s Datei", "one", "de", False),
        ("%(count)s file in %(place)s", "%(count)s Datei", "one", "de", False),
        ("%d file in %s", "Eine Datei in %s", "one", "de", False),
        ("%d file in %s", "Eine Datei in %2$s", "one", "de", True),
    ],
)
def test_a_plural_form_may_add_or_omit_only_the_number(source, target, form, language, is_fine):
    assert (placeholder_difference(source, target, form, language) == "") == is_fine


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext's msgfmt is not on the PATH")
@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("c", ["%s", "%d", "%i", "%u", "%ld", "%.2f", "%s %d", "%d %s", "%2$d %1$s", "%d%%", "%s %%"]),
        ("python", ["%s", "%d", "%s %s", "%(a)s", "%(b)s", "%(a)d", "%(a)s %(b)s", "%(b)s %(a)s"]),
        ("python-brace", ["{a}", "{b}", "{a} {b}", "{b} {a}", "{0}", "{a.b}", "{a[0]}"]),
        ("qt", ["%1", "%2", "%1 %2", "%2 %1"]),
    ],
)
def test_it_refuses_what_msgfmt_refuses(kind, spellings, tmp_path):
    pairs = [(f"a {one}", f"b {other}") for one in spellings for other in [*spellings, "", f"{one} %"]]
    entries = (
        f'#, {kind}-format\nmsgctxt "{at}"\nmsgid "{source}"\nmsgstr "{target}"\n'
        for at, (source, target) in enumerate(pairs)
    )
    (tmp_path / "x.po").write_text("".join(entries))
    done = subprocess.run(["msgfmt", "--check-format", "x.po"], cwd=tmp_path, capture_output=True, text=True)
    refused = {pairs[(int(line) - 1) // 4] for line in re.findall(r"x\.po:(\d+):", done.stderr)}
    assert {pair for pair in pairs if placeholder_difference(*pair)} == refused


@pytest.mark.parametrize("language", ["de", "pl"])
@pytest.mark.parametrize("corpus", ["releases/{}/old", "releases/{}/new", "apps/antennapod/new/res"])
def test_released_translations_raise_no_alarm(shared, corpus, language):
    units = list(read_units(shared / "data" / corpus.format(language), Request("en", language)))
    assert len(units) > 500
    assert not [
        one for one in units if placeholder_difference(one.source, one.targets[0], one.form, language)
    ]
