"""The operating system that the reporter names."""

import re
from collections.abc import Iterator

from app.analysis.readers.context import ASIDE, FORM, MENTION, STATED, Topic, standing
from app.analysis.readers.patterns import Lazy
from app.analysis.readers.report import TOKEN, Phrase, Report
from app.analysis.readers.statements import Claim, Source, Statement, Trust
from app.analysis.systems import system_named, systems_by_name, version_after

_OS = Topic(r"os|(?:what |which )?operating systems?[a-z ]{0,40}|distro|distribution|system|platform|environment|host")
_HINT = Source("prose", Trust.HINT)

_NAME = Phrase("|".join(systems_by_name()), r"(?![a-z_]|\.[a-z]|/[a-z]{1,20}[/.]|-[a-z]{3})", not_after=TOKEN)
_AFTER_LINUX = Phrase("linux/|linux-", r"(ubuntu|debian|fedora|arch)(?![\w/.-])", not_after=TOKEN)
_VERSION_FIELD = Phrase(
    "operating system|os:", r"[\s*:]{0,16}((?:version=\")?[12]\d\.(?:04|10)[^\n]{0,40})", not_after=TOKEN
)
# The field holds a build number or an abbreviation, which would mean nothing elsewhere.
_SHORT_FIELD = Phrase(
    "operating system|os:",
    r"[\s*:]{0,16}(?:(?P<windows>win|10\.0\.[12]\d{4})|(?P<ubuntu>focal|jammy|noble|plucky|questing|resolute)"
    r"|(?P<fedora>fc? ?[34]\d)|(?P<rhel>el ?(?:[789]|10)))\b",
    not_after=TOKEN,
)
_LINUX_FIELD = Phrase("linux", r"(?![\w/-]|\.\w)", not_after=TOKEN)
_NOT_THEIR_LINUX = Lazy(r" (?:kernel|firmware|driver|mint|<|\S{1,64} \d\.\d{1,2}\.\d|\d\.\d{1,2}\.\d|-- python|only)")
_BEFORE_OTHER_LINUX = Lazy(r"(?:\] on|\bfor|platform\W{0,3}|\bor|\band) $|[\"']$")
_PYTHONS_NAME = Phrase("os:", r"[* ]{1,4}(?:nt|win32)$", not_after=TOKEN)
_IMAGE = Phrase("_ubuntu|dev-ubuntu-|from ubuntu:", r"(\d\d\.\d\d)")
_WSL = Phrase("wsl|wls2|windows subsystem for linux", r"(?: ?2|g)?(?![a-z0-9_/]|\.[a-z])", not_after=r"a-z0-9_.=~+")
_DENIED = Lazy(
    r"(?:\b(?:no|not|non|without|never|nor|instead of|rather than)|n't)[ -]"
    r"(?:(?:using|use|on|in|under|a|via|through|inside|want|have) ){0,2}$"
)
_ANSWERED_NO = Lazy(r"[*?]{0,3}[:=?|][ *`]{0,8}(?:no|false|n/a)\b| (?:is )?not (?:installed|used|an option|involved)")
_ON = Lazy(r"\b(?:on|in|under|using|use|running|run|via|inside|within|through|with|from|is)\b (?:an? |the |my )?$")
_WITH_WINDOWS = Lazy(r"win(?:dows)? ?(?:1[01])?(?: pro| home)? ?[+/(,-] ?$")
# Also ordinary words, or parts of tools' output.
_AMBIGUOUS = {"arch", "mint", "rocky", "windows", "endeavour", "kali", "cachy", "talos"}
_CONFIRMED = Lazy(r" ?(?:linux|\d\d?\b|btw|os\b|-based| based|system|install|machine|box|repo)")
_LIKE_A_NAME = Lazy(r"[,\])]|\.(?: |$)| [+(]| (?:is|isn't|has|with|and|user|package|rocm|kernel|python)|'s")
_NOT_ARCH = Lazy(r"(?:gpu|amd|gfx|cpu|rocm|hip|cuda|target|device|this|that|the|an?|each|per|rdna ?\d?|model|which) $")
_COMPILER = Lazy(r"(?:gcc|g\+\+|clang|gdb|ld|ldd|cc|binutils)[\w. :-]{0,24}\($")


def _is_a_system(report: Report, match: re.Match[str], source: Source) -> bool:
    name, head, tail = match[0], report.head(match.start())[-60:], report.tail(match.end())
    if _COMPILER.search(head) or _DENIED.search(head) or tail.startswith((" subsystem", " debian edition")):
        return False
    if name not in _AMBIGUOUS:
        return True
    if name == "arch" and (_NOT_ARCH.search(head) or tail.lstrip(" *`").startswith((":", "=", "gfx", "|"))):
        return False
    in_field = source is FORM or _OS.label.match(head) is not None
    capital = report.text[match.start()].isupper()
    proper_name = capital and (name != "arch" or (report.spelt(match, 0) == "Arch" and _LIKE_A_NAME.match(tail)))
    bracketed = head.endswith(("linux (", "linux, ", "linux - "))
    return bool(in_field or bracketed or _CONFIRMED.match(tail) or _ON.search(head) or proper_name)


def _named(report: Report) -> Iterator[Statement]:
    for match in report.find(_NAME, 6):
        source = standing(report, *match.span(), _OS)
        if source and _is_a_system(report, match, source):
            system = systems_by_name()[match[0]]
            yield Claim("os", system, match.start(), source)
            if version := version_after(match[0], report.tail(match.end())):
                yield Claim("os_release", f"{system} {version}", match.start(), source)


def _wsl(report: Report) -> Iterator[Statement]:
    claims = []
    for match in report.find(_WSL, 8):
        head = report.head(match.start())
        if "/" in head.rpartition(" ")[2][:-1] and "://" in head:
            continue
        if _DENIED.search(head[-60:]) or _ANSWERED_NO.match(report.tail(match.end())):
            return
        source = standing(report, *match.span(), _OS)
        if source and source is not ASIDE:
            said = source is MENTION and (
                _ON.search(head[-20:])
                or _WITH_WINDOWS.search(head[-30:])
                or "ubuntu" in head[-20:] + report.tail(match.end())[:12]
            )
            claims.append(Claim("os", "wsl", match.start(), STATED if said else source))
    yield from claims


def _says_linux(report: Report, match: re.Match[str]) -> bool:
    head = report.head(match.start())[-60:]
    if _NOT_THEIR_LINUX.match(report.tail(match.end())) or _BEFORE_OTHER_LINUX.search(head) or _DENIED.search(head):
        return False
    return standing(report, *match.span(), _OS) not in (None, ASIDE)


def read(report: Report) -> Iterator[Statement]:
    yield from _named(report)
    yield from _wsl(report)
    if (match := report.first(_VERSION_FIELD)) and system_named(match[1].removeprefix('version="')):
        yield Claim("os_name", match[1].removeprefix('version="'), match.start(1), FORM)
    for system, match in {str(match.lastgroup): match for match in reversed(report.find(_SHORT_FIELD))}.items():
        yield Claim("os", system, match.start(), _HINT)
    if (match := report.first(_AFTER_LINUX)) and (source := standing(report, *match.span(), _OS)):
        yield Claim("os", match[1], match.start(), source)
    if match := report.first(_PYTHONS_NAME):
        yield Claim("os", "windows", match.start(), Source("system information", Trust.TOOL))
    if match := report.first(_IMAGE):
        yield Claim("os_name", f"ubuntu {match[1]}", match.start(), Source("image name", Trust.HINT))
    for match in report.find(_LINUX_FIELD, 4):
        head = report.head(match.start())
        in_field = _OS.label.match(head) or (
            not head.strip() and _OS.heading.match("".join(report.lines_above(match.start(), 1)))
        )
        if (in_field and len(head) < 40 and "platform" not in head) or _says_linux(report, match):
            yield Claim("os", "other-linux", match.start(), _HINT)
            break
