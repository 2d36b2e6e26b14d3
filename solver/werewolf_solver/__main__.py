"""`python -m werewolf_solver` is the command `solve`."""

from werewolf_solver.cli.main import main

if __name__ == "__main__":
    main()
