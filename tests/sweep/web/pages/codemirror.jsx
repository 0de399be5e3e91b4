import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { EditorView, basicSetup } from "codemirror";
import { embedded } from "./shared/embedded.jsx";
import { COMPLETIONS } from "./shared/helpers.js";
import { serve } from "./shared/questions.js";

const LANGUAGES = { javascript, python };

function editor(parent, p) {
  const support = LANGUAGES[p.language]();
  const view = new EditorView({
    parent,
    doc: p.value,
    extensions: [
      basicSetup,
      support,
      support.language.data.of({ autocomplete: COMPLETIONS }),
      EditorView.contentAttributes.of({ "aria-label": p.label }),
      EditorView.updateListener.of((update) => update.docChanged && p.set(update.state.doc.toString())),
    ],
  });
  return () => view.destroy();
}

serve({ code: embedded(editor, { border: "1px solid gray" }) });
