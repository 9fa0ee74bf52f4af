"""What well-known programs leave behind, and which of a command's words name files."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import dropwhile, pairwise
from typing import NamedTuple


class Store(Enum):
    FOLDER = auto()
    HOME = auto()
    SYSTEM = auto()


class Habit(NamedTuple):
    """A command that leaves something without naming it, and the commands that then need it."""

    store: Store
    command: re.Pattern[str]
    needed_by: re.Pattern[str]


def _habit(store: Store, command: str, needed_by: str) -> Habit:
    return Habit(store, *(re.compile(rf"(?:{pattern})(?!\S)") for pattern in (command, needed_by)))


_PRINTERS = "echo|printf"
_SHELL_ITSELF = (
    rf"{_PRINTERS}|true|false|:|sleep|exit|date|set|export|env|printenv|pwd|cd|pushd|popd|read|wait|"
    r"test|\[\[?|for|case|esac|done|fi|\}"
)
_FILE_TOOLS = (
    r"cat|ls|cp|mv|rm|ln|mkdir|touch|tee|head|tail|wc|sort|cut|tr|grep|sed|awk|diff|cmp|find|du|stat|chmod|tar|"
    r"g?zip|unzip|sha\d+sum"
)
_ANY_WORK = rf"(?!(?:{_SHELL_ITSELF})(?!\S))\S+"
_ANY_PROGRAM = rf"(?!(?:{_SHELL_ITSELF}|{_FILE_TOOLS})(?!\S))\S+"
_LOCAL_WORK = rf"(?!curl |wget ){_ANY_WORK}"
_GLOBAL = r".* (?:-g|--global)(?!\S)"
_PYTHON = r"python[\d.]*"
_INSTALLERS = rf"apt|apt-get|apk|dnf|yum|brew|conda|mamba|gem|pipx|pip[\d.]*|uv tool|{_PYTHON} -m pip|cargo|go|rustup"

HABITS = (
    _habit(Store.FOLDER, rf"(?:npm|pnpm|bun) (?:ci|install|i)(?!{_GLOBAL})|yarn(?: install| --\S+|$)", _LOCAL_WORK),
    _habit(Store.FOLDER, r"(?:cargo|go|dotnet|uv|poetry|yarn|(?:npm|pnpm)(?: run)?) build", _LOCAL_WORK),
    _habit(Store.FOLDER, rf"{_PYTHON} (?:-m build|setup\.py)|uv (?:sync|venv)|composer install|dvc pull", _LOCAL_WORK),
    _habit(Store.FOLDER, r"cmake|\./configure|make(?: -\S+)*+(?:$| all| build)", _LOCAL_WORK),
    _habit(Store.FOLDER, r"(?:mvn|\./mvnw|gradle|\./gradlew) (?:.* )?(?:build|package|assemble\w*)", _LOCAL_WORK),
    _habit(Store.FOLDER, r"tar (?!.* -C )(?:-?[a-z]*x[a-z]*|--extract)|unzip(?!.* -[dlp] )", _LOCAL_WORK),
    _habit(Store.FOLDER, r"git clone .* \.$|git (?:checkout|pull)", _LOCAL_WORK),
    _habit(Store.FOLDER, r"git (?:init(?: -\S+)*+$|add|commit|config user\.\w+)", "git"),
    _habit(Store.FOLDER, r"(?:terraform|tofu) (?:-\S+ )?init", "terraform|tofu"),
    _habit(Store.HOME, r"docker login", r"docker (?:push|pull)"),
    _habit(Store.HOME, r"git config --global", "git"),
    _habit(Store.HOME, r"helm (?:repo add|registry login)", "helm"),
    _habit(Store.HOME, r"aws configure set", "aws"),
    _habit(Store.HOME, r"az login", "az"),
    _habit(Store.HOME, r"gcloud (?:auth (?:login|activate-service-account)|config set)", "gcloud|gsutil"),
    _habit(Store.HOME, r"(?:aws|az|gcloud) .*(?:update-kubeconfig|get-credentials)", "kubectl|helm"),
    _habit(Store.HOME, r"kubectl config (?:set|use)\S*", "kubectl|helm"),
    _habit(
        Store.SYSTEM,
        rf"(?:{_INSTALLERS}) (?:-\S+ |toolchain |target |component )*+(?:b?install|add)(?!.* (?:-t|--target)\b)"
        rf"|(?:npm|pnpm) (?:install|i|add)(?={_GLOBAL})|yarn global add|uv pip install(?=.* --system)|dpkg -i",
        _ANY_PROGRAM,
    ),
)
# Files that programs read without being told to.
SETTINGS = {
    "~/.ssh/": re.compile(r"(?:ssh|scp|sftp|rsync|git) "),
    "~/.kube/": re.compile(r"(?:kubectl|helm) "),
    "~/.aws/": re.compile(r"aws "),
    "~/.npmrc": re.compile(r"(?:npm|pnpm|yarn) "),
}
DOES_WORK = re.compile(_ANY_WORK)

_WRAPPERS = re.compile(r"sudo|nohup|exec|-.*|\w+=.*")
_OUTPUT_OPTION = re.compile(r"-o|--?(?:out|output|dest|destination|save|target)(?:[-_]?(?:dir|file|path|to))?")
_OUTPUT_OPTIONS = {"curl": r"-[a-zA-Z]*o|--output", "wget": r"-[a-z]*O|-P", "tar": r"-?[a-z]*c[a-z]*f", "unzip": "-d"}
_OUTPUT_OPTIONS |= {"pg_dump": "-f|--file"}
_INPUT_OPTION = re.compile(r"-[cfir]|--?(?:in|from|load|config|data|base|resume|pretrained|weights).*")
# What programs make, as opposed to the data and settings that an image may hold.
_MODEL = re.compile(r"\.(?:pkl|pt|pth|ckpt|onnx|joblib|safetensors)$")
# After -o, these are formats and settings.
_NO_FILE = re.compile(r"json|yaml|text|tsv|name|wide|table|none|.*=.*|-.*")
_COPIES = re.compile(r"scp |(?:aws s3|gsutil(?: -m)?|gcloud storage|kubectl|rclone|azcopy) (?:cp|mv|copy|r?sync) ")
_TAKES_FILES = re.compile(rf"{_FILE_TOOLS}|test|\[\[?|source|\.|(?:ba)?sh|{_PYTHON}|node|jq|rsync|scp")


def without_wrappers(words: Sequence[str]) -> list[str]:
    return list(dropwhile(_WRAPPERS.fullmatch, words))


def files_written(name: str, arguments: Sequence[str]) -> Iterator[str]:
    operands = [each for each in arguments if not each.startswith("-")]
    if name in ("mkdir", "touch", "tee"):
        yield from operands
    elif name in ("cp", "mv", "ln", "install", "rsync") and len(operands) > 1:
        source, target = operands[-2:]
        is_folder = target.endswith(("/", "/bin")) or target in (".", "/tmp")
        yield posixpath.join(target, posixpath.basename(source)) if is_folder else target
    elif _copies(name, arguments):
        yield from (each for each in operands[-1:] if ":" not in each and each != ".")
        yield from map(_last_part, operands[-2:-1] if operands[-1:] == ["."] else ())
    elif name == "dd":
        yield from (each.removeprefix("of=") for each in operands if each.startswith("of="))
    elif name == "zip":
        yield from operands[:1]
    elif (name == "sed" and "-i" in arguments) or list(arguments[:2]) == ["-m", "venv"]:
        yield from operands[-1:]
    elif name in ("git", "gh") and "clone" in operands[:2]:
        yield operands[-1] if not _is_repository(name, operands) else _last_part(operands[-1]).removesuffix(".git")
    elif not re.fullmatch(rf"{_SHELL_ITSELF}|grep|find|ssh|scp|ps", name):
        yield from _outputs(name, list(_split_options(arguments)))


def _copies(name: str, arguments: Sequence[str]) -> bool:
    """To or from another machine or a bucket."""
    return bool(_COPIES.match(" ".join([name, *arguments[:2], ""])))


def _is_repository(name: str, operands: Sequence[str]) -> bool:
    return ":" in operands[-1] or operands[-1].endswith(".git") or (name == "gh" and len(operands) == 3)


def _outputs(name: str, words: Sequence[str]) -> Iterator[str]:
    option = re.compile(_OUTPUT_OPTIONS.get(name, _OUTPUT_OPTION))
    named = [word for before, word in pairwise(words) if option.fullmatch(before)]
    yield from (word for word in named if not _NO_FILE.fullmatch(word))
    keeps_name = name == "wget" and not any(re.match(r"-[a-z]*O", word) for word in words)
    if not named and (keeps_name or (name == "curl" and any(re.fullmatch(r"-[a-zA-Z]*O[a-zA-Z]*", w) for w in words))):
        yield from (_last_part(word) for word in words if "://" in word)


def models_named(name: str, arguments: Sequence[str]) -> Iterator[str]:
    if re.fullmatch(_ANY_PROGRAM, name):
        pairs = pairwise(["", *_split_options(arguments)])
        yield from (word for before, word in pairs if _MODEL.search(word) and not _INPUT_OPTION.fullmatch(before))


def files_read(name: str, arguments: Sequence[str]) -> Iterator[str]:
    """Every word that may be one."""
    if "/" in name:
        yield name
    if re.fullmatch(rf"{_PRINTERS}|mkdir|touch|tee|rm|export|set", name):
        return
    # In `npm run build`, no word is a file.
    takes_files = _TAKES_FILES.fullmatch(name) or _copies(name, arguments)
    words = arguments if takes_files else list(dropwhile(re.compile(r"\w[\w:-]*").fullmatch, arguments))
    yield from (re.sub(r"^(\w+=)?@|^if=", "", word) for word in _split_options(words) if not word.startswith("-"))


def _split_options(arguments: Sequence[str]) -> Iterator[str]:
    for word in arguments:
        yield from word.split("=", 1) if word.startswith("-") else [word]


def _last_part(address: str) -> str:
    return re.split("[/:]", address.rstrip("/"))[-1]
