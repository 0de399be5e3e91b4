"""A Qt 5 form that prints what happens to it. qt_form.py TITLE"""

import json
import sys

from PyQt5 import QtWidgets as Qt


def say(event, **fields):
    print(json.dumps({"event": event, **fields}, ensure_ascii=False), flush=True)


def submit():
    status.setText("Submitted")
    say("submit", name=name.text(), country=country.currentText(), agree=agree.isChecked())


def confirm():
    answer = Qt.QMessageBox.question(window, "Sure?", "Really send?")
    say("confirm", answer=int(answer == Qt.QMessageBox.Yes))


app = Qt.QApplication(["qt_form"])
window = Qt.QMainWindow(windowTitle=sys.argv[1])
window.menuBar().addMenu("Order").addAction("Confirm", confirm)
name = Qt.QLineEdit(accessibleName="Name")
secret = Qt.QLineEdit("hunter2", accessibleName="Password", echoMode=Qt.QLineEdit.Password)
country = Qt.QComboBox()
country.addItems(["Brazil", "Japan", "Portugal"])
agree = Qt.QCheckBox("Agree")
status = Qt.QLabel("Ready")

form = Qt.QFormLayout()
form.addRow(name)
form.addRow(secret)
form.addRow("Country", country)
for widget in [agree, Qt.QPushButton("Submit", clicked=submit), status]:
    form.addRow(widget)
window.setCentralWidget(Qt.QWidget())
window.centralWidget().setLayout(form)
window.show()
sys.exit(app.exec())
