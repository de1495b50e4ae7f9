"""The README and the manual do what they say.

Each page runs in a folder of its own that starts with the worked examples' files. By its fence:

    python                 is run; a page's blocks share their variables
    sh                     is run, as plain `lvida ...` lines; `# exits N` expects that status
    text title="NAME"      is written to the file NAME
    text title="output"    must be what the block before it printed; `...` stands for anything
    anything else          is only shown
"""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from lvida_gui.cli.main import COMMANDS, main
from lvida_gui.window.manual import MARKDOWN, READING_ORDER, parse_page

ROOT = Path(__file__).resolve().parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
each_page = pytest.mark.parametrize("page", [ROOT / "README.md", *MANUAL], ids=lambda p: p.name)


def run_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        if words := shlex.split(line, comments=True):
            assert words[0] == "lvida", f"not an lvida command: {line}"
            assert words[1:], f"this would open the window: {line}"
            assert words[1] in (*COMMANDS, "--help", "--version"), f"no such command: {line}"
            expected = re.search(r"# exits (\d+)", line)
            try:
                status = main(words[1:])
            except SystemExit as stop:
                status = stop.code
            assert status == (int(expected[1]) if expected else 0), line


def matches(expected, printed):
    """Whether the words agree. Line breaks and the widths of columns and rules may differ."""

    def words(text):
        return re.sub("-{4,}", "----", " ".join(text.split()))

    parts = (re.escape(words(part)) for part in expected.split("..."))
    return bool(re.fullmatch(".*".join(parts), words(printed)))


def run_page(markdown, name, capsys):
    variables = {"__name__": "manual"}
    printed = ""
    for block in MARKDOWN.parse(markdown):
        if block.type != "fence":
            continue
        language = block.info.partition(" ")[0]
        title = re.search(r'title="([^"]+)"', block.info)
        if title and title[1] == "output":
            place = f"{name}:{block.map[0] + 1}"
            assert matches(block.content, printed), f"{place} differs from:\n{printed}"
        elif title:
            Path(title[1]).write_text(block.content, "utf-8")
        elif language in ("python", "sh"):
            capsys.readouterr()
            if language == "sh":
                run_commands(block.content)
            else:  # padded, so that a traceback gives the page's own line numbers
                exec(compile("\n" * (block.map[0] + 1) + block.content, name, "exec"), variables)
            printed = "".join(capsys.readouterr())


def links(page):
    for block in MARKDOWN.parse(page.read_text("utf-8")):
        for token in block.children or ():
            if token.type in ("link_open", "image"):
                yield token.type, urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")


@pytest.fixture
def examples(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    assert main(["examples", "."]) == 0


@each_page
def test_commands_and_code_run(page, examples, capsys):
    run_page(page.read_text("utf-8"), str(page), capsys)


@pytest.mark.parametrize(
    "markdown",
    [
        "```sh\nlvida check absent.txt\n```",
        "```sh\nlvida check sleep.pag.txt  # exits 1\n```",
        "```sh\nlvida sleep.pag.txt\n```",
        "```python\nassert 1 > 2\n```",
        '```python\nprint(0.25, "m")\n```\n```text title="output"\n0.26 ...\n```',
    ],
)
def test_a_wrong_page_is_caught(markdown, examples, capsys):
    with pytest.raises(AssertionError):
        run_page(markdown, "page", capsys)


@each_page
def test_links_lead_somewhere(page):
    for kind, link in links(page):
        if link.scheme:
            assert kind != "image", f"{link.geturl()} would not show without a network"
            continue
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        assert target.exists(), link.geturl()
        assert target.is_relative_to(page.parent), f"{link.geturl()} is not shipped with the page"
        if link.fragment:
            sections = parse_page(target.name, target.read_text("utf-8")).sections
            assert unquote(link.fragment) in {s.anchor for s in sections}, link.geturl()


@each_page
def test_a_file_that_is_shown_is_named_in_the_text(page):
    text = page.read_text("utf-8")
    files = set(re.findall(r'^```text title="(.*)"', text, re.M)) - {"output"}
    assert [name for name in files if f"`{name}`" not in text] == []  # a fence's title is unseen


@each_page
def test_a_page_has_one_title(page):
    levels = [section.level for section in parse_page("", page.read_text("utf-8")).sections]
    assert levels[0] == 1
    assert levels.count(1) == 1


def test_the_readme_and_the_viewer_list_every_page_in_one_order():
    listed = re.findall(
        r"^\| \[.*?]\(docs/(.*?)\.md\)", (ROOT / "README.md").read_text("utf-8"), re.M
    )
    assert listed == list(READING_ORDER)
    assert sorted(listed) == sorted(page.stem for page in MANUAL)


def test_the_command_page_names_every_command():
    text = (ROOT / "docs/command.md").read_text("utf-8")
    assert [name for name in COMMANDS if f"lvida {name}" not in text] == []
