import * as monaco from "monaco-editor/editor.js";
import "monaco-editor/features/register.all.js";
import "monaco-editor/languages/definitions/javascript/register.js";
import "monaco-editor/languages/definitions/python/register.js";
import { embedded } from "./shared/embedded.jsx";
import { COMPLETIONS } from "./shared/helpers.js";
import { serve } from "./shared/questions.js";

self.MonacoEnvironment = { getWorker: () => new Worker("/monaco-worker.js", { type: "module" }) };

monaco.languages.registerCompletionItemProvider("javascript", {
  provideCompletionItems: () => ({
    suggestions: COMPLETIONS.map((label) => ({
      label,
      insertText: label,
      kind: monaco.languages.CompletionItemKind.Function,
    })),
  }),
});

function editor(element, p) {
  const view = monaco.editor.create(element, { value: p.value, language: p.language, ariaLabel: p.label });
  view.onDidChangeModelContent(() => p.set(view.getValue()));
  return () => view.dispose();
}

serve({ code: embedded(editor, { height: 240, border: "1px solid gray" }) });
