"""A night's key is its date and its vault."""

import warnings
from collections.abc import Iterable
from datetime import date

import dagster as dg

ANY_VAULT = "default"  # for a launch that gives the path itself


def night_partitions(vaults: Iterable[str]) -> dg.MultiPartitionsDefinition:
    # Dagster tags a scheduled run with each dimension, and then warns that its own tag keys have two slashes.
    warnings.filterwarnings("ignore", r"Non-compliant tag keys like \[('dagster/partition/\w+'(, )?)+\]")
    # Two days past the last whole one in UTC, so that tonight exists in every time zone.
    dates = dg.DailyPartitionsDefinition(start_date="2026-01-01", end_offset=2)
    return dg.MultiPartitionsDefinition(
        {"date": dates, "vault": dg.StaticPartitionsDefinition(sorted({*vaults, ANY_VAULT}))}
    )


def night_key(day: date, vault: str) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({"date": f"{day:%Y-%m-%d}", "vault": vault})


def date_of(context: dg.AssetExecutionContext) -> date:
    return date.fromisoformat(str(context.partition_key).partition("|")[0])


def vault_of(context: dg.AssetExecutionContext) -> str:
    return str(context.partition_key).rpartition("|")[2]
