"""What leans on Numba's internals: bundles passed as one pointer, linked kernels, and calls by address."""

import copy
import ctypes
import gc

import numba
import numpy as np
import pytest
from numba.core.types import BaseFunction

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix, Vectors
from sandbox.physics.cache import CHECKED
from sandbox.physics.compiler import _OPTIONS, YOUNG_OBJECTS, address_of, argument_types
from sandbox.physics.internals import linking
from sandbox.physics.internals.calls import call_entry, call_routine
from sandbox.physics.internals.pipeline import KernelCompiler
from sandbox.physics.internals.sums import LANES, sum_rows


class Inner(Bundle):
    counts: Ints
    flag: bool


class Outer(Bundle):
    scale: float
    vectors: Vectors
    table: Matrix
    inner: Inner


def pick(values: Floats, index: int) -> float:
    return values[index]


linking.make_callable(pick, lambda _: pick, force_inline=False)
uncached = numba.njit(pipeline_class=KernelCompiler, **_OPTIONS)


@uncached
def count_up(inner: Inner, index: int) -> int:
    inner.counts[index] += 1
    return inner.counts[index]


@uncached
def read_all(outer, routine, entry, index):
    outer.vectors[1, 2] = outer.scale * pick(outer.table[1], index) * outer.inner.flag
    return call_routine(routine, (outer.table[0],)), call_entry(entry, (outer.inner, 2 - index))


@ctypes.CFUNCTYPE(ctypes.c_double, ctypes.POINTER(ctypes.c_double))
def second_entry(numbers):
    return numbers[1]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(linking, "CACHE_FOLDER", tmp_path)
    monkeypatch.setattr(linking, "_COMPILED", {})
    linking.compile_kernel.cache_clear()


def call(outer, index=1):
    return read_all(outer, ctypes.cast(second_entry, ctypes.c_void_p).value, address_of(count_up), index)


def bundle():
    return Outer(0.5, np.zeros((2, 3)), np.arange(8.0).reshape(2, 4), Inner(np.array([3, 4]), True))


def test_a_kernel_reads_and_writes_every_kind_of_field_and_calls_by_address():
    outer = bundle()
    assert call(outer) == (1.0, 5)
    assert outer.vectors[1].tolist() == [0, 0, 2.5]


def test_the_chosen_rows_are_summed_at_any_length_and_nothing_else_is_written():
    rows, chosen, weights = np.random.default_rng(1).normal(size=(5, 80)), np.array([1, 4, 0]), np.array([2, -0.3, 9])
    summed = uncached(lambda a, b, c, d, e, f, g: sum_rows(a, b, c, d, e, f, g))
    for length in range(LANES, 80):
        for base, start in ((rows[2], rows[2]), (rows[2, :0], 0)):
            summed((out := np.ones(80))[:length], base, 0.7, rows, chosen, weights, 2)
            assert out[:length].tolist() == (start + 0.7 * (2 * rows[1] - 0.3 * rows[4]))[:length].tolist()
            assert (out[length:] == 1).all()


def test_a_copy_of_a_bundle_points_at_its_own_arrays():
    call(outer := bundle())
    assert call(copy.deepcopy(outer)) == (1.0, 6)
    assert outer.inner.counts.tolist() == [3, 5]


@pytest.mark.skipif(not CHECKED, reason="needs SANDBOX_CHECKED=1, as `make test` gives it")
@pytest.mark.parametrize("index", [4, 0], ids=["in a kernel", "in an entry called by address"])
def test_checked_kernels_raise_for_an_index_out_of_bounds(index):
    with pytest.raises(IndexError):
        call(bundle(), index)


def test_a_kernel_that_another_process_compiled_is_linked_with_all_that_it_calls(monkeypatch):
    def double(values: Floats) -> float:
        return 2 * pick(values, 1)

    linking.make_callable(double, lambda _: double, force_inline=False)
    linking.compile_kernel(double, argument_types(double), False)  # as a precompiling process does, outside any entry
    monkeypatch.setattr(linking, "_COMPILED", {})
    linking.compile_kernel.cache_clear()
    assert uncached(lambda values: double(values))(np.arange(3.0)) == 2


def test_numba_is_left_as_it_was_for_a_users_own_code():
    call(bundle())
    assert BaseFunction.get_call_type.__module__.startswith("numba")
    assert gc.get_threshold()[0] < YOUNG_OBJECTS
