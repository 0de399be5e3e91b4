// The page's own account of its text.

/** The texts that are drawn in the viewport, those that are not laid out at all, and the rest. */
export function words() {
  const all = { shown: [], hidden: [], others: [] };
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const holder = node.parentElement;
    if (holder.closest("script, style")) continue;
    const isLaidOut = holder.checkVisibility({ visibilityProperty: true });
    const isHidden = !isLaidOut && !holder.closest("select, textarea, svg");
    all[isHidden ? "hidden" : isLaidOut && isDrawn(node) ? "shown" : "others"].push(node.data);
  }
  for (const element of document.querySelectorAll("[aria-label], [title], input, textarea")) {
    all.others.push(element.ariaLabel, element.title, element.placeholder, element.value);
  }
  return Object.fromEntries(Object.entries(all).map(([kind, texts]) => [kind, texts.join(" ")]));
}

function isDrawn(node) {
  const range = document.createRange();
  range.selectNode(node);
  const { x, y, width, height } = range.getBoundingClientRect();
  const holder = node.parentElement;
  const top = document.elementFromPoint(x + width / 2, y + height / 2);
  const isOnTop = top && (holder.contains(top) || top.contains(holder));
  return width > 2 && height > 2 && isOnTop && holder.checkVisibility({ opacityProperty: true });
}
