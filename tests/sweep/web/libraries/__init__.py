from web.libraries import aggrid, antd, editors, mantine, mui, radix, react_select

LIBRARIES = [
    *(it.LIBRARY for it in (mui, antd, mantine, react_select, aggrid)),
    *editors.LIBRARIES,
]
# The engine is not mended against these, so that they can show how it fares on what is new to it.
HELD_OUT = [radix.LIBRARY]
