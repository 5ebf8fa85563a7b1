"""The closed vocabulary of relations between a specimen and a place."""

RELATIONS = {
    "offset": "a distance and a bearing: 2 km N of X",
    "direction": "a bearing alone: north of X",
    "distance": "a distance alone: 3 mi from X",
    "near": "near, by, beside, next to, in the vicinity of",
    "at": "at X; the town of X",
    "in": "in, within; a tributary of",
    "on": "on, along",
    "above": "above, upstream from",
    "below": "below, downstream from",
    "behind": "behind",
    "opposite": "opposite, across from",
    "outside": "outside, beyond, past",
    "between": "between X and Y",
    "junction": "the junction or confluence of X and Y",
    "head": "the head or source of",
    "mouth": "the mouth, outlet or entrance of",
    "top": "the top or summit of",
    "base": "the base or foot of",
    "side": "a side, end, slope or shore of, with its bearing where one is given",
    "toward": "a destination or origin: on the road to X",
    "listed": "named with no relation",
}

IMPLICIT = frozenset({"listed", "toward"})
"""These do not relate the specimen to the place directly, so the published methods leave them out."""

PARTS = frozenset({"junction", "head", "mouth", "top", "base", "side"})

# An offset may also start from these, which are no relations.
SPOT = "spot"
"""Something unnamed at the place: "Kelby, 2 km N of the school"."""
TURNING = "turning"
"""Where the road to the place leaves another: "2 km N of the turnoff to Kelby"."""
