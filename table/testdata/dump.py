"""Prints as JSON what VTK, pyarrow or openpyxl finds in a file."""

import json
import math
import sys
from pathlib import Path


def vti(path: str) -> object:
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    reader = vtkXMLImageDataReader()
    reader.SetFileName(path)
    reader.Update()
    image = reader.GetOutput()
    data = image.GetCellData()
    arrays = [data.GetArray(j) for j in range(data.GetNumberOfArrays())]
    rows = []
    for i in range(image.GetNumberOfCells()):
        box = image.GetCell(i).GetBounds()
        centre = [(box[2 * k] + box[2 * k + 1]) / 2 for k in range(3)]
        values = [array.GetValue(i) for array in arrays]
        rows.append(centre + [None if math.isnan(v) else v for v in values])
    return {"names": [array.GetName() for array in arrays], "rows": rows}


def parquet(path: str) -> object:
    import pyarrow.parquet as pq

    table = pq.read_table(path, page_checksum_verification=True)
    table.validate(full=True)
    return {
        "names": table.column_names,
        "types": [str(field.type) for field in table.schema],
        "rows": list(zip(*(column.to_pylist() for column in table.columns))),
    }


def xlsx(path: str) -> object:
    import openpyxl

    # With data_only, a formula would come back empty.
    header, *rows = openpyxl.load_workbook(path, data_only=True).active.values
    return {"names": header, "rows": rows}


if __name__ == "__main__":
    read = {".vti": vti, ".parquet": parquet, ".xlsx": xlsx}[Path(sys.argv[1]).suffix]
    json.dump(read(sys.argv[1]), sys.stdout, default=str)
