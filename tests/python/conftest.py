import os
from pathlib import Path

import pytest


@pytest.fixture
def samples() -> Path:
    """`run` copies these tests out of the checkout, and says where the samples went."""
    return Path(os.environ.get("MALLOWNET_SAMPLES", Path(__file__).parents[2] / "samples"))
