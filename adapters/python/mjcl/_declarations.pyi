# generate_declarations.py writes this module at build time.
from typing import Any

ffi: Any
