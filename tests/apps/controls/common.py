"""What the same form in each toolkit shares.

Every form prints what happens to it. Until Begin is clicked it swallows each real press and only
says which control lay under it, so that a test can try places without setting anything off.
"""

import json

COUNTRIES = ["Brazil", "Japan", "Portugal"]
HEADINGS = ["Fruit", "Weight"]
ROWS = [["Apple", "7 kg"], ["Plum", "14 kg"], ["Pear", "21 kg"]]

probing = True


def say(event, value=None):
    print(json.dumps({"event": event, "value": value}, ensure_ascii=False), flush=True)


def begin(*_):
    global probing
    probing = False
    say("Begin")
