"""Finding a model's folder: on disk, in the Hugging Face cache, or by downloading it once."""

import logging
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from whodoes.errors import NOT_BAD_INPUT, FileError, Setting, UnavailableError

ONNX_WEIGHTS = ("model_quantized.onnx", "model.onnx")
SAFETENSORS = "model.safetensors"

_WEIGHTS = (*(f"{folder}{x}" for x in ONNX_WEIGHTS for folder in ("onnx/", "")), SAFETENSORS)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SETTINGS = re.compile(
    r"(?:tokenizer|config|modules|sentence_bert_config|config_sentence_transformers)\.json"
    r"|\d_\w+/(?:config\.json|model\.safetensors)"
)

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class HubModel:
    """A model at the commit that the scores were calibrated on."""

    name: str
    revision: str
    files: tuple[str, ...]
    megabytes: int


ENGLISH_MODEL = HubModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    ("tokenizer.json", "onnx/model_quantized.onnx"),
    23,
)
MULTILINGUAL_MODEL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ("tokenizer.json", "config.json", "sentence_bert_config.json", SAFETENSORS),
    480,
)


def cached_folder(model: HubModel) -> Path | None:
    """Return the model's folder, if it has been downloaded."""
    # By the cache's documented layout: the client's own lookup takes 0.2 s to import.
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, f"models--{model.name.replace('/', '--')}")
    folder = repository / "snapshots" / model.revision
    is_whole = all(os.path.isfile(folder / name) for name in model.files)  # noqa: PTH113
    return folder if is_whole else None


def model_folder(model: HubModel) -> Path:
    """Return where a built-in model is kept. Only its first use touches the network."""
    if folder := cached_folder(model):
        return folder
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _downloading(model.name):
        # Ask once first: with no network, a download would spend half a minute on retries.
        url = hf_hub_url(model.name, model.files[0], revision=model.revision)
        get_hf_file_metadata(url, token=False, timeout=10)
        size = f"{model.megabytes} MB"
        log.info("Downloading the model %s (%s). This happens once.", model.name, size)
        return _download(model.name, model.files, model.revision, token=False)


class RememberedChoice(str):
    """A model that a catalog names. It is never downloaded: the catalog may be someone else's."""

    __slots__ = ()


def lasting_choice(choice: str) -> str:
    """Make a folder's path absolute. Elsewhere, "models/mine" would be a name on the hub."""
    path = os.path.expanduser(choice)  # noqa: PTH111  # pathlib raises on an unknown user
    return str(Path(path).absolute()) if os.path.exists(path) else choice  # noqa: PTH110


def chosen_folder(choice: str) -> Path:
    """Return the folder that a user names, or that of the hub's model with this name."""
    folder = Path(lasting_choice(choice))
    if os.path.isdir(folder):  # noqa: PTH112  # pathlib raises on a name that is too long
        return folder
    if not _HUB_NAME.fullmatch(choice) or os.path.isdir(folder.parent):  # noqa: PTH112
        raise FileError(
            f"The model folder {folder} does not exist. Check the path, or give a model's name "
            "on Hugging Face, such as sentence-transformers/all-MiniLM-L12-v2."
        )
    from huggingface_hub import list_repo_files, try_to_load_from_cache

    with _downloading(choice):
        # The tokenizer is downloaded last, but another program may have fetched it alone.
        if isinstance(kept := try_to_load_from_cache(choice, "tokenizer.json"), str):
            folder = Path(kept).parent
            if any((folder / form).is_file() for form in _WEIGHTS):
                return folder
        if isinstance(choice, RememberedChoice):
            raise FileError(
                "This catalog uses the model %s, which is not on this machine. To download it, "
                "give its name to %s. To use the default, give %s.",
                *(str(choice), Setting("model"), Setting("matcher")),
            )
        files = _needed(choice, list_repo_files(choice))
        log.info("Downloading the model %s. This happens once.", choice)
        return _download(choice, files, None, token=None)


def _needed(name: str, files: Sequence[str]) -> list[str]:
    """Choose one form of the weights among a repository's files, and all that configures them."""
    weights = next((form for form in _WEIGHTS if form in files), None)
    if not weights or "tokenizer.json" not in files:
        missing = "tokenizer.json" if weights else f"model.onnx or {SAFETENSORS}"
        raise FileError(f"The model {name} has no {missing}. Choose another sentence encoder.")
    settings = sorted(filter(_SETTINGS.fullmatch, files), key="tokenizer.json".__eq__)
    return [weights, *(x for x in files if x == f"{weights}_data"), *settings]


def _download(name: str, files: Sequence[str], revision: str | None, token: bool | None) -> Path:
    """Return the files' folder. The client locks each file, and names it once it is whole."""
    from huggingface_hub import hf_hub_download

    paths = {x: hf_hub_download(name, x, revision=revision, token=token) for x in files}
    return Path(paths["tokenizer.json"]).parent


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    """Silence the hub's client, and turn its failures into one clear error."""
    from huggingface_hub import constants
    from huggingface_hub.errors import HfHubHTTPError

    # It logs each retry, asks for a token that is not needed, and warns of links on Windows.
    client = logging.getLogger("huggingface_hub")
    level = client.level
    client.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except (*NOT_BAD_INPUT, FileError):
        raise
    except Exception as error:  # the client's own errors, those of its HTTP library, and OSError
        if constants.HF_HUB_OFFLINE:
            cause, advice = "HF_HUB_OFFLINE is set", "Unset it"
        elif isinstance(error, HfHubHTTPError):
            cause, advice = f"HTTP {error.response.status_code}", "Check its name and the network"
        elif isinstance(error, OSError) and error.strerror:
            cause, advice = f"{constants.HF_HUB_CACHE}: {error.strerror}", "Set HF_HUB_CACHE"
        else:
            cause, advice = type(error).__name__, "Check the network"
        raise UnavailableError(
            "Cannot download the model %s (%s). %s, or give %s a folder with a copy.",
            *(name, cause, advice, Setting("model")),
        ) from error
    finally:
        client.setLevel(level)
