"""Follows docs/adding.md as a reader does, and compares what the program prints.

Usage: check_adding.py PROJECT GIT_URL

PROJECT comes from `cargo new meter`. The first line of each block names the file that it goes in.
"""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs" / "adding.md"
FILE_BLOCK = re.compile(r"^```(?:rust|toml)\n(?://|#) (\S+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUN_BLOCK = re.compile(r"^```console\n\$ cargo run\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def main() -> None:
    project, url, page = Path(sys.argv[1]), sys.argv[2], PAGE.read_text()
    for name, text in FILE_BLOCK.findall(page):
        if name == "Cargo.toml":
            package = (project / name).read_text().removesuffix("[dependencies]\n")
            text = package + text.replace('"URL"', f'"{url}"')
        (project / name).write_text(text)

    [expected] = RUN_BLOCK.findall(page)
    printed = subprocess.check_output(["cargo", "run", "--quiet"], cwd=project, text=True)
    if printed != expected:
        sys.exit(f"docs/adding.md shows:\n{expected}but it prints:\n{printed}")


if __name__ == "__main__":
    main()
