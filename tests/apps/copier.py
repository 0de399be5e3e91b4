"""Copies COUNT times TEXT to the clipboard, with any further formats, and holds it there."""

import sys

from PyQt5.QtCore import QMimeData
from PyQt5.QtWidgets import QApplication

text, count, *formats = sys.argv[1:]
app = QApplication([])
data = QMimeData()
data.setText(text * int(count))
for name in formats:
    data.setData(name, b"secret")
app.clipboard().setMimeData(data)
app.sync()
print("copied", flush=True)
app.exec()
