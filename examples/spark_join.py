"""Joins two Parquet tables whose column `geometry` holds WKB. Usage: spark_join.py LEFT RIGHT OUTPUT"""

import sys

from pyspark.sql import SparkSession

import rhumb.spark

left, right, output = sys.argv[1:]
with SparkSession.builder.getOrCreate() as spark:
    joined = rhumb.spark.join(spark.read.parquet(left), spark.read.parquet(right), "ST_Intersects", how="left")
    joined.write.parquet(output)
