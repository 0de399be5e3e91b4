"""The conformance form in Windows' own controls. classic.py [TITLE [CLASS [MORE_BUTTONS]]]

Hang stops its loop until a file named `wake` is in the working folder. With the class of a Store
app's frame, it takes in the window titled Guest.
"""

import ctypes
import sys
import time
from ctypes import byref, c_ssize_t, c_void_p, wintypes
from pathlib import Path

import common
from common import COUNTRIES, ROWS, say

TITLE, CLASS, MORE = [*sys.argv[1:], *["Controls", "Form", "0"][len(sys.argv) - 1 :]]

WM_DESTROY, WM_SETFONT, WM_COMMAND, WM_HSCROLL = 0x2, 0x30, 0x111, 0x114
WM_LBUTTONDOWN, WM_LBUTTONDBLCLK, WM_RBUTTONDOWN, WM_MOUSEWHEEL = 0x201, 0x203, 0x204, 0x20A
BM_GETCHECK, EN_CHANGE, CB_ADDSTRING, TBM_GETPOS, PBM_SETPOS = 0xF0, 0x300, 0x143, 0x400, 0x402
LB_ADDSTRING, LB_GETCURSEL, LB_ITEMFROMPOINT, SELCHANGE = 0x180, 0x188, 0x1A9, 1
WS_CHILD, WS_VISIBLE, WS_DISABLED, WS_BORDER = 0x40000000, 0x10000000, 0x8000000, 0x800000
WS_OVERLAPPEDWINDOW, WS_GROUP = 0xCF0000, 0x20000
BS_AUTOCHECKBOX, BS_AUTORADIOBUTTON, BS_PUSHLIKE, SS_NOTIFY, LBS_NOTIFY = 3, 9, 0x1000, 0x100, 1
ES_PASSWORD, ES_AUTOHSCROLL, CBS_DROPDOWNLIST, MB_YESNO, IDYES = 0x20, 0x80, 3, 4, 6

user32 = ctypes.windll.user32
MESSAGE = [c_void_p, wintypes.UINT, wintypes.WPARAM]
Procedure = ctypes.WINFUNCTYPE(c_ssize_t, *MESSAGE, wintypes.LPARAM)
user32.DefWindowProcW.argtypes = [*MESSAGE, wintypes.LPARAM]
user32.DefWindowProcW.restype = c_ssize_t
user32.SendMessageW.argtypes = [*MESSAGE, c_void_p]
send = user32.SendMessageW
names, handlers = {}, {}


def text_of(window):
    text = ctypes.create_unicode_buffer(1000)
    user32.GetWindowTextW(window, text, len(text))
    return text.value


def add(kind, name, style, place, handler=None, label=False):
    """A field has its name in a label before it, and the others in their own text."""
    if label:
        add("Static", f"&{name}:", 0, (place[0] - 80, place[1], 75, 20))
    style |= WS_CHILD | WS_VISIBLE
    window = user32.CreateWindowExW(0, kind, "" if label else name, style, *place, form, 0, 0, 0)
    send(window, WM_SETFONT, ctypes.windll.gdi32.GetStockObject(17), 0)
    names[window], handlers[window] = name, handler
    return window


def field(name, style, y):
    def changed(window, notice):
        if notice == EN_CHANGE:
            say(name, text_of(window))

    add("Edit", name, style | WS_BORDER | ES_AUTOHSCROLL, (90, y, 150, 24), changed, label=True)


def button(name, y, clicked, style=0, x=260):
    add("Button", name, style, (x, y, 100, 24), lambda window, _: clicked(window))


def mark(name, y, style):
    button(name, y, lambda window: say(name, bool(send(window, BM_GETCHECK, 0, 0))), style)


def confirm(_):
    say("Confirm", False)
    answer = user32.MessageBoxW(form, "Really send?", "Sure?", MB_YESNO)
    say("Answer", "Yes" if answer == IDYES else "No")


def hang(_):
    say("Hang")
    while not Path("wake").exists():
        time.sleep(0.02)


def country_changed(window, notice):
    if notice == SELCHANGE:
        say("Country", text_of(window))


def stock_changed(window, notice):
    if notice == SELCHANGE:
        say("Stock", ROWS[send(window, LB_GETCURSEL, 0, 0)][0])


@Procedure
def procedure(window, message, first, second):
    if message == WM_COMMAND and handlers.get(second):
        # A handler may call COM, which can refuse within a message that was sent.
        if first >> 16 == 0 and user32.InSendMessageEx(None):
            say("sent", names[second])
        handlers[second](second, first >> 16)
    elif message == WM_HSCROLL:
        say("Volume", send(second, TBM_GETPOS, 0, 0))
    elif message == WM_DESTROY:
        user32.PostQuitMessage(0)
    return user32.DefWindowProcW(window, message, first, second)


def swallows(event):
    is_press = event.message in (WM_LBUTTONDOWN, WM_LBUTTONDBLCLK)
    name = names.get(event.hWnd)
    if is_press and common.probing:
        row = send(stock, LB_ITEMFROMPOINT, 0, event.lParam) & 0xFFFF
        say("press", ROWS[row][0] if event.hWnd == stock else name)
    elif event.message == WM_LBUTTONDBLCLK:
        say("double")
    elif is_press and name == "Pad":
        say("Pad")
    elif event.message == WM_RBUTTONDOWN:
        say("right", name)
    elif event.message == WM_MOUSEWHEEL:
        say("wheel", ctypes.c_short(event.wParam >> 16).value)
    return is_press and common.probing


class WindowClass(ctypes.Structure):
    _fields_ = (
        ("style", wintypes.UINT),
        ("procedure", Procedure),
        ("extra", ctypes.c_int * 2),
        ("handles", c_void_p * 3),
        ("background", c_void_p),
        ("menu", wintypes.LPCWSTR),
        ("name", wintypes.LPCWSTR),
    )


ctypes.windll.comctl32.InitCommonControls()
user32.RegisterClassW(byref(WindowClass(procedure=procedure, background=16, name=CLASS)))
form = user32.CreateWindowExW(0, CLASS, TITLE, WS_OVERLAPPEDWINDOW, 120, 90, 520, 340, 0, 0, 0, 0)

field("Name", 0, 10)
field("Password", ES_PASSWORD, 40)
country = add("ComboBox", "Country", CBS_DROPDOWNLIST, (90, 70, 150, 120), country_changed, True)
for option in COUNTRIES:
    send(country, CB_ADDSTRING, 0, option)
add("msctls_trackbar32", "Volume", 0, (90, 105, 150, 26), label=True)
stock = add("ListBox", "Stock", LBS_NOTIFY | WS_BORDER, (90, 140, 150, 90), stock_changed, True)
for row in ROWS:
    send(stock, LB_ADDSTRING, 0, row[0])
send(add("msctls_progress32", "Done", 0, (90, 240, 150, 20), label=True), PBM_SETPOS, 30, 0)
field("Far", 0, 2000)
mark("Agree", 10, BS_AUTOCHECKBOX)
mark("Bold", 40, BS_AUTOCHECKBOX | BS_PUSHLIKE)
mark("Post", 70, BS_AUTORADIOBUTTON | WS_GROUP)
mark("Courier", 100, BS_AUTORADIOBUTTON)
button("Confirm", 130, confirm, WS_GROUP)
button("Begin", 160, common.begin)
add("Static", "Pad", SS_NOTIFY, (260, 190, 100, 24))
button("Hang", 10, hang, x=380)
button("Refund", 70, lambda _: say("Refund"), WS_DISABLED, x=380)
for number in range(int(MORE)):
    button(f"Item {number}", 100, print, x=380)

if CLASS == "ApplicationFrameWindow" and (guest := user32.FindWindowW(None, "Guest")):
    user32.SetWindowLongW(guest, -16, WS_CHILD | WS_VISIBLE)
    user32.SetParent(guest, form)

user32.ShowWindow(form, 1)
event = wintypes.MSG()
while user32.GetMessageW(byref(event), None, 0, 0) > 0:
    if not swallows(event):
        user32.TranslateMessage(byref(event))
        user32.DispatchMessageW(byref(event))
