"""Numbers the names of a collection as they are read, so that each is held, and given its key, only once."""

from array import array
from collections.abc import Sequence

import numpy as np

from ..geodesy import Array
from ..tables.record_set import Texts
from .keys import AREA_KINDS, name_key, name_parts


class NameTable(dict[str, int]):
    """The number of each name. The columns that it makes share their values, so joining them is cheap."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._keys: list[str] = []
        self._number_of_key: dict[str, int] = {}
        self._key_of_name, self._is_small = array("i"), bytearray()

    def __missing__(self, name: str) -> int:
        key = name_key(name)
        key_number = self._number_of_key.setdefault(key, len(self._keys))
        if key_number == len(self._keys):
            self._keys.append(key)
            self._is_small.append(name_parts(key).kind not in AREA_KINDS)
        self._key_of_name.append(key_number)
        number = self[name] = len(self._names)
        self._names.append(name)
        return number

    def column(self, names: Sequence[str]) -> Texts:
        """The names as a column."""
        return Texts(np.fromiter(map(self.__getitem__, names), np.int32, len(names)), self._names)

    def keys_of(self, names: Texts) -> Texts:
        """The keys of a column that this table made."""
        return Texts(np.frombuffer(self._key_of_name, np.int32)[names.codes], self._keys)

    def is_small(self, keys: Texts) -> Array:
        """For each of its keys, False for a range, region, park or county."""
        return np.frombuffer(self._is_small, bool)[keys.codes]
