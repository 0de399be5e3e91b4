"""A GTK 3 window with what is easy to miss or to misread: menus, hidden pages and a huge list."""

import json

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def report(event):
    return lambda *_: print(json.dumps({"event": event}), flush=True)


def add_rename(_, menu):
    item = Gtk.MenuItem(label="Rename", visible=True)
    item.connect("activate", report("renamed"))
    menu.append(item)


def ask(_):
    dialog = Gtk.Dialog(title="Really?", transient_for=window, modal=True)
    dialog.add_button("No", 0)
    dialog.connect("response", lambda *_: dialog.destroy())
    dialog.show_all()


window, box = Gtk.Window(title="Surroundings"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
bar, tools, menu = Gtk.MenuBar(), Gtk.MenuItem.new_with_mnemonic("_Tools"), Gtk.Menu()
menu.append(Gtk.MenuItem(label="Sharpen"))
tools.set_submenu(menu)
bar.append(tools)
entry = Gtk.Entry(text="draft")
entry.connect("populate-popup", add_rename)
pages = Gtk.Stack()
for name in ("Front page", "Back page"):
    pages.add_named(Gtk.Label(label=name), name)
inner, column = Gtk.Stack(), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for name in ("Inner front", "Inner back"):
    inner.add_named(Gtk.Label(label=name, height_request=300), name)
column.add(inner)
column.add(Gtk.Label(label="Far below"))
scrolled = Gtk.ScrolledWindow(min_content_height=60)
scrolled.add(column)
question, pay = Gtk.Button(label="Ask"), Gtk.Button(label="Pay")
question.connect("clicked", ask)
pay.connect("clicked", report("paid"))

store = Gtk.ListStore(str, str, str)
for number in range(20_000):
    store.append([f"name {number}", "private", f"size {number}"])
table, scroller = Gtk.TreeView(model=store), Gtk.ScrolledWindow(min_content_height=200)
for at, title in enumerate(("Name", "Owner", "Size")):
    table.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=at))
table.get_column(1).set_visible(False)
table.scroll_to_cell(Gtk.TreePath(9000), None, True, 0, 0)
scroller.add(table)

for widget in (bar, entry, pages, scrolled, question, pay, scroller):
    box.add(widget)
window.add(box)
window.show_all()
Gtk.main()
