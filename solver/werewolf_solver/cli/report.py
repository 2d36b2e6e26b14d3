"""`solve report`."""

from contextlib import closing
from pathlib import Path

import click

from werewolf_solver.cli import common
from werewolf_solver.formats.atomic import check_folder

_TITLE = "Werewolf balance report"


@click.command("report")
@click.argument("folders", type=common.PATH, nargs=-1, required=True, metavar="DIR...")
@click.option("--out", type=common.PATH, required=True, metavar="DIR", help="The report's folder.")
@click.option("--title", default=_TITLE, metavar="TEXT", help="The report's title.")
@click.pass_context
def command(context: click.Context, folders: tuple[Path, ...], out: Path, title: str) -> None:
    """Write a balance report, as index.html and report.md, from output and sweep folders.

    It solves nothing, but checks each folder: one that fails gives exit code 1 and no report.
    It prints the commands that would supply what the report lacks. The first Duel and the first
    Mansion named are the report's subjects.

    \b
      solve report duel-result grid --out report
    """
    from werewolf_solver.report import mansion_changes, publish
    from werewolf_solver.report.document import Missing, Text
    from werewolf_solver.verify.remembered import FailedCheckError

    check_folder(out)
    try:
        with closing(common.Progress()) as progress:
            report = publish.compose(folders, title.strip() or _TITLE, progress)
    except FailedCheckError as error:
        common.echo_lines([f"Error: {error}", "No report was written."], err=True)
        context.exit(common.FAILED)
    publish.save(report, out, publish.manual_link(out))
    lines = [chapter.verdict.headline for chapter in report.chapters if chapter.verdict]
    for section in report.sections:
        if section.name == mansion_changes.NAME:
            found = [block for block in section.blocks if isinstance(block, Text) and block.lead]
            lines += [section.title] * bool(found)
            lines += [f"  {line}" for block in found for line in (block.lead, block.text) if line]
    lines.append(f"Wrote {out / publish.PAGE} and {out / publish.MARKDOWN}")
    missing = {block.command: None for block in report.blocks() if isinstance(block, Missing)}
    if missing:
        lines += [
            "",
            "For a fuller report, add the folders of:",
            *(f"  {line}" for line in missing),
        ]
    common.echo_lines(lines)
