"""Stack frames from Python's tracebacks, in all their dress, and from native backtraces."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from operator import attrgetter

from app.analysis.lines import Lines
from app.analysis.model import Frame
from app.analysis.symptoms.messages import compiled, load_data

MOST_FRAMES = 400
_REACH = 150_000  # characters either side of the failure
_LONGEST_NAME = 200
_line_of = attrgetter("line")

# The source lines under a frame, in a look-ahead so that frames that share a line are all found.
_INDENTED = r"(?:\n(?:(?=   |  \|)(?! {0,12}+(?:\| {1,8})?File \"| {2,12}+(?:\| \S|\+-))|-{1,6}> ).*+){0,30}+"
_UNINDENTED = r"(?:\n(?!File \"|[\w.]{0,200}(?:Error|Exception)\b).+(?:\n[~^]+$)?)?"
_BODY = rf"(?=(?:.{{0,200}}+(?P<body>{_INDENTED}))?)"
_PLAIN_BODY = rf"(?=.{{0,200}}+(?P<body>(?(flush){_UNINDENTED}|{_INDENTED})))"
_BOXED_BODY = r"(?=.{0,200}+(?P<body>(?:\n│(?:  | ?❱| \d).*){0,30}+))"
_FUNCTION = r"(?P<function>[\w.<>*]{1,200})"

# Each format is a clue and a pattern, which is tried only when the text holds the clue.
_PYTHON_FORMATS = (
    (
        'File "',
        rf'File (?P<flush>(?<=\nFile ))?"(?P<file>[^"]{{0,400}}+)", line \d+(?:,? in {_FUNCTION})?{_PLAIN_BODY}',
    ),
    # IPython 8 and later, VS Code's links included, and then IPython 7.
    ("-> ", rf"\nFile (?!\")(?P<file>.{{1,400}}?):\d{{1,7}}\]?(?:\(\S{{1,600}}\))?(?:, in {_FUNCTION}|$){_BODY}"),
    ("-> ", rf"\n(?:Cell|Input) (?P<file>In ?\[\d{{1,6}}\]),(?:.{{0,200}}? in {_FUNCTION})?{_BODY}"),
    ("-> ", rf"\n(?P<file><ipython-input-[\w-]{{1,40}}>|[~/]\S{{1,400}}\.py) in {_FUNCTION}{_BODY}"),
    ("❱", rf"\n│ ?(?P<file>[^\s│❱][^│\n]{{0,300}}?):\d{{1,7}} in(?: {_FUNCTION})? {{0,200}}│{_BOXED_BODY}"),  # rich
)
_NATIVE_FORMATS = (
    # gdb, systemd-coredump, the sanitizers and c10. `rest` is taken apart below.
    (
        "#",
        r"#(?<![^\s]#)\d{1,4}(?: {1,3}0x[0-9a-f]{4,16} (?:in )?|(?<=frame #\d): |(?<=frame #\d\d): |"
        r" {1,3}(?=[\w:~]{2,200}+(?:<| \(\w{0,40}[=)]|\(.{0,400} from )))(?P<rest>.{1,1500})",
    ),
    # glibc's backtrace(), glog, and LLVM on Windows.
    ("[0x", r"\n ?(?P<file>[^\s(]{1,300}+)\((?P<function>[^\s+)]{0,300}+)(?:\+0x[0-9a-f]{1,16})?\) ?\[0x"),
    ("@  ", r"@ {2,12}0x[0-9a-f]{4,16} {1,12}(?:(?:\d{1,8}|\(unknown\)) {2})?(?P<rest>.{1,1500})"),
    (
        " byte(s)",
        r"\n0x\w{16}, (?P<file>.{1,300}?)\(0x\w{16}\) \+ \w{1,18} byte\(s\)(?:, (?P<function>[^\s(]{1,300}))?",
    ),
)
_NATIVE_FILE = re.compile(r"(?: from | at |\(0x\w+ in )([^\s:)]+)(?::\d+)?\)? *$|\((\S+) \+ 0x\w+\) *$")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")


@cache
def frame_list(name: str) -> re.Pattern[str]:
    return re.compile("|".join(load_data("frames")[name]))


def _in_library(file: str) -> bool:
    # The pattern is slow beside a substring test, which settles most frames.
    return "-packages/" in file or frame_list("library_paths").search(file) is not None


def _matches(lines: Lines, formats: tuple[tuple[str, str], ...], near: int) -> Iterator[re.Match[str]]:
    start, end = max(0, near - _REACH), near + _REACH
    nearby = lines.text[start:end]
    # Single characters are many times quicker to look for, and most clues hold one that is absent.
    return chain.from_iterable(
        [
            compiled(pattern).finditer(lines.text, start, end)
            for clue, pattern in formats
            if clue[0] in nearby and clue[1:2] in nearby and clue in nearby
        ]
    )


def _python_frames(lines: Lines, near: int) -> Iterator[Frame]:
    for match in _matches(lines, _PYTHON_FORMATS, near):
        file, function, body = match.group("file", "function", "body")
        if "\n" not in file:  # far quicker here than in the pattern
            number = lines.number(match.start() + 1)
            yield Frame(number, number + (body or "").count("\n"), file, function or "", _in_library(file))


def _function_and_file(rest: str) -> tuple[str, str]:
    located = _NATIVE_FILE.search(rest[-400:])
    name = rest.replace("(anonymous namespace)::", "")
    for _ in range(6):
        name = _TEMPLATE_ARGUMENTS.sub("", name)
    words = re.split(r"\(| \+ 0x| from | at | /", name, maxsplit=1)[0].split()
    return words[-1] if words else "??", (located[1] or located[2]) if located else ""


def _native_frames(lines: Lines, near: int) -> Iterator[Frame]:
    for match in _matches(lines, _NATIVE_FORMATS, near):
        groups = match.groupdict()
        function, file = (
            _function_and_file(groups["rest"]) if "rest" in groups else (groups["function"], groups["file"])
        )
        number = lines.number(match.start() + 1)
        yield Frame(number, number, file, (function or "??")[:_LONGEST_NAME], not file or _in_library(file))


def _nearest(frames: Iterator[Frame], number: int) -> list[Frame]:
    kept = list(frames)
    if len(kept) > MOST_FRAMES // 2:
        kept = sorted(kept, key=lambda frame: abs(frame.line - number))[: MOST_FRAMES // 2]
    return sorted(kept, key=_line_of)


class Stacks:
    """The frames nearest to an offset, in the order of the report."""

    def __init__(self, lines: Lines, near: int) -> None:
        number = lines.number(near)
        self.python = _nearest(_python_frames(lines, near), number)
        self.native = _nearest(_native_frames(lines, near), number)

    @property
    def frames(self) -> tuple[Frame, ...]:
        return tuple(sorted(self.python + self.native, key=_line_of) if self.native else self.python)
