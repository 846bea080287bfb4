.PHONY: python-bundle wheel python-test spark-test spark-cost

# The tests import the wheel as installed here, never the source.
WHEEL_SITE := .cache/wheel-site
WITH_WHEEL = PYTHONPATH=$(abspath $(WHEEL_SITE)) $(VENV)/bin/python
PATCHELF_HOME := .cache/patchelf

# `pip install ./python` calls this.
python-bundle: lib $(if $(shell command -v patchelf),,$(PATCHELF_HOME)/bin/patchelf)
	PATH="$$PATH:$(abspath $(PATCHELF_HOME))/bin" python/bundle.sh bin/python

$(PATCHELF_HOME)/bin/patchelf:
	@command -v micromamba >/dev/null || { echo "the wheel needs patchelf: run 'apt-get install patchelf'" >&2; exit 1; }
	micromamba create -y -q -p $(abspath $(PATCHELF_HOME)) --override-channels -c conda-forge patchelf=0.17.2

wheel: $(VENV)/ready
	rm -f dist/rhumb-*.whl
	cd python && $(abspath $(VENV))/bin/hatchling build -t wheel -d ../dist

$(WHEEL_SITE): wheel
	rm -rf $@
	$(VENV)/bin/pip install -q --no-deps --target $@ dist/rhumb-*.whl

python-test: $(WHEEL_SITE)
	$(WITH_WHEEL) -m pytest python/tests --ignore python/tests/test_spark.py

spark-test: $(WHEEL_SITE)
	$(WITH_WHEEL) -m pytest python/tests/test_spark.py

spark-cost: $(WHEEL_SITE)
	$(WITH_WHEEL) python/spark_cost.py "$${RHUMB_TEST_DATA:?name the folder of shared data}/data"
