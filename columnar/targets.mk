.PHONY: interop-test

# Exchanges files with GeoPandas, DuckDB and SedonaDB, and compares cells with those of Python's h3.
interop-test: build native $(VENV)/ready
	$(VENV)/bin/pytest -q -rs -p no:cacheprovider columnar/interop_test.py columnar/passing_test.py columnar/damage_test.py \
	  functions/h3/interop_test.py
