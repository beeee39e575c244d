import re
from datetime import UTC, datetime, timedelta

AGO = re.compile(r"(\d{1,5}) ?([dwmy])", re.IGNORECASE)
DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


def now() -> datetime:
    return datetime.now(UTC)


def utc(moment: datetime) -> datetime:
    """A time with no offset is taken as UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_time(text: str) -> datetime:
    return utc(datetime.fromisoformat(text))


def parse_moment(text: str) -> datetime:
    """A date or time, or a while ago, such as 90d or 6m."""
    try:
        ago = AGO.fullmatch(text.strip())
        return now() - timedelta(days=int(ago[1]) * DAYS[ago[2].lower()]) if ago else parse_time(text.strip())
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is neither a date such as 2026-01-31 nor a while ago such as 90d") from None
