"""Checks a result against its schema: validate.py SCHEMA RESULT"""
import json
import sys
from pathlib import Path

import jsonschema

schema = json.loads(Path(sys.argv[1]).read_text())
jsonschema.validate(json.loads(Path(sys.argv[2]).read_text()), schema)
