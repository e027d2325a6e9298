"""Loading this as a plugin interrupts the command, as Ctrl-C does."""

import signal

signal.raise_signal(signal.SIGINT)
