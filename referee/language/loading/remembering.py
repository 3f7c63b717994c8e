from typing import Any

from referee.language.syntax.variants import Merged

Remembering: Any = Merged
