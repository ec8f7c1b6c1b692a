"""Puts a report's symptom together."""

from collections.abc import Sequence

from app.analysis.frames import Stacks
from app.analysis.lines import Lines
from app.analysis.model import ErrorLine, Frame, Symptom
from app.analysis.symptoms.choose import Choice, choose
from app.analysis.symptoms.exceptions import find_exceptions
from app.analysis.symptoms.hits import Hit
from app.analysis.symptoms.messages import Rank, public_signatures
from app.analysis.symptoms.origin import operation, top_frame
from app.analysis.symptoms.scan import Messages
from app.analysis.symptoms.titles import declared_problem, failing_title, own_title

_LONGEST_SIGNATURE = 300
_LONGEST_TITLE = 200
_LONGEST_LINE = 1000

_WHY_CHOSEN = {
    Rank.ERROR: "Line {} holds a known error message.",
    Rank.EXCEPTION: "Line {} holds the error that ended the program.",
    Rank.OUTCOME: "Line {} shows what a failure left behind; nothing in the report is more exact.",
    Rank.WRAPPER: "Line {} says only that something else failed, and the report does not show what.",
    Rank.TOLD: "No error message was pasted, so the failure is taken from the words on line {}.",
    Rank.WARNING: "Line {} is only a warning, but the report shows nothing worse.",
    Rank.LINE: "Line {} is the first that looks like an error.",
    Rank.HINT: "Line {} suggests a failure, and the report shows no error message.",
    Rank.NOTICE: "Line {} is often harmless, but the report shows nothing worse.",
}


def _as_pasted(lines: Lines, hit: Hit) -> str:
    line = lines.raw_line(hit.number)
    if len(line) > _LONGEST_LINE:
        column = len(lines.prefix(hit.number)) + hit.offset - lines.start(hit.number)
        start = max(0, min(column - _LONGEST_LINE // 3, len(line) - _LONGEST_LINE))
        line = line[start : start + _LONGEST_LINE]
    return line.strip()


def _wording_note(hit: Hit) -> str:
    if hit.message is None or "{text}" in hit.message.signature:
        return "The signature is its first sentence, without paths, addresses, numbers and GPU targets."
    if "{name}" in hit.message.signature:
        return "The signature is the message's usual wording, with the name or status that tells such failures apart."
    return "The signature is the usual wording of this failure, whatever the version, GPU or exception class."


def _symptom(lines: Lines, stacks: Stacks, choice: Choice) -> Symptom:
    hit = choice.hit
    signature = hit.signature
    notes = [_WHY_CHOSEN[hit.rank].format(hit.number), *choice.notes, _wording_note(hit)]
    if hit.vague and (place := top_frame(lines, stacks, hit)):
        signature = f"{signature} in {place}"
        notes.append("That alone is vague, so the top meaningful frame is added.")
    signature = signature[:_LONGEST_SIGNATURE]
    public = public_signatures().get(signature)
    message = (public or hit.message) if hit.is_fallback else hit.message
    return Symptom(
        signature=signature,
        family=message.family if message else "other",
        title=signature[:_LONGEST_TITLE],
        line=_as_pasted(lines, hit),
        line_number=hit.number,
        recognised=public is not None,
        exception=hit.exception,
        operation=operation(lines, stacks, hit),
        notes=tuple(notes),
        others=tuple(
            ErrorLine(other.number, _as_pasted(lines, other), role)
            for other, role in sorted(choice.others, key=lambda pair: pair[0].number)
        ),
        message=message.id if message else None,
    )


def _choice(lines: Lines, raised: list[Hit]) -> Choice | None:
    if hit := own_title(lines):
        return Choice(hit, [], [])
    messages = Messages(lines, raised)
    if (choice := choose(lines, messages.printed() + raised)) and choice.hit.rank > Rank.TOLD:
        return choice
    if choice := choose(lines, messages.all() + raised):
        return choice
    hit = failing_title(lines) or declared_problem(lines)
    return Choice(hit, [], []) if hit else None


def read_symptoms(texts: Sequence[Lines]) -> list[tuple[Symptom | None, tuple[Frame, ...]]]:
    """Each report's symptom, if it shows a failure, and the frames nearest to it."""
    raised = [list(find_exceptions(lines)) for lines in texts]
    choices = list(map(_choice, texts, raised, strict=True))
    cases = list(zip(texts, choices, strict=True))
    stacks = [Stacks(lines, choice.hit.offset if choice else len(lines.text)) for lines, choice in cases]
    return [
        (_symptom(lines, near, choice) if choice else None, near.frames)
        for (lines, choice), near in zip(cases, stacks, strict=True)
    ]
