"""Commands about the workflow as a whole."""

from pathlib import Path

import click

from phraseloom.cli.options import EXISTING


class _PassingOn(click.Command):
    """Leaves `--` among the options, where click would swallow it: Snakemake needs it before a target."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args[1:] else None
        return super().parse_args(ctx, args if at is None else [*args[:at], "--", *args[at:]])


@click.command(cls=_PassingOn, context_settings={"ignore_unknown_options": True})
@click.argument("config", type=EXISTING)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def run(config: Path, options: tuple[str, ...]) -> None:
    """Run the whole workflow for a configuration file.

    OPTIONS go to Snakemake: --cores 4, -n for a dry run, -R rescore, or the name of a rule.
    """
    from phraseloom.planning.snakemake.launch import run_workflow

    run_workflow(config, options)


@click.command("compile")
def compile_kernels() -> None:
    """Compile every kernel now, rather than at its first use."""
    from phraseloom.planning.warmup import warm_up

    warm_up()
