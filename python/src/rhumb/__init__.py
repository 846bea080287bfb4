"""Presto's geospatial SQL functions and spatial joins, over Arrow tables.

`query` runs a statement on this machine, and `rhumb.spark` runs joins and functions on a cluster.
"""

from rhumb._library import Error, Signature, configure, functions
from rhumb._query import query

__all__ = ["Error", "Signature", "configure", "functions", "query"]
