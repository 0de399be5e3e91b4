"""Qt 5 controls that accessibility alone works only by halves. qt_editor.py TITLE"""

import sys

from controls.common import say
from PyQt5 import QtWidgets as Qt

app = Qt.QApplication(["qt_editor"])
window = Qt.QMainWindow(windowTitle=sys.argv[1])
more = window.menuBar().addMenu("Edit").addMenu("More")
late = more.addAction("Late", lambda: say("Late"))
late.setEnabled(False)
more.aboutToShow.connect(lambda: late.setEnabled(True))
window.addToolBar("Tools").addAction("Eye", lambda: say("Eye")).setCheckable(True)

town = Qt.QComboBox(editable=True, minimumWidth=300)
town.addItems([f"Town {number}" for number in range(60)])
town.activated.connect(lambda at: say("Town", at))
window.setCentralWidget(town)
window.show()
sys.exit(app.exec())
