"""What the name of a band or a file says about its content."""

import re

POLARISATIONS = ("VV", "HH", "VH", "HV")
_POLARISATION = re.compile(r"(?<![a-z+])(vv|hh|vh|hv)(?![a-z+])", re.IGNORECASE)
_AUXILIARY = re.compile(
    "angle|inc|incidence|lia|linci|theta|phi|phase|coherence|ratio"  # geometry, and what is derived from the radar
    "|dem|dsm|elevation|height|bathymetry|area|date|anf|looks|noise|nesz|lat|lon|latitude|longitude"
    "|[a-z]*mask|ls|layover|shadow|quality|owi[a-z]*|wind[a-z]*"
    "|rgb|browse|preview|overview|quick|quicklook|ql|thumb|thumbnail|logo"
)
_FORM_WORDS = {"db": "db", "decibel": "db", "intensity": "intensity", "power": "intensity", "amplitude": "amplitude"}


def words_of(name: str) -> list[str]:
    """In lower case; `owiWindSpeed_2` has owi, wind and speed."""
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())


def find_polarisation(name: str) -> re.Match[str] | None:
    """The last one in the name."""
    return next(reversed(list(_POLARISATION.finditer(name))), None)


def polarisation_of(name: str) -> str | None:
    found = find_polarisation(name)
    return found[0].upper() if found else None


def is_auxiliary(name: str) -> bool:
    """Whether it names an angle, a height, a mask, a ratio, a browse picture or the like."""
    is_ratio = len({found.upper() for found in _POLARISATION.findall(name)}) > 1
    return is_ratio or any(_AUXILIARY.fullmatch(word) for word in words_of(name))


def stated_form(text: str) -> str | None:
    """From a band's unit and description."""
    words = words_of(text)
    return next((form for word, form in _FORM_WORDS.items() if word in words), None)
