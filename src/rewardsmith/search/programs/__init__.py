"""The searches for a reward program: by genetic programming, or from a language model.

Both race their programs as ``_base`` says, and differ only in where new ones come from.
"""

from ._genetic import GeneticSearch
from ._llm import LlmSearch, most_requests
from ._prompts import first_request

__all__ = ["GeneticSearch", "LlmSearch", "first_request", "most_requests"]
