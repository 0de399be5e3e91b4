// Bundles each page into the folder that is given.
import { readdirSync } from "node:fs";
import { build } from "esbuild";

const pages = `${import.meta.dirname}/pages`;
const entries = readdirSync(pages).filter((name) => name.endsWith(".jsx"));

await build({
  entryPoints: [
    ...entries.map((name) => `${pages}/${name}`),
    { in: "monaco-editor/editor/editor.worker.js", out: "monaco-worker" },
  ],
  absWorkingDir: import.meta.dirname,
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  format: "esm",
  jsx: "automatic",
  loader: { ".ttf": "file" },
  define: { "process.env.NODE_ENV": '"production"' },
  logLevel: "error",
});
