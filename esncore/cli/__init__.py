"""The `esncore` command. Each subcommand loads only what it needs."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = ("run", "apply", "sweep", "reproduce", "publish")


def main(argv: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if argv is None else argv)
    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "serve"
    _write_any_character()
    try:
        import_module(f"{__name__}.{command}").main(arguments)
    except ValueError as error:
        sys.exit(f"esncore: {' '.join(str(error).split())}")
    except BrokenPipeError:  # as with `| head`
        sys.stdout = None
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        sys.exit(f"esncore: {error.strerror or error}{place}.")
    except KeyboardInterrupt:
        print("esncore: stopped.", file=sys.stderr)
        sys.exit(130)


def _write_any_character() -> None:
    """Windows gives files and pipes a code page that lacks Š, λ and −, so they get UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
