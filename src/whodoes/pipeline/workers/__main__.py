"""The program of a process that `launcher` starts."""

import pickle
import sys
from importlib import import_module


def main() -> None:
    for module in sys.argv[1:]:
        import_module(module)
    try:
        sys.path[:], task = pickle.load(sys.stdin.buffer)
    except EOFError:  # the parent had no work for it, or has died
        return
    pickle.loads(task)()


if __name__ == "__main__":
    main()
