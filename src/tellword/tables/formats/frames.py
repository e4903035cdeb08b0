"""Data frames and Hugging Face data sets, and the tables of any source that has types."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, cast

import polars as pl

from tellword.base.errors import TellwordError, listing
from tellword.base.plain import Json
from tellword.tables import pages
from tellword.tables.cells import as_cells, stored_values, string_column
from tellword.tables.pages import RowPage
from tellword.tables.table import Request, Table, check_width

ValueLabels = dict[str, dict[Any, str]]


def read_frame(source: Any, request: Request) -> Table:
    if hasattr(source, "with_format"):
        return _read_dataset(source, request)
    import narwhals as nw

    is_batch = type(source).__name__.startswith("RecordBatch")
    try:
        frame = nw.from_native(pl.DataFrame(source) if is_batch else source).lazy().collect()
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise TellwordError(
            "The data must be a path, a pandas, polars or Arrow frame with distinct column names, "
            f"or a Hugging Face Dataset. This {type(source).__name__} is not: {error}"
        ) from error
    check_width(request.name, len(frame.columns))
    if frame.implementation.is_pandas_like():
        table = read_pandas(frame.to_native(), request, "frame")
    else:
        table = typed_table(frame.to_polars().iter_slices(pages.PAGE_ROWS), request, "frame")
    if request.keep_values and not is_batch:
        native = frame.to_native()
        table.origin.frame = native.copy(deep=False) if hasattr(native, "iloc") else native
    return table


def _read_dataset(source: Any, request: Request) -> Table:
    if isinstance(source, dict):
        raise TellwordError(f"Give one split of this data set: {listing(source)}.")
    names = class_names(source.features.to_dict() if source.features else {})
    batches = source.with_format("arrow").iter(pages.PAGE_ROWS)
    table = typed_table(map(pl.DataFrame, batches), request, "frame", names, hides_others=True)
    if request.keep_values and hasattr(source, "__len__"):
        table.origin.frame = source
    return table


def class_names(features: Json) -> ValueLabels:
    """Of each Hugging Face feature that is a ClassLabel, or a list of them in any spelling."""
    found = {}
    for name, feature in features.items():
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(feature, dict) and isinstance(feature.get("names"), list):
            found[name] = dict(enumerate(feature["names"]))
    return found


def read_pandas(
    source: Any, request: Request, kind: str, labels: ValueLabels | None = None
) -> Table:
    """Column by column, since pandas allows mixed types and does not always come with pyarrow."""
    columns = [_from_pandas(str(name), column) for name, column in source.items()]
    if len({column.name for column in columns}) < len(columns):
        raise TellwordError(f"{request.name} has two columns with the same name. Rename one.")
    frame = pl.DataFrame(columns)
    index = _index_columns(source, frame.columns) if request.keep_values else []
    parts = pl.DataFrame([*columns, *index]).iter_slices(pages.PAGE_ROWS)
    table = typed_table(parts, request, kind, labels)
    table.columns = frame.columns
    for name in (name for name, dtype in frame.schema.items() if dtype == pl.Datetime):
        for page in table.pages:  # As pandas prints them, with no fraction of zeros.
            moments = page.column(name).alias("").str.replace(r"\.0+($|[+-])", "$1")
            page.put(moments.alias(name), request.shelf)
    table.declared |= {str(n): "category" for n, c in source.items() if c.dtype.name == "category"}
    return table


def _from_pandas(name: str, column: Any) -> pl.Series:
    if column.dtype.name == "category":
        levels = _from_pandas(name, column.cat.categories.to_series()).alias("")
        levels = levels.cast(pl.Enum(levels)) if levels.dtype == pl.String else levels
        codes = pl.Series(column.cat.codes.to_numpy())
        return levels.gather(codes.set(codes < 0, None)).alias(name)
    if column.dtype.kind in "biufmM":
        with suppress(ImportError):  # polars needs pyarrow for some of pandas's types.
            return cast(pl.Series, pl.from_pandas(column.rename(None))).alias(name)
    values = [
        None if is_missing else value.tolist() if hasattr(value, "tolist") else value
        for value, is_missing in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) == 1 and kinds != {str}:
        with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            typed = pl.Series(name, values)
            # polars drops the keys that a column's first records lack, so the result is checked.
            if typed.dtype != pl.Object and (
                kinds.isdisjoint({dict, list}) or _same(typed, values)
            ):
                return typed
    return string_column(name, values)


def _same(column: pl.Series, values: list[Any]) -> bool:
    return repr(column.to_list()) == repr(values) or column.to_list() == values


def _index_columns(source: Any, taken: list[str]) -> Iterator[pl.Series]:
    """An index that says more than each row's position."""
    index = source.index
    if index.names == [None] and index.equals(type(source)(index=range(len(index))).index):
        return
    for level, title in enumerate(index.names):
        name = str(title or ("index" if index.nlevels == 1 else f"level_{level}"))
        if title is None or name not in taken:
            name += "_" * (name in taken)
            yield _from_pandas(name, index.get_level_values(level).to_series())


def typed_table(
    parts: Iterable[pl.DataFrame],
    request: Request,
    kind: str,
    labels: ValueLabels | None = None,
    hides_others: bool = False,
) -> Table:
    """`labels` name the codes of some columns.

    With `hides_others`, a code that has no name is a missing value, as -1 is in a ClassLabel.
    """
    table = Table(request.name, [], [], {"format": kind}, typed=request.keep_values)
    for frame in parts:
        check_width(request.name, frame.width)
        table.columns = frame.columns
        table.value_labels = {
            name: {_whole(code): label for code, label in names.items() if code == code}
            for name, names in (labels or {}).items()
            if names
            and name in frame.schema
            and (frame.schema[name].is_numeric() or not hides_others)
        }
        named = {c.name: (labels or {}).get(c.name) for c in frame if _is_list_of_codes(c)}
        named |= table.value_labels
        columns = [_cells(c, named.get(c.name), hides_others) for c in frame]
        values = frame if request.keep_values else None
        table.pages.append(RowPage.of(pl.DataFrame(columns), request.shelf, values))
        for name, dtype in frame.schema.items():
            if dtype.is_numeric() or dtype in (pl.Categorical, pl.Enum):
                table.declared[name] = "number" if dtype.is_numeric() else "category"
    return table


def _whole(code: Any) -> Any:
    return int(code) if isinstance(code, float) and code.is_integer() else code


def _is_list_of_codes(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.List | pl.Array) and column.dtype.inner.is_integer()


def _cells(column: pl.Series, names: dict[Any, str] | None, hides_others: bool) -> pl.Series:
    column = stored_values(column)
    if names and _is_list_of_codes(column):
        by_name = pl.element().replace_strict(names, default=None, return_dtype=pl.String)
        return column.cast(pl.List(pl.Int64)).list.eval(by_name.drop_nulls())
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return column  # A page spells these out only if they are used.
    if names is None:
        return as_cells(column)
    codes = column.alias("")
    spelled = {code: names.get(code) for code in codes.drop_nulls().unique() if code == code}
    if not hides_others:
        spelled = {code: name or f"{code}".removesuffix(".0") for code, name in spelled.items()}
    return codes.replace_strict(spelled, default=None, return_dtype=pl.String).alias(column.name)
