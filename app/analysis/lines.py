"""A report as its programs printed it: without what launchers, loggers and Markdown put before each line."""

import re
from bisect import bisect_right
from functools import cache, cached_property
from itertools import accumulate

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
_STAMP = rf"\d{{4}}[-/]\d\d[-/]\d\d[T ]{_CLOCK}(?:Z| ?[+-]\d\d:?\d\d)?"
_LEVEL = r"(?:DEBUG|INFO|WARNING|WARN|ERROR|CRITICAL|FATAL)"
_UNIT = r"(?:[\w.<>-]{1,64} )?(?:kernel|[\w.@()/-]{1,64}\[\d{1,8}\]):"

# Each takes at most one space after it, so that a traceback keeps its indentation.
_PREFIXES = (
    r"\[(?:rank|default|trainer|worker) ?\d{1,5}\]:",  # torch.distributed, torchrun --tee
    r"\[\d{1,5},\d{1,5}\]<std(?:out|err)>:",  # mpirun --tag-output
    r"\([\w.:<> =-]{0,80}?pid=\d{1,8}(?:, ip=[^)\n]{1,48})?\)",  # vLLM's processes, Ray
    rf"{_LEVEL} {{1,4}}\d\d-\d\d {_CLOCK} \[?[\w./-]{{1,120}}:\d{{1,6}}\]",  # vLLM's logger
    rf"\[?[IWEF]\d{{3,4}} {_CLOCK} (?: {{0,8}}\d{{1,20}} )?[\w./\\-]{{1,160}}:\d{{1,6}}\]",  # glog, torch elastic
    rf"{_LEVEL} {{1,8}}[\w.]{{1,80}}:[\w.]{{1,80}}\.py:\d{{1,6}}",  # pytest's captured log
    r"E {3}",  # pytest's failure lines
    rf"[^\W\d]{{3,4}}\.? [ \d]\d {_CLOCK} {_UNIT}",  # journald, syslog
    rf"{_STAMP}(?: {_UNIT}| - [\w.]{{1,60}} - {_LEVEL} -| -(?= )|(?= |$))",  # CI, docker logs -t, ComfyUI
    rf"\[{_STAMP}(?: [A-Z]{{2}}\d{{1,3}}){{0,4}}\]",  # SGLang
    r"\[ {0,6}\+?\d{1,8}\.\d{2,9}\](?:\[ {0,7}[TC]\d{1,7}\])?",  # dmesg
    rf"\[\w{{2,3}} \w{{3}} [ \d]\d {_CLOCK} \d{{4}}\]",  # dmesg -T
    r"\[pod/[\w./-]{1,160}\]",  # kubectl logs --prefix
    r"kernel:(?= (?:amdgpu|\[|kfd))",
    r"(?:[a-zA-Z][\w.-]{0,62}[-_]\d{1,3} {1,40}|[a-z][\w.-]{1,62} {2,40}(?!\| {1,40}\d+\.\d))\|(?= |$)",  # compose
    r"#\d{1,3} \d{1,5}\.\d{1,3}(?= |$)",  # docker build
    r"##\[(?:error|warning|debug|group)\]",  # GitHub Actions
    r" {0,3}>(?!>>)(?=[ >]|$|[A-Z])",  # Markdown quoting, but not Python's prompt
    r" {0,8}(?:`{3,8}|~~~(?=[a-z]|$))(?:[a-zA-Z+-]{1,14} {0,4}$)?",  # a fence, alone or glued to the first line
)
_MOST_STACKED = 8
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


@cache
def _prefix_pattern() -> re.Pattern[str]:
    # The look-ahead turns away indented lines, the commonest kind, before any alternative is tried.
    return re.compile(rf"\n(?! {{2,8}}+[^ >`])(?:(?:{'|'.join(_PREFIXES)}) ?){{1,{_MOST_STACKED}}}+", re.MULTILINE)


def _without_prefixes(raw: str) -> str:
    text = _prefix_pattern().sub("\n", "\n" + raw)[1:]
    if "```" in text:
        text = text.replace("```\n", "\n").removesuffix("```")
    return text


def for_data(pattern: str) -> bytes:
    """The pattern as RE2 needs it for `Lines.data`, which has a question mark for each character outside ASCII."""
    return _NOT_ASCII.sub(r"\\?", pattern).encode()


class Lines:
    """Built once for a report and shared by all that read it.

    `text`, `lower`, `data` and `lower_data` have the same length, so an offset in one is an offset in all.
    Line numbers count from 1 and are those of `raw`.
    """

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.text = _without_prefixes(raw)

    @cached_property
    def lower(self) -> str:
        # The dotted capital I is the one letter that grows when lower-cased.
        return self.text.replace("İ", "I").lower()

    @cached_property
    def data(self) -> bytes:
        """For RE2. Each character outside ASCII is one question mark."""
        return self.text.encode("ascii", "replace")

    @cached_property
    def lower_data(self) -> bytes:
        return self.lower.encode("ascii", "replace")

    @cached_property
    def all(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _raw_lines(self) -> list[str]:
        return self.all if len(self.raw) == len(self.text) else self.raw.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.all], initial=0))

    def __len__(self) -> int:
        return len(self.all)

    def number(self, offset: int) -> int:
        """The line that holds this offset."""
        return bisect_right(self._starts, offset)

    def start(self, number: int) -> int:
        return self._starts[number - 1]

    def end(self, number: int) -> int:
        """The offset just after the line's last character."""
        return self._starts[number] - 1

    def line(self, number: int) -> str:
        """The line without its prefixes, or "" outside the report."""
        return self.all[number - 1] if 0 < number <= len(self.all) else ""

    def raw_line(self, number: int) -> str:
        """The line as it was pasted."""
        return self._raw_lines[number - 1]

    def prefix(self, number: int) -> str:
        """What was taken from the front of the line."""
        raw = self.raw_line(number)
        return raw[: raw.rfind(self.line(number))]
