"""The start of the `graphdeck` command, which imports nothing more until it knows that it must do the work itself."""

import sys

from graphdeck_platform.handover import hand_over


def main() -> None:
    if (status := hand_over(sys.argv[1:])) is not None:
        sys.exit(status)
    from graphdeck_platform import cli

    cli.main()


if __name__ == "__main__":
    main()
