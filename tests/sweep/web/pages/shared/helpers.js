// What several pages need.

export const toggled = (list, item) => (list.includes(item) ? list.filter((it) => it !== item) : [...list, item]);

export const asOption = (name) => ({ value: name, label: name });

/** A handler for a link, which stays on the page as a router's would. */
export const follow = (press, name) => (event) => {
  event.preventDefault();
  press(name);
};

export const onEnter = (handle) => (event) => event.key === "Enter" && handle(event.target.value);

export const typed = (set) => (event) => set(event.target.value);

export const ticked = (set) => (event) => set(event.target.checked);

/** A handler for a button that also closes its menu or dialog. */
export const closing = (props, name) => () => {
  props.press(name);
  props.setOpen(false);
};

/** What the code editors suggest. */
export const COMPLETIONS = ["sendReceipt", "sendReport", "sendReportLater"];
