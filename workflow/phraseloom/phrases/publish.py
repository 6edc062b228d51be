"""Writing the table that users read."""

from collections.abc import Sequence

from phraseloom.files import PathLike
from phraseloom.phrases.sieve import SMALLEST_TABLE
from phraseloom.phrases.table import add_columns, open_table


def publish_table(table: PathLike, columns: Sequence[PathLike], output: PathLike, sieve: bool = True) -> None:
    """Join scorers' columns to a table. With `sieve`, a large one also gets the two files for `lookup`."""
    add_columns(table, columns, output)
    if sieve and open_table(output).metadata.num_rows >= SMALLEST_TABLE:
        from phraseloom.phrases import sieving  # it imports Numba, which small tables can spare

        sieving.write_sieve(output)
        sieving.write_common_targets(output)
