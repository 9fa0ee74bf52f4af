"""The contexts that a run's expressions read, with secrets kept out of every value."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from onelane.api.fields import InvalidSpec, Json
from onelane.api.spec import SecretKey
from onelane.expressions import (
    MAX_TEXT,
    Budget,
    Evaluation,
    Expression,
    ExpressionError,
    Outcome,
    is_truthy,
    parse_template,
    to_text,
)

# Text in which a secret stands as a reference, for the kubelet to fill in.
Pieces = tuple[str | SecretKey, ...]

# In a preview, the stand-in for a value that only finished jobs can give. It is harmless anywhere in a script.
_NOT_KNOWN_YET = "0"
# What a field, and each expression in it, costs the budget in items: about the time that handling it takes.
_FIELD_COST = 6


@contextmanager
def blame(path: str) -> Iterator[None]:
    """Names the field in any expression error."""
    try:
        yield
    except ExpressionError as error:
        raise InvalidSpec(path, str(error), error.code, error.advice) from None


@dataclass(frozen=True)
class Scope:
    """Evaluates fields. plan.checks has already made sure that secrets are only read where they may be."""

    contexts: Mapping[str, Json]
    # By lower-case name, as expressions compare them.
    secrets: Mapping[str, SecretKey]
    env: Mapping[str, Pieces] = field(default_factory=dict)
    # In a preview, the contexts that cannot be known before other jobs have ended.
    unknown: frozenset[str] = frozenset()
    # Shared with the scopes that are derived from this one.
    budget: Budget = field(default_factory=Budget)
    # The last env block that was added, and the scope that it was evaluated in.
    layer: tuple[Mapping[str, str], Self] | None = None

    def spend(self, path: str, *, characters: int = 0, items: int = 0) -> None:
        try:
            self.budget.spend(characters=characters, items=items)
        except ExpressionError as error:
            raise InvalidSpec(path, str(error)) from None

    def spend_on(self, value: Json, path: str) -> None:
        """Pays for one walk through a value, level by level, so that too large a value is never walked."""
        level = [value]
        while level := [
            node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list)
        ]:
            self.spend(path, items=sum(map(len, level)))
            level = [child for children in level for child in children]

    def with_budget(self, budget: Budget) -> Self:
        return replace(self, budget=budget)

    def with_contexts(self, **contexts: Json) -> Self:
        return replace(self, contexts={**self.contexts, **contexts})

    def with_env(self, env: Mapping[str, str], path: str) -> Self:
        if not env:
            return self
        self.spend(path, items=sum(map(len, self.env.values())))
        merged = {**self.env, **{name: self.pieces(text, f"{path}.{name}") for name, text in env.items()}}
        check_text_size(sum(_size(pieces) for pieces in merged.values()), path)
        plain = {name: text for name, pieces in merged.items() if (text := plain_text(pieces)) is not None}
        guessed = self.unknown and not all(self._knows_all(parse_template(text)) for text in env.values())
        unknown = self.unknown | {"env"} if guessed else self.unknown
        return replace(self, contexts={**self.contexts, "env": plain}, env=merged, unknown=unknown, layer=(env, self))

    def knows(self, text: str, path: str) -> bool:
        return not self.unknown or self._knows_all(self._parse(text, path))

    def can_evaluate(self, expression: Expression) -> bool:
        return self.unknown.isdisjoint(expression.contexts)

    def evaluate(self, expression: Expression, path: str, outcome: Outcome | None = None) -> Json:
        if not self.can_evaluate(expression):
            return _NOT_KNOWN_YET
        with blame(path):
            return expression.evaluate_in(Evaluation(self.contexts, outcome, self.budget))

    def holds(
        self, condition: Expression, env: Mapping[str, str], path: str, outcome: Outcome | None = None
    ) -> bool | None:
        """Whether the `if` of the job or step at `path` holds, or None if a preview cannot tell."""
        # The env of something that is skipped may not even evaluate, so it is only read first when needed.
        scope = self.with_env(env, f"{path}.env") if "env" in condition.contexts else self
        return is_truthy(scope.evaluate(condition, f"{path}.if", outcome)) if scope.can_evaluate(condition) else None

    def ingredients(self, text: str, path: str) -> Iterator[tuple[Expression, Self]]:
        """The expressions whose values make up a text, also by way of env, each with the scope that it reads."""
        for part in self._parse(text, path):
            if isinstance(part, str):
                continue
            name, scope = self._variable(part, path), self
            while name and scope.layer:
                env, outer = scope.layer
                scope = outer.with_budget(self.budget)
                if name in env:
                    yield from scope.ingredients(env[name], path)
                    break
            else:
                yield part, self

    def parts(self, text: str, path: str) -> list[str | Pieces]:
        """The field's own text as strings, and the value of each expression as pieces."""
        parts: list[str | Pieces] = []
        size = 0
        for part in self._parse(text, path):
            value = part if isinstance(part, str) else self._resolve(part, path)
            size += len(value) if isinstance(value, str) else _size(value)
            check_text_size(size, path)
            parts.append(value)
        self.spend(path, characters=size)
        return parts

    def pieces(self, text: str, path: str) -> Pieces:
        pieces = [piece for part in self.parts(text, path) for piece in ([part] if isinstance(part, str) else part)]
        joined = plain_text(pieces)
        return tuple(pieces) if joined is None else (joined,)

    def text(self, text: str, path: str) -> str:
        rendered = plain_text(self.pieces(text, path))
        if rendered is None:
            raise InvalidSpec(path, "a secret can only be used in env and run")
        return rendered

    def value(self, text: str, path: str) -> Json:
        """The typed value of a field that is exactly one expression, else its text."""
        match self._parse(text.strip(), path):
            case [Expression() as expression]:
                return self.evaluate(expression, path)
            case _:
                return self.text(text, path)

    def flag(self, setting: bool | str, path: str) -> bool:
        value = self.value(setting, path) if isinstance(setting, str) else setting
        if isinstance(value, bool):
            return value
        # An input often arrives as text, and the text "false" must not cancel anything.
        with blame(path):
            word = to_text(value).strip().lower()
        if word not in ("true", "false", "", "0", "1"):
            raise InvalidSpec(path, f"must give true or false, not {word[:40]!r}")
        return word in ("true", "1")

    def _parse(self, text: str, path: str) -> tuple[str | Expression, ...]:
        self.spend(path, characters=len(text) + len(path), items=_FIELD_COST * (1 + text.count("${{")))
        with blame(path):
            return parse_template(text)

    def _knows_all(self, parts: tuple[str | Expression, ...]) -> bool:
        return all(isinstance(part, str) or self.can_evaluate(part) for part in parts)

    def _variable(self, expression: Expression, path: str) -> str | None:
        """The name of the variable in env that the expression is nothing but."""
        bare = expression.bare
        if not (bare and bare.context == "env" and len(bare.path) == 1):
            return None
        name = str(bare.path[0])
        if name in self.env:
            return name
        self.spend(path, items=len(self.env))
        name = name.lower()
        return next((key for key in self.env if len(key) == len(name) and key.lower() == name), None)

    def _resolve(self, expression: Expression, path: str) -> Pieces:
        bare = expression.bare
        if bare and bare.context == "secrets":
            return (self.secrets[str(bare.path[0]).lower()],)
        if name := self._variable(expression, path):
            self.spend(path, items=len(self.env[name]))
            return self.env[name]
        with blame(path):
            return (to_text(self.evaluate(expression, path)),)


def plain_text(pieces: Sequence[str | SecretKey]) -> str | None:
    """The text, unless part of it is secret."""
    texts = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(pieces) else None


def _size(pieces: Pieces) -> int:
    return sum(len(piece) if isinstance(piece, str) else 32 for piece in pieces)


def check_text_size(size: int, path: str) -> None:
    if size > MAX_TEXT:
        raise InvalidSpec(path, "the evaluated text is longer than 1 MiB; pass large values in a volume")
