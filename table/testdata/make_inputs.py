"""Writes the small files that the tests of the readers use. Run it in this folder."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import openpyxl  # type: ignore
import pyarrow as pa  # type: ignore
import pyarrow.parquet as pq  # type: ignore

MOMENT = dt.datetime.fromisoformat("2021-03-04T05:06:07.250")


def write_parquet() -> None:
    columns = {
        "V": pa.array([1.5, None, -999.0]),
        "id": pa.array(["007", None, "007"]).dictionary_encode(),
        "assay": pa.array(["<0,01", "2,5", "NA"]),
        "f32": pa.array([1.74, float("nan"), None], pa.float32()),
        "f16": pa.array(np.array([0.5, -2, 65504], np.float16)),
        "i8": pa.array([-8, None, 3], pa.int8()),
        "i64": pa.array([2**62 + 1, 0, None]),
        "u32": pa.array([2**32 - 1, 0, None], pa.uint32()),
        "u64": pa.array([2**64 - 1, 1, None], pa.uint64()),
        "dec": pa.array(
            [Decimal("-0.05"), None, Decimal("12.30")], pa.decimal128(5, 2)
        ),
        "wide": pa.array(
            [Decimal("-12345678901234567890.1"), None, 1], pa.decimal128(30, 1)
        ),
        "ok": pa.array([True, None, False]),
        "day": pa.array([MOMENT.date(), None, dt.date(1969, 12, 31)]),
        "clock": pa.array([MOMENT.time(), None, None]),
        "local": pa.array([MOMENT, None, None], pa.timestamp("ns")),
        "utc": pa.array([MOMENT, None, None], pa.timestamp("ms", "UTC")),
        "uuid": pa.array([uuid.UUID(int=255).bytes, None, None], pa.uuid()),
        "wkb": pa.array([b"\x01\xff", None, b"text"]),
        "none": pa.nulls(3),
        "list": pa.array([[1, 2], None, [3]]),
        "at": pa.array([{"x": 1.5}, None, {"x": None}]),
    }
    table = pa.table(columns)
    pq.write_table(table, "types.parquet", store_schema=False, write_statistics=False)
    pq.write_table(
        table.select(["V", "dec", "local"]),
        "groups.parquet",
        row_group_size=2,
        compression={"V": "zstd", "dec": "gzip", "local": "brotli"},
        use_dictionary=False,
        data_page_version="2.0",
        store_decimal_as_integer=True,
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    )


def write_huge_pages() -> None:
    """Under a kilobyte, for 200 million values in four pages."""
    rows = 50_000_000
    ones = pa.array(np.ones(rows, np.int8))
    pq.write_table(
        pa.table(dict.fromkeys("VWXY", ones)),
        "huge_pages.parquet",
        row_group_size=rows,
        max_rows_per_page=rows,
        data_page_size=1 << 30,
        store_schema=False,
        write_statistics=False,
    )


def write_workbook() -> None:
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "Assays of 2021"
    sheet = book.create_sheet("Soil")
    sheet["A1"] = "Survey"
    sheet.append([])
    sheet.append([None, " id ", "V", "when", "ok", "sum"])
    sheet.append([None, None, "mg/kg"])
    sheet.append([None, "007", 1.23456, MOMENT.date(), True, "=C5*2"])
    sheet.append([None, "a & b", "2,5", MOMENT, False])
    sheet.append([])
    sheet.append([None, 8, "#N/A", MOMENT.time()])
    sheet.append([None, 9, "<0,01"])
    sheet.append([None, 10, 0.5])
    for row in sheet["C"]:
        row.number_format = '"<"0.0' if row.value == 0.5 else "0.0"
    sheet["H20"].number_format = "0.0"
    old = book.create_sheet("Old")
    old.sheet_state = "hidden"
    old.append(["V"])
    old.append([7])
    book.save("lab.xlsx")


write_parquet()
write_huge_pages()
write_workbook()
