"""The actions of each kind of control. A library passes in the places that are its own."""

from trial import act, send_keys
from web.library import Action
from web.steps import at, click, css, hover, keys, linger, replace, right_click, see, wheel, write

FIELD = css("input:not([type=hidden], [aria-hidden]), textarea:not([aria-hidden])")


def each(*ways):
    return lambda control: (action for way in ways for action in way(control))


def press(control, place=None):
    yield Action(act("click", control.label), [click(place or control.label)])


def press_on(place):
    return lambda control: press(control, place)


def flip(place=None):
    def actions(control):
        for intent in ("uncheck" if control.value else "check", "click"):
            yield Action(act(intent, control.label), [click(place or control.label)])

    return actions


def click_item(name, place=None, opening=(), proof=None, **narrowing):
    return Action(act("click", name, **narrowing), [click(place or name)], name, proof, opening)


def items(*intents):
    """One of several options that are all in view."""

    def actions(control):
        within = control.label if getattr(control, "is_ambiguous", False) else None
        for option in control.options:
            for intent in intents if option != control.value else ():
                yield Action(act(intent, option, within=within), [click(option)], option, option)

    return actions


def marks(on, off):
    """Options that are turned on and off one by one."""

    def actions(control):
        for option in control.options:
            for intent in (off if option in control.value else on, "click"):
                yield Action(act(intent, option), [click(option)], option)

    return actions


def _slide(name, thumb, start, end, step, item=None):
    count = abs(end - start) // step
    presses = {0: ["Home"], 100: ["End"]}.get(end) or ["Right" if end > start else "Left"] * count
    steps = [click(thumb), *map(keys, presses)]
    return Action(act("type", name, text=str(end)), steps, item, str(end))


def slider(thumb):
    def actions(control):
        for value in control.tries:
            yield _slide(control.label, css(thumb), control.value, value, control.step)

    return actions


def range_slider(thumb):
    def actions(control):
        for nth, (name, value) in enumerate(zip(control.thumbs, control.value, strict=True)):
            yield _slide(name, css(thumb, nth=nth), value, value + 20, control.step, name)

    return actions


def text(control):
    for it in control.tries:
        yield Action(act("type", control.label, text=it), replace(FIELD, it), proof=it)


def keystrokes(control):
    for it in control.tries:
        yield Action(send_keys(text=it), [write(it)], proof=it, opening=[click(FIELD)])


def text_and_enter(field=FIELD):
    def actions(control):
        for it in control.tries:
            call = act("type", control.label, text=it, key="enter")
            yield Action(call, [click(field), write(it), keys("Return")], proof=it)

    return actions


def code(name=None):
    def actions(control):
        for it in control.tries:
            steps = [click(css("input", nth=0)), *map(write, it)]
            yield Action(act("type", name or control.label, text=it), steps, proof=it)
            yield Action(send_keys(text=it), steps[1:], proof=it, opening=steps[:1])

    return actions


def select(box, option=None, rows=None, searching=False):
    """`box` opens the list, `option` matches its rows, and `rows` is where to turn the wheel."""

    def actions(control):
        for it in control.tries:
            row = at(it, option)
            steps = [click(box)]
            if searching:
                steps += [keys("ctrl+a"), write(it[:3])]
            if rows:
                steps += [wheel(rows, until=row)]
            yield Action(act("select", control.label, option=it), [*steps, click(row)], proof=it)
        # An agent may also open the list, look, and then click.
        yield Action(act("click", it), [click(row)], proof=it, opening=steps)

    return actions


def native_select(control):
    for it in control.tries:
        # The list is the browser's own, so the page cannot say where its rows are.
        steps = [click(css("select")), see(css("select:open")), write(it), keys("Return")]
        yield Action(act("select", control.label, option=it), steps, proof=it)


def cascader(box):
    def actions(control):
        for path in control.tries:
            *branches, leaf = path.split(" > ")
            steps = [click(box), *map(click, branches)]
            call = act("select", control.label, option=path)
            yield Action(call, [*steps, click(leaf)], proof=leaf)
            yield click_item(leaf, opening=steps, proof=leaf)

    return actions


def days(name, opening=(), **narrowing):
    """`name` gives what the library calls a day of March 2031."""

    def actions(control):
        for day in control.tries:
            yield click_item(name(day), str(day), opening, f"2031-03-{day}", **narrowing)

    return actions


def pagination(name, following):
    """`name` gives what the library calls a page's button, and `following` is a name and a place."""

    def actions(control):
        for page in control.tries:
            yield click_item(name(page), str(page), proof=str(page))
        yield click_item(*following, proof=str(control.value + 1))

    return actions


def numbered_steps(control):
    for number, name in enumerate(control.options[1:], start=2):
        yield click_item(f"{number} {name}", name, proof=name)


def tree(arrow):
    def actions(_):
        for intent, name in [("expand", "Pictures"), ("collapse", "Documents")]:
            yield Action(act(intent, name), [click(css(arrow, beside=name))], name)
        yield from (click_item(it, proof=it) for it in ["Budget", "Budget draft", "Music"])
        yield Action(act("click", "Documents > Letters"), [click("Letters")], "Letters", "Letters")

    return actions


def check_tree(box):
    def actions(_):
        for name in ["Budget", "Letters", "Pictures"]:
            yield Action(act("check", name), [click(css(box, beside=name))], name)

    return actions


def menu(opener, *intents):
    def actions(control):
        opening = [opener(control.label)]
        for intent in intents:
            yield Action(act(intent, control.label), opening)
        for option in control.options:
            steps = [linger(option)] * (opener is hover) + [click(option)]
            yield Action(act("click", option), steps, option, option, opening)

    return actions


click_menu = menu(click, "click", "expand")
hover_menu = menu(hover, "hover", "expand")
context_menu = menu(right_click, "right_click")


def nested_menu(control):
    opening = [click(control.label), hover(control.branch)]
    yield Action(act("expand", control.branch), opening[1:], control.branch, opening=opening[:1])
    yield from (click_item(it, opening=opening[:1], proof=it) for it in control.options)
    yield from (click_item(it, opening=opening, proof=it) for it in control.leaves)


def menubar(control):
    for name, options in control.menus.items():
        yield click_item(name)
        yield from (click_item(it, opening=[click(name)], proof=it) for it in options)


def overlay(is_modal):
    """A dialog, drawer or popover with a field and two buttons."""

    def actions(control):
        opening = [click(control.label)]
        yield from press(control)
        call = act("type", control.field, text="Grace")
        yield Action(call, replace(FIELD, "Grace"), control.field, "Grace", opening)
        # Where the page's own Apply can still be reached, a person has to say which one.
        within = None if is_modal else control.title
        yield click_item("Apply", opening=opening, proof="Apply", within=within)
        yield click_item("Cancel", opening=opening)
        if is_modal:
            yield Action(send_keys(key="escape"), [keys("Escape")], opening=[*opening, see(FIELD)])

    return actions


def confirm(control):
    yield from press(control)
    for answer in ["Discard", "Keep editing"]:
        yield click_item(answer, opening=[click(control.label)], proof=answer)


def tooltip(control):
    yield Action(act("hover", control.label), [hover(control.label)])


def toast(control):
    yield from press(control)
    yield click_item(control.action, opening=[click(control.label)], proof=control.action)


def table(box, box_name):
    """`box_name` gives the name of a row's check box, and what else has to be said to find it."""

    def actions(control):
        for name in (row["name"] for row in control.rows[:3]):
            label, within = box_name(name)
            call = act("check", label, within=within, role="checkbox")
            yield Action(call, [click(css(box, beside=name))], f"{name} > box", name)
            call = act("click", "Edit", within=name)
            yield Action(call, [click(at("Edit", beside=name))], f"{name} > Edit", name)

    return actions


def sorting(_):
    return (click_item(it, proof=it.lower()) for it in ["Customer", "Amount"])


# What is worked alike in every library.
COMMON = {
    "button": press,
    "icon_button": press_on(css("button")),
    "link": press,
    "breadcrumbs": items("click"),
    "tooltip": tooltip,
    "toast": toast,
    "checkbox": flip(),
    "switch": flip(),
    "radios": items("click", "check"),
    "checkboxes": marks("check", "uncheck"),
    "segmented": items("click"),
    "text": text,
    "prefixed": text,
    "search": text_and_enter(),
    "password": text,
    "textarea": text,
    "number": text,
    "tabs": items("click"),
    "accordion": marks("expand", "collapse"),
    "side_menu": items("click"),
    "stepper": items("click"),
    "menu": click_menu,
    "dialog": overlay(is_modal=True),
    "drawer": overlay(is_modal=True),
    "confirm": confirm,
}
