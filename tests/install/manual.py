"""The manual's own code blocks, so that what it tells people to type is what is tested."""

import re

from hack.cluster import tools
from hack.cluster.commands import run


def block(page, heading, language="sh"):
    """The first block in this language after a heading."""
    text = (tools.CHECKOUT / "docs" / page).read_text()
    return re.search(rf"^#+ {re.escape(heading)}\n.*?^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


def shell(cluster, commands, checkout=tools.CHECKOUT):
    """Runs commands in the checkout, with kubectl and helm pointing at this cluster alone."""
    env = {name: value for name, value in cluster.env.items() if not name.startswith("HELM_")}
    env |= {f"HELM_{kind}_HOME": str(cluster.state / "helm") for kind in ("CACHE", "CONFIG", "DATA")}
    env["PATH"] = f"{tools.path('helm').parent}:{env['PATH']}"
    return run("sh", "-exc", commands, env=env, cwd=checkout, timeout=400).stdout


def follow(cluster, heading, flags="", checkout=tools.CHECKOUT):
    """Runs a section of the install page, with more flags for its last command."""
    return shell(cluster, f"{block('install.md', heading).rstrip()} {flags}", checkout)
