"""Fills in the answers of the case files that it is given, from PySpark 4: python record.py strings.sql

Blank lines part the cases. A case is one statement, and its answer is the lines that start with `-->`: the types, and then
each row as text, or else the name of Spark's error. These comments before a statement have a meaning:

    -- zone: America/New_York   The session's time zone.
    -- refused                  Flashover does not match this answer, and must refuse.
"""
import json
import re
import sys
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession, functions

TABLES = Path(__file__).parent / "tables.sql"


def start():
    spark = SparkSession.builder.master("local[1]").config(map={
        "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.shuffle.partitions": 1, "spark.sql.ansi.enabled": "true",
        "spark.sql.codegen.wholeStage": "false", "spark.sql.adaptive.enabled": "false",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def answer(spark, case):
    zone = re.search(r"^-- zone: (\S+)", case, re.M)
    spark.conf.set("spark.sql.session.timeZone", zone[1] if zone else "UTC")
    try:
        frame = spark.sql(case)
        if not frame.columns:
            return []
        types = [field.dataType.simpleString() for field in frame.schema]
        frame = frame.toDF(*[f"c{i}" for i in range(len(types))])
        texts = [functions.hex(name) if kind == "binary" else frame[name].cast("string") for name, kind in zip(frame.columns, types)]
        rows = [json.dumps(list(row), ensure_ascii=False) for row in frame.select(texts).collect()]
        return [", ".join(types)] + (rows if re.search(r"ORDER BY[^()]*$", case, re.I) else sorted(rows))
    except Exception as error:
        condition = error.getCondition() if isinstance(error, PySparkException) else None
        return [f"error {condition or type(error).__name__}"]


def record(spark, text, tables):
    for statement in tables.split(";")[:-1]:
        spark.sql(statement)
    cases = [re.sub(r"\n-->.*", "", case) for case in re.split(r"\n\n+", text.strip())]
    return "\n\n".join("\n--> ".join([case] + answer(spark, case)) for case in cases) + "\n"


if __name__ == "__main__":
    session = start()
    for path in map(Path, sys.argv[1:]):
        path.write_text(record(session, path.read_text(), TABLES.read_text()))
