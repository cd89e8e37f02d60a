"""Compares built TensorFlow Lite C libraries with a published one, and with this Python's ai-edge-litert wheel.

Each runs each model on one thread with its default options, and takes its turn in each round.
Exits 1 if a built library is more than 5% behind the wheel, or gives another top class.
"""

import argparse
import ctypes
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy  # type: ignore[import-not-found, unused-ignore]
from ai_edge_litert import interpreter as wheel  # type: ignore[import-not-found, import-untyped, unused-ignore]

ROUNDS = 31
SECONDS_A_TURN = 0.04
MOST_BEHIND_THE_WHEEL = 1.05


@dataclass
class Contestant:
    """An interpreter that has its input, and has run once."""

    invoke: Callable[[], object]
    output: Any
    seconds: list[float] = field(default_factory=list)

    def take_turn(self) -> None:
        """Notes the median time of one run."""
        times = []
        deadline = time.perf_counter() + SECONDS_A_TURN
        while (start := time.perf_counter()) < deadline:
            self.invoke()
            times.append(time.perf_counter() - start)
        self.seconds.append(statistics.median(times))

    def time_over(self, other: "Contestant") -> float:
        """The median of the rounds' ratios."""
        return statistics.median(mine / theirs for mine, theirs in zip(self.seconds, other.seconds))

    def __str__(self) -> str:
        return f"{statistics.median(self.seconds) * 1000:.3f} ms"


def of_wheel(model: Path) -> tuple[Contestant, bytes]:
    """Also returns its input, which is seeded noise."""
    interpreter = wheel.Interpreter(str(model), num_threads=1)
    interpreter.allocate_tensors()
    [first], [last, *_] = interpreter.get_input_details(), interpreter.get_output_details()
    largest = 1 if first["dtype"] == numpy.float32 else 127
    noise = (numpy.random.default_rng(1).random(first["shape"]) * largest).astype(first["dtype"])
    interpreter.set_tensor(first["index"], noise)
    interpreter.invoke()
    return Contestant(interpreter.invoke, interpreter.get_tensor(last["index"])), noise.tobytes()


def of_library(path: Path, model: Path, noise: bytes, output_like: Any) -> Contestant:
    library = ctypes.CDLL(str(path.resolve()))

    def make(function: str, *arguments: object) -> ctypes.c_void_p:
        library_function = getattr(library, function)
        library_function.restype = ctypes.c_void_p
        return ctypes.c_void_p(library_function(*arguments) or sys.exit(f"{function} fails in {path}, on {model}"))

    def do(function: str, *arguments: object) -> None:
        if getattr(library, function)(*arguments) != 0:
            sys.exit(f"{function} fails in {path}, on {model}")

    interpreter = make("TfLiteInterpreterCreate", make("TfLiteModelCreateFromFile", bytes(model)), None)
    do("TfLiteInterpreterAllocateTensors", interpreter)
    tensor = make("TfLiteInterpreterGetInputTensor", interpreter, 0)
    do("TfLiteTensorCopyFromBuffer", tensor, noise, ctypes.c_size_t(len(noise)))
    do("TfLiteInterpreterInvoke", interpreter)
    output = numpy.empty_like(output_like)
    tensor = make("TfLiteInterpreterGetOutputTensor", interpreter, 0)
    do("TfLiteTensorCopyToBuffer", tensor, ctypes.c_void_p(output.ctypes.data), ctypes.c_size_t(output.nbytes))
    return Contestant(partial(library.TfLiteInterpreterInvoke, interpreter), output)


def compare(libraries: list[Path], published: Path, model: Path) -> bool:
    """Prints a row for each library, and returns whether all met the goals."""
    python, noise = of_wheel(model)
    peer, *ours = [of_library(library, model, noise, python.output) for library in [published, *libraries]]
    turns = [python, peer, *ours]
    for _ in range(ROUNDS):
        for contestant in turns:
            contestant.take_turn()
        turns.append(turns.pop(0))

    all_met = True
    for library, built in zip(libraries, ours):
        has_same_class = bool(built.output.argmax() == python.output.argmax())
        met = has_same_class and built.time_over(python) <= MOST_BEHIND_THE_WHEEL
        all_met &= met
        speeds = [f"{other}, {other.time_over(built):.2f}×" for other in (peer, python)]
        print(f"| {model.stem} | {library} | {built} | {' | '.join(speeds)} | {'yes' if met else 'no'} |", flush=True)
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", type=Path, metavar="LIBRARY")
    parser.add_argument("--published", required=True, type=Path, metavar="LIBRARY")
    parser.add_argument("--model", dest="models", action="append", required=True, type=Path, help="with one input; repeatable")
    arguments = parser.parse_args()
    print("| Model | Library | Time | The published library's | The wheel's | Met |\n" + "|---" * 6 + "|")
    results = [compare(arguments.libraries, arguments.published, model) for model in arguments.models]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
