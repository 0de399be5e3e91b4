// The page's own account: what the libraries' handlers were given, and when anything last happened.

export const newAccount = () => ({ values: {}, handled: new Set(), errors: [] });

let lastActivity = 0;

export function noteActivity() {
  lastActivity = performance.now();
}

for (const type of ["pointerdown", "pointerup", "keydown", "keyup", "input", "wheel", "scroll"]) {
  addEventListener(type, noteActivity, { capture: true, passive: true });
}

export const frame = () => new Promise(requestAnimationFrame);

/** Waits for a frame, so that pending input is handled, and then until nothing has happened for `ms`. */
export async function rest(ms) {
  const deadline = performance.now() + 5000;
  do await frame();
  while (performance.now() - lastActivity < ms && performance.now() < deadline);
}
