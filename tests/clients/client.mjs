// Lists a server's tools and calls some with an official TypeScript client.
//
//   node client.mjs sdk|client SERVER '[["tool", {"argument": 1}], ...]'

const [flavour, command, calls] = process.argv.slice(2);
const modules = {
  sdk: ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"],
  client: ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"],
};
const [{ Client }, { StdioClientTransport }] = await Promise.all(modules[flavour].map((name) => import(name)));

// The newer package speaks the revision without a handshake.
const options = flavour === "client" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: flavour, version: "1" }, options);
await client.connect(new StdioClientTransport({ command, env: process.env }));

const { tools } = await client.listTools();
const results = [];
for (const [name, args] of JSON.parse(calls)) {
  const { isError, structuredContent } = await client.callTool({ name, arguments: args });
  results.push({ failed: Boolean(isError), body: structuredContent });
}
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
