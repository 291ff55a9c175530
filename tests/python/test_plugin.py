"""How the package brings the library into a program."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import slant

POISSON = Path(__file__).parents[2] / "examples/minimal/poisson.py"


def python(*arguments, **settings):
    # os.environ lacks what this process's MPI has added, which would make a child join it.
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=os.environ, **settings)


def test_the_printed_option_loads_the_library():
    option = shlex.split(python("-m", "slant", check=True).stdout)
    assert option == ["-dll_append", str(slant.LIBRARY)]
    assert "largest 0.1250" in python(POISSON, *option, "-ksp_type", "slant", check=True).stdout


def test_printing_it_does_not_start_petsc():
    assert "petsc4py" not in python("-X", "importtime", "-m", "slant", check=True).stderr


def test_importing_first_keeps_the_command_line():
    program = "import slant, scipy.sparse; slant.solve(scipy.sparse.eye(3), [1, 2, 3])"
    assert "to fix this choice: -slant_ksp_slant" in python("-c", program, "-slant_ksp_view", check=True).stdout


def test_the_scripts_own_arguments_draw_no_warning_unless_asked():
    assert python("-c", "import slant", "-n", "3", check=True).stdout == ""
    assert "name:-n" in python("-c", "import slant", "-n", "3", "-options_left", check=True).stdout


def test_a_library_that_does_not_load_gives_advice(tmp_path):
    shutil.copytree(slant.LIBRARY.parent, tmp_path / "_slant")
    (tmp_path / "_slant" / slant.LIBRARY.name).write_text("")
    assert "ImportError: Slant does not load" in python("-c", "import slant", cwd=tmp_path).stderr
