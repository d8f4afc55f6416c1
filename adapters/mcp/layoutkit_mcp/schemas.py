"""The schemas that a model reads. Those in the tool list stay in its context, so they hold only what most calls use."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

Schema = dict[str, Any]

_OPTIONS = {"type": "object", "description": "Rarer fields, which `describe` lists."}


class _Terse(GenerateJsonSchema):
    """No titles, and optional fields do not spell out null."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])

    def tuple_schema(self, schema: Any) -> Schema:
        full = super().tuple_schema(schema)
        if "prefixItems" in full:  # some clients refuse an array without `items`, and ours hold one type
            full["items"] = full.pop("prefixItems")[0]
        return full

    def default_schema(self, schema: Any) -> Schema:
        full = super().default_schema(schema)
        return {key: value for key, value in full.items() if key != "default" or value not in (None, "", [], {})}


def full_schema(model: type[BaseModel]) -> Schema:
    return model.model_json_schema(schema_generator=_Terse)


def input_schema(model: type[BaseModel], listed: Collection[str]) -> Schema:
    """Only the `listed` fields, or all if none is. The others are accepted all the same, alone or in `options`."""
    full = full_schema(model)
    fields = {name: _shallow(field) for name, field in full["properties"].items() if not listed or name in listed}
    more = {"options": _OPTIONS} if len(fields) < len(full["properties"]) else {}
    return {"type": "object", "properties": fields | more} | {key: full[key] for key in full.keys() & {"required"}}


def output_schema(model: type[BaseModel]) -> Schema:
    """The names and types alone."""
    fields = full_schema(model)["properties"]
    return {"type": "object", "properties": {name: {"type": f.get("type", "object")} for name, f in fields.items()}}


def field_schema(model: type[BaseModel], name: str) -> Schema:
    """One field in full, with the definitions that it refers to."""
    full = full_schema(model)
    used: Schema = {}
    while new := {
        key: definition
        for key, definition in full.get("$defs", {}).items()
        if key not in used and f"'#/$defs/{key}'" in repr((full["properties"][name], used))
    }:
        used |= new
    return dict(full["properties"][name], **({"$defs": used} if used else {}))


def summary(field: Schema) -> str:
    """A field in one line: its type or choices, its default and its meaning."""
    kinds = [
        "|".join(map(str, kind["enum"])) if "enum" in kind else kind.get("type", "object")
        for kind in field.get("anyOf", [field])
    ]
    default = f"={field['default']}" if "default" in field else ""
    return f"{'|'.join(dict.fromkeys(kinds))}{default}. {field.get('description', '')}".strip()


def _shallow(field: Schema) -> Schema:
    """Without limits and inner fields. An error or `describe` gives those."""
    if "$ref" in field:
        return {"type": "object"} | {key: field[key] for key in field.keys() & {"description"}}
    kept: Schema = {key: field[key] for key in ("type", "enum", "default", "description") if key in field}
    if "anyOf" in field:
        kept["anyOf"] = list(map(_shallow, field["anyOf"]))
    return kept | ({"items": _shallow(field["items"])} if "items" in field else {})
