"""The `whodoes` command. It imports nothing before it is ready for Ctrl-C."""

import gc
import sys

_INTERRUPTED = 130  # as shells report Ctrl-C


def main() -> None:
    sys.unraisablehook = _repeat_interruption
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


def _repeat_interruption(event: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that falls inside a finalizer, so send it again after that."""
    if not isinstance(event.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(event)
        return
    import _thread
    import threading

    again = threading.Timer(0.05, _thread.interrupt_main)
    again.daemon = True
    again.start()


def _is_interruption(error: BaseException | None) -> bool:
    """A library that is interrupted while it loads may raise an error of its own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


if __name__ == "__main__":
    main()
