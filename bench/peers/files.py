"""The peers of the files group, each a whole process.

files.py pandas|polars SAMPLES IN OUT   does what forward does under log | zscore
files.py convert "" IN OUT              saves a table in another format
files.py gdal|vtk SIDE BANDS OUT        writes a grid, and prints the least seconds
"""

import os
import sys
import time
from pathlib import Path
from typing import Any


def geoeas_names(path: str) -> list[str]:
    with open(path) as file:
        next(file)
        return [next(file).strip() for _ in range(int(next(file)))]


def with_pandas(samples: str, source: str, target: str) -> None:
    import numpy as np
    import pandas as pd
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler

    chain = make_pipeline(FunctionTransformer(np.log), StandardScaler())
    chain.fit(pd.read_csv(samples)[["V"]])
    table = pd.read_csv(source)
    table["V_z"] = chain.transform(table[["V"]])[:, 0]
    table["log_det"] = -np.log(table["V"] * chain[-1].scale_[0])
    table.to_csv(target, index=False)


def scan(path: str) -> Any:
    import polars as pl

    match Path(path).suffix:
        case ".parquet":
            return pl.scan_parquet(path)
        case ".xlsx":
            return pl.read_excel(path).lazy()
        case ".dat":
            names = geoeas_names(path)
            return pl.scan_csv(
                path,
                separator=" ",
                skip_lines=2 + len(names),
                has_header=False,
                new_columns=names,
            )
    return pl.scan_csv(path)


def sink(table: Any, path: str) -> None:
    import polars as pl

    match Path(path).suffix:
        case ".parquet":
            table.sink_parquet(path, compression="snappy")
        case ".xlsx":
            table.collect().write_excel(path)
        case ".dat":
            names = table.collect_schema().names()
            coded = table.with_columns(
                pl.col("hole").cast(pl.Categorical).to_physical()
            )
            with open(path, "wb") as file:
                file.write("\n".join(["title", str(len(names)), *names, ""]).encode())
                file.flush()
                coded.sink_csv(file, separator=" ", include_header=False)
        case _:
            table.sink_csv(path)


def with_polars(samples: str, source: str, target: str) -> None:
    import polars as pl

    logs = pl.read_csv(samples)["V"].log()
    mean, std, v = logs.mean(), logs.std(ddof=0), pl.col("V")
    added = {"V_z": (v.log() - mean) / std, "log_det": -(v * std).log()}
    sink(scan(source).with_columns(**added), target)


def with_gdal(bands: Any, path: str) -> None:
    from osgeo import gdal

    gdal.UseExceptions()
    count, side, _ = bands.shape
    driver = gdal.GetDriverByName("GTiff")
    with driver.Create(path, side, side, count, gdal.GDT_Float64) as image:
        image.WriteArray(bands[:, ::-1])


def with_vtk(bands: Any, path: str) -> None:
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonDataModel import vtkImageData
    from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

    image, writer = vtkImageData(), vtkXMLImageDataWriter()
    image.SetDimensions(bands.shape[1] + 1, bands.shape[2] + 1, 1)
    for j, band in enumerate(bands):
        array = numpy_to_vtk(band.ravel())
        array.SetName(str(j))
        image.GetCellData().AddArray(array)
    writer.SetInputData(image)
    writer.SetFileName(path)
    writer.SetCompressorTypeToNone()
    writer.EncodeAppendedDataOff()
    writer.Write()


def sync(path: str) -> None:
    """Puts the file on the disk, as anamorph does."""
    with open(path, "rb") as file:
        os.fsync(file.fileno())


def time_grid(peer: str, side: int, count: int, path: str) -> float:
    import numpy as np

    bands, times = np.random.default_rng(1).random((count, side, side)), []
    for _ in range(4):
        start = time.perf_counter()
        (with_gdal if peer == "gdal" else with_vtk)(bands, path)
        sync(path)
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    peer, first, second, output = sys.argv[1:]
    if peer in ("gdal", "vtk"):
        print(time_grid(peer, int(first), int(second), output))
    elif peer == "convert":
        sink(scan(second), output)
    else:
        (with_pandas if peer == "pandas" else with_polars)(first, second, output)
        sync(output)
