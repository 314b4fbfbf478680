"""DataMind Oda: a chat companion whose every file edit can be seen and taken back."""

from oda_desktop.chat.oda import Oda
from oda_desktop.errors import OdaError

__all__ = ["Oda", "OdaError"]
