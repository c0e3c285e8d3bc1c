"""The errors that clbench raises on purpose. Each message names the cause and the fix."""


class ClbenchError(Exception):
    """The base of every error that clbench raises on purpose."""


class InputError(ClbenchError, ValueError):
    """An option, argument or file is not valid."""


class UnsupportedError(ClbenchError):
    """The request is valid, but this library or device cannot serve it."""


class DeviceError(ClbenchError, RuntimeError):
    """There is no usable device, or its driver failed."""
