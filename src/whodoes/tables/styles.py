"""What a workbook says of its cells besides their values, which calamine leaves out."""

import re
from dataclasses import dataclass, field

from whodoes.tables.sheets import Position

LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


@dataclass(slots=True)
class Styles:
    """Those of one sheet."""

    indents: dict[Position, int] = field(default_factory=dict)
    links: dict[Position, str] = field(default_factory=dict)
    zeros: dict[Position, str] = field(default_factory=dict)
    """Number formats such as "00000" and "0.00", by which a code keeps its zeros."""
