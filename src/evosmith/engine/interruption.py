"""Python sees Ctrl-C only on the main thread, between compiled calls. So that thread waits while another works."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from importlib import import_module

_runtime = import_module("numba._helperlib")
_SIGNAL_DELAY = 0.1  # Seconds; on Windows a signal does not end a wait


def interruptibly(work: Callable[[], None], cancel: Callable[[], None]) -> None:
    """Do the work. On Ctrl-C, call `cancel` and raise at once, leaving the step in progress to end by itself."""
    if threading.current_thread() is not threading.main_thread():
        work()
        return
    outcome, states = Future[list[object]](), _random_states()

    def beside() -> None:
        try:
            _restore(states)
            work()
            outcome.set_result(_random_states())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=beside, daemon=True).start()
        while not outcome.done():
            wait([outcome], _SIGNAL_DELAY)
    except BaseException:
        cancel()
        raise
    _restore(outcome.result())


def _generators() -> list[int]:
    """numba has two for each thread. A user's `@njit` objective that draws from them must find them as seeded."""
    return [_runtime.rnd_get_np_state_ptr(), _runtime.rnd_get_py_state_ptr()]


def _random_states() -> list[object]:
    return [_runtime.rnd_get_state(generator) for generator in _generators()]


def _restore(states: list[object]) -> None:
    for generator, state in zip(_generators(), states, strict=True):
        _runtime.rnd_set_state(generator, state)
