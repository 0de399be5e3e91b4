"""A tree with the same name on several levels, titled Folders. folders.py 3.0|4.0|PyQt5|PySide6"""

import importlib
import json
import sys

FOLDERS = {"Work": {"Notes": {}, "Old": {"Notes": {}}}, "Home": {"Notes": {}}}


def chosen(names):
    print(json.dumps({"event": "chosen", "value": "/".join(names)}), flush=True)


def qt(module):
    widgets = importlib.import_module(f"{module}.QtWidgets")
    app, tree = widgets.QApplication([]), widgets.QTreeWidget()

    def add(parent, folders):
        for name, inner in folders.items():
            add(widgets.QTreeWidgetItem(parent, [name, "folder"]), inner)

    def names(item):
        return [*names(item.parent()), item.text(0)] if item else []

    tree.setHeaderLabels(["Name", "Kind"])
    tree.setColumnWidth(0, 200)
    add(tree, FOLDERS)
    tree.expandAll()
    tree.itemSelectionChanged.connect(lambda: [chosen(names(it)) for it in tree.selectedItems()])
    tree.setWindowTitle("Folders")
    tree.resize(400, 300)
    tree.show()
    app.exec()


def gtk(version):
    import gi

    gi.require_version("Gtk", version)
    from gi.repository import GLib, Gtk

    window = Gtk.Window(title="Folders", default_width=400, default_height=300)
    if version == "3.0":
        window.add(tree_view(Gtk))
        window.show_all()
    else:
        window.set_child(list_view(Gtk))
        window.present()
    GLib.MainLoop().run()


def tree_view(gtk):
    store = gtk.TreeStore(str, str, str)

    def add(parent, folders, path):
        for name, inner in folders.items():
            add(store.append(parent, [name, "folder", f"{path}/{name}"]), inner, f"{path}/{name}")

    def changed(selection):
        if row := selection.get_selected()[1]:
            chosen(store[row][2].split("/")[1:])

    add(None, FOLDERS, "")
    view = gtk.TreeView(model=store)
    for column, title in enumerate(["Name", "Kind"]):
        view.append_column(gtk.TreeViewColumn(title, gtk.CellRendererText(), text=column))
    view.expand_all()
    view.set_cursor(gtk.TreePath.new_first())
    view.get_selection().connect("changed", changed)
    return view


def list_view(gtk):
    def children(path):
        folders = FOLDERS
        for name in path:
            folders = folders[name]
        return (
            gtk.StringList.new(["/".join([*path, name]) for name in folders]) if folders else None
        )

    def names(row):
        return row.get_item().get_string().split("/")

    def bind(_, item):
        row = item.get_item()
        item.set_child(gtk.TreeExpander(list_row=row, child=gtk.Label(label=names(row)[-1])))

    model = gtk.TreeListModel.new(
        children([]), False, True, lambda item: children(item.get_string().split("/"))
    )
    selection, factory = gtk.SingleSelection(model=model), gtk.SignalListItemFactory()
    selection.connect("selection-changed", lambda *_: chosen(names(selection.get_selected_item())))
    factory.connect("bind", bind)
    return gtk.ListView(model=selection, factory=factory)


(gtk if sys.argv[1][0].isdigit() else qt)(sys.argv[1])
