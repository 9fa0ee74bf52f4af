"""Turns a pydantic model into a structural schema, the subset of JSON Schema that a CRD takes."""

_KEPT = {"type", "enum", "pattern", "required", "minimum", "maximum", "minLength", "maxLength", "minItems"}
_KEPT |= {"maxItems", "minProperties", "maxProperties", "format", "description"}
_UNTYPED = "x-kubernetes-preserve-unknown-fields"


def structural(model, *, titles=False):
    """With `titles`, fields without a type say what they take, which only the reference shows."""
    document = model.model_json_schema()
    definitions = document.get("$defs", {})

    def convert(node):
        own = {key: value for key, value in node.items() if key not in ("$ref", "anyOf")}
        if "$ref" in node:
            return convert(definitions[node["$ref"].rpartition("/")[2]] | own)
        if "anyOf" in node:
            (only,) = [option for option in node["anyOf"] if option.get("type") != "null"]
            return convert(own | only)
        schema = {key: value for key, value in node.items() if key in _KEPT or key.startswith("x-kubernetes-")}
        if "properties" in node:
            schema["properties"] = {name: convert(field) for name, field in node["properties"].items()}
            if node.get(_UNTYPED):
                del schema["type"]
        if "items" in node:
            schema["items"] = convert(node["items"])
        values = next(iter(node.get("patternProperties", {}).values()), node.get("additionalProperties"))
        if isinstance(values, dict):
            schema["additionalProperties"] = convert(values)
        if titles:
            schema |= {key: node[key] for key in ("title", "default") if key in node}
        return schema

    return convert(document)
