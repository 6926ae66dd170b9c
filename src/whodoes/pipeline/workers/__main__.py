"""The program of a process that `launcher` starts."""

import gc
import pickle
import sys
from importlib import import_module

from whodoes.pipeline.process_tuning import skip_first_collection


def main() -> None:
    skip_first_collection()
    for module in sys.argv[1:]:
        import_module(module)
    try:
        sys.path[:], task = pickle.load(sys.stdin.buffer)
    except EOFError:  # the parent had no work for it, or has died
        return
    pickle.loads(task)()
    gc.freeze()  # or Python would search every module for cycles as it exits


if __name__ == "__main__":
    main()
