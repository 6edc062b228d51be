# phraseloom's dependencies, for a machine without a GPU.
# `--sdm conda` uses it. To work in it by hand, add phraseloom itself with `pip install --no-deps .`.
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.14
  - pytorch-cpu >=2.5
  - babel >=2.14
  - click >=8.2
  - python-duckdb >=1.5
  - fastapi >=0.115
  - jinja2 >=3.1
  - lxml >=5
  - markdown-it-py >=3
  - matplotlib-base >=3.8
  - numba >=0.61
  - numpy >=2
  - openpyxl >=3.1
  - opentsne >=1.0
  - pandas >=2.2
  - polib >=1.2
  - pyarrow >=17
  - python-multipart >=0.0.18
  - pyyaml >=6
  - rapidfuzz >=3.9
  - regex >=2024.5
  - sacrebleu >=2.4
  - safetensors >=0.4
  - scipy >=1.13
  - snowballstemmer >=3
  - uvicorn >=0.30
  - pip
  - pip:
      - chardet>=7.8
      - javaproperties>=0.8
      - pyicumessageformat>=1.0
      - snakemake[reports]>=9,<10
      - subword-nmt>=0.3.8
