"""`hash()` as 64-bit CPython computes it with `PYTHONHASHSEED=0`, on any interpreter."""

from __future__ import annotations

import _imp
import math
import numbers
import opcode
import sys
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import cache
from types import CodeType
from typing import Any

from .library import is_library_path

MODULUS = 2**61 - 1
_MASK = 2**64 - 1
_NONE_HASH = 0xFCA86420
_INFINITY_HASH = 314159
_XXHASH_PRIMES = (11400714785074694791, 14029467366897019727, 2870177450012600261)
_STORE_OPCODES = {opcode.opmap["STORE_ATTR"], opcode.opmap["STORE_SUBSCR"]}

native_hash = hash


def hash_for_caller(value: Any, /) -> int:
    """Replaces the built-in `hash`.

    A `__hash__` method that the interpreter calls for a dict or a set gets the native hash. An
    object that equals a string or a tuple then still finds it in a dict.
    """
    caller = sys._getframe(1)
    code = caller.f_code
    if code.co_name == "__hash__":
        outer = caller.f_back
        if outer is None or outer.f_code is not _call_hash_method.__code__ or _stores_state(code):
            return native_hash(value)
    elif "hash" in code.co_name and is_library_path(code.co_filename):
        # Such as the helper that `Fraction.__hash__` calls.
        return native_hash(value)
    return compute_hash(value)


@cache
def _stores_state(code: CodeType) -> bool:
    """A `__hash__` that caches its result must compute the same one for every caller."""
    return not _STORE_OPCODES.isdisjoint(code.co_code[::2]) or any(
        "setattr" in name for name in code.co_names
    )


def compute_hash(value: Any) -> int:
    """An object that is hashed by its address has its native hash."""
    hasher = _HASHERS.get(type(value)) or _find_hasher(value)
    result = hasher(value)
    return -2 if result == -1 else result


def _find_hasher(value: Any) -> Callable[[Any], int]:
    # This also raises the TypeError for a value that is not hashable.
    own_hash = native_hash(value)
    for base in type(value).__mro__:
        if base in _HASHERS and own_hash == vars(base)["__hash__"](value):
            return _HASHERS[base]
    if isinstance(value, numbers.Number) and hasattr(value, "as_integer_ratio"):
        return _hash_real
    return _call_hash_method


def _call_hash_method(value: Any) -> int:
    result = int(value.__class__.__hash__(value))
    return result if -(2**63) <= result < 2**63 else _hash_int(result)


def _to_signed(value: int) -> int:
    return ((value + 2**63) & _MASK) - 2**63


def _hash_int(value: int) -> int:
    magnitude = int.__abs__(value) % MODULUS
    return -magnitude if value < 0 else magnitude


def _hash_real(value: Any) -> int:
    try:
        numerator, denominator = value.as_integer_ratio()
    except ValueError:
        # It is a NaN, which is hashed by its address.
        return native_hash(value)
    except OverflowError:
        return int(math.copysign(_INFINITY_HASH, value))
    magnitude: int = abs(numerator) * pow(denominator, -1, MODULUS) % MODULUS
    return -magnitude if numerator < 0 else magnitude


def _hash_complex(value: complex) -> int:
    return _to_signed(compute_hash(value.real) + 1000003 * compute_hash(value.imag))


def _hash_bytes(value: bytes) -> int:
    # With the key 0, the hash of bytecode files is the SipHash-1-3 that 64-bit CPython uses.
    return int.from_bytes(_imp.source_hash(0, value), "little", signed=True) if value else 0


def _hash_str(value: str) -> int:
    """CPython hashes code points at the narrowest width that fits all of them."""
    if value.isascii():
        return _hash_bytes(value.encode())
    widest = max(value)
    encoding = "latin-1" if widest <= "\xff" else "utf-16-le" if widest <= "\uffff" else "utf-32-le"
    return _hash_bytes(value.encode(encoding, "surrogatepass"))


def _hash_tuple(value: tuple[Any, ...]) -> int:
    multiplier, item_multiplier, seed = _XXHASH_PRIMES
    result = seed
    for item in value:
        result = (result + compute_hash(item) * item_multiplier) & _MASK
        result = ((result << 31 | result >> 33) & _MASK) * multiplier
    return _to_signed(result + (len(value) ^ seed ^ 3527539))


def _hash_frozenset(value: frozenset[Any]) -> int:
    result = (len(value) + 1) * 1927868237
    for item_hash in map(compute_hash, value):
        result ^= (item_hash ^ 89869747 ^ item_hash << 16) * 3644798167
    result &= _MASK
    return _to_signed((result ^ result >> 11 ^ result >> 25) * 69069 + 907133923)


def _hash_timedelta(value: timedelta) -> int:
    return _hash_tuple((value.days, value.seconds, value.microseconds))


def _hash_pickled_state(base: Any, value: Any) -> int:
    return _hash_bytes(base.__reduce__(value)[1][0])


def _hash_datetime(value: datetime) -> int:
    offset = value.replace(fold=0).utcoffset()
    if offset is None:
        return _hash_pickled_state(datetime, value)
    # `datetime.min` is the day with ordinal 1.
    return _hash_timedelta(value.replace(tzinfo=None) - datetime.min + timedelta(1) - offset)


def _hash_time(value: time) -> int:
    return _hash_pickled_state(time, value) if value.utcoffset() is None else native_hash(value)


_HASHERS: dict[type, Callable[[Any], int]] = {
    type(None): lambda _: _NONE_HASH,
    int: _hash_int,
    float: _hash_real,
    complex: _hash_complex,
    str: _hash_str,
    bytes: _hash_bytes,
    tuple: _hash_tuple,
    frozenset: _hash_frozenset,
    date: lambda value: _hash_pickled_state(date, value),
    datetime: _hash_datetime,
    time: _hash_time,
    timedelta: _hash_timedelta,
}
