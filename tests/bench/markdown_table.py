"""Prints a Markdown table a row at a time, so that a long run shows its progress."""


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row("---", *("---:" for _ in titles[1:]))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
