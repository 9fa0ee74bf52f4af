"""The `${{ }}` language: all of GitHub's, plus H2O's leading dot.

Parsing and evaluation belong here. Which contexts a field may read does not: this package knows nothing of runs,
imports nothing else of Onelane's and does no I/O.
"""

from onelane.expressions.errors import ExpressionError
from onelane.expressions.expression import Expression, evaluate, parse
from onelane.expressions.functions import Evaluation, Outcome
from onelane.expressions.limits import MAX_TEXT, AllowanceSpent, Budget, allowance, charge
from onelane.expressions.references import Reference
from onelane.expressions.templates import evaluate_template, parse_condition, parse_template, render
from onelane.expressions.values import Json, is_truthy, text_size, to_text, values_equal

__all__ = [
    "MAX_TEXT",
    "AllowanceSpent",
    "Budget",
    "Evaluation",
    "Expression",
    "ExpressionError",
    "Json",
    "Outcome",
    "Reference",
    "allowance",
    "charge",
    "evaluate",
    "evaluate_template",
    "is_truthy",
    "parse",
    "parse_condition",
    "parse_template",
    "render",
    "text_size",
    "to_text",
    "values_equal",
]
