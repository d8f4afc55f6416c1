"""The game's published runtime API, read from the npm package typed-factorio, and the names that Lua takes from it."""

import re
from collections import defaultdict

_BLOCK = re.compile(
    r"^  (?:export )?(?:interface|type) (\w+)(.*?)(?=^  (?:export )?(?:interface|type) |\Z)", re.M | re.S
)
_MEMBER = re.compile(r"^    (?:readonly |get |set )?(\w+)\??([:(<].*?)(?=^    [\w\[]|^  \}|\Z)", re.M | re.S)
_INLINE = re.compile(r"readonly (\w+)\??(:.*)")
_TOKEN = re.compile(r"""--[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|\w+|\.\.\.?|[=~<>]=|\S""")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_KEYED = re.compile(r"Record<|LuaCustomTable<|ActiveMods")


class RuntimeApi:
    def __init__(self, package):
        def text(name):
            return re.sub(
                r"/\*\*.*?\*/", "", (package / f"runtime/generated/{name}.d.ts").read_text("utf-8"), flags=re.S
            )

        self._bodies = dict(_BLOCK.findall(text("classes") + text("concepts")))
        self.defines, path = set(), []
        for indent, name in re.findall(r"^( +)(?:namespace |enum |const )?(\w+)", text("defines"), re.M):
            path[len(indent) // 2 - 1 :] = [name]
            self.defines.add(".".join(path))

    def members(self, kind):
        """The declarations of each member of a class or a concept, and of those that it extends or stands for."""
        found, body = defaultdict(str), self._bodies.get(kind, "")
        is_interface = not re.match(r"(<.*?>)? =", body)
        for name, declaration in (_MEMBER if is_interface else _INLINE).findall(body):
            found[name] += declaration
        for other in set(re.findall(r"\b[A-Z]\w+", body.partition("{")[0])) - {kind}:
            if is_interface or not other.startswith("Lua"):
                found |= self.members(other) | found
        return found

    def unknown_in(self, lua, classes, own):
        """The chains of names in some Lua that the API lacks.

        `classes` gives the class that a variable of each name holds, and `own` names the variables that hold none.
        """
        tokens = [token for token in _TOKEN.findall(lua) if not token.startswith("--")]
        for place, token in enumerate(tokens):
            if token.isidentifier() and tokens[place - 1] not in ".:" and token not in own:
                steps = list(_steps(tokens, place + 1))
                names = [step for step in steps if isinstance(step, str)]
                if token == "defines":
                    is_known = ".".join([token, *names]) in self.defines
                else:
                    is_known = not names or (token in classes and self._has(classes[token], steps))
                if not is_known and token not in ("and", "or", "not", "return", "function", "if"):
                    yield ".".join([token, *names])

    def _has(self, declaration, steps):
        for step in steps:
            if isinstance(step, set):  # the names of a call's parameters
                if not step <= self._fields(declaration.rpartition("):")[0]).keys():
                    return False
                continue
            declaration = declaration.rpartition("):")[2]
            if step in (fields := self._fields(declaration)):
                declaration = fields[step]
            elif step is None or _KEYED.search(declaration):  # an index, or a key that is not the API's
                declaration = _KEYED.sub("", declaration)
            else:
                return False
        return True

    def _fields(self, declaration):
        fields = defaultdict(str, _INLINE.findall(declaration))
        for kind in set(re.findall(r"\b[A-Z]\w+", _INLINE.sub("", declaration))):
            for name, member in self.members(kind).items():
                fields[name] += member
        return fields


def _steps(tokens, place):
    """What follows a variable: each `.name` as a string, an index as None, and a call with a table as its keys."""
    while place < len(tokens) and tokens[place] in (".", *_CLOSING):
        if tokens[place] == ".":
            yield tokens[place + 1]
            place += 2
            continue
        opening, depth, keys = tokens[place], 0, set()
        while depth := depth + (tokens[place] in _CLOSING) - (tokens[place] in _CLOSING.values()):
            keys |= {tokens[place]} if depth == 1 and tokens[place + 1] == "=" else set()
            place += 1
        place += 1
        if opening != "(":
            yield keys if opening == "{" else None
