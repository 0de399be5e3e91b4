// Shows a screen of controls, and gives each the handlers that write the account.
import { Component, useId, useState } from "react";
import { noteActivity } from "./account.js";
import "./page.css";

const difference = (a, b) => [...a.filter((it) => !b.includes(it)), ...b.filter((it) => !a.includes(it))];

function Control({ Widget, account, value: initial, wide, ...props }) {
  const { label } = props;
  const [state, setState] = useState(() => (account.values[label] = { value: initial, open: false }));

  /** Sets one aspect of the control's state. `items` are the parts of it that were worked. */
  function tell(aspect, value, items = []) {
    noteActivity();
    const before = account.values[label];
    account.handled.add(label);
    for (const item of items) account.handled.add(`${label} > ${item}`);
    setState((account.values[label] = { ...before, [aspect]: value }));
  }

  function pick(value, aspect = "value") {
    const before = account.values[label][aspect] ?? [];
    tell(aspect, value, Array.isArray(value) ? difference(before, value) : [value ?? "nothing"]);
  }

  const handlers = {
    tell,
    // Libraries pass more arguments than the value.
    set: (value) => tell("value", value ?? null),
    pick: (value) => pick(value ?? null),
    pickAs: (aspect) => (value) => pick(value, aspect),
    setOpen: (open) => open !== account.values[label].open && tell("open", open),
    // A branch goes with its menu, whether or not the library says so.
    setBranchOpen: (open) => account.values[label].open && tell("open", open ? "with its branch" : true),
    press: (item) => tell("pressed", [...(account.values[label].pressed ?? []), item], [item]),
  };
  return (
    <div data-control={label} className={wide ? "sweep-wide" : undefined}>
      <Widget id={useId()} {...props} {...state} {...handlers} />
    </div>
  );
}

export class Screen extends Component {
  state = {};

  static getDerivedStateFromError = (error) => ({ error });

  componentDidCatch(error) {
    this.props.account.errors.push(String(error));
  }

  render() {
    const { widgets, controls, marker, account } = this.props;
    return (
      <main className="sweep-screen">
        <p>{marker}</p>
        {!this.state.error &&
          controls.map((it) => <Control key={it.label} Widget={widgets[it.kind]} account={account} {...it} />)}
      </main>
    );
  }
}
