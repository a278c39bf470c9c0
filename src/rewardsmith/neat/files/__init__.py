"""neat-python's config files and JSON networks, read and written without neat-python."""

from ._config_file import STAY, Settings, read_settings, write_settings
from ._keys import SECTIONS
from ._meaning import (
    FIXED,
    ConfigWarning,
    from_engine,
    note_differences,
    read_config,
    report,
    to_engine,
)
from ._network_json import load_network, network_json
from ._pickles import refuse_pickle

__all__ = [
    "FIXED",
    "SECTIONS",
    "STAY",
    "ConfigWarning",
    "Settings",
    "from_engine",
    "load_network",
    "network_json",
    "note_differences",
    "read_config",
    "read_settings",
    "refuse_pickle",
    "report",
    "to_engine",
    "write_settings",
]
