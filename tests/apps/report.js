// Prints what happens in a page to the browser's own output, where a test reads it.
function say(event, value = null) {
  const line = JSON.stringify({ event, value });
  window.dump ? dump(`${line}\n`) : console.log(line);
}
