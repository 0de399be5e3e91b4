from trial import act, send_keys
from web import ways
from web.library import Action, Library, control
from web.steps import at, click, css, keys, paste, write

SCRIPTS = [
    "let total = 0;",
    "if (items[0] === \"a\") { run('b'); }",
    'function greet(names) {\n  for (const name of names) {\n    say(`Hi ${name}`, ["!"]);\n  }\n}\n',
    "call(\n\t'tab',\n\t{ open: [1, (2\n",
]
PYTHON = [
    'def area(shape):\n    if shape["kind"] == \'square\':\n        return shape["side"] ** 2\n    return 0',
    "# Größe in m² → 面积\nsize = {'a': (1, 2)}",
]
PROSE = [
    "Thank you for your order.",
    'Dear Ada,\nthe "kettle" (blue) has shipped.\nRegards',
    "1. Unpack it\n- then rinse it",
    "Grüße aus Köln, 你好",
]
CODE_SCREEN = [
    control("code", "Script", "", language="javascript", tries=SCRIPTS),
    control("code", "Setup script", "old();\nolder();", language="javascript", tries=SCRIPTS[1:3]),
    control("code", "Formula", "pass", language="python", tries=PYTHON),
]
RICH_SCREEN = [
    control("rich", "Message", "", tries=PROSE, wide=True),
    control("rich", "Signature", "Sent from my desk", tries=PROSE[:2], wide=True),
]


def pasting(area):
    def actions(control):
        for text in control.tries:
            steps = [click(area), keys("ctrl+a"), paste(text)]
            yield Action(act("type", control.label, text=text), steps, proof=text)
        at_end = [click(area), keys("ctrl+End")]
        yield Action(send_keys(text=" and more"), [write(" and more")], None, " and more", at_end)
        if control.value:
            call = act("type", control.label, text="")
            yield Action(call, [click(area), keys("ctrl+a"), keys("BackSpace")])

    return actions


def completion(area, row):
    def actions(control):
        if control.label == "Script":
            opening = [click(area), write("sendR")]
            yield ways.click_item("sendReport", at("sendReport", row), opening, "sendReport")

    return actions


def toolbar(control):
    if not control.value:
        return
    opening = [click(css(".ql-editor")), keys("ctrl+a")]
    for name, proof in [("bold", "<strong>"), ("italic", "<em>"), ("list: bullet", "<ul>")]:
        place = css(f"[aria-label='{name}']")
        yield ways.click_item(name, place, opening, proof, within=control.label)
    call = act("select", "Normal", option="Heading 2", within=control.label)
    steps = [click(css(".ql-picker-label")), click(css(".ql-picker-item[data-value='2']"))]
    yield Action(call, steps, "Normal", "<h2>", opening)


def code_editor(name, area, row):
    return Library(name, [CODE_SCREEN], {"code": ways.each(pasting(area), completion(area, row))})


LIBRARIES = [
    code_editor("codemirror", css(".cm-content"), ".cm-completionLabel"),
    code_editor("monaco", css(".monaco-editor[role=code]"), ".suggest-widget .label-name"),
    Library("quill", [RICH_SCREEN], {"rich": ways.each(pasting(css(".ql-editor")), toolbar)}),
]
