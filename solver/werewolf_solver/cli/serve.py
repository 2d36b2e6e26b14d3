"""`solve serve`."""

import io
from pathlib import Path

import click

from werewolf_solver.cli import common

_APP = "werewolf-solver"


@click.command("serve")
@click.argument("folders", type=common.PATH, nargs=-1, metavar="[DIR]...")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="H",
    help="The address to listen on. By default only this machine can connect; 0.0.0.0 lets in "
    "the phones on its network, with a token.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8642,
    metavar="N",
    help="Default: 8642. With 0, any that is free.",
)
def command(folders: tuple[Path, ...], host: str, port: int) -> None:
    """Serve the page for the phones at the table: advice, practice and a deck builder.

    Each DIR is a folder that solve --out wrote. Any other deck is solved on demand, and kept.

    \b
      solve serve --host 0.0.0.0
    """
    import platformdirs

    from werewolf_solver.web import server
    from werewolf_solver.web.limits import Limits
    from werewolf_solver.web.site import Site

    with server.listen(host, port) as listener:
        cache = platformdirs.user_cache_path(_APP, appauthor=False) / "decks"
        data = platformdirs.user_data_path(_APP, appauthor=False)
        site = Site(folders, data, cache, Limits())
        address, port = listener.getsockname()[:2]
        token = None if server.is_private(address) else site.store.token()
        _announce(server.urls(address, port, token), token is not None)
        server.serve(site, listener, host, token)


def _announce(urls: list[str], shared: bool) -> None:
    click.echo(f"Serving at {urls[0]}")
    if shared:
        import segno

        code = io.StringIO()
        segno.make_qr(urls[0]).terminal(code, compact=True)
        # White on black whatever the terminal's colours, since some phones read no negative.
        for line in code.getvalue().splitlines():
            click.secho(line, fg="bright_white", bg="black")
        click.echo("Scan this with each phone. Whoever has it can use the page.")
        for url in urls[1:]:
            click.echo(f"Also at {url}")
    else:
        click.echo("Only this machine can open it. For the phones, add: --host 0.0.0.0")
    click.echo("Ctrl-C stops the server. Games are saved.")
