"""Settings and files that tests in several modules start from."""

from hack.cluster.tools import CHECKOUT
from hack.harness.space import IMAGE

IN_LINE = {"group": "deploy", "queue": "max"}
CANCELING = {"group": "deploy", "cancelInProgress": True}

EXAMPLES = CHECKOUT / "examples"
SHIP = EXAMPLES / "workflows/ship.yml"
# The arguments that submit the example of an H2O workflow.
TRAIN = (EXAMPLES / "workflows/train-model.yaml", "--image", IMAGE, "-i", "model_type=xgboost")
