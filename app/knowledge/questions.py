"""Choosing the questions whose answers would best tell the candidates apart."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

import msgspec

from app.knowledge.conditions import parse_condition
from app.knowledge.data_files import read_toml
from app.knowledge.facts import Facts
from app.knowledge.model import Question
from app.knowledge.placeholders import fill
from app.knowledge.safety import overrides_set
from app.knowledge.schema import Inquiry, KnownIssue
from app.knowledge.shell import for_this_shell

MOST_ASKED = 3
_LAST_RESORT = "last-worked"


class SharedInquiry(Inquiry, frozen=True):
    families: tuple[str, ...] = ()  # worth asking in these, whatever the candidates


@cache
def shared_questions() -> dict[str, SharedInquiry]:
    return msgspec.convert(read_toml("questions.toml"), dict[str, SharedInquiry])


def questions_of(issues: Sequence[KnownIssue]) -> dict[str, Inquiry]:
    """All that could be asked about these issues, by name."""
    questions: dict[str, Inquiry] = dict(shared_questions())
    for issue in issues:
        questions |= issue.named_questions
    return questions


def best_questions(
    candidates: Sequence[tuple[KnownIssue, int]], facts: Facts, answered: Collection[str]
) -> tuple[Question, ...]:
    """One to three, given the candidates with their scores."""
    machine = facts.machine
    pool = questions_of([issue for issue, _ in candidates])
    worth = _worth(candidates, facts, pool)
    chosen: dict[str, Question] = {}
    settled: set[str] = set()
    for name in sorted(worth, key=lambda name: -worth[name]):
        question = pool[name]
        unknown = {fact for fact in question.settles if facts[fact] is None} - settled
        if (
            name in answered
            or (question.settles and not unknown)
            or parse_condition(question.when).holds(facts) is False
        ):
            continue
        command = fill(for_this_shell(question.command, question.powershell, windows=machine.windows) or "", machine)
        if command and command not in chosen and overrides_set(f"{question.ask}\n{command}") <= {machine.safe_override}:
            chosen[command] = Question(fill(question.ask, machine), command)
            settled |= unknown
        if len(chosen) == MOST_ASKED:
            break
    last = pool[_LAST_RESORT]
    return tuple(chosen.values()) or (Question(last.ask, last.command),)


def _worth(candidates: Sequence[tuple[KnownIssue, int]], facts: Facts, pool: dict[str, Inquiry]) -> dict[str, float]:
    """The points that each answer could move, counting a candidate's by its share of the scores."""
    worth: dict[str, float] = defaultdict(float)
    total = sum(score for _, score in candidates) or 1
    for issue, score in candidates:
        for place, name in enumerate([*issue.named_questions, *issue.asks]):
            worth[name] += score / total * 8 / (place + 1)
    for name in _always_worth_asking(str(facts["family"])):
        worth[name] += 1
    settling = {name: pool[name].settles for name in worth if pool[name].settles}
    at_stake = {fact: 0.0 for settles in settling.values() for fact in settles if facts[fact] is None}
    for issue, score in candidates:
        for named, condition, points in issue.stakes:
            if not named.isdisjoint(at_stake) and condition.holds(facts) is None:
                for fact in named & at_stake.keys():
                    at_stake[fact] += score / total * points
    for name, settles in settling.items():
        worth[name] += max([at_stake.get(fact, 0) for fact in settles]) / 2
    return worth


@cache
def _always_worth_asking(family: str) -> list[str]:
    return [name for name, question in shared_questions().items() if family in question.families]
