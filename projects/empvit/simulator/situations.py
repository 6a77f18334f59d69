"""Everything that can happen in a simulated harbour, by name."""

from collections.abc import Callable
from functools import partial

from empvit.simulator import creatures, moorings, traffic, weather
from empvit.simulator.hulls import HULLS, Rng
from empvit.simulator.layout import Layout
from empvit.simulator.scene import Fleet, Scene

SITUATIONS: dict[str, Callable[[Layout, Fleet, Rng], Scene]] = {
    **{f"alone_{kind}": partial(traffic.alone, kind) for kind in HULLS},
    "yacht": partial(traffic.large, "yacht"),
    "trawler": partial(traffic.large, "trawler"),
    "birds": creatures.birds,
    "crossing": traffic.crossing,
    "berthing": moorings.berthing,
    "overtaking": traffic.overtaking,
    "slow_overtaking": traffic.slow_overtaking,
    "flocks": creatures.flocks,
    "convoy": traffic.convoy,
    "ducks": creatures.ducks,
    "tow": traffic.tow,
    "rain": partial(weather.rain, False),
    "boat_in_rain": partial(weather.rain, True),
    "stopping": traffic.stopping,
    "leaving": moorings.leaving,
    "coaster": partial(traffic.large, "coaster"),
    "walker": partial(creatures.people, False),
    "kayak": traffic.kayak,
    "walking_group": partial(creatures.people, True),
    "fast": traffic.fast,
    "swinging": moorings.swinging,
    "curving": traffic.curving,
    "tide": partial(weather.tide, False),
    "boat_at_low_tide": partial(weather.tide, True),
    "speeding_up": traffic.speeding_up,
}
