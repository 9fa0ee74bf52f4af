"""Reading the text that /metrics answers with."""

from prometheus_client.parser import text_string_to_metric_families


def samples_in(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def total(text, name, **labels):
    return sum(each.value for each in samples_in(text) if each.name == name and labels.items() <= each.labels.items())
