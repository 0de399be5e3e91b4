"""Prints the signals and the keys that reach a Windows console which is set to read lines."""

import ctypes
import os

kernel32 = ctypes.windll.kernel32


@ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)
def on_signal(_):
    os.write(1, b"signal\n")
    return 1


kernel32.SetConsoleCtrlHandler(None, 0)
kernel32.SetConsoleCtrlHandler(on_signal, 1)
print("ready")
record, count = (ctypes.c_ushort * 10)(), ctypes.c_uint()
while kernel32.ReadConsoleInputW(kernel32.GetStdHandle(-10), record, 1, ctypes.byref(count)):
    os.write(1, b"key %d\n" % record[5])
