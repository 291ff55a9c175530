"""Loads the library into petsc4py's PETSc."""

import ctypes
import sys
from pathlib import Path

LIBRARY = Path(__file__).with_name("libslant.so")


def register() -> None:
    """Registers Slant's types. It starts PETSc with the command line, unless the program has started it."""
    import petsc4py

    if "petsc4py.PETSc" not in sys.modules:
        petsc4py.init([sys.executable, "-options_left", "0", *sys.argv[1:]])  # some are the script's own
    from petsc4py import PETSc

    # The library then calls the running PETSc, and can tell if it was built for another.
    ctypes.CDLL(PETSc.__file__, ctypes.RTLD_GLOBAL)
    try:
        if code := ctypes.CDLL(str(LIBRARY)).SlantRegisterAll():
            raise PETSc.Error(code)
    except (OSError, PETSc.Error) as error:
        raise ImportError(
            f"Slant does not load into the PETSc of petsc4py {petsc4py.__version__}. "
            f"Install it again, with pip's --force-reinstall --no-deps --no-cache-dir.\n{error}"
        ) from None
