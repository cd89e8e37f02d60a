"""Compares built TensorFlow Lite C libraries with the tflite-runtime wheel that this Python has.

Each model runs on one thread, with and without XNNPACK, and every library takes its turn in each round.
Exits 1 if a library is slower than the wheel in a row, or gives other outputs.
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
from tflite_runtime import interpreter as wheel  # type: ignore[import-not-found, unused-ignore]

ROUNDS = 41
SECONDS_A_TURN = 0.04
# One file, timed against a copy of itself, differs by up to this.
NOISE = 0.02
# Compilers may add floats in another order.
FLOAT_TOLERANCE = 1e-5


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


def of_wheel(model: Path, xnnpack: bool) -> tuple[Contestant, bytes]:
    """Also returns the input, which is seeded noise."""
    resolver = wheel.OpResolverType.BUILTIN if xnnpack else wheel.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = wheel.Interpreter(str(model), num_threads=1, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    [tensor] = interpreter.get_input_details()
    noise = numpy.random.default_rng(1).integers(0, 256, tensor["shape"]).astype(tensor["dtype"])
    interpreter.set_tensor(tensor["index"], noise)
    interpreter.invoke()
    output = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    return Contestant(interpreter.invoke, output), noise.tobytes()


def of_library(path: Path, model: Path, xnnpack: bool, data: bytes, output_like: Any) -> Contestant:
    library = ctypes.CDLL(str(path.resolve()))

    def make(function: str, *arguments: object) -> ctypes.c_void_p:
        library_function = getattr(library, function)
        library_function.restype = ctypes.c_void_p
        return ctypes.c_void_p(library_function(*arguments) or sys.exit(f"{function} fails in {path}, on {model}"))

    def do(function: str, *arguments: object) -> None:
        if getattr(library, function)(*arguments) != 0:
            sys.exit(f"{function} fails in {path}, on {model}")

    options = make("TfLiteInterpreterOptionsCreate")
    library.TfLiteInterpreterOptionsSetNumThreads(options, 1)
    if xnnpack:
        library.TfLiteInterpreterOptionsAddDelegate(options, make("TfLiteXNNPackDelegateCreate", None))
    interpreter = make("TfLiteInterpreterCreate", make("TfLiteModelCreateFromFile", bytes(model)), options)
    do("TfLiteInterpreterAllocateTensors", interpreter)
    tensor = make("TfLiteInterpreterGetInputTensor", interpreter, 0)
    do("TfLiteTensorCopyFromBuffer", tensor, data, ctypes.c_size_t(len(data)))
    do("TfLiteInterpreterInvoke", interpreter)
    output = numpy.empty_like(output_like)
    tensor = make("TfLiteInterpreterGetOutputTensor", interpreter, 0)
    do("TfLiteTensorCopyToBuffer", tensor, ctypes.c_void_p(output.ctypes.data), ctypes.c_size_t(output.nbytes))
    return Contestant(partial(library.TfLiteInterpreterInvoke, interpreter), output)


def compare(libraries: list[Path], model: Path, xnnpack: bool) -> bool:
    """Prints a row for each library, and returns whether all met the goals."""
    peer, data = of_wheel(model, xnnpack)
    ours = [of_library(library, model, xnnpack, data, peer.output) for library in libraries]
    turns = [peer, *ours]
    for _ in range(ROUNDS):
        for contestant in turns:
            contestant.take_turn()
        turns.append(turns.pop(0))

    all_met = True
    for library, contestant in zip(libraries, ours):
        low, ratio, high = statistics.quantiles(mine / theirs for mine, theirs in zip(contestant.seconds, peer.seconds))
        difference = float(numpy.abs(contestant.output.astype(float) - peer.output).max())
        met = ratio <= 1 + NOISE and difference <= FLOAT_TOLERANCE
        all_met &= met
        cells = [
            model.stem,
            "on" if xnnpack else "off",
            str(library),
            f"{statistics.median(contestant.seconds) * 1000:.3f} ms",
            f"{statistics.median(peer.seconds) * 1000:.3f} ms",
            f"{ratio:.2f} ({low:.2f} to {high:.2f})",
            f"{difference:.1g}",
            "yes" if met else "no",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", type=Path, metavar="LIBRARY")
    parser.add_argument("--model", dest="models", action="append", required=True, type=Path, help="with one input; repeatable")
    arguments = parser.parse_args()
    for library in arguments.libraries:
        print(f"{library}: {library.stat().st_size:,} bytes")
    print("\n| Model | XNNPACK | Library | Time | The wheel's | Ratio (quartiles) | Outputs differ by | Met |\n" + "|---" * 8 + "|")
    results = [compare(arguments.libraries, model, xnnpack) for model in arguments.models for xnnpack in (False, True)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
