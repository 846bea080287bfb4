"""rhumb on Apache Spark, over columns of WKB. It needs the package's `spark` extra on every node."""

from rhumb.spark._functions import register
from rhumb.spark._join import join

__all__ = ["join", "register"]
