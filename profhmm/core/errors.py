"""The errors that users see. Each message is one line."""


class ProfhmmError(Exception):
    """Any fault that the user can mend."""


class InputError(ProfhmmError, ValueError):
    """Bad data. The message reads "file, place: cause; remedy"."""


class OptionError(ProfhmmError, ValueError):
    """A bad option, or options that contradict each other."""
