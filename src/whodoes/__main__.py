"""The `whodoes` command. It imports nothing before it is ready for Ctrl-C."""

import gc
import sys

_INTERRUPTED = 130  # as shells report Ctrl-C


def main() -> None:
    try:
        from whodoes.pipeline.process_tuning import skip_first_collection

        skip_first_collection()
        from whodoes import cli

        cli.main()
    except (KeyboardInterrupt, Exception) as error:
        if not _is_interruption(error):
            raise
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # or Python would search every module for cycles as it exits


def _is_interruption(error: BaseException | None) -> bool:
    """A library that is interrupted while it loads may raise an error of its own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


if __name__ == "__main__":
    main()
