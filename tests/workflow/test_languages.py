"""A repository in several languages: `init`, one run, and one `translate`."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from phraseloom import UserError, read_pairs, read_scores, translate_files
from phraseloom.formats.folders import project_files
from phraseloom.planning.plan.project import Project
from phraseloom.server.run import load


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding="utf-8")


def read(path):
    return json.loads(path.read_bytes())


@pytest.fixture(scope="module")
def repository(tmp_path_factory, toy_pairs, phraseloom):
    """French and Brazilian train. Italian is tiny, Dutch does not parse, and Polish fails in a job."""
    root, pairs = tmp_path_factory.mktemp("repository"), dict(toy_pairs(150))
    source = {f"k{n}": text for n, text in enumerate(pairs)}
    most = {key: pairs[text] for key, text in list(source.items())[2:]}
    other = {key: text.replace("u", "y") for key, text in most.items()}
    catalogues = {
        "en": source,
        "fr": most,
        "pt_BR": other,
        "pl": most,
        "it": {"k0": "uno"},
        "nl": '{"k0": ',
    }
    for code, content in (catalogues | {"fr-CA": {"k2": "icitte"}, "en-GB": {"k0": "colour"}}).items():
        write(root / f"app/locales/{code}.json", content)
    write(root / "tool/en.json", {"a": "Nobody translates this."})
    write(root / "build/locales/en.json", source)
    write(root / "build/locales/de.json", most)
    strays = {".gitignore": "build/\n", "tsconfig.json": "{ // no JSON", "test/rows.csv": "a,b\nc,d\n"}
    for name, content in (
        strays | {"LICENSE_en.txt": "Free\n", "ci.yml": "a: {{ b", "a.ts": "let a"}
    ).items():
        write(root / name, content)
    said = phraseloom("init", ".", "--source", "en", cwd=root).stderr
    config = yaml.safe_load((root / "config.yaml").read_bytes())
    outside = {code: "a dog .\n" * (3 - (code == "pl")) for code in ("en", "fr", "it", "pt-BR", "pl")}
    for code, text in outside.items():
        write(root / f".dev/d.{code}", text)
    changes = {"corpus": {"train": ".", "test": ".dev/d"}, "tune": {"runs": 1, "rounds": 1}}
    write(root / "config.yaml", yaml.safe_dump(config | changes))
    return root, config, said, phraseloom("run", "config.yaml", cwd=root).stderr


def test_init_finds_the_languages_that_git_sees(repository):
    _, config, said, _ = repository
    assert config["targets"] == ["fr", "it", "nl", "pl", "pt-BR"] and config["corpus"]["train"] == "."
    assert "app/locales/*.json" in said and "build" not in said
    assert "a few changes to fr" in said and "a variety of en" in said and "nl.json, line 1" in said


def test_a_repository_teaches_only_its_translations(repository):
    root = repository[0]
    assert {target for _, target in read_pairs(root, "en", "fr")} == {
        *read(root / "app/locales/fr.json").values()
    }


def test_the_run_outlasts_languages_that_fail(repository):
    root, _, _, said = repository
    assert set(read_scores(root / "results").target) == {"fr", "pt-BR"}
    assert re.search(r"fr +baseline +\d", said) and re.search(r"pl +failed", said) and "Traceback" not in said
    page = (root / "results/report.html").read_text(encoding="utf-8")
    assert "Systems for 2 of 5" in page and "Portuguese (Brazil)" in page and "pl/logs/corpus.log" in page
    assert [one.target for one in load([root / "results"])] == ["fr", "pt-BR"]


def test_a_week_fills_every_language_and_trains_none_again(repository, phraseloom, tmp_path):
    root = shutil.copytree(repository[0], tmp_path / "copy")
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    said = phraseloom("translate", "results", ".", "--in-place", cwd=root, fails=True).stderr
    assert "error: nl, pl failed" in said and re.search(r"fr +2 ", said)
    changed = {path.name for path, content in before.items() if path.read_bytes() != content}
    assert changed == {"fr.json", "pt_BR.json"} and len(list(root.glob("tool/*"))) == 1
    french, brazilian = (read(root / f"app/locales/{code}.json")["k0"] for code in ("fr", "pt_BR"))
    assert french.replace("u", "y") == brazilian != french

    write(root / "app/locales/en.json", {"new": "a red cat ."} | read(root / "app/locales/en.json"))
    write(root / "app/locales/sv.json", {"k0": "ett"})
    assert "Added sv to" in phraseloom("init", ".", "--source", "en", cwd=root).stderr
    assert yaml.safe_load((root / "config.yaml").read_bytes())["tune"] == {"runs": 1, "rounds": 1}
    write(root / "app/locales/pt_BR.json", read(root / "app/locales/pt_BR.json") | {"new": "UN CHAT ROUGE ."})
    plan = phraseloom(
        "run", "config.yaml", "--dry-run", "--set-threads", "corpus=2", "--cores", "2", cwd=root
    )
    jobs = re.findall(r"(?m)^(?:local)?rule (\w+):((?:\n    .*)*)", plan.stdout + plan.stderr)
    assert "threads: 2" in dict(jobs)["pt_BR_corpus"] and not [
        name for name, _ in jobs if name.startswith("fr_")
    ]
    assert translate_files(root / "results", root, in_place=True, target="fr").filled == 1
    assert (
        phraseloom("translate", "results", "--target", "fr", stdin="a red cat .\n", cwd=root).stdout
        == "un chat rouge .\n"
    )
    assert "Name one, such as" in phraseloom("translate", "results", stdin="a\n", cwd=root, fails=True).stderr


def test_one_languages_file_asks_for_no_other(repository):
    root = repository[0]
    summary = translate_files(root / "results", root / "app/locales/fr.json", in_place=True, dry_run=True)
    assert list(summary.languages) == ["fr"] and "pt-BR" not in summary.obstacles


def test_two_languages_never_share_an_output(repository, tmp_path):
    write(tmp_path / "guide.md", "a red cat .")
    summary = translate_files(
        repository[0] / "results", tmp_path / "guide.md", tmp_path / "out", overwrite=True
    )
    assert list(summary.languages) == ["fr"] and "the output for fr too" in summary.obstacles["pt-BR"].reason


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"target": "de"}, "both given"),
        ({"targets": ["pt_BR", "pt-BR"]}, "named already"),
        ({"targets": ["../x"]}, "targets"),
        ({"given": {"links": "x"}}, "for one language"),
        ({"corpus": {"train": "nowhere"}}, "no such file"),
    ],
)
def test_what_cannot_serve_several_languages_is_refused(values, said):
    with pytest.raises(UserError, match=said):
        Project({"targets": ["de", "fr"]} | values)


def test_a_project_is_listed_as_git_lists_it(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    rules = {
        ".gitignore": "*.gen.json\n/out\ndist/\n!keep.gen.json\n",
        "a/.gitignore": "x.json\n!b.gen.json\n",
    }
    names = ["x.json", "b.gen.json", "keep.gen.json", "out/x.po", "dist/x.po"]
    for name, text in (
        rules | {folder + name: "" for folder in ("", "a/", "a/b/") for name in names}
    ).items():
        write(tmp_path / name, text)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for folder in tmp_path, tmp_path / "a/b":
        command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
        listed = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=True
        ).stdout.split()
        assert set(project_files(folder)) == {folder / name for name in listed if ".gitignore" not in name}
    assert project_files(tmp_path / "out") == [tmp_path / "out/x.po"]  # it has been asked for by name
