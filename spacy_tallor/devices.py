"""Choose the device. Thinc holds the choice, so `spacy.require_gpu()` makes it too.

Torch and Thinc are imported on use, so that `tallor --help` does not wait for them.
"""

import sys
from contextlib import AbstractContextManager
from importlib import import_module

from .errors import InputError


def use_gpu(gpu_id: int = 0) -> None:
    """Encode, train and tag on a GPU. Call it before any pipeline is loaded or made.

    gpu_id (int): The GPU's number, counted from 0, or -1 for the CPU.
    RAISES (InputError): If that GPU cannot be used. The message names what is missing.

    EXAMPLE:
        spacy_tallor.use_gpu(0)
        nlp = spacy.load("training/bootstrap/pipeline")
    """
    from thinc.api import require_cpu, require_gpu

    if gpu_id < -1:
        raise InputError(f"{gpu_id} is no GPU's number. Count from 0, or use the CPU with -1.")
    if gpu_id == -1:
        require_cpu()
    elif fault := (_apple_fault if sys.platform == "darwin" else _cuda_fault)(gpu_id):
        raise InputError(f"Cannot use GPU {gpu_id}: {fault}, or use the CPU with -1.")
    else:
        require_gpu(gpu_id)


def on_gpu() -> bool:
    """Whether pipelines that are now loaded or made go to a GPU."""
    from thinc.api import get_torch_default_device

    return get_torch_default_device().type != "cpu"


def fork_randomness() -> AbstractContextManager:
    """Give the caller back torch's random state, of the CPU and of the GPU that is in use."""
    import torch
    from thinc.api import get_torch_default_device

    device = get_torch_default_device()
    return torch.random.fork_rng([device] if on_gpu() else [], device_type=device.type)


def _apple_fault(gpu_id: int) -> str | None:
    import torch

    if not torch.backends.mps.is_built():
        return f"torch {torch.__version__} was built without Metal. Install its build for arm64"
    if not torch.backends.mps.is_available():
        return "torch finds no Metal device. Use a Mac with Apple silicon and a current macOS"
    return "a Mac has only GPU 0. Choose that" if gpu_id else None


def _cuda_fault(gpu_id: int) -> str | None:
    import torch

    if not torch.backends.cuda.is_built():
        return (
            f"torch {torch.__version__} is a CPU-only build. Install a CUDA build from "
            "https://pytorch.org/get-started/locally/"
        )
    if not torch.cuda.is_available():
        return (
            f"torch finds no device, or no driver for CUDA {torch.version.cuda}. Check "
            "`nvidia-smi` and CUDA_VISIBLE_DEVICES"
        )
    if gpu_id >= (count := torch.cuda.device_count()):
        return f"there is no such device. Choose a number below {count}"
    try:
        # A build that lacks code for this GPU, or a GPU that is full, shows only in use.
        (torch.ones(1, device=f"cuda:{gpu_id}") + 1).item()
    except RuntimeError as error:
        return f"torch cannot run on it ({_summary(error)}). Free it, or install a torch for it"
    return _cupy_fault(gpu_id, torch.version.cuda)


def _cupy_fault(gpu_id: int, cuda: str | None) -> str | None:
    package = f"cupy-cuda{cuda.partition('.')[0]}x" if cuda else "cupy"
    try:
        cupy = import_module("cupy")
        # Thinc gives up on CuPy in silence if these cannot be imported.
        import_module("cupy.cublas")
        import_module("cupyx")
        with cupy.cuda.Device(gpu_id):
            # CuPy compiles its kernels on first use, with libraries that its wheel lacks.
            (cupy.ones(1) + 1).item()
    except Exception as error:  # CuPy's errors share no other base.
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            return f"spaCy needs CuPy, which is not installed. Run `pip install {package}`"
        return (
            f"CuPy is installed but does not work ({_summary(error)}). Install the latest "
            f"{package} as the only CuPy, with the CUDA toolkit that it names"
        )
    return None


def _summary(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]
