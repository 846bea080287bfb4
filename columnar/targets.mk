.PHONY: interop-test

# Exchanges files with GeoPandas, DuckDB and SedonaDB.
interop-test: build $(VENV)/ready
	$(VENV)/bin/pytest -q -rs -p no:cacheprovider columnar/interop_test.py columnar/passing_test.py columnar/damage_test.py
