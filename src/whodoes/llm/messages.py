"""Writing untrusted data into a prompt, and reading JSON out of a model's reply."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from whodoes.text.escaping import json_line, visible

_MAX_REPLY = 20_000
"""How many characters at the end of a reply are searched for JSON."""

# Servers turn "<|im_end|>" or "[INST]" in a message into the tokens that start a new turn.
_TURN_MARK = re.compile(r"<|\[(?=/?[A-Z_]+\])")
_THINKING = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>|\[(/?)THINK\]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Prompt:
    """Fixed instructions, the data that they are about, and the answer's JSON Schema by key."""

    instructions: str
    data: Mapping[str, Any]
    answer: Mapping[str, Any]

    def messages(self) -> list[dict[str, str]]:
        data = _TURN_MARK.sub(lambda mark: f"\\u{ord(mark[0]):04x}", json_line(self.data))
        return [{"role": "system", "content": self.instructions}, {"role": "user", "content": data}]

    def response_format(self) -> dict[str, Any]:
        schema = {
            "type": "object",
            "properties": self.answer,
            "required": list(self.answer),
            "additionalProperties": False,
        }
        named = {"name": "answer", "strict": True, "schema": schema}
        return {"type": "json_schema", "json_schema": named}


def find_answer(reply: str, key: str) -> dict[str, Any]:
    """Return the last JSON object with this key, among prose or fences. Thinking is skipped."""
    if marks := list(_THINKING.finditer(reply)):
        is_closed = marks[-1][1] or marks[-1][2]
        reply = reply[marks[-1].end() :] if is_closed else ""
    reply, decoder = reply[-_MAX_REPLY:], json.JSONDecoder(strict=False)
    for opening in reversed(list(re.finditer(r'\{\s*"', reply))):
        try:
            found: dict[str, Any] = decoder.raw_decode(reply, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if key in found:
            return found
    return {}


def shortened(text: str, length: int) -> str:
    """Return untrusted text as one line, without control or hidden characters, cut at a word."""
    line = " ".join(visible(text[: 4 * length]).split())
    if len(line) <= length:
        return line
    cut = line.rfind(" ", length // 2, length)
    return line[: cut if cut > 0 else length - 1] + "…"
