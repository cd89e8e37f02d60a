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
# The ratio of one file to a copy of itself stays within this of 1.
NOISE = 0.01
# Kernels may add floats in another order.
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


@dataclass
class Task:
    model: Path
    xnnpack: bool
    input: bytes
    # What one step of the output stands for.
    output_scale: float
    # The wheel gives XNNPACK no int8 operators, and its own kernels round otherwise. Then only the top class must agree.
    rounds_otherwise: bool


def of_wheel(model: Path, xnnpack: bool) -> tuple[Contestant, Task]:
    """The input is seeded noise."""
    resolver = wheel.OpResolverType.BUILTIN if xnnpack else wheel.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = wheel.Interpreter(str(model), num_threads=1, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    [first], [last, *_] = interpreter.get_input_details(), interpreter.get_output_details()
    largest = 1 if first["dtype"] == numpy.float32 else 127
    noise = (numpy.random.default_rng(1).random(first["shape"]) * largest).astype(first["dtype"])
    interpreter.set_tensor(first["index"], noise)
    interpreter.invoke()
    has_int8 = any(tensor["dtype"] == numpy.int8 for tensor in interpreter.get_tensor_details())
    task = Task(model, xnnpack, noise.tobytes(), last["quantization"][0] or 1, xnnpack and has_int8)
    return Contestant(interpreter.invoke, interpreter.get_tensor(last["index"])), task


def of_library(path: Path, task: Task, output_like: Any) -> Contestant:
    model = task.model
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
    if task.xnnpack:
        library.TfLiteInterpreterOptionsAddDelegate(options, make("TfLiteXNNPackDelegateCreate", None))
    interpreter = make("TfLiteInterpreterCreate", make("TfLiteModelCreateFromFile", bytes(model)), options)
    do("TfLiteInterpreterAllocateTensors", interpreter)
    tensor = make("TfLiteInterpreterGetInputTensor", interpreter, 0)
    do("TfLiteTensorCopyFromBuffer", tensor, task.input, ctypes.c_size_t(len(task.input)))
    do("TfLiteInterpreterInvoke", interpreter)
    output = numpy.empty_like(output_like)
    tensor = make("TfLiteInterpreterGetOutputTensor", interpreter, 0)
    do("TfLiteTensorCopyToBuffer", tensor, ctypes.c_void_p(output.ctypes.data), ctypes.c_size_t(output.nbytes))
    return Contestant(partial(library.TfLiteInterpreterInvoke, interpreter), output)


def compare(libraries: list[Path], model: Path, xnnpack: bool) -> bool:
    """Prints a row for each library, and returns whether all met the goals."""
    peer, task = of_wheel(model, xnnpack)
    ours = [of_library(library, task, peer.output) for library in libraries]
    turns = [peer, *ours]
    for _ in range(ROUNDS):
        for contestant in turns:
            contestant.take_turn()
        turns.append(turns.pop(0))

    all_met = True
    for library, contestant in zip(libraries, ours):
        low, ratio, high = statistics.quantiles(mine / theirs for mine, theirs in zip(contestant.seconds, peer.seconds))
        difference = float(numpy.abs(contestant.output.astype(float) - peer.output).max()) * task.output_scale
        has_same_class = contestant.output.argmax() == peer.output.argmax()
        agrees = has_same_class if task.rounds_otherwise else difference <= FLOAT_TOLERANCE
        met = ratio <= 1 + NOISE and bool(agrees)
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
