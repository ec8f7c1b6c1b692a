"""Turns an unlisted message into a signature, by dropping what differs between two reports of one failure."""

import re

_LONGEST = 160
# What follows these is advice or the next line of a paste that lost its line breaks.
_TAIL = re.compile(
    r"(?<=[\w)\]'\"`>])[.!?](?: |$)|\\n| {3}|; | \((?:Triggered internally|function |see |most likely)| Did you mean|"
    r" (?:HIP|CUDA) kernel errors might| Traceback \(| \[repeated \d| \[-W|"
    r"[,:]? [Pp]lease |[`*]{2}| when (?:I|we|running|trying|using) "
)
_PATH = re.compile(r"(?<![\w>/\\])(?:[A-Za-z]:[\\/]|~?/|\.{1,2}[\\/])(?:[^\s'\"`:,()\\/]| (?=[\w ()-]{1,40}\\)|[\\/])+")
_RELATIVE_PATH = re.compile(r"(?<![\w./\\-])[\w.-]+(?:[\\/][\w.-]+)+\.\w{1,12}\b")
_URL = re.compile(r"\b\w+://[^\s'\"]+")
_LIBRARY = re.compile(r"[\w+-]+\.(?:so|dll|pyd)\b")
_LABEL = re.compile(r"^(?:\[(?:Errno|WinError) -?\d+\] |\[?[Rr]ank ?\d+\]?:? |\{\{.*?\}\} )")
_HAS_NUMBER = re.compile(r"[\d<]")
_NUMBERS = (
    (re.compile(r"\bgfx\d\w{2,3}(?::\w+[+-])*"), "<gfx>"),
    (re.compile(r"\b0x[0-9a-fA-F]+\b|\b(?=[a-f-]*\d)[0-9a-f]{8}[0-9a-f-]*\b"), "<n>"),
    (
        re.compile(r"(?<![\w.])-?\d+(?:[.x]\d+)*(?:e[+-]?\d+|[+a-z][\w.+]*\d)?(?: ?(?:[KMGT]i?B|bytes|ms|s)\b)?(?!\w)"),
        "<n>",
    ),
    (re.compile(r"<n>(?:, ?<n>)+,?"), "<n>"),
    (re.compile(r"\b(rank|gpu|cuda|rocm|node|device)[_-]?\d+\b", re.IGNORECASE), r"\1<n>"),
)
_WORDINGS = (
    (re.compile(r"\b(?:CUDA|ROCm)(?= error)"), "HIP"),
    (re.compile(r"(?<=\w): '[^']*'$| \(<path>\)$"), ""),
    (re.compile(r"[‘’]"), "'"),
)


def _path_stand_in(path: re.Match[str]) -> str:
    library = _LIBRARY.search(path[0])
    return library[0] if library else "<path>"


def normalise(message: str) -> str:
    message = message.strip()
    # A first sentence of a word or two ("Failed.") says too little to end on.
    if tail := _TAIL.search(message, 12):
        message = message[: tail.start()]
    if "/" in message or "\\" in message:
        message = _RELATIVE_PATH.sub(_path_stand_in, _PATH.sub(_path_stand_in, _URL.sub("<url>", message)))
    message = message.rstrip("`*│| .:,")
    if message.endswith('"') and message.count('"') % 2:
        message = message[:-1]
    message = _LABEL.sub("", message)
    for pattern, replacement in _NUMBERS + _WORDINGS if _HAS_NUMBER.search(message) else _WORDINGS:
        message = pattern.sub(replacement, message)
    return " ".join(message.split())[:_LONGEST]
