.PHONY: interop-test

# Exchanges files with GeoPandas, DuckDB and SedonaDB, and compares with Python's h3 and pyproj.
interop-test: build native $(VENV)/ready
	$(VENV)/bin/pytest -q -rs -p no:cacheprovider columnar/interop_test.py columnar/passing_test.py columnar/damage_test.py \
	  columnar/metadata_test.py columnar/gis_test.py functions/h3/h3py_test.py functions/projection/pyproj_test.py
