from hack.cluster.tools import CHECKOUT
from hack.codegen.files import generated_files

for name, text in generated_files().items():
    path = CHECKOUT / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
