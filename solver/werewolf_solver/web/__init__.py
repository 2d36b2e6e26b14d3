"""The page of `solve serve`: words and widgets over `table/`, with no game logic.

    server, guard             the socket, the token, and who may ask
    site, *_pages             the routes; `templates/` and `static/` are what they send
    store, shelf              each browser's games and decks; the results on disk
    worker, jobs, tasks       processes with limits; the queue of solves; the work itself
    games, mansion, duel      a saved game, and the `views` of it that workers make

The server itself imports no solver. Pages are drawn from what is stored, and every change names
the position that it is meant for, so that a request can be repeated without harm.

Private: the public API is what `werewolf_solver` exports.
"""
