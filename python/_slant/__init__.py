"""The parts of the module slant."""
