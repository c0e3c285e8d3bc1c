"""What runs in the traced program's process: `python recorder.py LOG (SCRIPT | -m MODULE) ...`.

It is a script, and imports only a few modules of the standard library, so the program finds the
interpreter as it would without it. The counts are kept in a mapped file, where they outlast any
end of the process. The file is a list of entries, each a `HEAD` and then a marshalled tuple.
"""

import atexit
import builtins
import marshal
import mmap
import os
import runpy
import struct
import sys
from _thread import allocate_lock, get_ident
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from time import perf_counter
from types import ModuleType
from typing import Any

LOG_BYTES = 2**26  # about 300,000 distinct calls. Only the part in use takes memory
# The length of the tuple; the calls; those of them that were timed; their seconds; and the seconds
# of the first call, which is in neither of the last two.
HEAD = struct.Struct("5d")
_CALLS, _TIMED, _SECONDS, _FIRST = 1, 2, 3, 4
# The first entries, whose tuples are empty: calls that found the log full, and child processes.
OVERFLOW, CHILDREN = 0, 1

LIBRARIES = ("numpy.fft", "scipy.fft", "torch.fft", "cupy.fft", "clbench.fft")
_FOURIER = [f"{way}{real}fft{n}" for way in ("", "i") for real in ("", "r", "h") for n in " 2n"]
_REAL = [f"{way}{kind}{n}" for way in ("", "i") for kind in ("dct", "dst") for n in " n"]
_OTHERS = ["fftconvolve", "fht", "ifht", "stft", "istft", "spectrogram", "welch"]
_FUNCTIONS = frozenset(name.strip() for name in _FOURIER + _REAL + _OTHERS)
# A module that tells of transforms which pass through none of these functions, and their name.
_UNSEEN = {
    "clbench.fft.functions.plan": "clbench.fft.Plan",
    "clbench.fft.functions.convolution": "clbench.fft.Convolution",
    **{name: name for name in ("scipy.fftpack", "cupyx.scipy.fft", "pyfftw", "mkl_fft", "ducc0")},
    **{name: name for name in ("pyvkfft", "jax", "tensorflow")},
}
_INPUTS = ("a", "x", "input", "in1")
_ARRAYS = frozenset((*_INPUTS, "in2", "out"))
_CONVOLVED = ("in1", "in2", "mode", "axes")
_SIMPLE = (type(None), bool, int, str)
_BRIEF_CHILD_S = 0.03  # of CPU time. A child that took less, such as `uname`, hides nothing
_INSTALLED = (
    os.path.dirname(os.__file__) + os.sep,
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    "<frozen",
)


class Log:
    def __init__(self, path: str) -> None:
        with open(path, "r+b") as file:
            self._map = mmap.mmap(file.fileno(), LOG_BYTES)
        self.numbers: Any = memoryview(self._map).cast("d")
        self.places: dict[object, int] = {}  # of each distinct call's `HEAD`, in `numbers`
        self.busy: set[int] = set()  # the threads that are inside a call
        self.main_thread = get_ident()
        self.is_child = False
        self._end, self._lock = 0, allocate_lock()
        self._fixed = [self.add(number, ()) for number in (OVERFLOW, CHILDREN)]

    def add(self, key: object, entry: tuple[Any, ...]) -> int:
        data = marshal.dumps(entry)
        data += bytes(-len(data) % 8)
        with self._lock:
            if key not in self.places:
                start, end = self._end, self._end + HEAD.size + len(data)
                if end + HEAD.size > LOG_BYTES:
                    return self._fixed[OVERFLOW]
                self._map[start + HEAD.size : end] = data
                self.numbers[start // 8] = len(data)  # last, so that no entry is seen in part
                self.places[key], self._end = start // 8, end
            return self.places[key]

    def add_call(self, key: tuple[Any, ...], result: object) -> int:
        try:
            return self.add(key, (*key, _form(result)))
        except Exception:  # noqa: BLE001 - a strange result is still the program's
            return self.add(key, (*key[:-1], None, None))

    def note_child(self) -> None:
        self.numbers[self._fixed[CHILDREN] + _CALLS] = 1

    def forked(self) -> None:
        self.is_child = True
        self.note_child()

    def close(self) -> None:
        if self.is_child:
            return
        names, times = list(sys.modules), os.times()
        spawns = any(name.startswith("multiprocessing.popen_") for name in names)
        if spawns or times.children_user + times.children_system > _BRIEF_CHILD_S:
            self.note_child()
        for name in _UNSEEN.keys() & names:
            self.add(name, (_UNSEEN[name],))


class Traced:
    """Stands for a function. It equals it too, since libraries look functions up in tables."""

    def __init__(self, function: Callable[..., Any], library: str, name: str, log: Log) -> None:
        for attribute, value in getattr(function, "__dict__", {}).items():
            setattr(self, attribute, value)
        self.__wrapped__, self.__doc__ = function, function.__doc__
        self.__module__, self.__name__, self.__qualname__ = library, name, name
        self._log, self._name = log, f"{library}.{name}"
        self._workers = getattr(sys.modules[library], "get_workers", int)
        self._may_queue = library not in ("numpy.fft", "scipy.fft")
        # torch.compile reads this code as a part of the program's, and must find just the call.
        compiler = sys.modules.get("torch.compiler") if library == "torch.fft" else None
        self._is_compiling = getattr(compiler, "is_compiling", bool)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if self._is_compiling():
            return self.__wrapped__(*args, **keywords)
        log, thread = self._log, get_ident()
        if thread in log.busy or log.is_child:
            return self.__wrapped__(*args, **keywords)
        log.busy.add(thread)
        try:
            key, wait = self._described(args, keywords, thread == log.main_thread)
            place = log.places.get(key)
            count = int(log.numbers[place + _CALLS]) if wait and place else 0
            # A device's time is known only by waiting for it, so just a few calls are timed there.
            is_timed = not wait or (not count & (count - 1) and wait())
            start = perf_counter()
            result = self.__wrapped__(*args, **keywords)
            if wait and is_timed:
                wait()
            seconds = perf_counter() - start
            if key is None:
                return result
            if place is None:
                place = log.add_call(key, result)
            numbers = log.numbers
            numbers[place + _CALLS] += 1
            if numbers[place + _CALLS] == 1:
                numbers[place + _FIRST] = seconds
            elif is_timed:
                numbers[place + _TIMED] += 1
                numbers[place + _SECONDS] += seconds
            return result
        finally:
            log.busy.discard(thread)

    def _described(
        self, args: tuple[Any, ...], keywords: dict[str, Any], in_main_thread: bool
    ) -> tuple[tuple[Any, ...] | None, Callable[[], bool] | None]:
        """What tells this call from others, and how to wait for its device if it has one."""
        if not (site := _site()):
            return None, None
        try:
            x = args[0] if args else next(keywords[name] for name in _INPUTS if name in keywords)
            wait = _waiter(x) if self._may_queue else None
            if self.__name__ == "fftconvolve":
                args, keywords = (), dict(zip(_CONVOLVED, args, strict=False)) | keywords
            rest = tuple(map(_plain, args[1:])) if len(args) > 1 else ()
            named = tuple(map(_plain_keyword, keywords.items())) if keywords else ()
            call: object = _form(x), rest, named, self._workers(), bool(wait)
        except Exception:  # noqa: BLE001 - whatever the arguments are, the call itself must go on
            call = wait = None
        return (self._name, site, in_main_thread, call), wait


_dtype_names: dict[object, str] = {}


def _form(x: Any) -> tuple[str, tuple[int, ...], str]:
    """An array's package, shape and dtype."""
    try:
        shape, dtype = x.shape, x.dtype
    except AttributeError:
        shape, dtype, row = (), "", x
        while type(row) in (list, tuple, range) and row and len(shape) < 64:
            shape, row = (*shape, len(row)), row[0]
    if type(shape) is not tuple or (shape and type(shape[0]) is not int):
        shape = tuple(n if type(n) is int else 0 for n in shape) if isinstance(shape, tuple) else ()
    name = _dtype_names.get(dtype) or _dtype_names.setdefault(dtype, str(dtype))
    return type(x).__module__, shape, name


def _plain_keyword(pair: tuple[str, Any]) -> tuple[str, object]:
    name, value = pair
    return name, _form(value) if name in _ARRAYS else _plain(value)


def _plain(value: Any) -> object:
    """An argument as plain data. The key must keep no array alive, and use up no iterator."""
    if type(value) in _SIMPLE:
        return value
    shape = getattr(value, "shape", None)
    is_numbers = type(value).__module__ == "numpy" and value.dtype.kind in "iu" and value.size < 17
    if is_numbers:
        return _plain(value.tolist())
    if isinstance(value, list | tuple | range) and len(value) < 17:
        return tuple(map(_plain, value))
    return "?" if shape is None and not isinstance(value, list | tuple) else _form(value)


def _waiter(x: Any) -> Callable[[], bool] | None:
    """It tells whether it could wait, which it must not while CUDA captures a graph."""
    modules: Any = sys.modules
    if getattr(x, "is_cuda", False) is True:
        cuda = modules["torch"].cuda
        return lambda: not (cuda.is_current_stream_capturing() or cuda.synchronize(x.device))
    package = type(x).__module__.partition(".")[0]
    if package == "cupy":
        stream = modules["cupy"].cuda.get_current_stream()
        return lambda: not (stream.is_capturing() or stream.synchronize())
    if package in ("clbench", "pyopencl"):
        finish = (x.device if package == "clbench" else x).queue.finish
        return lambda: not finish()
    return None


_is_installed: dict[str, bool] = {}


def _site() -> tuple[str, int, str] | None:
    """The innermost line of the program's own, and the library's function that it called, if any.

    None for the transforms that clbench makes for itself, as to check a plan.
    """
    try:
        frame = caller = sys._getframe(3)
    except ValueError:  # called straight from C
        return "", 0, ""
    through = ""
    while True:
        file = frame.f_code.co_filename
        if (installed := _is_installed.get(file)) is None:
            in_package = "site-packages" in file or "dist-packages" in file
            installed = _is_installed[file] = in_package or file.startswith(_INSTALLED)
        if not installed:
            return file, frame.f_lineno, through
        if frame is caller and file.startswith(_INSTALLED[1]):
            return None
        if not frame.f_back:
            return caller.f_code.co_filename, caller.f_lineno, ""
        through, frame = frame.f_code.co_name, frame.f_back


class Finder:
    """Replaces a library's functions as soon as it is imported, before anyone can hold one."""

    def __init__(self, log: Log) -> None:
        self._log = log

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # torch's own tables must get the real functions, so it is left alone until it has loaded.
        library = "torch.fft" if name == "torch" else name
        if library not in LIBRARIES or name == "torch.fft":
            return None
        others = (one for one in sys.meta_path if one is not self and hasattr(one, "find_spec"))
        spec = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name and library in sys.modules:
                    self.replace(library)

            spec.loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec

    def replace(self, library: str) -> None:
        names = vars(sys.modules[library])

        def traced(name: str, found: Any) -> Any:
            if name in _FUNCTIONS and callable(found) and not isinstance(found, Traced):
                found = names[name] = Traced(found, library, name, self._log)
                if scripts := library == "torch.fft" and sys.modules.get("torch.jit._builtins"):
                    scripts._register_builtin(found, f"aten::fft_{name}")
            return found

        for name in _FUNCTIONS & names.keys():
            traced(name, names[name])
        if lazy := names.get("__getattr__"):
            names["__getattr__"] = lambda name: traced(name, lazy(name))


def _run(words: list[str]) -> None:
    """As `python` would with these arguments, in a `__main__` of the program's own."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__builtins__=builtins, __annotations__={})
    run_module = runpy._run_module_as_main  # type: ignore[attr-defined]
    path = os.path.abspath(words[0])
    first = slice(0 if sys.flags.safe_path else 1)  # this script's folder, if Python added it
    if words[0] == "-m":
        sys.argv[:] = ["-m", *words[2:]]
        sys.path[first] = [os.getcwd()][first]
        run_module(words[1])
    elif os.path.isdir(path) or path.endswith((".zip", ".pyz")):
        sys.argv[:], sys.path[first] = words, [path]
        run_module("__main__", alter_argv=False)
    else:
        sys.argv[:] = words
        sys.path[first] = [os.path.dirname(os.path.realpath(path))][first]
        loader = SourceFileLoader("__main__", path)
        vars(main).update(__file__=path, __cached__=None, __loader__=loader)
        exec(compile(loader.get_data(path), path, "exec", dont_inherit=True), vars(main))


def _without_own_frames(traceback: Any) -> Any:
    kept, first = [], None
    while traceback:
        kept += [traceback] * (traceback.tb_frame.f_globals is not globals())
        traceback = traceback.tb_next
    for one in reversed(kept):
        one.tb_next, first = first, one
    return first


def _record(log_path: str, *words: str) -> None:
    log = Log(log_path)
    atexit.register(log.close)
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=log.forked)
    sys.meta_path.insert(0, finder := Finder(log))
    for library in sys.modules.keys() & LIBRARIES:  # a `sitecustomize` may have imported it
        finder.replace(library)
    try:
        _run(list(words))
    except SystemExit:
        raise
    except BaseException as error:  # noqa: BLE001
        uncaught = error
    else:
        return
    uncaught.__traceback__ = _without_own_frames(uncaught.__traceback__)
    sys.excepthook(type(uncaught), uncaught, uncaught.__traceback__)
    sys.exit(130 if isinstance(uncaught, KeyboardInterrupt) else 1)


if __name__ == "__main__":
    _own_module = sys.modules["__main__"]  # the program's takes its place
    _record(*sys.argv[1:])
