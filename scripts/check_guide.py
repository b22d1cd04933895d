"""Follows docs/guide as a reader does: pastes its Rust into a project, runs it, compares the output.

Usage: check_guide.py PROJECT [--update]

PROJECT comes from `new-project`, and its sources are overwritten. The first line of each Rust
block says where it goes. A `console` block is a run of the latest host code, and host code without
one must succeed. With --update, the guide's `console` blocks are rewritten from the runs.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

GUIDE = Path(__file__).resolve().parent.parent / "docs" / "guide"
BLOCK = re.compile(r"^```(rust|console)\n(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"\$ (?:(CUFERRY_\w+)=1 )?cargo run")


@dataclass
class Block:
    chapter: Path
    line: int
    language: str
    first_line: str
    rest: str

    def __str__(self) -> str:
        return f"docs/guide/{self.chapter.name}:{self.line}"


@dataclass
class Program:
    """The reader's src/main.rs once `block` is pasted, and the runs that the guide shows of it."""

    block: Block
    source: str
    runs: list[Block] = field(default_factory=list)


def read_blocks() -> list[Block]:
    blocks = []
    for chapter in sorted(GUIDE.glob("[0-9]*.md")):
        text = chapter.read_text()
        for found in BLOCK.finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            blocks.append(Block(chapter, line, found[1], found[2], found[3]))
    return blocks


def paste(blocks: list[Block]) -> tuple[str, list[Program]]:
    """Gives gpu/src/lib.rs as it is at the end of the guide, and each version of src/main.rs."""
    kernels = ""
    programs: list[Program] = []
    for block in blocks:
        if block.language == "console":
            programs[-1].runs.append(block)
        elif block.first_line == "// Replace gpu/src/lib.rs with this.":
            kernels = block.rest
        elif block.first_line == "// Add to gpu/src/lib.rs.":
            kernels += "\n" + block.rest
        elif block.first_line == "// Replace src/main.rs with this.":
            programs.append(Program(block, block.rest))
        elif block.first_line == "// In src/main.rs, between BEGIN and END.":
            before, _, after = re.split(r"// (?:BEGIN|END)\n", programs[-1].source)
            programs.append(Program(block, f"{before}// BEGIN\n{block.rest}// END\n{after}"))
        else:
            sys.exit(f"{block}: the first line does not say where the block goes")
        for name in re.findall(r"\bgpu::(\w+)", block.rest):
            if not re.search(rf"pub (fn|static|const) {name}\b", kernels):
                sys.exit(f"{block}: the reader has not been given `gpu::{name}` yet")
    return kernels, programs


def build(project: Path, kernels: str, programs: list[Program]) -> str:
    """Makes each program a module of one executable, so that there is one link and not dozens."""
    (project / "gpu/src/lib.rs").write_text(kernels)
    modules, mains = "", ""
    for program in programs:
        # The name leads from a compiler's message back to the guide.
        name = f"chapter_{program.block.chapter.name.split('-')[0]}_line_{program.block.line}"
        (project / f"src/{name}.rs").write_text(program.source.replace("fn main", "pub fn main"))
        modules += f"mod {name};\n"
        mains += f"{name}::main, "
    (project / "src/main.rs").write_text(
        f"#![allow(unused_variables)]\n{modules}\n"
        "fn main() -> cuferry::Result<()> {\n"
        "    let number: usize = std::env::args().nth(1).unwrap().parse().unwrap();\n"
        f"    [{mains}][number]()\n"
        "}\n"
    )
    command = ["cargo", "build", "--quiet", "--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=project, stdout=subprocess.PIPE, text=True, check=False)
    if built.returncode != 0:
        sys.exit("the guide's code does not build")
    messages = [json.loads(line) for line in built.stdout.splitlines()]
    return str(next(message["executable"] for message in messages if message.get("executable")))


def run(executable: str, number: int, switch: str | None) -> subprocess.CompletedProcess[str]:
    environment = {"CUFERRY_DEVICE": "cpu"} | ({switch: "1"} if switch else {})
    return subprocess.run(
        [executable, str(number)],
        env={k: v for k, v in os.environ.items() if not k.startswith("CUFERRY_")} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
        check=False,
    )


def comparable(output: str) -> str:
    """Leaves out what differs among readers: the device, line numbers, and the padding they move."""
    output = re.sub(r"^device: .*", "device:", output)
    return re.sub(r" +", " ", re.sub(r"\.rs(:\d+)+", ".rs", output))


def show_in_guide(block: Block, output: str) -> None:
    lines = block.chapter.read_text().splitlines(keepends=True)
    start = block.line + 1
    lines[start : start + block.rest.count("\n")] = [output]
    block.chapter.write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--update", action="store_true")
    arguments = parser.parse_args()

    kernels, programs = paste(read_blocks())
    executable = build(arguments.project, kernels, programs)
    failures = []
    # Backwards, so that an update does not move the blocks that are still to come.
    for number, program in reversed(list(enumerate(programs))):
        if not program.runs and (result := run(executable, number, None)).returncode != 0:
            failures.append(f"{program.block} fails:\n{result.stdout}")
        for shown in reversed(program.runs):
            command = COMMAND.fullmatch(shown.first_line)
            if command is None:
                sys.exit(f"{shown}: expected `$ cargo run`, with at most one CUFERRY_ switch")
            result = run(executable, number, command[1])
            if result.returncode != int("Error: " in result.stdout):
                failures.append(f"{shown} ends with status {result.returncode}:\n{result.stdout}")
            elif arguments.update and not result.stdout.startswith("device: "):
                show_in_guide(shown, result.stdout)
            elif comparable(result.stdout) != comparable(shown.rest):
                failures.append(f"{shown} shows:\n{shown.rest}but it prints:\n{result.stdout}")
    if failures:
        sys.exit("\n".join(reversed(failures)))
    print(f"the guide's {len(programs)} programs run as it says")


if __name__ == "__main__":
    main()
