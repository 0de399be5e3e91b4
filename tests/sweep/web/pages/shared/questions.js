// Answers the sweep's questions, which come as the replies to long polls.
import { Fragment, createElement } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { frame, newAccount, noteActivity, rest } from "./account.js";
import { find } from "./places.js";
import { Screen } from "./screen.jsx";
import { words } from "./words.js";

/** `widgets` has a component for each kind of control, and `Provider` wraps them all. */
export async function serve(widgets, Provider = Fragment) {
  const root = createRoot(document.getElementById("root"));
  const show = (content) => flushSync(() => root.render(createElement(Provider, null, content)));
  let account = newAccount();
  let click, origin;
  addEventListener("mouseup", (event) => (click = event), true);

  const questions = {
    /** Empties the page, and gives a point near the window's bottom. */
    async clear() {
      show(null);
      scrollTo(0, 0);
      click = null;
      await frame();
      return [screenX + 20, screenY + outerHeight - 60];
    },
    /** Only a real event tells exactly where the page lies on the screen. */
    async wasClicked() {
      const deadline = performance.now() + 1000;
      while (!click && performance.now() < deadline) await frame();
      if (click) origin = [click.screenX - click.clientX, click.screenY - click.clientY];
      return Boolean(click);
    },
    async mount(controls, marker) {
      // A new object, so that late handlers of the last screen cannot write into this one's.
      account = newAccount();
      show(createElement(Screen, { widgets, controls, marker, account }));
      await questions.begin(0);
    },
    async begin(restMs) {
      await rest(restMs);
      account.handled.clear();
    },
    async find(...args) {
      const point = await find(...args);
      return point && point.map((it, axis) => Math.round(it + origin[axis]));
    },
    /** Input that was just sent may not have arrived yet, so the wait starts now. */
    async rest(ms) {
      noteActivity();
      await rest(ms);
    },
    words,
    async account(restMs) {
      await rest(restMs);
      return { values: account.values, handled: [...account.handled], errors: account.errors };
    },
  };

  for (let answer = null; ;) {
    const reply = await fetch(location.pathname, { method: "POST", body: JSON.stringify(answer) });
    const { id, go, question, args } = await reply.json();
    if (go) return location.replace(go);
    try {
      answer = { id, result: await questions[question](...args) };
    } catch (error) {
      answer = { id, error: error.message };
    }
  }
}
