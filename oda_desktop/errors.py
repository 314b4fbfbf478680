"""The errors whose messages are written for people."""


class OdaError(Exception):
    """Something could not be done; the message names the cause and the remedy."""


class StoreError(OdaError):
    """Oda's own data could not be read or written."""


class Refusal(OdaError):
    """A step will not run. The message is the step's whole result."""


class FileError(OdaError):
    """A file cannot be used. The message is a reason, to stand after the file's name."""


def reason_for(error: OSError | OdaError) -> str:
    """The cause in words, without the error number or a temporary file's name."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return str(error)
