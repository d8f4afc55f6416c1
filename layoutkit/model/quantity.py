"""Numbers as people type them, and as exact fractions."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Real
from typing import Annotated, TypeVar

from pydantic import BeforeValidator

from layoutkit.model.files import shortened

MIN_RATE, MAX_RATE = 1e-6, 1e9

_PER_MINUTE = {
    **dict.fromkeys(("s", "sec", "second"), Fraction(60)),
    **dict.fromkeys(("", "m", "min", "minute", "spm"), Fraction(1)),
    **dict.fromkeys(("h", "hr", "hour"), Fraction(1, 60)),
}
_RATE = re.compile(
    r"(?P<number>[-+]?(?:\d[\d,_]*\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?(?:/\d+)?) ?(?P<thousands>k)?"
    r"(?: ?(?:items?|units?|i)? ?(?:/|per |an? ) ?(?P<unit>[a-z]+)| ?(?P<spm>spm))?"
)
_BELTS = re.compile(r"(?P<count>[\d.,/]+)?\s*(?:x\s+)?(?:full\s+)?(?P<tier>.*?)[\s_-]*(?P<unit>belt|lane)s?")
_WATTS = re.compile(r"(?P<number>.+?) ?(?P<prefix>k|m|g|kilo|mega|giga)?(?:w|watts?)")
_PREFIXES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_LEAST_WATTS, _MOST_WATTS = 1e3, 1e12
_EXAMPLES = "Write it like 90, 90/min, 1.5/s or 5400/h."

_Rate = TypeVar("_Rate", float, Fraction)


def exact(number: float) -> Fraction:
    """The fraction that a float stands for: 0.1 is 1/10, and 5 / 3 is 5/3."""
    simple = Fraction(number).limit_denominator(10**6)
    return simple if float(simple) == number else Fraction(str(number))


def parse_rate(rate: object) -> float:
    """A positive rate a minute. A bare number is per minute already."""
    shown = shortened(repr(rate), 40)
    if isinstance(rate, bool) or not isinstance(rate, str | Real):
        raise ValueError(f"The rate {shown} is not a number. {_EXAMPLES}")
    number = _parse_rate_text(rate) if isinstance(rate, str) else rate
    if number is None or number != number:
        raise ValueError(f"The rate {shown} is not a number. {_EXAMPLES}")
    if number <= 0:
        raise ValueError(f"The rate {shown} must be above zero. {_EXAMPLES}")
    if number < MIN_RATE or not number <= MAX_RATE:
        raise ValueError(f"The rate {shown} is out of range. Give one from {MIN_RATE:f} to {MAX_RATE:,.0f} a minute.")
    return float(number)


def in_watts(amount: object) -> bool:
    """Whether it is text such as "40MW"."""
    return (
        isinstance(amount, str)
        and re.fullmatch(r"[^a-z]+(e\d+)? ?[a-z]{0,4}w(atts?)?", amount.strip().lower()) is not None
    )


def parse_watts(amount: object) -> float:
    """A power needs its unit: a bare 40 could be watts or megawatts."""
    match = _WATTS.fullmatch(amount.strip().lower()) if isinstance(amount, str) and len(amount) < 100 else None
    number = _parse_rate_text(match["number"]) if match and in_watts(amount) else None
    if match is None or number is None:
        raise ValueError(
            f"The power {shortened(repr(amount), 40)} has no number and unit. Write it like 40MW or 1.2GW."
        )
    watts = number * _PREFIXES[(match["prefix"] or "")[:1]]
    if not _LEAST_WATTS <= watts <= _MOST_WATTS:
        raise ValueError(f"The power {shortened(repr(amount), 40)} is out of range. Give one from 1kW to 1000GW.")
    return float(watts)


def belts_in(amount: object) -> re.Match[str] | None:
    """The `count`, `tier` and `unit` of an amount such as "2 red belts" or "yellow lane"."""
    return _BELTS.fullmatch(amount.strip().lower()[:100]) if isinstance(amount, str) else None


def _rate_or_belts(amount: object) -> object:
    return amount if belts_in(amount) or in_watts(amount) else parse_rate(amount)


def _parse_rate_text(text: str) -> Fraction | None:
    match = _RATE.fullmatch(" ".join(text.lower().split())) if len(text) < 100 else None
    if not match:
        return None
    unit = match["unit"] or ""
    per_minute = _PER_MINUTE.get(unit) or _PER_MINUTE.get(unit.removesuffix("s"))
    number = _without_commas(match["number"])
    try:
        return per_minute and Fraction(number) * (1000 if match["thousands"] else 1) * per_minute
    except (ZeroDivisionError, ValueError):
        return None


def _without_commas(number: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
        whole, decimal = number.replace(",", ""), number.replace(",", ".").rstrip("0").rstrip(".")
        raise ValueError(f"The comma in '{number}' could mean {whole} or {decimal}. Write it without a comma.")
    grouped = re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", number) and not number.startswith("0")
    return number.replace(",", "" if grouped else ".")


def _parse_bonus(bonus: object) -> object:
    if isinstance(bonus, str) and bonus.strip().endswith("%"):
        return float(bonus.strip().removesuffix("%")) / 100
    return bonus


def figure(number: float | Fraction) -> str:
    """A number for people to read: two decimals at most, or three digits of a small one."""
    return f"{float(number):,.2f}".rstrip("0").rstrip(".") if abs(float(number)) >= 1 else f"{float(number):.3g}"


def rough(number: float) -> str:
    """An estimate for people to read: whole from 100 up, and three digits below that."""
    return f"{number:,.0f}" if abs(number) >= 100 else figure(float(f"{round(number, 4) + 0.0:.3g}"))


def wattage(watts: float) -> str:
    size, unit = (1e9, "GW") if watts >= 999.5e6 else (1e6, "MW") if watts >= 999.5e3 else (1e3, "kW")
    return f"{rough(watts / size)} {unit}"


Rate = Annotated[float, BeforeValidator(parse_rate)]
Bonus = Annotated[float, BeforeValidator(_parse_bonus)]
"""0.3 and "30%" are the same."""
RateOrBelts = Annotated[float | str, BeforeValidator(_rate_or_belts)]
"""Belts stay text until the game is known, and watts for good."""


def summed(rates: Iterable[Mapping[str, _Rate]]) -> dict[str, _Rate]:
    total: dict[str, _Rate] = {}
    for each in rates:
        for item, rate in each.items():
            total[item] = total[item] + rate if item in total else rate
    return total
