"""Scaling, measured cheaply on renamed copies of Multi30k.

extract   The cost of a word in one copy of the linked text, and in ten that share no word.
lookup    Look-ups in thirty copies of the table. They share only the commonest words, so the rows of such a
          word lie in every row group, as in a table of thirty times the text.

    python benchmarks/copies.py FOLDER [extract] [lookup] [--against WORKFLOW_FOLDER]
"""

import argparse
import gzip
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from measure import PHRASELOOM, least_cpu, run, versions

from phraseloom.phrases.table import write_blocks
from phraseloom.spill import batches, database

LANGUAGES = "en", "fr"
SHARED_WORDS = 60  # of each language
NUMBER = "\x01"  # where a copy's number goes


def prepare(data, folder):
    for language in LANGUAGES:
        (folder / f"1.{language}").write_bytes(gzip.decompress((data / f"train.{language}.gz").read_bytes()))
    if not (folder / "1.links").exists():
        run(f"""{PHRASELOOM} align 1.en 1.fr --settings '{{"model": "fast_align"}}' -o 1.links""", folder)


def extraction(folder, options):
    for language in LANGUAGES:
        lines = [line.split() for line in (folder / f"1.{language}").read_text("utf-8").splitlines()]
        # The single copy is renamed too, so that its words are as long.
        for name, copies in ("one", 1), ("ten", 10):
            renamed = (" ".join(f"{word}{n}" for word in line) for n in range(copies) for line in lines)
            (folder / f"{name}.{language}").write_text("".join(f"{line}\n" for line in renamed), "utf-8")
            (folder / f"{name}.links").write_bytes((folder / "1.links").read_bytes() * copies)
    for version, environment in versions(options.against):
        one, ten = (
            least_cpu(
                f"{PHRASELOOM} extract {name}.en {name}.fr {name}.links --threads {options.threads} -o out",
                *(folder, environment, repeats),
            )
            for name, repeats in (("one", 3), ("ten", 1))
        )
        print(
            f"{version}: one copy {one.cpu_seconds:.2f} CPU s, {one.megabytes:.0f} MB; "
            f"ten {ten.cpu_seconds:.1f} CPU s, {ten.megabytes:.0f} MB; "
            f"a word costs {ten.cpu_seconds / 10 / one.cpu_seconds:.2f} times as much"
        )


def copy_table(folder, output):
    run(f"{PHRASELOOM} extract 1.en 1.fr 1.links -o 1.parquet", folder)
    table = pq.read_table(folder / "1.parquet")
    for place, language in enumerate(LANGUAGES):
        counts = Counter((folder / f"1.{language}").read_text("utf-8").split())
        shared = dict(counts.most_common(SHARED_WORDS))
        marked = [
            " ".join(word if word in shared else word + NUMBER for word in phrase.split(" "))
            for phrase in table.column(place).to_pylist()
        ]
        table = table.set_column(place, table.field(place), pa.array(marked))
    renamed = (
        f"replace({side}, '{NUMBER}', if(n > 0, n::VARCHAR, '')) AS {side}" for side in table.column_names[:2]
    )
    query = f"""
        SELECT * EXCLUDE (n) REPLACE ({", ".join(renamed)}) FROM one, range(30) AS copies(n)
        WHERE n = 0 OR contains(one.source || one.target, '{NUMBER}') ORDER BY 1, 2
    """
    with database(folder, 12_000) as connection:
        connection.register("one", table)
        write_blocks((rows.cast(table.schema) for rows in batches(connection, query)), table.schema, output)


def lookups(folder, options):
    if not (table := folder / "30.parquet").exists():
        copy_table(folder, table)
    print(f"{pq.read_metadata(table).num_rows:,} rows")
    for phrase in "a black dog", "un chien noir", "guitare", "de", "un":
        for version, environment in versions(options.against):
            cost = least_cpu(f"{PHRASELOOM} lookup {table.name} '{phrase}'", folder, environment, 2)
            print(f"{phrase}, {version}: {cost.cpu_seconds:.2f} CPU s, {cost.megabytes:.0f} MB")


def main():
    parts = {"extract": extraction, "lookup": lookups}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="Room for the copies: about 2 GB.")
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, default=Path("../shared/data/multi30k/tok"))
    parser.add_argument("--against", type=Path, help="The `workflow` folder of another commit, to time too.")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    prepare(options.data, options.folder)
    for part in options.parts:
        parts[part](options.folder, options)


if __name__ == "__main__":
    main()
