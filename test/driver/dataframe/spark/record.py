"""Asks PySpark for the answer to each case in answers.json, and writes it back. The types go to types.json.

A case is a key, written so that it is both JavaScript and, after `to_python`, Python. To add one, add its key with
any value, and run `python record.py` with pyspark 4 installed.
"""

import datetime, decimal, json, math, os, pathlib, re, time

os.environ["TZ"] = "UTC"
time.tzset()

from pyspark.errors import PySparkException
from pyspark.sql import Row, SparkSession, Window, functions
from pyspark.sql.classic.column import Column

HERE = pathlib.Path(__file__).parent
OPERATORS = {
    "eq": "eq", "neq": "ne", "gt": "gt", "gte": "ge", "lt": "lt", "lte": "le", "plus": "add", "minus": "sub",
    "multiply": "mul", "divide": "truediv", "mod": "mod", "negate": "neg", "and": "and", "or": "or", "not": "invert",
}
RENAMED = {"as": "alias", "except": "subtract", "startsWith": "startswith", "endsWith": "endswith", "tryCast": "try_cast",
           "ascNullsLast": "asc_nulls_last", "descNullsFirst": "desc_nulls_first"}


def to_python(case):
    def function(match):
        name = match[1]
        return "F." + (name if name == "countDistinct" else re.sub("[A-Z]", lambda upper: "_" + upper[0].lower(), name))

    def method(match):
        name = match[1]
        return "." + (f"__{OPERATORS[name]}__" if name in OPERATORS else RENAMED.get(name, name)) + "("

    case = re.sub(r"\bF\.(\w+)", function, case)
    case = re.sub(r"(?<!F)\.(\w+)\(", method, case)
    case = re.sub(r"\.(dropna|unionByName)\(([^{)]*)\{", r".\1(\2**{", case)
    case = re.sub(r"\.col\(('\w+')\)", r"[\1]", case)
    return re.sub(r"\((\w)\) =>", r"lambda \1:", case)


def plain(value):
    if isinstance(value, Row):
        return plain(value.asDict())
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, datetime.datetime):
        return value.isoformat(timespec="milliseconds") + "Z"
    if isinstance(value, datetime.date):
        return value.isoformat() + "T00:00:00.000Z"
    if isinstance(value, decimal.Decimal):
        return float(value)
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def answer(kind, case):
    try:
        made = eval(to_python(case), names)
        if kind == "frames":
            return [made.columns] + [plain(list(row)) for row in made.collect()]
        table = names.get(kind, names["t"])
        frame = table.select(made) if kind == "aggregates" else table.select("id", made).orderBy("id")
        values = [plain(row[-1]) for row in frame.collect()]
        types[case] = frame.schema[-1].dataType.simpleString()
        return values
    except PySparkException as error:
        return error.getCondition()


spark = SparkSession.builder.master("local[1]").config(map={
    "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1",
    "spark.sql.shuffle.partitions": 1, "spark.sql.session.timeZone": "UTC", "spark.sql.ansi.enabled": "true",
}).getOrCreate()
spark.sparkContext.setLogLevel("OFF")
names = {"F": functions, "Window": Window, "true": True, "false": False, "null": None, "NaN": math.nan}
names |= {name: getattr(functions, name) for name in ["col", "lit", "when", "expr"]}
for name, table in json.loads((HERE / "tables.json").read_text()).items():
    columns = [field.name for field in spark.createDataFrame([], table["schema"]).schema]
    rows = ", ".join(f"(:row{i})" for i in range(len(table["rows"])))
    texts = {f"row{i}": json.dumps(dict(zip(columns, row))) for i, row in enumerate(table["rows"])}
    source = spark.sql(f"VALUES {rows}", texts).select(functions.from_json("col1", table["schema"]).alias("row"))
    names[name] = source.select("row.*").localCheckpoint()

sections, types = [], {}
for kind, cases in json.loads((HERE / "answers.json").read_text()).items():
    spark.conf.set("spark.sql.session.timeZone", "America/New_York" if kind == "moments" else "UTC")
    lines = [f"    {json.dumps(case)}: {json.dumps(answer(kind, case), ensure_ascii=False)}" for case in cases]
    sections.append(f'  "{kind}": {{\n' + ",\n".join(lines) + "\n  }")
(HERE / "answers.json").write_text("{\n" + ",\n".join(sections) + "\n}\n")
(HERE / "types.json").write_text(json.dumps(types, indent=2, ensure_ascii=False) + "\n")
