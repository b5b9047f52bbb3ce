import zipfile

import numpy as np
import pint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import SceneError
from sandbox.analysis.fit.data import data_from, read_data

TIMES, METRES = [0, 0.5, 1], [0.25, -0.125, 1.5]
FILES = {
    "Tracker": ("mass A\nt\tx\ty\tv_{x}\n0.000E0\t2.5E-1\t1\t\n5.000E-1\t-1.25E-1\t1\t2\n1.000E0\t1.5E0\t1\n", "x"),
    "Tracker, subscript": ("mass A,\nt,x_{r},\n0,0.25,\n0.5,-0.125,\n1,1.5,\n", "xr"),
    "Tracker, two tracks": (",mass A,,mass B,\nt,x,y,x,y\n0,9,9,0.25,9\n0.5,9,9,-0.125,9\n1,,,1.5,9\n", "mass B.x"),
    "phyphox": ('"Time (s)";"Distance (cm)"\n0,0E0;2,5E1\n5,0E-1;-1,25E1\n1,0E0;1,5E2\n', "distance"),
    "tabs and decimal commas": ("t\tx\n0\t0,25\n0,5\t-0,125\n1\t1,5\n", "x"),
    "quoted decimal commas": ('t,x\n0,"0,25"\n"0,5","-0,125"\n1,"1,5"\n', "x"),
    "Excel": (
        "\ufeffsep=;\r\nLab 3;;\r\n;;\r\nt/ms;x in mm;note\r\n0;250;go\r\n;;\r\n500;−125;\r\n1000;１５００;\r\n",
        "X",
    ),
    "details above": ("Rate,30\nSize,640,480\nframe,time,x\n7,0,0.25\n8,0.5,-0.125\n9,1,1.5\nend\n", "x"),
    "a row of units": ("t,x\nms,[cm]\n0,25\n500,-12.5\n1000,150\n", "x"),
    "NumPy": ("# t x\n0.0  0.25\n0.5 -0.125\n1.0  1.5\n", "x"),
    "no headings": ("0,0.25\n0.5,-0.125\n1,1.5", "2"),
    "Japanese": ("時間（s）,変位（cm）\n0,25\n0.5,-12.5\n1,150\n", "変位"),
}


def read(path, name):
    data = read_data(path)
    column = data.column(name)
    return data.times(data.time_column()), data.numbers(column) * data.factor(column, "m")


def written(folder, content, name="data.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(("text", "name"), FILES.values(), ids=FILES)
def test_a_file_as_it_is_really_saved_gives_the_clean_numbers(text, name, tmp_path):
    assert np.allclose(read(written(tmp_path, text), name), [TIMES, METRES], rtol=1e-14, atol=0)


def test_a_workbook(tmp_path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = [["Lab 3"], ["Time (s)", "x (m)"], *zip(TIMES, METRES, strict=True)]
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "data.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Raw">{table}</table:table>')
    assert np.array_equal(read(tmp_path / "data.ods", "x"), [TIMES, METRES])
    with pytest.raises(SceneError, match="cannot be read as a workbook"):
        read_data(written(tmp_path, "t,x\n0,1\n", "text.xlsx"))


@pytest.mark.parametrize("gap", ["", "NaN", "n/a", "#DIV/0!", "-"])
def test_a_blank_cell_is_a_gap(gap, tmp_path):
    found = read(written(tmp_path, f"t;x\n0;{gap}\n1;2,5\n2;{gap}\n3;4\n"), "x")
    assert np.array_equal(found, [[0, 1, 2, 3], [np.nan, 2.5, np.nan, 4]], equal_nan=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table here"),
        ("t,x\n", "no table here"),
        ("t,x (°)\n0,1\n".encode("cp1252"), "not UTF-8"),
        ("t,x\n0,about 1\n1,2\n2,3\n", "line 2, column 'x': 'about 1' is not a plain"),
        ("t,x\n0,1\n1,1e999\n", "line 3.*finite"),
        ("t,x\n0,1\n1,2\nmean,1.5\n", "line 4, column 't': 'mean'"),
        ("t,x\n0,0,1,5\n0,5,2,5\n", "line 2: it has more cells"),
        ("t;x\n0,5;1.234\n1,5;2,5\n", "'1.234' is unclear"),
        ('t,x\n0,950\n1,"1,050"\n', "'1,050' is unclear"),
        ("t,x\n0,1\n1,2\nt,x\n0,3\n", "line 5.*earlier than"),
        ("t,x (px)\n0,1\n", "calibrate"),
        ("t,x (blorps)\n0,1\n", "'blorps' is not a known unit"),
        ("t (kg),x\n0,1\n", "a mass, where a time is needed"),
        (",A,B\nt,x,x\n0,1,2\n", "'A.x' .* or 'B.x'"),
        ("t,x,y\n0,,1\n1,,2\n", "'x' has no numbers"),
        ("0,1\n1,2\n", "give a column's number"),
    ],
)
def test_what_cannot_be_read_names_its_cause(content, message, tmp_path):
    with pytest.raises(SceneError, match=message):
        read(written(tmp_path, content), "x")


@pytest.mark.parametrize(
    ("heading", "values", "unit", "first"),
    [
        ("a (g)", [2], "m/s²", 2 * 9.80665),
        ("a (rad)", [np.pi], "°", 180),
        ("a (Hz)", [1], "rad/s", 2 * np.pi),
        ("a", pint.Quantity(np.array([36.0]), "km/h"), "m/s", 10),
    ],
)
def test_a_column_comes_in_the_unit_of_what_it_measures(heading, values, unit, first):
    data = data_from({"t": [0], heading: values})
    assert data.numbers(column := data.column("a"))[0] * data.factor(column, unit) == pytest.approx(first)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*'tx,;\t\n\n"#( )-.\0', "1", "2,5", "cm", "0,1\n", "t,x\n"]), max_size=25).map("".join)
)
def test_any_text_gives_numbers_or_a_scene_error(tmp_path, text):
    try:
        times, values = read(written(tmp_path, text), "2")
        assert times.shape == values.shape
    except SceneError as error:
        assert "data.csv" in str(error)
