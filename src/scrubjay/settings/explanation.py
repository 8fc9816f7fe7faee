from pydantic import ValidationError

IN_JSON_TERMS = {"tuple_type": "Input should be a list", "model_type": "Input should be an object"}


def explain(error: ValidationError) -> str:
    """Each wrong field with what is allowed. Never the value, which may be a secret."""
    lines = []
    for fault in error.errors(include_input=False, include_url=False)[:5]:
        message = IN_JSON_TERMS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        lines.append(": ".join(filter(None, [".".join(map(str, fault["loc"])), message])))
    return "; ".join(lines)
