"""The one question that every kind of evidence answers."""

from typing import Protocol

from ..geodesy import Array


class Evidence(Protocol):
    """Many statements of one kind, such as "2 km north of Cabstand" or "in Ellis County", numbered from 0.

    A statement ties a specimen to something on the map. One of the two is known when the evidence is made, and the
    other is sought: the specimen when a description is georeferenced or checked, and the place when one is located.
    """

    def log_likelihood(self, statements: Array, points: Array) -> Array:
        """For each statement and the point beside it, how well they agree if what is sought lies at that point.

        `points` are earth-centred, and a statement may be repeated to try it at many. The result is the log of the
        specimen's density per km², or NaN where the map cannot tell.
        """
