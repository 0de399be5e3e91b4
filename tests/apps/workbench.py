"""A GTK 3 app with one small job for each benchmark.

workbench.py counter|form|export|editor|options|upload
workbench.py table|buttons|windows COUNT
"""

import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

JOB_SECONDS = 7


def window(title, *children):
    column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for child in children:
        column.pack_start(child, isinstance(child, Gtk.ScrolledWindow), True, 2)
    shown = Gtk.Window(title=title, default_width=400, child=column)
    shown.show_all()
    return shown


def button(label, action=lambda: None):
    made = Gtk.Button(label=label)
    made.connect("clicked", lambda _: action())
    return made


def entry(name):
    made = Gtk.Entry()
    made.get_accessible().set_name(name)
    return made


def scrolled(child):
    return Gtk.ScrolledWindow(child=child, min_content_height=400)


def counter():
    def count():
        shown.set_title(f"counter {int(shown.get_title().split()[1]) + 1}")

    shown = window("counter 0", button("Count", count))


def form():
    def submit():
        status.set_text(f"Registered {name.get_text()} <{mail.get_text()}>")

    name, mail, status = entry("Name"), entry("Email"), Gtk.Label(label="Not sent")
    window("form", name, mail, Gtk.CheckButton(label="News"), button("Submit", submit), status)


def export():
    def start():
        status.set_text("Exporting")
        GLib.timeout_add(JOB_SECONDS * 1000, status.set_text, "Export finished")

    status = Gtk.Label(label="Ready")
    window("export", button("Start", start), status)


def editor():
    def ask():
        def save():
            Path(name.get_text()).write_text("draft")
            shown.set_title(f"editor: {name.get_text()}")
            dialog.destroy()

        name = entry("File name")
        dialog = window("Save as", name, button("Cancel"), button("Confirm", save))
        dialog.set_transient_for(shown)
        dialog.set_modal(True)

    shown = window("editor", button("Save", ask), scrolled(Gtk.TextView()))


def options():
    def reveal():
        shown.get_child().add(Gtk.CheckButton(label="Use a proxy", visible=True))

    boxes = [Gtk.CheckButton(label=f"Option {n}") for n in range(20)]
    shown = window("options", *boxes, button("Advanced", reveal))


def upload():
    shown = window("upload", Gtk.ProgressBar(fraction=0.5))
    window("files", Gtk.Label(label="Three files"))
    GLib.timeout_add(JOB_SECONDS * 1000, shown.destroy)


def table(count):
    rows = Gtk.ListStore(str, str)
    for n in range(count):
        rows.append([f"Invoice {n:04}", f"{n * 7 % 1000} EUR"])
    view = Gtk.TreeView(model=rows)
    for index, title in enumerate(["Item", "Sum"]):
        view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index))
    window("table", scrolled(view))


def buttons(count):
    grid = Gtk.Grid()
    for n in range(count):
        grid.attach(button(f"B{n}."), n % 20, n // 20, 1, 1)
    window("buttons", scrolled(grid))


def windows(count):
    for n in range(count):
        window(f"window {n}.", Gtk.Label(label="Hello"))


globals()[sys.argv[1]](*map(int, sys.argv[2:]))
Gtk.main()
