"""A GTK 3 form that prints what happens to it, so that tests can check effects in the app.

form.py TITLE [twin] [rows=N]: `twin` opens a second window with the same title.
"""

import json
import sys

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk


def say(event, **fields):
    print(json.dumps({"event": event, **fields}, ensure_ascii=False), flush=True)


def named(widget, name):
    widget.get_accessible().set_name(name)
    return widget


def button(label, on_click):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: on_click())
    return widget


def row(*widgets):
    box = Gtk.Box(spacing=6)
    for widget in widgets:
        box.add(widget)
    return box


class Form(Gtk.Window):
    def __init__(self, title, rows):
        super().__init__(title=title)
        self.name = named(Gtk.Entry(), "Name")
        self.name.connect("changed", lambda entry: say("name", text=entry.get_text()))
        self.name.connect("activate", lambda _: self.submit())
        self.secret = named(Gtk.Entry(visibility=False, text="hunter2"), "Password")
        self.country = named(Gtk.ComboBoxText(), "Country")
        for country in ["Brazil", "Japan", "Portugal"]:
            self.country.append_text(country)
        self.country.set_active(0)
        self.agree = Gtk.CheckButton(label="Agree")
        self.age = named(Gtk.SpinButton.new_with_range(0, 120, 1), "Age")
        self.status = Gtk.Label(label="Ready")
        # Labelled the usual way, through its label and not by a name of its own.
        self.city = Gtk.Entry()
        city_label = Gtk.Label(label="City")
        city_label.set_mnemonic_widget(self.city)
        locked = button("Locked", lambda: say("locked"))
        locked.set_sensitive(False)
        self.extras = row(button("Temporary", lambda: say("temporary")))
        digits = named(Gtk.Entry(), "Digits")
        digits.connect("insert-text", self.only_digits)
        self.body = Gtk.TextView(height_request=40)
        self.body.get_buffer().connect("changed", lambda b: say("body", chars=b.get_char_count()))

        column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6, margin=12)
        for widget in [
            row(self.name, self.secret),
            row(city_label, self.city, named(Gtk.Entry(editable=False, text="A-1"), "Serial")),
            row(self.country, self.agree, self.age, digits),
            named(self.body, "Body"),
            row(button("Submit", self.submit), locked, button("Confirm", self.confirm)),
            row(button("Add left", lambda: say("left")), button("Add right", lambda: say("right"))),
            row(button("Export", self.export), button("Swap", self.swap), button("Idle", dict)),
            self.extras,
            row(*self.drag_and_drop()),
            self.status,
        ]:
            column.add(widget)
        if rows:
            column.add(table(rows))
        self.add(column)

    @staticmethod
    def only_digits(entry, text, *_):
        if not text.isdigit():
            entry.stop_emission_by_name("insert-text")

    def submit(self):
        self.status.set_text("Submitted")
        say(
            "submit",
            name=self.name.get_text(),
            city=self.city.get_text(),
            password=self.secret.get_text(),
            country=self.country.get_active_text(),
            agree=self.agree.get_active(),
            age=self.age.get_value_as_int(),
        )

    def confirm(self):
        dialog = Gtk.MessageDialog(
            transient_for=self, modal=True, title="Sure?", text="Really send?"
        )
        dialog.add_buttons("No", 0, "Yes", 1)
        say("confirm", answer=dialog.run())
        dialog.destroy()
        self.set_title(f"{self.get_title()}, sent")

    def export(self):
        def finish():
            self.status.set_text("Export finished")
            self.extras.add(button("Open result", lambda: say("open")))
            self.extras.show_all()

        self.status.set_text("Exporting")
        GLib.timeout_add(1500, finish)

    def swap(self):
        for child in self.extras.get_children():
            child.destroy()
        self.extras.add(button("Replacement", lambda: say("replacement")))
        self.extras.show_all()

    @staticmethod
    def drag_and_drop():
        card, bin_ = Gtk.Button(label="Card"), Gtk.Button(label="Bin", margin_start=160)
        card.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, None, Gdk.DragAction.COPY)
        card.drag_source_add_text_targets()
        card.connect("drag-data-get", lambda _w, _c, data, *_: data.set_text("card", -1))
        bin_.drag_dest_set(Gtk.DestDefaults.ALL, None, Gdk.DragAction.COPY)
        bin_.drag_dest_add_text_targets()
        bin_.connect(
            "drag-data-received", lambda _w, _c, _x, _y, data, *_: say("drop", text=data.get_text())
        )
        # Takes only real clicks: it has no accessible action.
        pad = named(Gtk.EventBox(width_request=60), "Pad")
        pad.connect("button-press-event", lambda _, it: say("pad", modifiers=it.state & 0xFF))
        return card, bin_, pad


def table(rows):
    store = Gtk.ListStore(str, str)
    for number in range(rows):
        store.append([f"Item {number}", f"{number * 7} kg"])
    view = named(Gtk.TreeView(model=store), "Stock")
    for index, heading in enumerate(["Item", "Weight"]):
        view.append_column(Gtk.TreeViewColumn(heading, Gtk.CellRendererText(), text=index))
    scroller = Gtk.ScrolledWindow(height_request=120)
    scroller.add(view)
    return scroller


def main(title, *options):
    rows = next((int(option[5:]) for option in options if option.startswith("rows=")), 0)
    forms = [Form(title, rows) for _ in range(2 if "twin" in options else 1)]
    for number, form in enumerate(forms):
        if number:
            form.status.set_text("Second")
        form.show_all()
    forms[0].connect("destroy", Gtk.main_quit)
    Gtk.main()


main(*sys.argv[1:])
